"""Judges what the driver saw: which faults are the game's, and which only the sandbox's."""

import posixpath
import re
from typing import Any, Literal
from urllib.parse import urlsplit

from sandbox.engines.web import project
from sandbox.engines.web.lint import not_found
from sandbox.git.tree import Tree
from sandbox.play.results import Observed
from sandbox.verdict import Finding

Fault = dict[str, Any]

MOST_CONSOLE_LINES = 5
NEEDED = ("Document", "Script", "Stylesheet", "Image", "Media", "XHR", "Fetch")
# No game needs these to run.
OPTIONAL = re.compile(
    r"analytics|googletagmanager|googlesyndication|doubleclick|adsbygoogle|plausible|umami|matomo"
    r"|piwik|goatcounter|gc\.zgo\.at|cloudflareinsights|hotjar|clarity\.ms|statcounter|hm\.baidu"
    r"|mixpanel|segment\.(com|io)|sentry|platform\.(twitter|x)\.com|connect\.facebook|addthis"
    r"|sharethis|disqus|buttons\.github|//fonts\.|typekit|font-?awesome"
)


def judge(faults: list[Fault], tree: Tree, files: list[str], run: Observed) -> None:
    """Fills in the run's findings. `files` are the site's, for naming the one that was meant."""
    blocked = [fault for fault in faults if fault["kind"] == "blocked"]
    wanted = [
        fault
        for fault in blocked
        if fault["resource"] not in ("Font", "Ping") and not OPTIONAL.search(fault["message"])
    ]
    libraries = [fault["message"] for fault in wanted if fault["resource"] == "Script"]
    data = [fault for fault in wanted if fault["resource"] not in ("Stylesheet", "Document")]
    errors = [fault for fault in faults if fault["kind"] == "error"]
    # An error that comes after something could not be loaded may well be the result of that.
    doubted = [
        error
        for error in errors
        if libraries or (data and faults.index(data[0]) < faults.index(error))
    ]
    if libraries or doubted:
        run.unverified = _how_to_allow(libraries or [fault["message"] for fault in data])
    console = [fault for fault in faults if fault["kind"] == "console"][MOST_CONSOLE_LINES:]
    for fault in faults:
        if fault not in console and (finding := _finding(fault, tree, files, fault in doubted)):
            run.raised_at.setdefault(finding, fault["steps"])
    run.findings += run.raised_at
    run.hung = any(fault["kind"] == "hang" for fault in faults)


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
    """The first place in the sources that names this file."""
    name = posixpath.basename(urlsplit(address).path) or address
    styles = [path for path in tree.files if path.endswith(".css")]
    for path in [*project.own_sources(tree), *styles]:
        before, found, _ = tree.text(path).partition(name)
        if found:
            return path, before.count("\n") + 1
    return None, None


def _how_to_allow(addresses: list[str]) -> str:
    address = addresses[0]
    more = f" (and {len(addresses) - 1} more)" * (len(addresses) > 1)
    cause = f"The game could not be checked without {address}{more}: the sandbox has no network."
    if not address.startswith("http"):
        return cause
    name = posixpath.basename(urlsplit(address).path) or "library.js"
    return (
        f"{cause} Save that file in the project, and name it in playproof.yaml: "
        f'`browser: {{copies: {{"{address}": "vendor/{name}"}}}}`.'
    )
