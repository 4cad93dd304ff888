"""Files in which a game keeps its own keys. The game runs with them, and no model sees them."""

import re
from collections.abc import Iterator
from functools import lru_cache

from workspace.git.tree import Tree

MAX_BYTES = 256 << 10
CREDENTIAL_NAME = r"(?:key|token|secret|pass(?:word|wd|phrase)|pwd|salt)"

# Not secret.gd or level_secrets.json: games have secret rooms too.
_NAME = re.compile(
    r"""(?:^|/)(?:
        (?:
            (?:app|api|client|server|local|my|dev|prod)?[._-]?secrets | passwords
            | (?:[^/]*[._-])?(?:credentials | (?:api|access)[_-]?(?:key|token)s?)
        )
        (?:[._-](?:local|dev|development|prod|production))?
        \.(?:json|cfg|conf|ini|txt|xml|ya?ml|toml|properties|gd|tres|cs|[cm]?js|ts|java|kt|py)
        | secret\.(?:json|cfg|conf|ini|txt) | local\.properties
    )(?:\.bak|\.old|\.orig|\.backup|~)?$""",
    re.VERBOSE | re.IGNORECASE,
)
_QUOTED = re.compile(r"""(["'`])(?P<value>[^"'`\n]*)\1(?P<is_name>[ \t]*:)?""")
_WORD = re.compile(r"[^\s\"'`=:,;<>(){}\[\]]+")


def is_key_file(path: str) -> bool:
    return _NAME.search(path) is not None


def looks_random(value: str) -> bool:
    """Unlike `level_2_complete`, it goes back and forth between letters and digits, or cases."""
    return len(re.findall(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z]{2})", value)) >= 3


def keys_in(tree: Tree) -> frozenset[str]:
    """The values in its key files, which a running game may print or a command may read."""
    found = (file for path, file in tree.files.items() if is_key_file(path))
    texts = (tree.blob(file.blob) for file in found if tree.size(file) <= MAX_BYTES)
    return frozenset(value for text in texts for value in _values(text))


@lru_cache(maxsize=64)
def _values(content: bytes) -> list[str]:
    encoding = "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    lines = content.decode(encoding, errors="replace").splitlines()
    return [value for line in lines for value in _in_line(line)]


def _in_line(line: str) -> Iterator[str]:
    """Ordinary words are left, unless they are called a key: they would be masked everywhere."""
    values = [found["value"].strip() for found in _QUOTED.finditer(line) if not found["is_name"]]
    if not values and (
        assigned := re.fullmatch(r"\s*[\w.-]+\s*[=:]\s*(\S.*?)(?:\s+[#;].*)?\s*", line)
    ):
        values = [assigned[1]]
    is_called_key = re.search(rf"(?i){CREDENTIAL_NAME}\W*(?:\w+ *)?[:=]", line)
    for value in values:
        is_words = re.fullmatch(r"[A-Za-z_ ]*|(?:res|user|uid)://.*|\.\.?/.*|[\d.]{,9}", value)
        if len(value) >= 6 and (is_called_key or not is_words):
            yield value
    if "uid://" not in line:
        yield from (word for word in _WORD.findall(line) if len(word) >= 12 and looks_random(word))
