"""The JavaScript that runs in a page before the game's own, put together."""

from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent
SHARED = ("clock", "loading", "listeners", "elements")


def _joined(*names: str) -> str:
    return "\n".join((FOLDER / f"{name}.js").read_text(encoding="utf-8") for name in names)


@cache
def probe() -> str:
    witness = ("origins", "pieces", "three_models", "witness")
    libraries = sorted(f"libraries/{path.stem}" for path in FOLDER.glob("libraries/*.js"))
    sight = ("libraries", *libraries, "text", "controls", "variables", "observation")
    world = ("scope", "media", "picture", "surroundings", "motion", "signals")
    return _joined(*SHARED, *world, *sight, *witness, "probe")


@cache
def recorder() -> str:
    body = _joined(*SHARED, "recorder")
    return f"(() => {{\n{body}\ninstallRecorder(window.__playproofRecording);\n}})();"
