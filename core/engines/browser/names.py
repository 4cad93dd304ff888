"""Finds misspelt names, in code that play may never reach too.

The sources say which names are used and never defined. The loaded page says which of those are the
browser's own, or a library's.
"""

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from typing import Any, Literal

from core.engines.browser import builds, project
from core.engines.browser.faults import OPTIONAL, Faults
from core.engines.browser.outline import facts_of, outlines_of
from core.index.queries import did_you_mean
from core.verdict import Finding
from workspace.git.tree import Tree
from workspace.messages import say

OTHER_BROWSERS = re.compile(r"(moz|ms|o|webkit)[A-Z]")
# By custom, a name that starts with __ is a constant that the build fills in.
ELSEWHERE = re.compile(
    r"__|(moz|webkit)[A-Z]|(arguments|importScripts|require|module|exports|process|global)$"
)
# What analytics and the like define. They are never loaded, so their names and methods are unknown.
TRACKING = re.compile(
    rf"(?i)\b(_?ga[qt]?|gtag|_paq|_hmt|hj|fb|twttr|datalayer|googletag|clarity|raven|webfont)\b"
    rf"|tracker|{OPTIONAL.pattern}"
)


class Names:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        outlines = outlines_of(tree, project.own_sources(tree))
        self._facts = {path: facts_of(one) for path, one in outlines.items() if one.facts}
        self._declared = {name for one in self._facts.values() for name in one.declared}
        read = {name for one in self._facts.values() for name in one.read}
        self.free = sorted(name for name in read - self._declared if not ELSEWHERE.match(name))

    def findings(self, seen: dict[str, Any], faults: Faults, used: set[str]) -> Iterator[Finding]:
        """`used`: the files that the page has loaded."""
        blocked = faults.has("blocked", "waived")
        lacks_code = any(one["resource"] != "Image" for one in faults.out_of_reach())
        undefined = set(seen["undefined"])
        known = {*self._declared, *(name for one in self._facts.values() for name in one.members)}
        known.update(seen["members"] or ())
        # The methods of a package are not in the tree to be read.
        packages = project.Package.of(self._tree).dependencies
        all_known = seen["members"] and not (packages and builds.plays_with_packages(self._tree))
        for path, facts in self._facts.items():
            if path not in used or facts.syntax_errors or path.endswith(project.TYPESCRIPT):
                continue
            offline = lacks_code or bool(blocked and TRACKING.search(self._tree.text(path)))
            for name in sorted(undefined & facts.read.keys()):
                # Unless it looks like a slip, a script that is loaded later may yet define it.
                advice = _slip(name, self._declared)
                message = (
                    say("undeclared-name", "{name} is not declared anywhere.", name=name) + advice
                )
                yield finding(bool(advice) and not offline, path, facts.read[name], message)
            for name in sorted(facts.called.keys() - known) if all_known else ():
                if not self._may_exist(name) and (advice := _slip(name, known)):
                    message = (
                        say("unknown-method", "Nothing has a method {name}.", name=name) + advice
                    )
                    yield finding(not offline, path, facts.called[name], message)

    def _may_exist(self, method: str) -> bool:
        scripts = (path for path in self._tree.files if path.endswith(project.SCRIPTS))
        libraries = (self._tree.read(path) for path in scripts if path not in self._facts)
        word = re.compile(re.escape(method.encode()) + rb"\b")
        return bool(OTHER_BROWSERS.match(method)) or any(map(word.search, libraries))


def finding(certain: bool, file: str, line: int | None, message: str) -> Finding:
    severity: Literal["error", "warning"] = "error" if certain else "warning"
    return Finding(check="build", severity=severity, file=file, line=line, message=message)


def _slip(name: str, known: Collection[str]) -> str:
    alike = sorted(other for other in known if abs(len(other) - len(name)) <= 1)
    close = get_close_matches(name, alike, n=1, cutoff=0.8)
    return did_you_mean(close[0]) if close else ""
