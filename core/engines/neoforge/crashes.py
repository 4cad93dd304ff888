"""Reads a crash report or a log down to its causes and the mod's own frames."""

import posixpath
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from core.engines.neoforge.mod import Id, Mod

MAX_PROBLEMS = 8
MAX_FRAMES = 8
LONGEST_LINE = 1000
COLOURS = re.compile(r"\x1b\[[0-9;]*m|§[0-9a-fk-or]")
LOGGED = re.compile(
    r"\[[^\]]{5,40}\] \[[^\]]{0,100}?/(?P<level>[A-Z]+)\](?: \[[^\]]*\]| \([^)]*\))?: "
)
THROWN = re.compile(
    r'(?P<lead>Caused by(?: \d+)?: |Exception message: |Exception in thread "[^"]*" )?'
    r"(?P<text>(?:[a-z_][\w$]*\.)+[A-Z][\w$]*(?:Exception|Error|Throwable)?(?::.*)?)"
)
# As in "at TRANSFORMER/mod@1.0/pkg.Class.method(Class.java:12) ~[mod.jar:?]".
FRAME = re.compile(
    r"at (?:\S*/)?(?P<owner>[\w.$]+)\.(?P<method>[^.(\s]+)\([\w$ .]*(?::(?P<line>\d+))?\)"
)
MIXIN_HANDLER = re.compile(r"[a-zA-Z]+\$[a-z0-9]+\$(\w+)\$(.+)")
PLACEHOLDERS = (
    "Mod loading has failed",
    "Mod Loading has failed",
    "rash report saved",
    "Preparing crash report",
)
UNLOADED = (
    (re.compile(r"Couldn't parse data file '[^']+' from '([^']+)'"), "data/{0}/{1}"),
    (re.compile(r"Parsing error loading recipe (\S+:[\w./-]+)"), "data/{0}/recipe/{1}.json"),
    (re.compile(r"Couldn't load tag (\S+) as it is missing"), "data/{0}/tags/*/{1}.json"),
    (re.compile(r"Missing textures in model ([\w.-]+:[\w./-]+)"), "assets/{0}/models/{1}.json"),
    (
        re.compile(r"(?:Unable to|Failed to) load model:? '?([\w.-]+:[\w./-]+)"),
        "assets/{0}/models/{1}.json",
    ),
    (
        re.compile(
            r"(?:No model loaded for default item|Missing item model for)\D*? ([\w.-]+:[\w./-]+)"
        ),
        "assets/{0}/items/{1}.json",
    ),
)


class Frame(NamedTuple):
    file: str
    line: int | None
    method: str


@dataclass
class Problem:
    title: str = ""
    """What the game was doing, in its own words."""
    cause: str = ""
    """The innermost exception."""
    frames: list[Frame] = field(default_factory=list)
    """The mod's own, nearest to the cause first."""
    resource: str | None = None
    """The project's file that could not be loaded."""
    fatal: bool = False

    @property
    def message(self) -> str:
        return ": ".join(filter(None, (self.title.rstrip(":. "), self.cause)))


def problems(mod: Mod, log: str) -> list[Problem]:
    """Crashes first, then what touches the mod. A log's other errors are left out."""
    found = [Problem()]
    classes = {re.split(r"/java/", path, maxsplit=1)[1][:-5]: path for path in mod.java_paths}
    inserted, continues = 0, False
    for whole in COLOURS.sub("", log).splitlines():
        line, problem = whole[:LONGEST_LINE].strip(), found[-1]
        was_continued, continues = continues, False
        if logged := LOGGED.match(line):
            text = line[logged.end() :]
            found.append(Problem(text, fatal=logged["level"] == "FATAL"))
            if logged["level"] in ("WARN", "ERROR"):
                found[-1].resource = _resource(mod, text)
        elif line.startswith("Description: "):
            found.append(Problem(line.removeprefix("Description: "), fatal=True))
        elif line.startswith(("-- Mod loading issue", "-- MOD ")):
            found.append(Problem(line.strip("- "), fatal=True))
        elif line.startswith(("-- ", "A detailed walkthrough")):
            found.append(Problem())
        elif line.startswith("Failure message: "):
            problem.title, continues = line.removeprefix("Failure message: "), True
        elif frame := FRAME.match(line):
            if (own := _own_frame(mod, classes, frame)) and own not in problem.frames[:inserted]:
                problem.frames.insert(inserted, own)
                inserted += inserted < MAX_FRAMES
        elif (thrown := THROWN.fullmatch(line)) and _is_exception(thrown["text"]):
            lead = thrown["lead"] or ""
            if lead.startswith("Exception in") or (problem.frames and not lead):
                found.append(problem := Problem(fatal=bool(lead)))
            # A loading issue names its outermost exception last.
            if not (lead.startswith("Exception message") and problem.frames and problem.cause):
                problem.cause, inserted = thrown["text"], 0
            continues = thrown["text"].endswith(":")
        elif was_continued and line and whole.startswith(("\t\t", "\t-", "\t ", "  ")):
            if problem.cause:
                problem.cause += f" {line}"
            else:
                problem.title += f". {line}"
            continues = len(problem.message) < LONGEST_LINE
    return _worth_telling(found)


def explain(mod: Mod, log: str) -> str:
    lines = []
    for problem in problems(mod, log):
        lines.append(f"- {'Crash' if problem.fatal else 'Error'}: {problem.message}")
        lines += [f"  in {problem.resource}"] * bool(problem.resource)
        for frame in problem.frames:
            place = f"{frame.file}:{frame.line}" if frame.line else frame.file
            lines.append(f"  at {place} in {frame.method}")
        if problem.fatal and problem.cause and not problem.frames:
            lines.append("  None of its frames are in this mod's code.")
    return "\n".join(lines)


def _is_exception(text: str) -> bool:
    return text.partition(":")[0].endswith(("Exception", "Error", "Throwable"))


def _worth_telling(found: list[Problem]) -> list[Problem]:
    kept: dict[str, Problem] = {}
    for problem in sorted(found, key=lambda each: (not each.fatal, not each.frames)):
        if any(words in problem.message for words in PLACEHOLDERS):
            continue
        # A trace pasted alone has no log line before it.
        pasted = problem is found[0] and problem.cause
        if problem.fatal or problem.resource or pasted or (problem.cause and problem.frames):
            problem.frames = list(dict.fromkeys(problem.frames))[:MAX_FRAMES]
            kept.setdefault(problem.resource or problem.cause or problem.title, problem)
    return list(kept.values())[:MAX_PROBLEMS]


def _own_frame(mod: Mod, classes: dict[str, str], frame: re.Match[str]) -> Frame | None:
    if path := classes.get(frame["owner"].partition("$")[0].replace(".", "/")):
        return Frame(path, int(frame["line"][:9]) if frame["line"] else None, frame["method"])
    # A mixin's method runs as part of its target, under a name that holds the mod's id.
    handler = MIXIN_HANDLER.fullmatch(frame["method"])
    if handler and handler[1] == mod.properties.get("mod_id"):
        for path in classes.values():
            if "mixin" in path.lower() and f"{handler[2]}(" in mod.tree.text(path):
                return Frame(path, None, handler[2])
    return None


def _resource(mod: Mod, message: str) -> str | None:
    for pattern, template in UNLOADED:
        if found := pattern.search(message):
            start, _, end = template.format(*Id.parse(found[1])).partition("*")
            for name, path in mod.resources.items():
                if name == start or (end and name.startswith(start) and name.endswith(end)):
                    return path
            if start.split("/")[1] == mod.properties.get("mod_id"):
                return posixpath.join("src/main/resources", start) if not end else None
    return None
