"""Judges a candidate against its base. Tasks, `verify --base` and pull requests all come here."""

from collections.abc import Callable, Collection, Container, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from core.judge.base_tests import BaseTests, run_base_tests
from core.judge.comparison import Comparison, compare
from core.judge.differences.difference import difference
from core.judge.gate.assessment import Assessment, Gate
from core.judge.gate.evidence import Evidence, observe
from core.judge.memo import Memo
from core.judge.proof import Trial, with_trial
from core.judge.replays import cross_checked
from core.judge.verifier import Verifier
from core.messages import say
from core.verdict import Verdict, worst
from workspace import paths
from workspace.git.tree import Tree


@dataclass(frozen=True, kw_only=True)
class Intent:
    """What a task says that its change is for."""

    request: str = ""
    """With the text of its attachments."""
    playtests: Mapping[str, bytes] = field(default_factory=dict)
    """The plan's, with their saves."""
    trial: Trial | None = None
    """How those went on the base."""
    retired: Collection[str] = ()
    """Playtests of the base that the host itself has removed."""
    new_game: bool = False
    """The base is only a starter, so nothing of it needs to last."""
    gate: Gate | None = None


class Judgement(NamedTuple):
    before: Verdict
    after: Verdict
    comparison: Comparison
    pictures: Mapping[str, bytes]
    """PNG files, by the names that the differences give."""


class Judge:
    def __init__(
        self, verifier: Verifier, memo: Path, verdict_of: Callable[[Tree], Verdict] | None = None
    ) -> None:
        """`memo` is a folder for what can be made again. `verdict_of` is for a caller that keeps
        verdicts itself."""
        self._verifier, self._memo = verifier, Memo(memo)
        self._verdict_of = verdict_of or self._remembered_verdict

    def judge(
        self,
        base: Tree,
        candidate: Tree,
        intent: Intent | None = None,
        *,
        waived: Collection[str] = (),
    ) -> Judgement:
        """Both trees are of one repository. `waived`: tests of the base that may now be red."""
        self._memo.tidy()
        before, after = self._verdict_of(base), self._verdict_of(candidate)
        old, new = cross_checked(self._verifier, before, after, base, candidate)
        if intent:
            old = old.model_copy(
                update={"cases": [case for case in old.cases if case.file not in intent.retired]}
            )
            base = base.with_files(dict.fromkeys(intent.retired))
        comparison = compare(old, new, base, candidate, self._verifier.engine)
        if intent and intent.trial:
            comparison = with_trial(comparison, intent.trial, after)
        if comparison.changed_tests:
            # A task that changes a test waits for a person, whose yes is the waiver.
            self._run_base_tests(comparison, old, base, candidate, base if intent else waived)
        if intent and intent.gate:
            self._pass_gate(comparison, intent.gate, after, paths.visible(candidate))
        comparison.proven &= comparison.status == "passed"
        return Judgement(before, after, comparison, {})

    def _remembered_verdict(self, tree: Tree) -> Verdict:
        return self._memo.recall(
            Verdict,
            self._key(tree),
            lambda: self._verifier.verify(tree),
            whole=lambda verdict: verdict.complete,
        )

    def _key(self, tree: Tree, *more: object) -> tuple[object, ...]:
        return tree.id, *self._verifier.identity(tree), *more

    def _run_base_tests(
        self,
        comparison: Comparison,
        before: Verdict,
        base: Tree,
        candidate: Tree,
        waived: Container[str],
    ) -> None:
        changed = comparison.changed_tests
        ran = self._memo.recall(
            BaseTests,
            self._key(candidate, base.id),
            lambda: run_base_tests(self._verifier, before, base, candidate, changed),
            whole=lambda tests: not tests.unverified,
        )
        if ran.unverified:
            comparison.leave_unverified(ran.unverified)
        still_red = {(case.file, case.name) for case in before.cases if not case.passed}
        broken = {(case.file, case.name) for case in comparison.broken}
        for case in ran.red:
            named = case.file, case.name
            if named in broken or (named in still_red and case.file not in changed):
                continue
            text = say(
                "base-test-red",
                "{file}, as the base has it, is red with this change. {why}",
                file=case.file,
                why=case.message,
            )
            if str(case.file) in waived:
                comparison.differences.append(difference("behaviour", text, file=case.file))
            else:
                comparison.broken.append(case.model_copy(update={"message": text}))
                comparison.status = "failed"

    def _pass_gate(self, comparison: Comparison, gate: Gate, verdict: Verdict, tree: Tree) -> None:
        shows = gate.terms.shows.values()
        red = any(not case.passed and case.file in shows for case in verdict.cases)
        if red or comparison.status == "failed":
            later = say("gate-waits", "It is looked at once the verdict passes.")
            evidence = Evidence(unverified=later)
        else:
            evidence = self._memo.recall(
                Evidence,
                self._key(tree, gate.terms),
                lambda: self._verifier.play(tree, partial(observe, terms=gate.terms)),
                whole=lambda seen: not seen.unverified,
            )
        assessment = Assessment(gate.terms, tree, gate.records, evidence)
        comparison.gate = assessment.report(verdict, gate.claimed)
        comparison.status = worst(comparison.status, comparison.gate.status)
