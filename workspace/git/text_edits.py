"""Edits typed by a model, applied so that every byte they do not change survives."""

import re
from bisect import bisect_left
from codecs import BOM_UTF8
from collections import Counter
from difflib import SequenceMatcher, get_close_matches

from workspace.errors import BadInput
from workspace.git.objects import is_binary

_SHOWN_LINES = 12
_ALIGNED_LINES = 500


def replace_text(content: bytes, old: str, new: str) -> bytes:
    """Replaces the one place where `old` stands, whatever line endings the file has there."""
    if is_binary(content):
        raise BadInput("This file is binary or UTF-16, so text in it cannot be replaced.")
    bom = BOM_UTF8 if content.startswith(BOM_UTF8) else b""
    body = content[len(bom) :]
    plain, wanted, replacement = body.replace(b"\r\n", b"\n"), _typed(old), _typed(new)
    if not wanted and body:
        raise BadInput("The text to replace is empty. Quote the lines beside the place to change.")
    if wanted == replacement:
        raise BadInput("The new text is the same as the old, so nothing would change.")
    start = plain.find(wanted)
    if start < 0:
        raise BadInput(_why_not_found(plain, wanted, replacement))
    if plain.find(wanted, start + 1) >= 0:
        raise BadInput(_why_ambiguous(plain, wanted))

    # Each CRLF before a place puts it one byte later in the file than in `plain`.
    crlfs = [found.start() - count for count, found in enumerate(re.finditer(b"\r\n", body))]
    first, last = (place + bisect_left(crlfs, place) for place in (start, start + len(wanted)))
    line_end = body.find(b"\n", first)
    ending = _usual_ending(body[max(line_end - 1, 0) : line_end + 1] or body)
    return bom + body[:first] + _keeping(body[first:last], replacement, ending) + body[last:]


def rewrite(content: bytes | None, text: str) -> bytes:
    """`text` as the file's whole content, in the file's own BOM and line endings."""
    if not content:
        return _encoded(text)
    bom = BOM_UTF8 if content.startswith(BOM_UTF8) else b""
    return bom + _keeping(content[len(bom) :], _typed(text), _usual_ending(content))


def _encoded(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise BadInput("The text holds half of a Unicode surrogate pair.") from error


def _typed(text: str) -> bytes:
    return _encoded(text).removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")


def _usual_ending(content: bytes) -> bytes:
    return b"\r\n" if content.count(b"\r\n") * 2 > content.count(b"\n") else b"\n"


def _lines(content: bytes) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", content)


def _keeping(before: bytes, typed: bytes, ending: bytes) -> bytes:
    """`typed`, where lines that read as before keep their bytes and added ones get `ending`."""
    old_lines, new_lines = _lines(before), _lines(typed)
    result = [line.replace(b"\n", ending) for line in new_lines]
    as_read = [line.replace(b"\r\n", b"\n").decode(errors="replace").encode() for line in old_lines]
    if [line.replace(b"\n", ending) for line in as_read] == old_lines:
        return b"".join(result)
    if max(len(old_lines), len(new_lines)) <= _ALIGNED_LINES:
        matcher = SequenceMatcher(None, as_read, new_lines, autojunk=False)
        for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            for new, was in zip(
                range(new_start, new_end), old_lines[old_start:old_end], strict=False
            ):
                if kind == "equal":
                    result[new] = was
                elif was.endswith(b"\n"):
                    result[new] = new_lines[new].replace(b"\n", _usual_ending(was))
        return b"".join(result)
    # Aligning is quadratic, so in a long file equal lines are paired in the order they come.
    unused: dict[bytes, list[bytes]] = {}
    for read, line in zip(reversed(as_read), reversed(old_lines), strict=True):
        unused.setdefault(read, []).append(line)
    pairs = zip(new_lines, result, strict=True)
    return b"".join(unused[line].pop() if unused.get(line) else fresh for line, fresh in pairs)


def _why_ambiguous(plain: bytes, wanted: bytes) -> str:
    numbers: list[int] = []
    place = plain.find(wanted)
    while place >= 0 and len(numbers) <= _SHOWN_LINES:
        numbers.append(plain.count(b"\n", 0, place) + 1)
        place = plain.find(wanted, place + 1)
    listed = ", ".join(map(str, numbers[:_SHOWN_LINES]))
    more = " and more" if len(numbers) > _SHOWN_LINES else ""
    return (
        f"The text stands in several places, at lines {listed}{more}. "
        "Quote more of the lines around the one you mean."
    )


def _why_not_found(plain: bytes, wanted: bytes, replacement: bytes) -> str:
    lines = plain.decode(errors="replace").split("\n")
    sought = wanted.decode().strip("\n").split("\n")
    message = "The text was not found."
    if all(re.match(r"\s*\d+(\t|: |\| ?)", line) for line in sought):
        message += " Leave out the line numbers: they are not part of the file."
    if len(replacement.strip()) > 8 and (place := plain.find(replacement)) >= 0:
        number = plain.count(b"\n", 0, place) + 1
        message += f" The new text already stands at line {number}."
    start = _nearest(lines, sought)
    if start is None:
        return f"{message} Nothing in the file is like it; read the file again."

    near = lines[start : start + len(sought)]
    pairs = list(zip(near, sought, strict=False))
    differing = next((index for index, (has, got) in enumerate(pairs) if has != got), 0)
    has, got = pairs[differing]
    if has.startswith("\t") and got.startswith(" "):
        message += " The file indents with tabs, and your text with spaces."
    elif has.startswith(" ") and got.startswith("\t"):
        message += " The file indents with spaces, and your text with tabs."
    elif has.split() == got.split():
        message += f" Line {start + differing + 1} differs only in white space: {has[:200]!r}."
    if "\ufffd" in "".join(sought):
        message += " \ufffd stands for bytes that are not UTF-8; quote only the text beside them."
    skipped = max(differing - _SHOWN_LINES // 2, 0)
    shown = "\n".join(line[:300] for line in near[skipped : skipped + _SHOWN_LINES])
    return f"{message} The nearest text starts at line {start + skipped + 1}:\n{shown}"


def _nearest(lines: list[str], sought: list[str]) -> int | None:
    """Each sought line that the file has, white space aside, votes for where the passage starts."""
    places: dict[str, list[int]] = {}
    for number, line in enumerate(lines):
        places.setdefault("".join(line.split())[:200], []).append(number)
    keys = ["".join(line.split())[:200] for line in sought[:200]]
    votes: Counter[int] = Counter()
    for offset, key in enumerate(keys):
        for number in places.get(key, [])[:200]:
            votes[max(number - offset, 0)] += len(key)
    if +votes:
        return votes.most_common(1)[0][0]
    longest = max(keys, key=len)
    candidates = list(places)[:20_000]
    close = [key for key in candidates if longest in key] or get_close_matches(longest, candidates)
    return max(places[close[0]][0] - keys.index(longest), 0) if close else None
