"""Where an install keeps its data and its keys."""

import base64
import os
import secrets
import time
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from workspace.atomic_write import write_whole
from workspace.errors import BadInput


def home() -> Path:
    chosen = os.environ.get("PLAYPROOF_HOME")
    return Path(chosen).expanduser().resolve() if chosen else user_data_path("playproof", False)


def made_home(folder: str = "") -> Path:
    """The home, or a folder in it, which only its owner can enter."""
    try:
        for path in (home(), home() / folder):
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"PLAYPROOF_HOME cannot be {home()}: {error.strerror}.") from error
    return path


def stored_key(name: str) -> str:
    """A random key, made on first use. `keys/` is apart from the database and its backups."""
    path = made_home("keys") / name
    if not path.exists():
        with FileLock(path.with_name(".lock")):
            if not path.exists():
                write_whole(path, base64.urlsafe_b64encode(secrets.token_bytes(32)), flush=True)
    return path.read_text().strip()


def replace_key(name: str, key: str) -> None:
    """The former key stays beside it, since older backups may need it."""
    former, path = stored_key(name), home() / "keys" / name
    if former != key:
        aside = path.with_suffix(f".until-{time.strftime('%Y%m%d-%H%M%S')}")
        write_whole(aside, former.encode(), flush=True)
        write_whole(path, key.encode(), flush=True)
