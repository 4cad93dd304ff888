"""Puts the probes together."""

from functools import cache
from pathlib import Path

PROBES = Path(__file__).with_name("probes")
SHARED = ("clock", "loading", "scope", "controls")


def _joined(*names: str) -> str:
    return "\n".join((PROBES / f"{name}.js").read_text(encoding="utf-8") for name in names)


@cache
def probe() -> str:
    witness = ("origins", "pieces", "three", "witness")
    return _joined(*SHARED, "media", "picture", "surroundings", "motion", *witness, "probe")


@cache
def recorder() -> str:
    body = _joined(*SHARED, "recorder")
    return f"(() => {{\n{body}\ninstallRecorder(window.__playproofFps);\n}})();"
