"""The assets that the terms demand: are they in the host's record, and did the game use them?"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from core.gate_terms import WORDS, Terms
from workspace.messages import say, term

MEDIA = {
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".webp", ".svg"), "image"),
    **dict.fromkeys((".wav", ".mp3", ".ogg"), "sound"),
    ".glb": "model",
}
KINDS = {
    "image": ("image",),
    "animation": ("image", "model"),
    "model": ("model",),
    # An imported sound does not say what it is for.
    **{kind: (kind, "sound") for kind in ("music", "effect", "speech")},
}
ORIGINS = {**WORDS, "procedural": term("made in code")}


@dataclass(frozen=True)
class Recorded:
    """What the host's record says of a file with this very content."""

    sha256: str
    kind: str
    origin: str
    settled: bool = False
    """A person chose it for a game that had passed the gate, so any origin will do."""


@dataclass(frozen=True)
class Wanted:
    key: str
    demand: str
    kinds: tuple[str, ...]
    origin: str = ""
    name: str = ""
    animated: bool = False

    def candidates(self, paths: list[str], records: Mapping[str, Recorded]) -> list[str]:
        """The files that may be meant."""
        if not self.name:
            return [path for path in paths if path in records and records[path].kind in self.kinds]
        named = re.compile(rf"{re.escape(self.name)}(\d*|[_-].*)", re.IGNORECASE)
        return [
            path
            for path in paths
            if named.fullmatch(PurePosixPath(path).stem) and medium_of(path) in self.kinds
        ]

    def fault_in(self, path: str, record: Recorded | None) -> str:
        if record is None:
            return (
                say(
                    "asset-changed",
                    "{path} has a SHA-256 that is not in the host's record:",
                    path=path,
                )
                + " "
                + NOT_THE_HOSTS
            )
        if record.kind not in self.kinds:
            return say(
                "asset-of-other-kind",
                "{path} was made as {kind}.",
                path=path,
                kind=WORDS.get(record.kind, record.kind),
            )
        if self.origin not in ("", record.origin) and not record.settled:
            return say(
                "asset-of-other-origin",
                "{path} was {origin}, not {wanted}.",
                path=path,
                origin=ORIGINS[record.origin],
                wanted=ORIGINS[self.origin],
            )
        return ""


NOT_THE_HOSTS = say(
    "asset-swapped", "it was swapped or edited, or did not come from the asset studio."
)


def medium_of(path: str) -> str:
    return MEDIA.get(PurePosixPath(path).suffix.lower(), "")


def wanted_by(terms: Terms) -> Iterator[Wanted]:
    art = "" if terms.art == "code" else terms.art
    if art:
        kinds = KINDS["image" if art == "generated" else "animation"]
        yield Wanted("art", say("gate-art", "It draws {origin} art", origin=WORDS[art]), kinds, art)
    music = "generated" if terms.music else ""
    if music:
        yield Wanted("music", say("gate-music", "It plays generated music"), KINDS["music"], music)
    for name, kind in terms.assets.items():
        origin = {"image": art, "animation": art, "music": music}.get(kind, "")
        demand = say("gate-asset", "It uses {name} ({kind})", name=name, kind=WORDS[kind])
        yield Wanted(f"asset:{name}", demand, KINDS[kind], origin, name, kind == "animation")
