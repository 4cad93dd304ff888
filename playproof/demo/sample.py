"""Coin Dash, after a rename that missed one line."""

import io
import zipfile
from pathlib import Path

GAME = Path(__file__).parent / "coin_dash"
NAME = "Coin Dash (demo with a recorded model)"
REQUEST = "Coins can no longer be picked up"
FAULTY_FILE, RIGHT, WRONG = "coin.gd", "Score.add(value)", "Score.add(worth)"


def faulty_archive() -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for path in sorted(path for path in GAME.rglob("*") if path.is_file()):
            name, content = path.relative_to(GAME).as_posix(), path.read_bytes()
            if name == FAULTY_FILE:
                content = content.replace(RIGHT.encode(), WRONG.encode())
            zipped.writestr(name, content)
    return archive.getvalue()
