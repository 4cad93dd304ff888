"""A change as rows of coloured code, within what a page can hold."""

from collections.abc import Iterator
from typing import NamedTuple

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from sandbox.git.diff import FileDiff, Line, file_diffs
from sandbox.git.tree import Tree
from web.portal.text import coloured_lines

LINES_OF_A_FILE = 500
LINES_OF_A_PAGE = 3000
LINES_OF_A_FILE_ALONE = 20_000
LONGEST_LINE = 5000
SIGNS = {"added": "+", "removed": "−", "context": ""}


class ShownDiff(NamedTuple):
    diff: FileDiff
    rows: SafeString
    cut: bool


def shown_diffs(base: Tree, tree: Tree, only: str | None = None) -> list[ShownDiff]:
    shown, left = [], LINES_OF_A_PAGE
    for diff in file_diffs(base, tree):
        if only in (None, diff.path):
            limit = LINES_OF_A_FILE_ALONE if only else min(LINES_OF_A_FILE, left)
            lines = sum(len(hunk.lines) for hunk in diff.hunks)
            shown.append(ShownDiff(diff, mark_safe("".join(_rows(diff, limit))), lines > limit))
            left -= min(lines, limit)
    return shown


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
        for line in lines:
            code = old[line.old] if line.kind == "removed" else new[line.new]
            yield (
                f'<tr class="{line.kind}"><td>{line.old or ""}</td><td>{line.new or ""}</td>'
                f"<td>{SIGNS[line.kind]}</td><td>{code}</td></tr>"
            )


def _side(lines: list[Line], without: str, path: str) -> dict[int | None, SafeString]:
    """Line number to HTML."""
    kept = [line for line in lines if line.kind != without]
    numbers = [line.old if without == "added" else line.new for line in kept]
    texts = [
        line.text if len(line.text) <= LONGEST_LINE else line.text[:LONGEST_LINE] + "…"
        for line in kept
    ]
    return dict(zip(numbers, coloured_lines(texts, path), strict=True)) if kept else {}
