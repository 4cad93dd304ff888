"""Reads what the play probe saw: errors, a hang or a crash, and the functions that ran."""

from core.engines.godot import project
from core.engines.godot.errors import logged, messages
from core.engines.godot.errors.gaps import allow_for, find_gaps
from core.engines.godot.runs import HOOKS_FILE, PROBE_FOLDER, Record, Run
from core.play.results import Observed
from core.verdict import Finding, Function
from workspace.git.tree import Tree

HUNG = "The game hung: a frame never ended."
CRASHED = "The game crashed."
DUMMY_RENDERER = "rendering/dummy/"
NO_GRAPHICS = "Godot crashed over a picture that it could not take without a graphics card."


def observed(run: Run, tree: Tree, functions: list[Function], *, at_random: bool) -> Observed:
    """`at_random`: for autoplay, which leaves files that do not load to the build check."""
    end = run.last("finished") or {}
    entered = [functions[int(record["id"])] for record in run.all("reached")]
    seen = Observed(
        reached={(function.file, function.name) for function in entered},
        frames=int((end or run.last("step") or {}).get("frames", 0)),
        hung="hung" in end,
        unverified=_why_unverified(run),
    )
    records, steps_before = _logged(run)
    if not end and not seen.unverified and _lacked_a_picture(records, steps_before, run):
        seen.unverified = NO_GRAPHICS
        del records[steps_before.index(steps_before[-1]) :], steps_before[len(records) :]
    if at_random:
        # A game that calls push_error may only be refusing something that no player would do.
        records = [
            record | {"type": "warning"} if record["function"] == "push_error" else record
            for record in records
        ]
    reading = logged.read(records, tree, "playtests", "play")
    findings = [*([] if at_random else reading.loading), *reading.running]
    if reading.blocked or any(found.severity == "error" for found in reading.loading):
        findings = [found for found in findings if not messages.ABSENT.search(found.message)]
    if any(DUMMY_RENDERER in record["file"] for record in records):
        findings = [_allowing_for_blank_pictures(found) for found in findings]
    if seen.hung:
        findings.append(_hang(end["hung"], functions))
    elif not end and not seen.unverified:
        findings.append(_stop(CRASHED))
    if settings := run.last("settings"):
        gaps = find_gaps(tree, settings, findings)
        findings = [allow_for(gaps, finding) for finding in findings]
        # With part of the game missing, what it does or fails to do shows nothing.
        if gaps and (findings or end.get("failure") != ""):
            seen.unverified = seen.unverified or " ".join(gap.reason for gap in gaps)
    seen.findings = findings
    for record, steps in zip(records, steps_before, strict=True):
        alone = logged.read([record], tree, "playtests", "play")
        for finding in (*alone.loading, *alone.running):
            seen.raised_at.setdefault(finding, steps)
    return seen


def _logged(run: Run) -> tuple[list[Record], list[int]]:
    """What the game raised, and how many steps had begun by each."""
    hooks = project.resource(HOOKS_FILE)
    records, steps_before, steps = [], [], 0
    for record in run.records:
        steps += record["kind"] == "step"
        if record["kind"] != "logged":
            continue
        frames = [frame for frame in record["frames"] if frame[0] != hooks]
        if frames or record["during"] != "expression":
            file = "" if record["file"] == hooks else record["file"]
            records.append(record | {"frames": frames, "file": file, "during": ""})
            steps_before.append(steps)
    return records, steps_before


def _allowing_for_blank_pictures(finding: Finding) -> Finding:
    follows = "image" in finding.message.lower()
    return logged.doubted(finding, "The sandbox has no graphics card.") if follows else finding


def _lacked_a_picture(records: list[Record], steps_before: list[int], run: Run) -> bool:
    """In the step that the run ended in."""
    last = len(run.all("step"))
    pairs = zip(records, steps_before, strict=True)
    return any(DUMMY_RENDERER in record["file"] for record, steps in pairs if steps == last)


def _why_unverified(run: Run) -> str:
    if lack := run.result.ran_out_of:
        return f"The game ran out of the sandbox's {lack}."
    if run.result.timed_out:
        return "The game is too slow to be played to the end."
    if not run.last("started"):
        return f"Godot did not start. {run.result.stderr.strip()[-300:]}"
    for record in run.all("logged"):
        if record["file"].startswith(PROBE_FOLDER) and record["during"] != "expression":
            place = f"{record['file'].removeprefix(PROBE_FOLDER)[1:]}:{record['line']}"
            return f"Playproof's own probe failed at {place}: {record['message']}"
    return ""


def _hang(where: Record, functions: list[Function]) -> Finding:
    """At the loop that was turning, or else at the last function entered."""
    file, line = project.local(where.get("file", "")).partition("::")[0], where.get("line")
    if "::" in where.get("file", ""):
        line = None
    elif (number := int(where.get("function", -1))) >= 0:
        file, line = functions[number].file, functions[number].line
    return _stop(HUNG, file or None, line)


def _stop(message: str, file: str | None = None, line: int | None = None) -> Finding:
    return Finding(
        check="playtests", severity="error", file=file, line=line, message=message, step="play"
    )
