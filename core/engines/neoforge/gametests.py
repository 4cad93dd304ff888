"""The GameTests that a mod declares, and what a server's log says of them."""

import re
from typing import NamedTuple

from core.engines.neoforge import crashes, java
from core.engines.neoforge.diagnostics import NOT_THE_PROJECT, WENT_WRONG
from core.engines.neoforge.mod import TEST_INSTANCES, Mod
from core.outcome import Outcome
from core.verdict import Case, Finding, counted
from workspace.messages import say

COMPLETE = re.compile(r"=+ (\d+) GAME TESTS COMPLETE")
SUMMARY = re.compile(r"All \d+ required tests passed|(\d+) required tests failed")
LISTED = re.compile(r":    - (\S+?)(?: with rotation \w+)?(?:: (.*))?$", re.MULTILINE)
FAILED = re.compile(r": (?:\(optional\) )?(\S+) failed at [-\d, ]+[!.] (.*)")
# Each run puts its tests somewhere else in the world.
POSITION = re.compile(r" at -?\d+, ?-?\d+, ?-?\d+(?= \(relative)")
STARTED = "Started game test server"
# Before 1.21.5 a server with no tests stops here, once the mods have loaded. It has read no
# data pack, made no world and run no tick.
NO_TESTS = "No test functions were given"
IN_CODE = "GameTests registered in code"


class GameTest(NamedTuple):
    name: str
    file: str
    logged_as: tuple[str, ...]
    required: bool = True


def declared(mod: Mod) -> list[GameTest]:
    if mod.version >= TEST_INSTANCES:
        return [
            GameTest(str(found), path, (str(found),), test.get("required") is not False)
            for found, path, test in mod.each("data", "test_instance")
            if not test.get("manual_only")
        ]
    tests = []
    for source in java.sources_of(mod).mentioning("@GameTest"):
        for annotation in source.annotations.get("GameTest", []):
            method = java.enclosing(annotation, java.METHODS)
            owner = java.enclosing(annotation, java.TYPES)
            values = {
                key: java.text(node) for key, node in java.annotation_values(annotation).items()
            }
            if method and owner and values.get("manualOnly") != "true":
                short = java.field(method, "name")
                name = f"{java.field(owner, 'name')}.{short}"
                names = (name.lower(), short.lower())
                tests.append(GameTest(name, source.path, names, values.get("required") != "false"))
    return tests


def has_tests(mod: Mod) -> bool:
    return bool(declared(mod) or _registers_in_code(mod))


def not_run(mod: Mod, reason: str) -> Outcome:
    """The mod is at fault, so its tests are red, and what else they would have shown is unknown."""
    cases = [_case(test, reason) for test in declared(mod) if test.required]
    return Outcome(cases=cases, unverified=reason)


def has_ended(log: str) -> bool:
    return NO_TESTS in log or bool(COMPLETE.search(log))


def boot(mod: Mod, log: str, problem: str = "") -> Outcome:
    """`problem`: why the run was cut short, if it was."""
    ended = has_ended(log)
    findings = _boot_findings(mod, log, has_crashed=not ended and not problem)
    outcome = Outcome(findings)
    if NO_TESTS in log:
        outcome.skipped = not findings
        outcome.note = say(
            "server-needs-gametest",
            "Not booted. The mod loaded, but this version's server starts a world only if there "
            "is a GameTest to run. Add one.",
        )
    elif ended or STARTED in log:
        outcome.note, outcome.steps = say("server-loaded-mod", "A server loaded the mod."), ["boot"]
        outcome.extent = "booted"
    if not ended and (problem or all(each.severity == "warning" for each in findings)):
        reasons = WENT_WRONG.findall(log) or [log[-300:]]
        last_words = " ".join(reasons[0].split())[:300]
        outcome.unverified = problem or say(
            "server-stopped-early", "The server stopped early: {last_words}", last_words=last_words
        )
    return outcome


def _boot_findings(mod: Mod, log: str, has_crashed: bool) -> list[Finding]:
    """A crash, or a file of the mod's that the server passed over."""
    findings = []
    for problem in crashes.problems(mod, log):
        frame = problem.frames[0] if problem.frames else None
        file = frame.file if frame else problem.resource
        crashed = has_crashed and (problem.fatal or bool(frame))
        crashed &= not NOT_THE_PROJECT.search(problem.message)
        if crashed or (file and file in mod.tree and NO_TESTS not in problem.cause):
            findings.append(
                Finding(
                    check="autoplay",
                    severity="error" if crashed or problem.resource else "warning",
                    file=file,
                    line=frame.line if frame else None,
                    message=problem.cause if frame else problem.message,
                    code="server-crash" if crashed else "server-error",
                    step="boot",
                )
            )
    return findings


def results(mod: Mod, log: str) -> Outcome:
    """The log names only the tests that failed, so the rest pass only if the count adds up."""
    tests, complete = declared(mod), COMPLETE.search(log)
    summary = SUMMARY.search(log, complete.end()) if complete else None
    if NO_TESTS not in log and not (complete and summary):
        message = say("gametests-cut-short", "The server stopped before the GameTests ended.")
        return not_run(mod, message)
    reasons = {name: POSITION.sub("", reason).strip() for name, reason in FAILED.findall(log)}
    listed = LISTED.findall(log, complete.end()) if complete else []
    failed = {
        name: reasons.get(name) or POSITION.sub("", why) or "It failed." for name, why in listed
    }
    required_failures = int(summary[1] or 0) if summary else 0
    # Minecraft brings one test of its own, minecraft:always_pass.
    ran = max(0, int(complete[1]) - (mod.version >= TEST_INSTANCES)) if complete else 0

    outcome = Outcome(note=say("gametests-ran", "{tests} ran.", tests=counted(ran, "GameTest")))
    if not ran or ran < len(tests) or required_failures > len(listed):
        outcome.unverified = say(
            "too-few-gametests",
            "The mod declares {tests}, and the server ran too few. Are they "
            "registered, and in a namespace that the run enables?",
            tests=counted(len(tests), "GameTest"),
        )
    else:
        outcome.steps, outcome.extent = ["gametests"], "tested"
    for test in tests:
        reason = next((failed[name] for name in test.logged_as if name in failed), "")
        if reason and not test.required:
            message = say(
                "failed-optional-gametest",
                "The optional GameTest {name} failed: {reason}",
                name=test.name,
                reason=reason,
            )
            outcome.findings.append(
                Finding(check="playtests", severity="warning", file=test.file, message=message)
            )
        elif reason or not outcome.unverified:
            outcome.cases.append(_case(test, reason))
    known = {name for test in tests for name in test.logged_as}
    others = [name for name, _ in listed[:required_failures] if name not in known]
    outcome.findings += [
        Finding(
            check="playtests",
            severity="error",
            message=say("failed-gametest", "The GameTest {name} failed.", name=name),
        )
        for name in others
    ]
    if others or (ran > len(tests) and _registers_in_code(mod)):
        reason = "; ".join(f"{name}: {failed[name]}" for name in others)
        outcome.cases.append(
            Case(check="playtests", name=IN_CODE, passed=not others, message=reason)
        )
    return outcome


def _registers_in_code(mod: Mod) -> bool:
    sources = java.sources_of(mod)
    return bool(sources.mentioning(".registerTest(") or sources.mentioning("@GameTestGenerator"))


def _case(test: GameTest, reason: str) -> Case:
    return Case(
        check="playtests", name=test.name, file=test.file, passed=not reason, message=reason
    )
