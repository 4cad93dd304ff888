"""Judges what the driver saw: which faults are the game's, and which only the sandbox's."""

import json
import posixpath
import re
from itertools import product
from typing import Any, Literal
from urllib.parse import urlsplit

from core.engines.browser import project
from core.engines.browser.lint import not_found
from core.play.results import Observed
from core.verdict import Finding
from workspace.git.tree import Tree

Fault = dict[str, Any]

MAX_CONSOLE_LINES = 5
MAX_ADDRESSES = 5
# How a page turns to its own copy of a library when a CDN fails.
FALLBACK = re.compile(r"""document\.write\([^\n]{0,80}?src=\\?["']?(?!//)([\w./-]+\.js)""")
NEEDED = ("Document", "Script", "Stylesheet", "Image", "Media", "XHR", "Fetch")
# No game needs these to run.
OPTIONAL = re.compile(
    r"analytics|googletagmanager|googlesyndication|doubleclick|adsbygoogle|plausible|umami|matomo"
    r"|piwik|goatcounter|gc\.zgo\.at|cloudflareinsights|hotjar|clarity\.ms|statcounter|hm\.baidu"
    r"|mixpanel|segment\.(com|io)|sentry|platform\.(twitter|x)\.com|connect\.facebook|addthis"
    r"|sharethis|disqus|buttons\.github|//fonts\.|typekit|font-?awesome"
)


def judge(seen: dict[str, Any], tree: Tree, files: list[str], run: Observed) -> None:
    """Fills in the run's findings. `files` are the site's, for naming the one that was meant."""
    faults: list[Fault] = seen["faults"]
    data = out_of_reach(faults, tree)
    libraries = [fault for fault in data if fault["resource"] == "Script"]
    # An error that comes after something could not be loaded may well be the result of that.
    later = faults if libraries else faults[faults.index(data[0]) :] if data else []
    doubted = [fault for fault in later if fault["kind"] == "error"]
    if libraries or doubted:
        run.unverified = how_to_allow(libraries or data)
    # A sound or video may be offered in several formats, of which one is enough.
    stems = {posixpath.splitext(path)[0] for path in seen["loaded"]}
    doubted += [
        fault
        for fault in faults
        if fault.get("resource") == "Media" and posixpath.splitext(fault["message"])[0] in stems
    ]
    console = [fault for fault in faults if fault["kind"] == "console"][MAX_CONSOLE_LINES:]
    for fault in faults:
        if fault not in console and (finding := _finding(fault, tree, files, fault in doubted)):
            run.raised_at.setdefault(finding, fault["steps"])
    run.findings += run.raised_at
    run.hung = any(fault["kind"] == "hang" for fault in faults)


def out_of_reach(faults: list[Fault], tree: Tree) -> list[Fault]:
    """The scripts, pictures and data of other hosts that the game may not do without."""
    blocked = [
        fault
        for fault in faults
        if fault["kind"] == "blocked"
        and fault["resource"] not in ("Font", "Ping", "Stylesheet", "Document")
        and not OPTIONAL.search(fault["message"])
    ]
    pages = (path for path in project.own_sources(tree) if blocked and path.endswith(project.PAGES))
    spares = {_library(address) for page in pages for address in FALLBACK.findall(tree.text(page))}
    return [fault for fault in blocked if _library(fault["message"]) not in spares]


def how_to_allow(blocked: list[Fault]) -> str:
    addresses = [fault["message"] for fault in blocked[:MAX_ADDRESSES]]
    cause = f"The game could not be checked without {', '.join(addresses)}"
    cause += ": the sandbox has no network."
    copies = {
        address: f"vendor/{_name(address) or 'library.js'}"
        for address in addresses
        if address.startswith("http")
    }
    advice = (
        " Save a copy in the project, or an empty file if the game can do without, and name it in "
        f"playproof.yaml: `browser: {{copies: {json.dumps(copies)}}}`."
    )
    return cause + advice * bool(copies)


def _name(address: str) -> str:
    return posixpath.basename(urlsplit(address).path)


def _library(address: str) -> str:
    """One name for jquery.min.js and jquery-1.9.1.js."""
    return re.sub(r"[.-]min\b|[.-]v?\d+(\.\d+)+", "", _name(address))


def _finding(fault: Fault, tree: Tree, files: list[str], doubted: bool) -> Finding | None:
    message, file, line = fault["message"], fault["file"], fault["line"]
    severity: Literal["error", "warning"] = "warning" if doubted else "error"
    if fault["kind"] in ("missing", "broken", "blocked"):
        file, line = _mention(tree, message)
    match fault["kind"]:
        case "console":
            severity, message = "warning", f"The game logged: {message}"
        case "blocked":
            severity = "warning"
            message = f"{message.partition('?')[0]} was not loaded: the sandbox has no network."
        case "broken":
            message = f"{message} is not a picture that a browser can read."
        case "missing":
            if message == "favicon.ico":
                return None
            # An address with no file ending is more likely a server's than a file's.
            if fault["resource"] not in NEEDED or "." not in posixpath.basename(message):
                severity = "warning"
            message = not_found(message, files)
    if not isinstance(file, str) or file not in tree:
        file = line = None
    return Finding(check="build", severity=severity, file=file, line=line, message=message)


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
