"""How an MCP server that is a command is started: away from Playproof's files and environment."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _

from workspace.errors import BadInput

UNCONFINED = "PLAYPROOF_MCP_UNCONFINED"


def home_of(name: str) -> Path:
    return settings.HOME / "mcp" / name


def forget_home(name: str) -> None:
    """It may hold a sign-in, which must not pass to another server of that name."""
    shutil.rmtree(home_of(name), ignore_errors=True)


def confined(command: list[str], home: Path) -> list[str]:
    """It keeps the network and the machine's programs, but can write only in its own home."""
    if os.environ.get(UNCONFINED) == "1":
        return command
    names = str(Path("/etc/resolv.conf").resolve())
    wrapper = [
        *("bwrap", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
        # Other processes would show it their environment, and /run holds Docker's socket.
        *("--unshare-user", "--unshare-pid", "--unshare-ipc"),
        *("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"),
        *("--tmpfs", "/run", "--ro-bind-try", names, names),
        *("--tmpfs", str(settings.HOME), "--bind", str(home), str(home), "--"),
    ]
    with suppress(OSError, subprocess.CalledProcessError):
        subprocess.run([*wrapper, "true"], capture_output=True, check=True)
        return [*wrapper, *command]
    message = _(
        "A command could read Playproof's keys here, since bubblewrap cannot confine it. "
        "Give an address instead, or trust commands by setting %s=1."
    )
    raise BadInput(message % UNCONFINED)
