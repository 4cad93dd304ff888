"""Follows a game's references from its first page, without a browser."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from typing import Literal, NamedTuple

from core.engines.browser import ENGINE, project, syntax
from core.engines.browser.outline import facts_of, module_paths, resolved
from core.engines.browser.settings import BrowserSettings
from core.index.queries import did_you_mean, files_read, missing_file
from core.index.store import index_of
from core.outcome import Outcome
from core.verdict import Finding
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import aside, say

SOURCES = ("script", "img", "audio", "video", "source", "iframe")
SYNTAX_ERROR = say("syntax-error", "Syntax error.")
CSS_COMMENT = re.compile(r"(?s)/\*.*?\*/")
CSS_ADDRESS = re.compile(r"""url\(\s*(?:"([^"]*)"|'([^']*)'|([^)\s]*))|@import\s+["']([^"']+)""")


class Reference(NamedTuple):
    address: str
    line: int
    needed: bool = True
    """False for what a browser may never ask for, such as an icon or one format of a font."""
    is_import: bool = False


def lint(tree: Tree) -> Outcome:
    named = BrowserSettings.of(tree).page
    try:
        package = project.Package.of(tree)
    except BadInput as error:
        line = getattr(error.__cause__, "lineno", None)
        return Outcome([_finding("error", project.PACKAGE, line, str(error))])
    built = bool(package.build_command)
    if not (start := project.source_page(tree, named)):
        return Outcome([] if built else [_finding("error", None, None, project.no_page(named))])
    linter = _Linter(tree, start[0], built)
    findings = list(dict.fromkeys(linter.run(posixpath.join(*start))))
    return Outcome(findings, note=files_read(len(linter.seen)))


def is_added_later(path: str) -> bool:
    """By the tool that packs the page as an app. In a browser the page goes on without it."""
    return posixpath.basename(path) in (
        "cordova.js",
        "cordova_plugins.js",
        "phonegap.js",
        "capacitor.js",
    )


def not_found(path: str, files: Iterable[str]) -> str:
    """Names the nearest file that there is."""
    name, folder = posixpath.basename(path), posixpath.dirname(path)
    near = []
    for other in files:
        if other.lower() == path.lower():
            return say(
                "miscased-file",
                "{name} does not exist: the file is {other}, and letter case matters on a server.",
                name=path,
                other=other,
            )
        if posixpath.basename(other) == name or posixpath.dirname(other) == folder:
            near.append(other)
    close = get_close_matches(path, near[:500], n=1, cutoff=0.8)
    return missing_file(path) + (did_you_mean(close[0]) if close else "")


class _Linter:
    def __init__(self, tree: Tree, root: str, built: bool) -> None:
        self._tree, self._root, self._built = tree, root, built
        self._outlines = index_of(ENGINE, tree).outlines
        self.seen: set[str] = set()

    def run(self, page: str) -> Iterator[Finding]:
        waiting = [page]
        while waiting:
            if (path := waiting.pop()) in self.seen:
                continue
            self.seen.add(path)
            if path.endswith(project.SCRIPTS + project.PAGES):
                yield from self._in_code(path)
            for reference in self._references(path):
                if not (paths := self._candidates(path, reference)):
                    continue
                if found := next((one for one in paths if one in self._tree.files), None):
                    waiting.append(found)
                else:
                    yield self._missing(path, reference, paths)
        # Code may load these, or a tool may bundle them; or they may be of no use at all.
        for path in () if self._built else project.own_sources(self._tree):
            if path not in self.seen:
                for line in facts_of(self._outlines.get(path)).syntax_errors:
                    yield _finding("warning", path, line, SYNTAX_ERROR)

    def _candidates(self, source: str, reference: Reference) -> tuple[str, ...]:
        target = resolved(source, reference.address, self._root)
        if not target or "node_modules/" in target:
            return ()
        if not self._built:
            return (target, f"{target}/{project.INDEX}")
        return module_paths(target) if reference.is_import else (target, f"public/{target}")

    def _missing(self, source: str, reference: Reference, paths: tuple[str, ...]) -> Finding:
        miscased = next((path for path in paths if path.lower() in self._lowered), None)
        message = not_found(miscased or paths[0], self._tree.files)
        if reference.address.count("../") > source.count("/"):
            message += aside(
                say(
                    "outside-the-game",
                    "{address} leads out of the game's folder.",
                    address=reference.address,
                )
            )
        # A build may make the file, or find it by rules of its own. If not, it will say so.
        certain = reference.needed and (miscased or not (self._built or is_added_later(paths[0])))
        return _finding("error" if certain else "warning", source, reference.line, message)

    def _references(self, path: str) -> Iterator[Reference]:
        if path.endswith(".css"):
            yield from _in_style(self._tree.text(path))
        elif path.endswith(project.PAGES):
            with suppress(AssertionError):
                yield from _in_page(syntax.Markup(self._tree.text(path)))
        if path.endswith(project.SCRIPTS + project.PAGES):
            for name, line in facts_of(self._outlines.get(path)).imports:
                if name.startswith((".", "/")):
                    yield Reference(name, line, is_import=True)

    def _in_code(self, path: str) -> Iterator[Finding]:
        facts = facts_of(self._outlines.get(path))
        for line in facts.syntax_errors:
            # A build may understand more than the grammar does, and has the last word.
            yield _finding("warning" if self._built else "error", path, line, SYNTAX_ERROR)
        for name, line in facts.assets:
            # A loader may put any folder before it.
            ending = "/" + re.sub(r"^(\.*/)+", "", name)
            namesakes = self._by_name.get(posixpath.basename(ending).lower(), [])
            fitting = [one for one in namesakes if f"/{one}".lower().endswith(ending.lower())]
            if any(f"/{one}".endswith(ending) for one in fitting):
                continue
            if "/" in name and not name.startswith("//") and "%" not in name:
                wanted = fitting[0][: -len(ending) + 1] + ending[1:] if fitting else ending[1:]
                message = not_found(wanted, self._tree.files)
                yield _finding("error" if fitting else "warning", path, line, message)

    @cached_property
    def _lowered(self) -> set[str]:
        return {path.lower() for path in self._tree.files}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in self._tree.files:
            paths.setdefault(posixpath.basename(path).lower(), []).append(path)
        return paths


def _in_page(markup: syntax.Markup) -> Iterator[Reference]:
    if any(tag.name == "base" and "href" in tag.attributes for tag in markup.tags):
        return
    for name, attributes, line in markup.tags:
        if name in SOURCES:
            needed = name != "source" and "nomodule" not in attributes
            yield Reference(attributes.get("src", ""), line, needed)
        elif name == "link":
            needed = attributes.get("rel", "").lower() == "stylesheet"
            yield Reference(attributes.get("href", ""), line, needed)
        elif name == "a" and attributes.get("href", "").endswith(project.PAGES):
            yield Reference(attributes["href"], line, needed=False)
    for style in markup.styles:
        yield from _in_style(style)


def _in_style(style: str) -> Iterator[Reference]:
    bare = CSS_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), style)
    for number, line in enumerate(bare.split("\n"), 1):
        for found in CSS_ADDRESS.findall(line):
            # A rule that matches nothing loads nothing.
            yield Reference(address := "".join(found), number, needed=address.endswith(".css"))


def _finding(
    severity: Literal["error", "warning"], file: str | None, line: int | None, message: str
) -> Finding:
    return Finding(check="lint", severity=severity, file=file, line=line, message=message)
