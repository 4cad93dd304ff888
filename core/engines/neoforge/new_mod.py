"""A new mod: one item, its recipe and one GameTest."""

import re
import unicodedata
from pathlib import Path

FOLDER = Path(__file__).with_name("starter")
# Java's keywords cannot name a package, and the rest are taken.
RESERVED = frozenset(
    """abstract assert boolean break byte case catch char class const continue default do double
    else enum extends false final finally float for goto if implements import instanceof int
    interface long native new null package private protected public return short static strictfp
    super switch synchronized this throw throws transient true try void volatile while
    minecraft neoforge forge fml realms""".split()  # noqa: SIM905
)


def starter(name: str) -> dict[str, bytes]:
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
        filled(path.relative_to(FOLDER).as_posix()): path.read_bytes()
        if path.suffix == ".png"
        else filled(path.read_text(encoding="utf-8"), path.suffix == ".properties").encode()
        for path in sorted(FOLDER.rglob("*"))
        if path.is_file()
    }


def _escaped(found: re.Match[str]) -> str:
    """Gradle reads properties as Latin-1."""
    return "".join(f"\\u{unit}" for unit in found[0].encode("utf-16-be").hex(" ", 2).split())
