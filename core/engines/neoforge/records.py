"""What changed in the API, as far as it applies to a mod's version of Minecraft."""

from functools import cache
from pathlib import Path

from core.engines.neoforge.mod import Mod
from core.knowledge import Record
from workspace.yamlfile import load_yaml

Version = tuple[int, ...]


def records_for(mod: Mod) -> list[Record]:
    return [record for since, before, record in _records() if since <= mod.version < before]


@cache
def _records() -> list[tuple[Version, Version, Record]]:
    file = Path(__file__).with_suffix(".yaml")
    return [
        (_version(entry.pop("since", "0")), _version(entry.pop("before", "999")), Record(**entry))
        for entry in load_yaml(file.read_bytes(), file.name)
    ]


def _version(text: str) -> Version:
    return tuple(map(int, text.split(".")))
