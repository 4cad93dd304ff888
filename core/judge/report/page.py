"""One page that holds its pictures, its style and its script, and loads nothing else."""

import base64
import hashlib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from core.judge.report.contents import Item, Report, Section
from core.judge.reports import CONTROLS
from workspace.messages import term, translated

MAX_ITEMS = 200
SIDES = {"before": term("Before"), "after": term("After"), "difference": term("Difference")}
VIEWS = {"all": term("Side by side"), "split": term("Split"), "overlay": term("Overlay")}


class Page:
    def __init__(
        self,
        pictures: Mapping[str, bytes],
        gettext: Callable[[str], str] = str,
        language: str = "en",
    ) -> None:
        self._pictures, self._gettext, self._language = pictures, gettext, language
        self._viewers = 0

    def render(self, report: Report, title: str, links: Mapping[str, str] = {}) -> str:
        """`links` are addresses, by their labels."""
        html = Element("html", lang=self._language)
        head = SubElement(html, "head")
        SubElement(head, "meta", charset="utf-8")
        SubElement(head, "meta", {"http-equiv": "Content-Security-Policy", "content": policy()})
        SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
        self._add(head, "title", report.headline + f" · {title}")
        SubElement(head, "style").text = _beside("page.css")
        body = SubElement(html, "body")
        main = SubElement(body, "main")
        header = self._add(main, "header", kind=report.status)
        self._add(header, "p", f"Playproof · {title}", "muted")
        self._add(header, "h1", report.headline)
        self._add(header, "p", report.summary)
        for label, address in links.items():
            self._add(header, "a", label).set("href", address)
        for section in report.sections:
            self._section(main, section)
        SubElement(body, "script").text = _beside("page.js")
        return f"<!doctype html>\n{tostring(html, encoding='unicode', method='html')}\n"

    def _section(self, main: Element, section: Section) -> None:
        box = SubElement(main, "details" if section.folded else "section")
        heading = self._add(box, "summary" if section.folded else "h2", section.title)
        self._add(heading, "span", f" {len(section.items)}", "muted")
        rows = SubElement(box, "ul")
        for item in section.items[:MAX_ITEMS]:
            self._item(self._add(rows, "li", kind=item.level or ""), item)

    def _item(self, row: Element, item: Item) -> None:
        if item.place:
            self._add(row, "code", item.place)
        self._add(row, "p", item.text)
        if all(item.pictures.get(side) in self._pictures for side in SIDES):
            self._viewer(row, item.pictures)
        if item.replay:
            replay = SubElement(row, "details")
            self._add(replay, "summary", term("A playtest that replays it"))
            self._add(replay, "pre", item.replay)

    def _viewer(self, row: Element, names: Mapping[str, str]) -> None:
        self._viewers += 1
        viewer = self._add(row, "div", kind="viewer")
        controls = self._add(viewer, "div", kind="controls")
        for view, title in VIEWS.items():
            label = SubElement(controls, "label")
            choice = SubElement(label, "input", type="radio", name=f"v{self._viewers}", value=view)
            choice.attrib |= {"checked": ""} if view == "all" else {}
            self._add(label, "span", title)
        slider = self._add(controls, "label", SIDES["before"] + " ↔ " + SIDES["after"], "slider")
        SubElement(slider, "input", type="range")
        frames = self._add(viewer, "div", kind="frames")
        for side, title in SIDES.items():
            figure = self._add(frames, "figure", kind=side)
            data = base64.b64encode(self._pictures[names[side]]).decode()
            SubElement(figure, "img", src=f"data:image/png;base64,{data}", alt="")
            self._add(figure, "figcaption", title)

    def _add(self, parent: Element, tag: str, text: str = "", kind: str = "") -> Element:
        element = SubElement(parent, tag, {"class": kind} if kind else {})
        element.text = CONTROLS.sub("\ufffd", translated(text, self._gettext))
        return element


def policy() -> str:
    """The page's Content-Security-Policy: nothing runs but its own script."""
    style, script = (
        base64.b64encode(hashlib.sha256(_beside(name).encode()).digest()).decode()
        for name in ("page.css", "page.js")
    )
    return (
        "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; "
        f"style-src 'sha256-{style}'; script-src 'sha256-{script}'"
    )


@cache
def _beside(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
