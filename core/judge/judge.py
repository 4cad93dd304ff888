"""Judges a candidate against its base. Tasks, `verify --base` and pull requests all come here."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from core.judge.base_tests import BaseTests, hold_to_base_tests, run_base_tests
from core.judge.code_change import CodeChange
from core.judge.comparison import Comparison, SourceLine, compare
from core.judge.differences.cut_files import cut_short
from core.judge.differences.difference import difference
from core.judge.differences.lost_code import deleted_in_passing, lost_in_the_text
from core.judge.gate.assessment import Assessment, Gate
from core.judge.gate.evidence import Evidence, observe
from core.judge.memo import Memo
from core.judge.old_errors import OldErrors
from core.judge.player import Player
from core.judge.proof import proofs, red_when_drawn
from core.judge.replays import cross_checked
from core.judge.side_by_side import SideBySide
from core.judge.trial import Trial, with_trial
from core.judge.verifier import Verifier
from core.play.explore.corpus import Corpus
from core.play.game import Line
from core.play.playtest import Playtest, is_playtest
from core.verdict import Verdict, worst
from workspace import paths
from workspace.git.tree import Tree
from workspace.messages import code_of, say

Keep = Callable[[Tree, Callable[[], Verdict]], Verdict]
"""Gives the verdict that it has for a tree, or else makes one with the function, and keeps it."""
DEEP_FRAMES = 5 * 60 * 60
PICTURED_ROUTES = 3
"""A task draws one, beside its own playtests."""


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
    pictures: bool = True
    """Whether to compare pictures. Its playtests are drawn in any case."""


class Judgement(NamedTuple):
    before: Verdict
    after: Verdict
    comparison: Comparison
    pictures: Mapping[str, bytes]
    """PNG files, by the names that the differences give."""


class Judge:
    def __init__(self, verifier: Verifier, memo: Path, keep: Keep | None = None) -> None:
        """`memo` is a folder for what can be played again. Verdicts go there too, or to `keep`."""
        self._verifier, self._player = verifier, Player(verifier, Memo(memo))
        self._keep = keep or (lambda tree, make: self._player.once(Verdict, tree, (), make))

    def judge(
        self,
        base: Tree,
        candidate: Tree,
        intent: Intent | None = None,
        *,
        waived: Collection[str] = (),
        hunted: Corpus | None = None,
    ) -> Judgement:
        """Both trees are of one repository. `waived`: tests of the base that may now be red.

        `hunted`: routes that go further than a verdict's, to get to changed code that lies deep.
        """
        verifier, task = self._verifier, intent or Intent()
        change = CodeChange(base, candidate, verifier.engine)
        before = self._keep(base, partial(verifier.verify, base))
        corpus = None if task.new_game else Corpus.from_bytes(before.corpus)
        deep = _routes_to(change, hunted) if hunted else []
        after = self._keep(
            candidate, partial(verifier.verify, candidate, corpus=corpus, aim=change.added)
        )
        old, new = cross_checked(self._player, before, after, base, candidate)
        new = OldErrors(self._player, change, base, candidate).allowed_for(old, new)
        old.cases = [case for case in old.cases if case.file not in task.retired]
        kept = base.with_files(dict.fromkeys(task.retired))
        comparison = compare(old, new, kept, candidate, verifier.engine)
        if task.trial:
            comparison = with_trial(comparison, task.trial, after)
        if comparison.changed_tests:
            # A task that changes a test waits for a person, whose yes is the waiver.
            self._run_base_tests(comparison, old, kept, candidate, kept.files if intent else waived)
        pictures: Mapping[str, bytes] = {}
        # An added error explains more than its consequences would.
        doomed = comparison.status == "failed" if intent else bool(comparison.added_errors)
        if base.id != candidate.id and not doomed:
            play = SideBySide(self._player, change, (base, candidate), (before, after), deep)
            pictures = self._look_closer(comparison, play, intent)
        if task.gate:
            self._pass_gate(comparison, task.gate, after, paths.visible(candidate))
        comparison.proven = comparison.standing == "proven"
        return Judgement(before, after, comparison, pictures)

    def _look_closer(
        self, comparison: Comparison, play: SideBySide, intent: Intent | None
    ) -> Mapping[str, bytes]:
        task = intent or Intent()
        autoplay = play.after.check("autoplay")
        # A candidate that is too slow is played all the same, to tell what has made it so.
        is_only_slow = code_of(autoplay.note) == "autoplay-too-slow"
        if self._player.can_play and (autoplay.complete or is_only_slow):
            planned = [path for path in task.playtests if is_playtest(path)]
            saves = {path: data for path, data in task.playtests.items() if path not in planned}
            play.play(play.base.with_files(saves), planned, old_routes=not task.new_game)
        if play.unverified:
            comparison.leave_unverified(play.unverified)
            return {}
        old_errors = OldErrors(self._player, play.change, play.base, play.candidate)
        raised = [old_errors.weighed(one, play.reached_before) for one in play.new_errors()]
        comparison.added = comparison.added + raised
        if any(one.severity == "error" for one in raised):
            comparison.status = "failed"
            return {}
        _name_unreached(comparison, play.change, play.reached_now)
        pictures = {} if task.new_game else _add_differences(comparison, play, intent)
        comparison.differences += red_when_drawn(play)
        if intent:
            comparison.proofs = list(proofs(comparison, intent.request, intent.playtests, play))
        return pictures

    def _run_base_tests(
        self,
        comparison: Comparison,
        before: Verdict,
        base: Tree,
        candidate: Tree,
        waived: Collection[str],
    ) -> None:
        changed = comparison.changed_tests
        run = partial(run_base_tests, self._verifier, before, base, candidate, changed)
        ran = self._player.once(BaseTests, candidate, base.id, run)
        hold_to_base_tests(comparison, ran, before, waived)

    def _pass_gate(self, comparison: Comparison, gate: Gate, verdict: Verdict, tree: Tree) -> None:
        shows = gate.terms.shows.values()
        red = any(not case.passed and case.file in shows for case in verdict.cases)
        if red or comparison.status == "failed":
            later = say("gate-waits", "It is looked at once the verdict passes.")
            evidence = Evidence(unverified=later)
        else:
            look = partial(self._verifier.play, tree, partial(observe, terms=gate.terms))
            evidence = self._player.once(Evidence, tree, gate.terms, look)
        assessment = Assessment(gate.terms, tree, gate.records, evidence)
        comparison.gate = assessment.report(verdict, gate.claimed)
        comparison.status = worst(comparison.status, comparison.gate.status)


def _routes_to(change: CodeChange, corpus: Corpus) -> list[Playtest]:
    functions = [one for of_file in change.new.functions.values() for one in of_file]
    return corpus.reaching(corpus.changed(change.new.tree, functions, change.added), DEEP_FRAMES)


def _name_unreached(comparison: Comparison, change: CodeChange, reached: set[Line]) -> None:
    entered = set(map(change.new.function_at, reached))
    comparison.unreached = [one for one in comparison.unreached if one not in entered]
    comparison.unreached_lines = [
        SourceLine(*line)
        for line in sorted(change.added - reached)
        if change.new.function_at(line) in entered - {None} and change.new.is_statement(line)
    ]


def _add_differences(
    comparison: Comparison, play: SideBySide, intent: Intent | None
) -> Mapping[str, bytes]:
    change, found = play.change, comparison.differences
    silenced = {error: play.silenced(error) for error in comparison.mended}
    comparison.mended = [error for error in comparison.mended if not silenced[error]]
    found += {one.text: one for one in silenced.values() if one}.values()
    found += lost_in_the_text(change, play.reached_before, play.expected)
    gone = [*silenced, *(error for pair in play.planned.values() for error in pair.before.errors)]
    if intent:
        faulty = {change.old.function_at((one.file or "", one.line or 0)) for one in gone}
        found += deleted_in_passing(change, play.reached_before, play.expected, faulty)
        told = {one.file for one in found if one.regression}
        cut = cut_short(change, intent.request, play.expected)
        found += (one for one in cut if one.file not in told)
    found += play.lost_code(gone)
    found += (
        difference(
            "behaviour",
            one.message,
            regression=True,
            file=one.file,
            line=one.line,
            replay=one.replay,
        )
        for one in comparison.added
        if one.replay and one.code != "push-error"
    )
    found += play.differences(intent.request if intent else "")
    if intent and not comparison.regressions:
        found += play.changed_in_passing(intent.request, comparison.mended)
        found += play.dead_inputs(intent.request)
    pictures, seen = play.pictures(int(intent.pictures) if intent else PICTURED_ROUTES)
    found += seen
    if pictures.unverified:
        comparison.note = say("not-drawn", "There are no pictures. {why}", why=pictures.unverified)
    return pictures.files
