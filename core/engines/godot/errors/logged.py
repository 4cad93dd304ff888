"""Turns what the engine logged into findings: each at its place, and one for each cause."""

import re
from codecs import BOM_UTF8
from dataclasses import dataclass, field
from typing import Literal

from core.engines.godot import project
from core.engines.godot.errors import messages
from core.engines.godot.runs import Record
from core.verdict import CheckName, Finding
from workspace.git.tree import Tree
from workspace.messages import code_of, doubt_aside, quoted, say

FLOOD = 10
"""So many messages that differ only in their numbers."""

_PLACES = (
    re.compile(r"res://(?P<file>.+?):(?P<line>\d+) - (?P<text>.*)", re.DOTALL),
    re.compile(r"(?P<text>.*) \[Resource file res://(?P<file>.+):(?P<line>\d+)\]", re.DOTALL),
    re.compile(r"Script 'res://(?P<file>.+)' (?P<text>contains invalid unicode.*)"),
)
_MISSING = re.compile(r"\[ext_resource\] referenced non-existent resource at: (.*?)\.?$")
# Numbers that differ from run to run, and would keep a finding from matching itself.
_SERIAL = re.compile(r"(?<=\w)#-?\d{5,}|(?<=@)\d+\b|(?<=gdscript://)-?\d+")


@dataclass
class Reading:
    loading: list[Finding] = field(default_factory=list)
    """Raised while a file was read or compiled."""
    running: list[Finding] = field(default_factory=list)
    """Raised by the game's code, or by the engine while the game ran."""
    blocked: dict[str, Finding] = field(default_factory=dict)
    """Files that failed on account of another, with what was said of each."""


def read(records: list[Record], tree: Tree, check: CheckName, step: str = "") -> Reading:
    """`records` are the "logged" ones of a run. `step` marks the findings of running code."""
    reading, skipped = Reading(), () if check == "tests" else project.skipped(tree)
    for record in _with_floods_folded(records):
        if messages.NOISE.search(record["message"]):
            continue
        finding, from_file = _placed(record, tree, check)
        if (finding.file or "").startswith(skipped):
            continue
        echo = messages.ECHO.search(finding.message)
        if from_file or (record["during"] and not record["frames"]):
            if not echo and not _lack(record):
                _add_loading(reading, finding, tree)
        elif not echo or (record["frames"] and not _names_a_file(finding.message, tree)):
            finding = finding.model_copy(update={"step": step})
            if lack := _lack(record) or _lack_behind(finding, tree):
                message = say("sandbox-lacks", "The sandbox has no {lack}.", lack=lack)
                finding = doubted(finding, message)
            elif not record["frames"] and messages.ASSERTION.match(finding.message):
                if "is_inside_tree" in finding.message:
                    continue  # The engine goes on with an input whose handler changed the scene.
                doubt = say("engines-own", "The engine raised it, outside the game's scripts.")
                finding = doubted(finding, doubt)
            reading.running.append(finding)
    reading.loading = _without_followers(list(dict.fromkeys(reading.loading)), reading.blocked)
    reading.running = _first_of_each_cause(reading.running, tree)
    return reading


def cause(finding: Finding) -> tuple[object, ...]:
    """Equal for findings that are reported as one."""
    if finding.step and finding.line:
        return finding.place, finding.severity
    return finding.place, finding.message


def doubted(finding: Finding, reason: str) -> Finding:
    if finding.severity == "warning":
        return finding
    message = finding.message + doubt_aside(reason)
    return finding.model_copy(update={"severity": "warning", "message": message})


def named_files(message: str) -> list[str]:
    return re.findall(r"res://([^\"]+?\.\w+)(?=[\"' ]|\.?$)", message)


def missing(tree: Tree, target: str) -> str:
    path = project.local(target).lower()
    twin = next((other for other in tree.files if other.lower() == path), None)
    return messages.missing_file(target, twin and project.resource(twin))


def _with_floods_folded(records: list[Record]) -> list[Record]:
    """One bad resource has the engine complain of each of its parts, in several ways, and again
    for each file that uses it. All that counts towards the first complaint."""
    kept: list[Record] = []
    for record in records:
        last = kept[-1] if kept else {}
        same = all(record[key] == last.get(key) for key in ("file", "frames", "during"))
        if same and record["type"] == "error" and record.get("count", 1) >= FLOOD:
            kept[-1] = last | {"count": last.get("count", 1) + record["count"]}
        else:
            kept.append(record)
    floods = [record for record in kept if record.get("count", 1) >= FLOOD]
    nearest: dict[str, Record] = {}
    for record in sorted(floods, key=lambda one: not one["during"].endswith(".tres")):
        nearest.setdefault(record["message"], record)
    return [one for one in kept if one.get("count", 1) < FLOOD or nearest[one["message"]] is one]


def _placed(record: Record, tree: Tree, check: CheckName) -> tuple[Finding, bool]:
    """The finding, and whether it is about a file's text rather than about running it."""
    text, file, line = record["message"], record["file"], record["line"]
    from_file = record["type"] == "shader" or record["function"] == "GDScript::reload"
    if match := next(filter(None, (place.fullmatch(text) for place in _PLACES)), None):
        text, file, from_file = match["text"], match["file"], True
        line = int(match.groupdict().get("line", 0))
        text = f"The file {text}" if text.startswith("contains") else text
    elif record["type"] == "shader" and not file and record["during"].endswith(project.SHADERS):
        file = record["during"]
    elif not file.startswith("res://"):
        file, line = record["frames"][0] if record["frames"] else (record["during"], 0)
    file, _, inner = project.local(file).partition("::")
    if inner:
        start = project.line_of(tree, file, f'id="{inner}"', "script/source")
        line = start + line - 1 if start and line else 0
    text = re.sub(r"^(Parse|Compile) Error: ", "", _SERIAL.sub("", text)).strip()
    if text.startswith("Expected '['") and file in tree and tree.read(file).startswith(BOM_UTF8):
        text = messages.byte_order_mark()
    else:
        text = messages.PLAINER.get(text) or quoted(text)
    severity: Literal["error", "warning"] = "warning" if record["type"] == "warning" else "error"
    code = "push-error" if record["function"] == "push_error" else f"godot-{record['type']}"
    finding = Finding(
        check=check,
        severity=severity,
        file=file or None,
        line=line or None,
        message=text,
        code=code_of(text) or code,
        count=record.get("count", 1),
    )
    return finding, from_file


def _add_loading(reading: Reading, finding: Finding, tree: Tree) -> None:
    file = finding.file or ""
    if match := _MISSING.match(finding.message):
        target, line = match[1], project.line_of(tree, file, f'"{match[1]}"') or finding.line
        exists = project.local(target) in tree
        text = messages.unloadable(target) if exists else missing(tree, target)
        finding = finding.model_copy(update={"message": text, "code": code_of(text), "line": line})
        if exists:
            reading.blocked.setdefault(file, finding)
            return
    if messages.DEPENDENCY.search(finding.message):
        reading.blocked.setdefault(file, finding)
    else:
        reading.loading.append(finding)


def _without_followers(findings: list[Finding], blocked: dict[str, Finding]) -> list[Finding]:
    """A name that is not known leaves types unknown further on, and an unknown class unmade."""
    kept: list[Finding] = []
    troubled = set(blocked)
    faulty_places = {finding.place for finding in findings if finding.severity == "error"}
    placed = {finding.message for finding in findings if finding.file}
    for finding in findings:
        if "invalid UID" in finding.message and finding.place in faulty_places:
            continue
        if not finding.file and finding.message in placed:
            continue
        follows = messages.UNTYPED.search(finding.message) or "Can't create sub" in finding.message
        if not (follows and finding.file in troubled):
            kept.append(finding)
        if finding.severity == "error" and not follows:
            troubled.add(finding.file or "")
    return kept


def _first_of_each_cause(findings: list[Finding], tree: Tree) -> list[Finding]:
    """One finding for a line, and none for using a variable whose own line has failed."""
    kept: dict[object, Finding] = {}
    unset: dict[str, list[str]] = {}
    for finding in findings:
        if not (finding.file and finding.line and finding.file in tree):
            kept.setdefault(finding, finding)
            continue
        source = "".join(tree.text(finding.file).split("\n")[finding.line - 1 : finding.line])
        names = unset.setdefault(finding.file, [])
        if messages.ABSENT.search(finding.message) and set(names) & set(re.findall(r"\w+", source)):
            continue
        if finding.severity == "error":
            names += re.findall(r"\bvar (\w+)", source)
        kept.setdefault((finding.place, finding.severity), finding)
    return list(kept.values())


def _names_a_file(message: str, tree: Tree) -> bool:
    """A file that is there and does not load is reported as itself, not at each use."""
    return any(path in tree and path.endswith(project.LOADED) for path in named_files(message))


def _lack(record: Record) -> str:
    if record["type"] in ("script", "shader") or "Shader type" in record["message"]:
        return ""
    own = record["function"] in ("push_error", "push_warning")
    said = "" if own else f"{record['file']} {record['message']}"
    return next((name for name, signs, _ in messages.LACKS if signs.search(said)), "")


def _lack_behind(finding: Finding, tree: Tree) -> str:
    """A script that asked for a device and was given nothing."""
    if not (finding.file and finding.file in tree and messages.ABSENT.search(finding.message)):
        return ""
    source = tree.text(finding.file)
    return next((name for name, _, calls in messages.LACKS if calls and calls.search(source)), "")
