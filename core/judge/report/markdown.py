"""For a job summary or a comment. All of a game's text is set as code."""

import re

from core.judge.report.contents import Item, Report, Section
from core.judge.reports import CONTROLS

MAX_ITEMS = 12
LONGEST_ITEM = 300
LONGEST_PLACE = 100
"""Together, these keep a report within the 65,536 characters of a comment on GitHub."""
MARKS = {"passed": "✅", "failed": "❌", "unverified": "⚠️"}


def as_markdown(report: Report) -> str:
    parts = [f"## {MARKS[report.status]} Playproof: {report.headline}", f"{report.summary}."]
    return "\n\n".join([*parts, *map(_section, report.sections)]) + "\n"


def as_code(text: str, longest: int = LONGEST_ITEM) -> str:
    """As code, a model's or a project's words mention nobody, close no issue and load no image."""
    text = CONTROLS.sub("\ufffd", " ".join(text.split()))
    text = f"{text[: longest - 1]}…" if text[longest:] else text
    return f"{fence_for(text, 1)} {text} {fence_for(text, 1)}"


def fence_for(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _section(section: Section) -> str:
    lines = [f"- {_item(item)}" for item in section.items[:MAX_ITEMS]]
    if more := len(section.items[MAX_ITEMS:]):
        lines.append(f"- and {more} more")
    body = "\n".join(lines)
    if section.folded:
        return f"<details><summary>{section.title}</summary>\n\n{body}\n\n</details>"
    return f"### {section.title}\n\n{body}"


def _item(item: Item) -> str:
    place = f"{as_code(item.place, LONGEST_PLACE)}: " if item.place else ""
    return place + as_code(item.text) + " (with pictures)" * bool(item.pictures)
