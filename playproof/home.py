"""Where an install keeps its data and its keys."""

import base64
import os
import secrets
import time
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def home() -> Path:
    chosen = os.environ.get("PLAYPROOF_HOME")
    return Path(chosen).expanduser().resolve() if chosen else user_data_path("playproof", False)


def stored_key(name: str) -> str:
    """A random key, made on first use. `keys/` is apart from the database and its backups."""
    folder = home() / "keys"
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    path = folder / name
    if not path.exists():
        with FileLock(folder / ".lock"):
            if not path.exists():
                draft = path.with_suffix(".new")
                draft.write_bytes(base64.urlsafe_b64encode(secrets.token_bytes(32)))
                draft.replace(path)
    return path.read_text().strip()


def replace_key(name: str, key: str) -> None:
    """The former key stays beside it, since older backups may need it."""
    former, path = stored_key(name), home() / "keys" / name
    if former != key:
        path.with_suffix(f".until-{time.strftime('%Y%m%d-%H%M%S')}").write_text(former)
        (draft := path.with_suffix(".new")).write_text(key)
        draft.replace(path)
