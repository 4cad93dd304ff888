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

SUSPECT_RATIO = 1.3
MIN_RATIO = 1.5
MIN_ADDED_SECONDS = 0.025
"""Over a whole route. A single collection of garbage may take this long."""
FRESH_PAIRS = 2
CLOSE_PAIRS = 5
"""Where the ratio is one that a busy machine can give a few times running."""
COSTLY_RATIO = 2
COSTLY_ADDED_MS = 4
STALL_SECONDS = 0.1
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
    stall: float
    """The most that was added to a frame in one leg, where that is enough to be felt."""

    @property
    def ratio(self) -> float:
        return self.now / max(self.before, 1e-6)

    @property
    def added_seconds(self) -> float:
        return (self.now - self.before) * self.frames / 1000

    @property
    def is_suspect(self) -> bool:
        return self.ratio > SUSPECT_RATIO and self.added_seconds > MIN_ADDED_SECONDS

    @property
    def is_felt(self) -> bool:
        added = max(self.now - self.before, self.stall)
        return self.ratio > COSTLY_RATIO and added > COSTLY_ADDED_MS


def costlier_frames(
    player: Player, pairs: Sequence[Pair], change: CodeChange
) -> Iterator[Difference]:
    suspects = [pair for pair in pairs if _first_cost(pair).is_suspect]
    for pair in sorted(suspects, key=lambda pair: -_first_cost(pair).added_seconds)[:2]:
        if cost := _confirmed(player, pair):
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


def _first_cost(pair: Pair) -> Cost:
    return _cost(pair, pair.before, pair.after)


def _confirmed(player: Player, pair: Pair) -> Cost | None:
    """A busy machine slows a frame too, so each side is timed again right beside the other."""
    costs = [_first_cost(pair)]
    for take in range(CLOSE_PAIRS):
        if take == FRESH_PAIRS and min(cost.ratio for cost in costs) > COSTLY_RATIO:
            break
        order = (pair.candidate, pair.base) if take % 2 else (pair.base, pair.candidate)
        timed = {tree.id: _again(player, pair, tree, take) for tree in order}
        costs.append(_cost(pair, timed[pair.base.id], timed[pair.candidate.id]))
        if not costs[-1].is_suspect:
            return None
    middle = sorted(costs, key=lambda cost: cost.ratio)[len(costs) // 2]
    return middle if middle.ratio > MIN_RATIO else None


def _again(player: Player, pair: Pair, tree: Tree, take: int) -> Trace:
    """A time that the base took beside another candidate is of no use."""
    return player.trace(tree, pair.route, (pair.candidate.id, take), 2 * pair.before.seconds + 1)


def _cost(pair: Pair, before: Trace, after: Trace) -> Cost:
    """Over the legs that both runs played, in the same scene on both sides."""
    length = min(len(before.checkpoints), len(after.checkpoints))
    legs = [
        at
        for at, (old, new) in enumerate(pair.checkpoints[:length])
        if at and old.seen and new.seen and old.seen.scene == new.seen.scene
    ]
    # Frames that only one side waited for would thin out what an input has cost on both.
    legs = [at for at in legs if _frames(before, at) == _frames(after, at)]
    frames = sum(_frames(before, at) for at in legs)

    def milliseconds(trace: Trace) -> float:
        return 1000 * sum(trace.checkpoints[at].seconds for at in legs) / max(frames, 1)

    stalls = [
        1000 * added / max(_frames(after, at), 1)
        for at in legs
        if (added := after.checkpoints[at].seconds - before.checkpoints[at].seconds) > STALL_SECONDS
    ]
    return Cost(milliseconds(before), milliseconds(after), frames, max(stalls, default=0))


def _frames(trace: Trace, leg: int) -> float:
    return trace.checkpoints[leg].frames - trace.checkpoints[leg - 1].frames


def _culprit(player: Player, pair: Pair, change: CodeChange, cost: Cost) -> Function | None:
    """The changed function that ran, or of several, the one whose old text takes the cost away."""
    entered = set(map(change.new.function_at, pair.after.lines))
    suspects = [function for function in change.changed if function in entered]
    if len(suspects) == 1:
        return suspects[0]
    for new in suspects[:MAX_SUSPECTS]:
        if (undone := change.without(new)) and (trace := _again(player, pair, undone, 0)):
            left = _cost(pair, pair.before, trace)
            if not trace.errors and left.frames and left.now < (cost.before + cost.now) / 2:
                return new
    return None


def _difference(pair: Pair, cost: Cost, culprit: Function | None) -> Difference:
    text = say(
        "frame-costlier",
        "A frame takes {now:.2f} ms of processor time, and took {before:.2f} ms.",
        now=cost.now,
        before=cost.before,
    )
    if culprit:
        text += " " + say("function-grew", "It is {function}() that grew.", function=culprit.name)
    return difference(
        "cost",
        text,
        regression=cost.is_felt,
        file=culprit and culprit.file,
        line=culprit and culprit.line,
        replay=pair.route.up_to(len(pair.checkpoints) - 1),
    )
