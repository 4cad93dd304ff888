"""A new mod: one item, its recipe and one GameTest."""

import gzip
import re
import struct
import unicodedata
from pathlib import Path

FOLDER = Path(__file__).with_name("starter")
FOLDER_1_21_1 = Path(__file__).with_name("starter_1_21_1")
"""Only the files that differ."""
DATA_VERSION_1_21_1 = 3955
# Java's keywords cannot name a package, and the rest are taken.
RESERVED = frozenset(
    """abstract assert boolean break byte case catch char class const continue default do double
    else enum extends false final finally float for goto if implements import instanceof int
    interface long native new null package private protected public return short static strictfp
    super switch synchronized this throw throws transient true try void volatile while
    minecraft neoforge forge fml realms""".split()  # noqa: SIM905
)


def starter(name: str) -> dict[str, bytes]:
    return _named(_read(FOLDER), name)


def starter_for_1_21_1(name: str) -> dict[str, bytes]:
    files = {
        path: content
        for path, content in _read(FOLDER).items()
        if not re.search("/(items|test_instance)/", path)
    }
    files["build.gradle"] = files["build.gradle"].replace(b".of(25)", b".of(21)")
    files["src/main/resources/data/examplemod/structure/empty.nbt"] = _empty_structure()
    return _named(files | _read(FOLDER_1_21_1), name)


def _read(folder: Path) -> dict[str, bytes]:
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _empty_structure() -> bytes:
    """Three blocks each way with nothing in them, as NBT. A GameTest on 1.21.1 needs one."""
    integer, sequence, compound = 3, 9, 10

    def tag(kind: int, name: str, payload: bytes) -> bytes:
        return struct.pack(">bH", kind, len(name)) + name.encode() + payload

    nothing = struct.pack(">bi", compound, 0)
    fields = [
        tag(integer, "DataVersion", struct.pack(">i", DATA_VERSION_1_21_1)),
        tag(sequence, "size", struct.pack(">b4i", integer, 3, 3, 3, 3)),
        *(tag(sequence, name, nothing) for name in ("palette", "blocks", "entities")),
    ]
    return gzip.compress(tag(compound, "", b"".join(fields) + b"\0"), mtime=0)


def _named(files: dict[str, bytes], name: str) -> dict[str, bytes]:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    words = re.findall(r"[a-z0-9]+", plain.lower()[:56])
    mod_id = "_".join(words)
    if len(mod_id) < 2 or mod_id[0].isdigit() or mod_id in RESERVED:
        words = ["my", *(words or ["mod"])]
    values = {
        "examplemod": "_".join(words),
        "ExampleMod": "".join(word.capitalize() for word in words if word != "mod") + "Mod",
        # It passes through a properties file, then a Groovy template, into a TOML string.
        "Example Mod": " ".join(re.sub(r"[^\w .,!?&+()\'-]", " ", name).split()) or "My Mod",
    }

    def filled(text: str, escape: bool = False) -> str:
        text = re.sub("|".join(values), lambda found: values[found[0]], text)
        return re.sub(r"[^\0-\x7f]", _escaped, text) if escape else text

    return {
        filled(path): content
        if path.endswith((".png", ".nbt"))
        else filled(content.decode().replace("\r\n", "\n"), path.endswith(".properties")).encode()
        for path, content in files.items()
    }


def _escaped(found: re.Match[str]) -> str:
    """Gradle reads properties as Latin-1."""
    return "".join(f"\\u{unit}" for unit in found[0].encode("utf-16-be").hex(" ", 2).split())
