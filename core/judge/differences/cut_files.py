"""Files that have lost a long stretch, as when a model writes one again and tires of it."""

import re
from collections import Counter
from collections.abc import Iterator

from core.judge.code_change import CodeChange
from core.judge.differences.difference import Difference, difference
from core.judge.expectations import Expected
from workspace.messages import say

LONG_STRETCH = 10
"""Lines. Functions have rules of their own, so this counts tables, scenes and styles."""
_STANDS_FOR_MORE = re.compile(
    r"(?i)(#|//|/\*|<!--|;).*\b((rest|remainder) of|(remaining|existing|other) \w+"
    r"|unchanged|omitted|as before|stays? the same)\b.*"
)
_ASKS_FOR_LESS = re.compile(
    r"(?i)\b(remov|delet|drop|cut|rid|strip|fewer|simplif|replac|rewrit|redesign)|删|去掉|移除|简化"
)
_PROSE = (".md", ".txt", ".rst", ".import", ".lock", "-lock.json")


def cut_short(change: CodeChange, request: str, expected: Expected) -> Iterator[Difference]:
    old, new = change.old.tree, change.new.tree
    changes = [one for one in new.changes_from(old) if one.new and not one.path.endswith(_PROSE)]
    texts = {
        path: (_lines(old.text(path)) if was else Counter[str](), _lines(new.text(path)))
        for path, was, _ in changes
        if b"\0" not in new.read(path)[:8000]
    }
    come = sum((now - before for before, now in texts.values()), Counter[str]())
    may_shrink = _ASKS_FOR_LESS.search(request) or expected.hides()
    for path, (before, now) in texts.items():
        added, lost = now - before, before - now - come
        functions = change.old.functions.get(path, ())
        inside = Counter(
            change.old.code(line) for one in functions for line in change.old.body(one)
        )
        is_elided = lost.total() > added.total() and any(map(_STANDS_FOR_MORE.search, added))
        is_shorter = (lost - inside).total() >= max(LONG_STRETCH, 3 * added.total())
        if is_elided or (is_shorter and not may_shrink):
            text = say(
                "file-cut", "{file} has lost {count} of its lines.", file=path, count=lost.total()
            )
            yield difference("behaviour", text, regression=True, file=path)


def _lines(text: str) -> Counter[str]:
    return Counter(line.strip() for line in text.split("\n") if re.search(r"[^\s\[\](){},;]", line))
