"""Where an install keeps its data and its keys."""

import base64
import os
import secrets
import time
from pathlib import Path
from tempfile import NamedTemporaryFile

from filelock import FileLock
from platformdirs import user_data_path

from sandbox.errors import BadInput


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


def write_privately(path: Path, text: str) -> None:
    """For its owner alone, and whole or not at all, even after a power cut."""
    with NamedTemporaryFile(dir=path.parent, suffix=".new", delete=False) as draft:
        draft.write(text.encode())
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(path)


def stored_key(name: str) -> str:
    """A random key, made on first use. `keys/` is apart from the database and its backups."""
    path = made_home("keys") / name
    if not path.exists():
        with FileLock(path.with_name(".lock")):
            if not path.exists():
                write_privately(path, base64.urlsafe_b64encode(secrets.token_bytes(32)).decode())
    return path.read_text().strip()


def replace_key(name: str, key: str) -> None:
    """The former key stays beside it, since older backups may need it."""
    former, path = stored_key(name), home() / "keys" / name
    if former != key:
        write_privately(path.with_suffix(f".until-{time.strftime('%Y%m%d-%H%M%S')}"), former)
        write_privately(path, key)
