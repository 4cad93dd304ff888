"""What a frame costs on each side. Time is processor time, and a suspicion is measured again."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from core.judge.code_change import CodeChange
from core.judge.differences.difference import Difference, difference
from core.judge.differences.pairs import Pair
from core.judge.player import Player
from core.judge.traces import Trace
from core.verdict import Function
from workspace.git.tree import Tree
from workspace.messages import say, term

MIN_RATIO = 1.5
MIN_ADDED_MS = 0.25
MIN_ADDED_SECONDS = 0.08
"""Over a whole route. Less than this is within the clock's own steps."""
COSTLY_RATIO = 2
COSTLY_ADDED_MS = 4
MAX_SUSPECTS = 4
COUNTS = {
    "nodes": (term("nodes"), 100),
    "draw_calls": (term("draw calls"), 50),
    "memory_kb": (term("kB of memory"), 20_000),
}
"""With the least growth that is worth telling."""


class Cost(NamedTuple):
    """Milliseconds a frame, over some legs of a route."""

    before: float
    now: float
    frames: float

    @property
    def has_grown(self) -> bool:
        added = self.now - self.before
        enough = max(MIN_ADDED_MS, 1000 * MIN_ADDED_SECONDS / max(self.frames, 1))
        return self.now > MIN_RATIO * self.before and added > enough


def costlier_frames(
    player: Player, pairs: Sequence[Pair], change: CodeChange
) -> Iterator[Difference]:
    costs = [(_cost(pair, [pair.before], [pair.after]), pair) for pair in pairs]
    grown = [(cost, pair) for cost, pair in costs if cost.has_grown]
    for _, pair in sorted(grown, key=lambda one: one[0].before - one[0].now)[:2]:
        # Load only ever adds time, so the least of three is the truth. The order evens out drift.
        after = [pair.after, _again(player, pair, pair.candidate, 1)]
        if not _cost(pair, [pair.before], after).has_grown:
            continue
        before = [pair.before, *(_again(player, pair, pair.base, take) for take in (1, 2))]
        after.append(_again(player, pair, pair.candidate, 2))
        if (cost := _cost(pair, before, after)).has_grown:
            yield _difference(pair, cost, _culprit(player, pair, change, cost))
            return


def larger_counts(
    sides: Sequence[tuple[Mapping[str, int], Mapping[str, int]]],
) -> Iterator[Difference]:
    """`sides`: what the base and the candidate counted at the same moments."""
    for key, (noun, least) in COUNTS.items():
        before, now = (max((pair[at].get(key, 0) for pair in sides), default=0) for at in (0, 1))
        if before and now > max(MIN_RATIO * before, before + least):
            text = say(
                "count-grew",
                "The game uses up to {now:,} {what}, and used {before:,}.",
                what=noun,
                now=now,
                before=before,
            )
            yield difference("cost", text)


def _again(player: Player, pair: Pair, tree: Tree, take: int) -> Trace:
    return player.trace(tree, pair.route, take, max_seconds=pair.before.seconds + 1)


def _cost(pair: Pair, before: Sequence[Trace], after: Sequence[Trace]) -> Cost:
    """Over the legs that every run played, in the same scene on both sides."""
    length = min(len(trace.checkpoints) for trace in (*before, *after))
    legs = [
        at
        for at, (old, new) in enumerate(pair.checkpoints[:length])
        if at and old.seen and new.seen and old.seen.scene == new.seen.scene
    ]

    def frames(trace: Trace) -> float:
        return sum(trace.checkpoints[at].frames - trace.checkpoints[at - 1].frames for at in legs)

    def milliseconds(trace: Trace) -> float:
        return 1000 * sum(trace.checkpoints[at].seconds for at in legs) / max(frames(trace), 1)

    fewest = min(map(frames, (*before, *after)))
    return Cost(min(map(milliseconds, before)), min(map(milliseconds, after)), fewest)


def _culprit(player: Player, pair: Pair, change: CodeChange, cost: Cost) -> Function | None:
    """The changed function that ran, or of several, the one whose old text takes the cost away."""
    entered = set(map(change.new.function_at, pair.after.lines))
    suspects = [function for function in change.changed if function in entered]
    if len(suspects) == 1:
        return suspects[0]
    for new in suspects[:MAX_SUSPECTS]:
        if (undone := change.without(new)) and (trace := _again(player, pair, undone, 0)):
            left = _cost(pair, [pair.before], [trace])
            if not trace.errors and left.frames and left.now < (cost.before + cost.now) / 2:
                return new
    return None


def _difference(pair: Pair, cost: Cost, culprit: Function | None) -> Difference:
    text = say(
        "frame-costlier",
        "A frame takes {now:.1f} ms of processor time, and took {before:.1f} ms.",
        now=cost.now,
        before=cost.before,
    )
    if culprit:
        text += " " + say("function-grew", "It is {function}() that grew.", function=culprit.name)
    return difference(
        "cost",
        text,
        regression=cost.now > max(COSTLY_RATIO * cost.before, cost.before + COSTLY_ADDED_MS),
        file=culprit and culprit.file,
        line=culprit and culprit.line,
        replay=pair.route.up_to(len(pair.checkpoints) - 1),
    )
