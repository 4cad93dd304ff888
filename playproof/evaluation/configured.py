"""The models of the person's own install, carried over to the temporary one.

Django serves one home in a process, so theirs is read by another: this module, run as a program.
"""

import json
import os
import subprocess
import sys
from typing import Any
from urllib.parse import urlsplit

from playproof.home import home
from workspace.errors import BadInput, PlayproofError


def read() -> tuple[dict[str, str], list[dict[str, str]]]:
    """The environment that chooses the same models, and the prices that the portal has set."""
    if not (os.environ.get("PLAYPROOF_DATABASE_URL") or (home() / "playproof.sqlite3").exists()):
        return {}, []
    done = subprocess.run([sys.executable, "-m", __name__], capture_output=True, check=False)
    if done.returncode:
        raise BadInput(done.stderr.decode(errors="replace").strip())
    environment, prices = json.loads(done.stdout)
    return environment, prices


def _settings() -> list[Any]:
    from playproof.embedded import set_up_django

    set_up_django()
    from services.providers import routes

    environment = {"PLAYPROOF_HTTP_HOSTS": ""}
    for role in routes.ROLES:
        route, name = routes.route_for(role), f"PLAYPROOF_MODEL_{role.upper()}"
        environment |= {
            name: f"{route.provider}:{route.model}",
            f"{name}_URL": route.url,
            f"{name}_KEY": route.key,
            f"{name}_EFFORT": route.effort,
        }
        # The portal may have allowed plain HTTP to it.
        environment["PLAYPROOF_HTTP_HOSTS"] += f" {urlsplit(route.url).hostname}"
    fields = ("provider", "model", "input", "cached", "output")
    prices = [{name: getattr(row, name) for name in fields} for row in routes.current_prices()]
    return [environment, prices]


if __name__ == "__main__":
    try:
        json.dump(_settings(), sys.stdout, default=str)
    except PlayproofError as error:
        sys.exit(str(error))
