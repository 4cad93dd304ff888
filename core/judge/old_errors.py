"""Errors that only the candidate's play met, and that may have been there all along.

One random number fewer takes play elsewhere, perhaps to a screen that was always broken.
"""

import posixpath
from collections.abc import Set
from dataclasses import dataclass

from core.judge.code_change import CodeChange, short_name, words_in
from core.judge.player import Player
from core.judge.replays import REPLAY_SECONDS, replay_of
from core.play.game import Line
from core.verdict import Finding, Verdict
from workspace.git.tree import Tree
from workspace.messages import doubt_aside, say


@dataclass(frozen=True)
class OldErrors:
    player: Player
    change: CodeChange
    base: Tree
    candidate: Tree

    def allowed_for(self, before: Verdict, after: Verdict) -> Verdict:
        known = {(one.file, one.fault) for one in before.findings}
        findings = [
            one if (one.file, one.fault) in known else self.weighed(one, before.lines_reached)
            for one in after.findings
        ]
        return after.model_copy(update={"findings": findings})

    def weighed(self, found: Finding, reached_before: Set[Line]) -> Finding:
        """An error that nothing ties to the change, on ground new to play, is only a warning."""
        is_doubtful = (
            found.severity == "error"
            and found.replay
            and _is_beside_the_change(found, self.change)
            and self._breaks_new_ground(found, reached_before)
        )
        if not is_doubtful:
            return found
        doubt = say("may-be-old", "It may be old: no play of the base got that far.")
        message = found.message + doubt_aside(doubt)
        return found.model_copy(update={"severity": "warning", "message": message})

    def _breaks_new_ground(self, error: Finding, reached_before: Set[Line]) -> bool:
        """Its replay runs old code that never ran on the base, and the change does not open it."""
        change, route = self.change, replay_of(error)
        old, new = (
            self.player.trace(side, route, 0, REPLAY_SECONDS)
            for side in (self.base, self.candidate)
        )
        tried = set(map(change.line_now, reached_before | old.lines))
        fresh = new.lines - tried - change.added
        entered = set(map(change.new.function_at, fresh))
        gates = {gate for line in fresh for gate in change.new.enclosing(line)}
        is_opened = entered.intersection(change.changed) or change.written & change.new.words(gates)
        return old.started_cleanly and bool(entered) and not is_opened


def _is_beside_the_change(error: Finding, change: CodeChange) -> bool:
    line = (error.file or "", error.line or 0)
    function = change.new.function_at(line)
    if not function or change.old.tree.file(line[0]) != change.new.tree.file(line[0]):
        return False
    added, removed = change.new.words(change.added), change.old.words(change.removed)
    ways_there = {short_name(function), posixpath.basename(line[0]).partition(".")[0]}
    needs = change.new.words([line]) | words_in(error.message)
    return not (ways_there & added or needs & (removed - added))
