"""The few files and symbols that a request is most likely about."""

import math
import posixpath
import re
import textwrap
from collections import Counter
from collections.abc import Container
from functools import lru_cache

from core.index.outline import Symbol
from core.index.queries import listed, signature, symbols_of
from core.index.store import Index
from workspace.git.objects import is_binary
from workspace.key_files import is_key_file

MAX_BYTES = 4000
MAX_FILES = 8
MAX_SYMBOLS = 10
MAX_WORDS = 60
MAX_WHOLE, SMALL_FILE = 3, 900
"""The likeliest few files are given whole if they are this small, which saves reading them."""
MAX_READ = 300
"""Files whose outlines are weighed in full."""
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\da-zA-Z_]{1,2}")
_FILLER = re.compile(
    "the|and|for|not|but|when|then|that|this|with|from|into|should|make|fix|please|does|doesn|"
    "can|are|was|has|have|its|after|before|why|how|what|where|res|game|to|of|in|on|is|it|an|be"
)


def context_pack(
    index: Index, request: str, most_bytes: int = MAX_BYTES, shown: Container[str] = ()
) -> str:
    """It leaves out the files that are `shown` already."""
    wanted = frozenset(list(dict.fromkeys(_split(request)))[:MAX_WORDS])
    scores = _scores(index, request, wanted)
    unseen = (path for path in scores if path not in shown)
    ranked = sorted(unseen, key=lambda path: (-scores[path], path))
    text = textwrap.shorten(_layout(index), most_bytes // 4, placeholder=" ...")
    for rank, path in enumerate(ranked[:MAX_FILES]):
        whole = rank < MAX_WHOLE and whole_file(index, path, SMALL_FILE)
        longer = f"{text}\n\n{whole or _entry(index, path, wanted)}"
        if len(longer.encode()) <= most_bytes:
            text = longer
    return text


def named_files(index: Index, request: str) -> list[str]:
    """In the request's order. Of files with one name, those whose folders it also gives."""
    text, found = request.lower().replace("\\", "/"), []
    namesakes: dict[str, list[str]] = {}
    for path in index.files:
        if "." in (name := posixpath.basename(path).lower()) and name in text:
            namesakes.setdefault(name, []).append(path)
    for name, paths in namesakes.items():
        for match in re.finditer(rf"(?a)(?<![\w.-]){re.escape(name)}(?!\.?\w)", text):
            written = text[: match.end()]
            exact = [path for path in paths if written.endswith(path.lower())]
            meant = [max(exact, key=len)] if exact else paths
            found += [(match.start(), path) for path in meant if len(meant) <= MAX_WHOLE]
    return list(dict.fromkeys(path for _, path in sorted(found)))


def whole_file(index: Index, path: str, most_bytes: int) -> str:
    """With its lines numbered. Empty unless it is text of at most that size, and no scene."""
    tree, file = index.tree, index.tree.file(path)
    if not file or tree.size(file) > most_bytes or is_binary(tree.blob(file.blob)):
        return ""
    if is_key_file(path) or index.engine.reader.describe(tree, path):
        return ""
    lines = tree.text(path).replace("\r\n", "\n").removesuffix("\n").split("\n")
    numbered = (f"{number}|{line}" for number, line in enumerate(lines, 1))
    users = index.dependents(path)
    heading = f"{path}, in full" + f" (used by: {listed(list(users), 4)})" * bool(users)
    return "\n".join([heading, *numbered])


def _split(text: str) -> list[str]:
    words = (word.lower() for word in _WORD.findall(text))
    return [
        re.sub(r"(?<=\w{3})(ing|ed|es|e|s)$", "", word)
        for word in words
        if (len(word) > 1 or not word.isascii()) and not _FILLER.fullmatch(word)
    ]


@lru_cache(maxsize=100_000)
def _words(name: str) -> frozenset[str]:
    return frozenset(_split(name))


def _likely(index: Index, wanted: frozenset[str]) -> list[str]:
    """A rough first ranking, so that a large project is not unpacked."""
    own = [path for path in index.outlines if not index.engine.files.owner_of(path)]
    if len(own) <= MAX_READ:
        return own
    held = index.outlines.containing(wanted)
    spread = Counter(word for words in held.values() for word in words)

    def promise(path: str) -> float:
        in_name = sum(word in path.lower() for word in wanted)
        return in_name + sum(1 / math.sqrt(spread[word]) for word in held[path])

    return sorted(own, key=lambda path: (-promise(path), path.count("/"), path))[:MAX_READ]


def _scores(index: Index, request: str, wanted: frozenset[str]) -> dict[str, float]:
    """A word counts for more the rarer it is, and most in a file's own name."""
    weights: dict[str, dict[str, float]] = {}
    scores: dict[str, float] = {}
    named = set(re.findall(r"[\w-]+\.\w+", request))
    exact = set(re.findall(r"\w*(?:_|[a-z][A-Z])\w+", request))
    for path in _likely(index, wanted):
        outline = index.outlines[path]
        if not (outline.symbols or outline.entry):
            continue
        folder, name = posixpath.split(path)
        declared = {symbol.name for symbol in outline.symbols}
        found = weights[path] = {}
        for names, weight in (
            (outline.references, 0.3),
            ([folder], 0.7),
            (declared, 1.0),
            ([posixpath.splitext(name)[0]], 2.5),
        ):
            found |= dict.fromkeys(wanted & frozenset().union(*map(_words, names)), weight)
        scores[path] = 20 * (name in named) + 6 * len(exact & declared) + 1.5 * outline.entry
    spread = Counter(word for found in weights.values() for word in found)
    for path, found in weights.items():
        rarity = (math.log(1 + len(weights) / spread[word]) for word in found)
        scores[path] += sum(map(float.__mul__, rarity, found.values()))
        if re.search(r"(^|/)(addons|vendor|node_modules)/", path):
            scores[path] /= 4
    for path in sorted(scores, key=lambda path: (-scores[path], path))[:3]:
        neighbours = [*index.dependencies(path), *index.dependents(path)]
        for other in scores.keys() & neighbours:
            scores[other] += scores[path] / 2 / math.sqrt(len(neighbours))
    least = max(scores.values(), default=0) / 8
    return {path: score for path, score in scores.items() if score > least}


def _layout(index: Index) -> str:
    own = sorted(path for path in index.files if not index.engine.files.owner_of(path))
    if len(own) <= 30:
        return f"Files: {', '.join(own)}"
    folders = Counter(path.partition("/")[0] + "/" for path in own if "/" in path)
    counted = [f"{folder} ({count})" for folder, count in folders.most_common()]
    return f"{len(own)} files: {listed([*counted, *(path for path in own if '/' not in path)], 30)}"


def _entry(index: Index, path: str, wanted: frozenset[str]) -> str:
    def distance(symbol: Symbol) -> tuple[int, int]:
        return -len(wanted & _words(f"{symbol.name} {signature(symbol)}")), symbol.line - symbol.end

    symbols = symbols_of(index, path)
    chosen = sorted(sorted(symbols, key=distance)[:MAX_SYMBOLS], key=lambda symbol: symbol.line)
    lines = [path, *(f"  {symbol.line}: {signature(symbol)}" for symbol in chosen)]
    if len(symbols) > len(chosen):
        lines.append(f"  ... and {len(symbols) - len(chosen)} more")
    for label, files in (("uses", index.dependencies(path)), ("used by", index.dependents(path))):
        if files:
            lines.append(f"  {label}: {listed(list(files), 4)}")
    return "\n".join(lines)
