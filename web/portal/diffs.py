"""A change as rows of coloured code, within what a page can hold."""

import io
import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple, cast

from django.core.cache import cache
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from services.tasks.chat.images import FORMATS
from services.tasks.overview.file_browser import Version
from web.downloads import image_type, sound_type
from web.portal.text import coloured_lines
from workspace.git.diff import FileDiff, Line, file_diff, file_diffs
from workspace.git.tree import Change, Tree

FILES_OF_A_PAGE = 300
LARGEST_IMAGE = 32 << 20
LINES_OF_A_FILE = 500
LINES_OF_A_PAGE = 3000
LINES_OF_A_FILE_ALONE = 20_000
LONGEST_LINE = 5000
SIGNS = {"added": "+", "removed": "−", "context": ""}
TAG_OR_CHARACTER = re.compile(r"(<[^>]*>)|&[^;]*;|.", re.DOTALL)


class ShownImage(NamedTuple):
    side: str
    blob: str
    size: int
    pixels: tuple[int, int] | None


class ShownDiff(NamedTuple):
    diff: FileDiff
    rows: SafeString
    cut: bool
    structure: list[str]
    """The change in the engine's own terms, such as the nodes of a scene."""
    images: list[ShownImage]
    sounds: list[tuple[str, str]]
    """The side and the blob of each."""


class Size(NamedTuple):
    files: int
    added: int
    removed: int


class ShownDiffs(NamedTuple):
    shown: list[ShownDiff]
    more: int


def shown_diffs(version: Version, only: str | None) -> ShownDiffs:
    engine, base, tree = version.project.game_engine, version.before, version.after
    changes = [change for change in tree.changes_from(base) if only in (None, change.path)]
    shown, left = [], LINES_OF_A_PAGE
    for change in changes[:FILES_OF_A_PAGE]:
        diff = file_diff(base, tree, change)
        limit = LINES_OF_A_FILE_ALONE if only else min(LINES_OF_A_FILE, left)
        lines = sum(len(hunk.lines) for hunk in diff.hunks)
        rows = mark_safe("".join(_rows(diff, limit)))
        structure = engine.reader.describe_change(base, tree, diff.path) if rows else []
        images, sounds = list(_images(tree, change)), _sounds(change)
        shown.append(ShownDiff(diff, rows, lines > limit, structure, images, sounds))
        left -= min(lines, limit)
    return ShownDiffs(shown, len(changes) - len(shown))


def size_of(version: Version) -> Size:
    """A live page asks at every step of the agent, so it is worked out once for each change."""
    base, tree = version.before, version.after

    def measure() -> Size:
        diffs = file_diffs(base, tree)
        return Size(len(diffs), sum(one.added for one in diffs), sum(one.removed for one in diffs))

    return cast(Size, cache.get_or_set(f"diff-size-{base.id}-{tree.id}", measure))


def shortened(line: str) -> str:
    return line if len(line) <= LONGEST_LINE else line[:LONGEST_LINE] + "…"


def _images(tree: Tree, change: Change) -> Iterator[ShownImage]:
    for side, file in (("before", change.old), ("after", change.new)):
        if file and image_type(change.path) and (size := tree.size(file)) <= LARGEST_IMAGE:
            pixels = _pixels(tree.blob(file.blob))
            if pixels or change.path.lower().endswith(".svg"):
                yield ShownImage(side, file.blob, size, pixels)


def _sounds(change: Change) -> list[tuple[str, str]]:
    sides = (("before", change.old), ("after", change.new))
    return [(side, file.blob) for side, file in sides if file and sound_type(change.path)]


def _pixels(content: bytes) -> tuple[int, int] | None:
    import PIL.Image

    try:
        return PIL.Image.open(io.BytesIO(content), formats=FORMATS).size
    except (OSError, ValueError, PIL.Image.DecompressionBombError):
        return None


def _rows(diff: FileDiff, limit: int) -> Iterator[str]:
    for hunk in diff.hunks:
        lines = hunk.lines[:limit]
        if not lines:
            return
        limit -= len(lines)
        yield format_html('<tr class="hunk"><td colspan="4">{}</td></tr>', hunk.header)
        # Each side is coloured on its own, or a quote left open in one would spill into the other.
        old = _side(lines, "added", diff.path)
        new = _side(lines, "removed", diff.path)
        edits = dict(_edits(lines))
        for line in lines:
            code: str = old[line.old] if line.kind == "removed" else new[line.new]
            if line in edits:
                code = _marked(code, edits[line])
            yield (
                f'<tr class="{line.kind}"><td>{line.old or ""}</td><td>{line.new or ""}</td>'
                f"<td>{SIGNS[line.kind]}</td><td>{code}</td></tr>"
            )


def _edits(lines: list[Line]) -> Iterator[tuple[Line, range]]:
    """Where lines were replaced one for one and mostly kept, the characters that differ."""
    runs = [list(run) for _kind, run in groupby(lines, lambda line: line.kind)]
    for removed, added in pairwise(runs):
        if (removed[0].kind, added[0].kind) != ("removed", "added") or len(removed) != len(added):
            continue
        for pair in zip(removed, added, strict=True):
            start = _shared_length(*(line.text for line in pair))
            end = _shared_length(*(line.text[start:][::-1] for line in pair))
            if 2 * (start + end) >= max(len(line.text) for line in pair):
                yield from ((line, range(start, len(line.text) - end)) for line in pair)


def _shared_length(one: str, other: str) -> int:
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def _marked(html: str, characters: range) -> str:
    pieces, position = [], 0
    for found in TAG_OR_CHARACTER.finditer(html):
        is_text = not found[1]
        pieces.append(
            f"<mark>{found[0]}</mark>" if is_text and position in characters else found[0]
        )
        position += is_text
    return "".join(pieces).replace("</mark><mark>", "")


def _side(lines: list[Line], without: str, path: str) -> dict[int | None, SafeString]:
    """Line number to HTML."""
    kept = [line for line in lines if line.kind != without]
    numbers = [line.old if without == "added" else line.new for line in kept]
    texts = [shortened(line.text) for line in kept]
    return dict(zip(numbers, coloured_lines(texts, path), strict=True)) if kept else {}
