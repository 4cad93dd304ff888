"""Judges what the driver saw: which faults are the game's, and which only the sandbox's."""

import json
import posixpath
import re
from itertools import product
from typing import Any, Literal
from urllib.parse import urlsplit

from core.engines.browser import project
from core.engines.browser.lint import is_added_later, not_found
from core.engines.browser.site import Site
from core.verdict import Finding
from workspace.git.tree import Tree
from workspace.messages import say

Fault = dict[str, Any]

MAX_CONSOLE_LINES = 5
MAX_ADDRESSES = 5
# How a page turns to its own copy of a library when a CDN fails.
FALLBACK = re.compile(r"""document\.write\([^\n]{0,80}?src=\\?["']?(?!//)([\w./-]+\.js)""")
# Libraries try the player's language first, and fall back on another.
TRANSLATION = re.compile(r"(^|/)[a-z]{2}-[A-Z]{2}(/[\w-]+)?\.json$")
LACKS_CODE = re.compile(
    r"is not (defined|a function|a constructor)|provide an export|extends value"
)
NEEDED = ("Document", "Script", "Stylesheet", "Image", "Media", "XHR", "Fetch")
# No game needs these to run.
OPTIONAL = re.compile(
    r"analytics|googletagmanager|googlesyndication|doubleclick|adsbygoogle|plausible|umami|matomo"
    r"|piwik|goatcounter|gc\.zgo\.at|cloudflareinsights|hotjar|clarity\.ms|statcounter|hm\.baidu"
    r"|mixpanel|segment\.(com|io)|sentry|platform\.(twitter|x)\.com|connect\.facebook|addthis"
    r"|sharethis|disqus|buttons\.github|//fonts\.|typekit|font-?awesome"
    r"|/p5[@\d.]*/translations/"
)


class Faults:
    """Those of one run. What a fault means can depend on what came before it."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._known: dict[int, Fault] = {}
        self._findings: dict[int, Finding | None] = {}
        self.loaded: set[str] = set()
        """The site's files that the page has asked for."""
        self.unverified = ""

    def add(self, faults: list[Fault], loaded: list[str]) -> dict[Finding, int]:
        """Each with its count, and with how many steps had begun."""
        self.loaded.update(loaded)
        new = [fault for fault in faults if fault["number"] not in self._known]
        self._known |= {fault["number"]: fault for fault in new}
        lacking = self.out_of_reach() if new else []
        if libraries := [one for one in lacking if one["kind"] == "blocked" and _is_script(one)]:
            self.unverified = how_to_allow(libraries)
        for fault in new:
            self._findings[fault["number"]] = self._judge(fault, lacking)
        return {
            finding.model_copy(update={"count": fault["count"]}): fault["steps"]
            for fault in faults
            if (finding := self._findings[fault["number"]])
            and (finding.place, finding.fault) not in self._site.warned
        }

    def has(self, *kinds: str) -> bool:
        return any(fault["kind"] in kinds for fault in self._known.values())

    def out_of_reach(self) -> list[Fault]:
        """The scripts, pictures and data of other hosts that the game may not do without."""
        blocked = [
            fault
            for fault in self._known.values()
            if fault["kind"] in ("blocked", "waived")
            and fault["resource"] not in ("Font", "Ping", "Stylesheet", "Document")
            and not OPTIONAL.search(fault["message"])
        ]
        tree = self._site.tree
        pages = (
            [path for path in project.own_sources(tree) if path.endswith(project.PAGES)]
            if blocked
            else []
        )
        spares = {_library(one) for page in pages for one in FALLBACK.findall(tree.text(page))}
        return [fault for fault in blocked if _library(fault["message"]) not in spares]

    def _judge(self, fault: Fault, lacking: list[Fault]) -> Finding | None:
        kind, doubted = fault["kind"], False
        if kind == "probe":
            self.unverified = say(
                "page-probe-failed",
                "Playproof's own code failed in the page: {error}",
                error=fault["message"],
            )
        elif kind == "error":
            if any(
                one["kind"] == "probe" and one["message"] == fault["message"]
                for one in self._known.values()
            ):
                return None
            if doubted := bool(causes := [one for one in lacking if _may_cause(one, fault)]):
                self.unverified = self.unverified or how_to_allow(causes)
        elif kind == "console":
            earlier = (one for one in self._known.values() if one["number"] < fault["number"])
            if sum(one["kind"] == kind for one in earlier) >= MAX_CONSOLE_LINES:
                return None
        elif fault.get("resource") == "Media":
            # A sound or video may be offered in several formats, of which one is enough.
            doubted = _stem(fault["message"]) in map(_stem, self.loaded)
        return _finding(fault, self._site, doubted)


def _is_script(fault: Fault) -> bool:
    return fault["resource"] == "Script"


def _may_cause(lack: Fault, error: Fault) -> bool:
    """An error that comes after something could not be loaded may well be the result of that."""
    if not _is_script(lack):
        return lack["number"] < error["number"]
    # Whoever waives a script expects the game's own errors to count again.
    return lack["kind"] == "blocked" or bool(LACKS_CODE.search(error["message"]))


def how_to_allow(lacking: list[Fault]) -> str:
    if waived := next((fault for fault in lacking if fault["kind"] == "waived"), None):
        return say(
            "copy-is-empty",
            "The game could not be checked, since it seems to need {address}, and {copy} is "
            "empty. Save the real file there.",
            address=waived["message"],
            copy=waived["copy"],
        )
    addresses = [fault["message"] for fault in lacking[:MAX_ADDRESSES]]
    cause = say(
        "host-needed",
        "The game could not be checked without {addresses}: the sandbox has no network.",
        addresses=", ".join(addresses),
    )
    copies = {
        address: f"vendor/{_name(address) or 'library.js'}"
        for address in addresses
        if address.startswith("http")
    }
    advice = say(
        "save-a-copy",
        "Save a copy in the project, or an empty file if the game can do without, and name it in "
        "playproof.yaml: `{setting}`.",
        setting=f"browser: {{copies: {json.dumps(copies)}}}",
    )
    return cause + " " + advice if copies else cause


def _stem(path: str) -> str:
    return posixpath.splitext(path)[0]


def _name(address: str) -> str:
    return posixpath.basename(urlsplit(address).path)


def _library(address: str) -> str:
    """One name for jquery.min.js and jquery-1.9.1.js."""
    return re.sub(r"[.-]min\b|[.-]v?\d+(\.\d+)+", "", _name(address))


def _finding(fault: Fault, site: Site, doubted: bool) -> Finding | None:
    words, file, line, code = fault["message"], fault["file"], fault["line"], ""
    if fault["kind"] in ("missing", "broken", "blocked", "unbuilt"):
        file, line = _mention(site.tree, words)
    match fault["kind"]:
        case "error":
            message, code = words, "script-error"
        case "hang":
            message = say("hang", "The game hung: a frame never ended.")
        case "crash":
            message = say("page-crashed", "The page crashed, most likely by running out of memory.")
        case "reloads":
            message = say("endless-reload", "The page reloads itself without end.")
        case "shader":
            message = say("webgl-shader", "A WebGL shader does not compile: {error}", error=words)
        case "lost":
            message = say("webgl-lost", "The WebGL context was lost, and not restored.")
        case "always":
            message = say("always", "`{expression}` was false.", expression=words)
        case "unreadable":
            code = "always"
            message = say(
                "always-unreadable",
                "`always: {expression}` cannot be checked. {problem}",
                expression=words,
                problem=fault["detail"],
            )
        case "console":
            doubted, message = True, say("logged", "The game logged: {text}", text=words)
        case "blocked":
            doubted = True
            message = say(
                "host-blocked",
                "{address} was not loaded: the sandbox has no network.",
                address=words.partition("?")[0],
            )
        case "unbuilt":
            doubted = True
            message = say(
                "outside-public",
                "{path} is outside public/, so a build by Vite leaves it out.",
                path=words,
            )
        case "broken":
            message = say(
                "broken-picture", "{path} is not a picture that a browser can read.", path=words
            )
        case "missing" if words != "favicon.ico":
            # An address with no file ending is more likely a server's than a file's.
            is_file = fault["resource"] in NEEDED and "." in posixpath.basename(words)
            doubted |= not is_file or is_added_later(words) or bool(TRANSLATION.search(words))
            message = not_found(words, site.files)
        case _:
            return None
    if not isinstance(file, str) or file not in site.tree:
        file = line = None
    severity: Literal["error", "warning"] = "warning" if doubted else "error"
    return Finding(
        check="build", severity=severity, file=file, line=line, message=message, code=code
    )


def _mention(tree: Tree, address: str) -> tuple[str | None, int | None]:
    """The first place in the sources that names this file: in full, or else without its folder."""
    parts = urlsplit(address)
    styles = [path for path in tree.files if path.endswith(".css")]
    names = (parts.netloc + parts.path, _name(address) or address)
    for name, path in product(names, [*project.own_sources(tree), *styles]):
        before, found, _ = tree.text(path).partition(name)
        if found:
            return path, before.count("\n") + 1
    return None, None
