"""Reads what went wrong in a live game: errors, a broken `always`, a hang or a crash."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from core.engines.godot import project
from core.engines.godot.errors import logged, messages
from core.engines.godot.runs import HOOKS_FILE, PROBE_FOLDER, Record
from core.verdict import Finding, Function
from workspace.git.tree import Tree
from workspace.messages import say

DUMMY_RENDERER = "rendering/dummy/"
NO_GRAPHICS = say(
    "crashed-without-graphics",
    "Godot crashed over a picture that it could not take without a graphics card.",
)
_HOOKS = project.resource(HOOKS_FILE)


@dataclass(frozen=True)
class Log:
    """What a game has raised since its start. A later error may only follow from an earlier one."""

    records: tuple[Record, ...] = ()
    findings: Mapping[str, Finding | None] = field(default_factory=dict)
    """What each is reported as. It stays the same, however often it is raised."""

    def finding(self, record: Record) -> Finding | None:
        return self.findings.get(_key(record))

    def plus(self, raised: Sequence[Record], tree: Tree) -> "Log":
        fresh = {_key(one): one for one in raised if _key(one) not in self.findings}
        if not (games := {key: own for key, one in fresh.items() if (own := _games_own(one))}):
            return Log(self.records, {**self.findings, **dict.fromkeys(fresh)}) if fresh else self
        records = (*self.records, *games.values())
        kept = {logged.cause(one): one for one in _findings(records, tree)}
        kept |= {logged.cause(one): one for one in self.findings.values() if one}
        found: dict[str, Finding | None] = dict.fromkeys(fresh)
        for key, record in games.items():
            if alone := next(iter(_findings([record], tree)), None):
                found[key] = kept.get(logged.cause(alone))
        return Log(records, {**self.findings, **found})


def broken_always(record: Record) -> Finding:
    if record["problem"]:
        message = say(
            "always-unreadable",
            "`always: {expression}` cannot be checked. {problem}",
            expression=record["expression"],
            problem=record["problem"],
        )
        return _finding(message).model_copy(update={"severity": "warning"})
    return _finding(say("always", "`{expression}` was false.", expression=record["expression"]))


def stop(ending: str, last_words: Record, functions: Sequence[Function]) -> Finding:
    """At the loop that was turning, or else at the function that was running."""
    stack = (frame for frame in last_words.get("stack", ()) if frame[0].startswith("res://"))
    resource, line = next((frame for frame in stack if frame[0] != _HOOKS), ("", 0))
    file, _, built_in = project.local(resource).partition("::")
    if ending == "crashed":
        return _finding(say("crash", "The game crashed."), file, 0 if built_in else line)
    if built_in or last_words.get("how") != "looping":
        # Just which of its lines was interrupted is chance.
        around = (one for one in functions if one.file == file and one.line <= line)
        line = next((one.line for one in around if line <= one.last_line), 0)
    return _finding(say("hang", "The game hung: a frame never ended."), file, line)


def probe_failure(raised: Sequence[Record]) -> str:
    for record in raised:
        if record["file"].startswith(PROBE_FOLDER) and record["during"] != "expression":
            return say(
                "probe-failed",
                "Playproof's own probe failed at {place}: {error}",
                place=f"{record['file'].removeprefix(PROBE_FOLDER)[1:]}:{record['line']}",
                error=record["message"],
            )
    return ""


def lacks_graphics(raised: Sequence[Record]) -> bool:
    return any(DUMMY_RENDERER in record["file"] for record in raised)


def _games_own(record: Record) -> Record | None:
    """None for what an expression or the probe raised by itself."""
    frames = [frame for frame in record["frames"] if frame[0] != _HOOKS]
    # The probe opens the scene and emits some signals in the engine's place.
    by_probe = record["caller"].startswith(PROBE_FOLDER) and not (
        record["caller"].endswith("/probe.gd") or record["message"].startswith("Error calling")
    )
    if record["file"].startswith(PROBE_FOLDER):
        return None
    if not frames and (by_probe or record["during"] == "expression"):
        return None
    file = "" if record["file"] == _HOOKS else record["file"]
    return record | {"frames": frames, "file": file, "during": ""}


def _findings(records: Sequence[Record], tree: Tree) -> list[Finding]:
    reading = logged.read(list(records), tree, "playtests", "play")
    # The build check warns of what is in a file's text, and folds what has one cause.
    findings = [*(one for one in reading.loading if one.severity == "error"), *reading.running]
    if reading.blocked or any(found.severity == "error" for found in reading.loading):
        findings = [found for found in findings if not messages.ABSENT.search(found.message)]
    if lacks_graphics(records):
        doubt = say("sandbox-lacks", "The sandbox has no {lack}.", lack=messages.GRAPHICS_CARD)
        return [logged.doubted(f, doubt) if "image" in f.message.lower() else f for f in findings]
    return findings


def _key(record: Record) -> str:
    return str([value for name, value in record.items() if name not in ("number", "count")])


def _finding(message: str, file: str = "", line: int = 0) -> Finding:
    return Finding(
        check="playtests",
        severity="error",
        file=file or None,
        line=line or None,
        message=message,
        step="play",
    )
