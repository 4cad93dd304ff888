"""The models of the person's own install, carried over to the temporary one.

Django serves one home in a process, so theirs is read by another: this module, run as a program.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from playproof.home import home
from sandbox.errors import BadInput, PlayproofError

OWN_INSTALL = ("DATABASE_URL", "REDIS_URL", "PUBLIC_URL", "OIDC_URL", "URL", "TOKEN", "PROJECT")


def move_to(temporary: Path) -> list[dict[str, str]]:
    """Points this process at the temporary home. Returns the prices that the portal had set."""
    found: dict[str, Any] = {"environment": {}, "prices": []}
    if os.environ.get("PLAYPROOF_DATABASE_URL") or (home() / "playproof.sqlite3").exists():
        done = subprocess.run([sys.executable, "-m", __name__], capture_output=True, check=False)
        if done.returncode:
            raise BadInput(done.stderr.decode(errors="replace").strip())
        found = json.loads(done.stdout)
    for name in OWN_INSTALL:
        os.environ.pop(f"PLAYPROOF_{name}", None)
    os.environ.update(found["environment"], PLAYPROOF_HOME=str(temporary))
    return found["prices"]


def _settings() -> dict[str, Any]:
    from playproof.embedded import set_up_django

    set_up_django()
    from services.providers import routes

    environment: dict[str, str] = {}
    for role in routes.ROLES:
        route, name = routes.route_for(role), f"PLAYPROOF_MODEL_{role.upper()}"
        environment |= {
            name: f"{route.provider}:{route.model}",
            f"{name}_URL": route.url,
            f"{name}_KEY": route.key,
            f"{name}_EFFORT": route.effort,
        }
    fields = ("provider", "model", "input", "cached", "output")
    prices = [{name: getattr(row, name) for name in fields} for row in routes.current_prices()]
    return {"environment": environment, "prices": prices}


if __name__ == "__main__":
    try:
        json.dump(_settings(), sys.stdout, default=str)
    except PlayproofError as error:
        sys.exit(str(error))
