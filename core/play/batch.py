"""Plays many playtests on few processes: it boots once, and branches where they part."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

from core.play import runner
from core.play.game import CannotPlay, Options
from core.play.live import Diverged, LiveGame, Opener, Steps
from core.play.playtest import Playtest
from core.play.results import Played
from core.play.steps import HOST_STEPS
from workspace.errors import BadInput
from workspace.git.tree import Tree


def play_all(session: Opener, tree: Tree, playtests: Sequence[Playtest]) -> list[Played]:
    """In their order. One that asks for an impossible start is merely red."""
    by_start = defaultdict(list)
    for index, playtest in sorted(enumerate(playtests), key=lambda pair: repr(pair[1].steps)):
        by_start[playtest.model_dump_json(exclude={"name", "steps"})].append(index)
    results: dict[int, Played] = {}
    for indices in by_start.values():
        group = [playtests[index] for index in indices]
        try:
            results |= dict(zip(indices, _from_one_start(session, tree, group), strict=True))
        except CannotPlay as refusal:
            results |= {index: runner.unplayed(refusal) for index in indices}
        except BadInput as error:
            results |= {index: Played(failure=str(error)) for index in indices}
    return [results[index] for index in range(len(playtests))]


def _from_one_start(session: Opener, tree: Tree, group: list[Playtest]) -> list[Played]:
    """They are sorted, so that those which begin alike follow one another."""
    results = []
    with LiveGame(session, tree, group[0]) as live:
        if len(group) > 1:
            live.mark()
        for index, playtest in enumerate(group):
            branched = index > 0 and live.has_snapshots
            neighbours = (*group[max(0, index - 1) : index], *group[index + 1 : index + 2])
            shared = sorted({_shared(playtest.steps, other.steps) for other in neighbours})
            played = _after_shared(live, playtest.steps, shared if live.has_snapshots else [])
            # Only a cold start can call a playtest red.
            if branched and not (played.passed or played.hung):
                played = runner.play(session, tree, playtest, Options())
            results.append(played)
    return results


def _after_shared(live: LiveGame, steps: Steps, lengths: list[int]) -> Played:
    begun = 0
    with suppress(Diverged):
        for length in lengths:
            live.go_to(steps[:length])
            if live.here.ended:
                break
            live.mark()
            begun = length
    live.go_to(steps[:begun])
    played = runner.play_on(live, steps[begun:])
    played.step = None if played.step is None else begun + played.step
    return played


def _shared(steps: Steps, others: Steps) -> int:
    """The last step is never shared, so that each playtest reports for itself."""
    pairs = zip(steps[:-1], others, strict=False)
    alike = takewhile(
        lambda pair: pair[0] == pair[1] and not isinstance(pair[0], HOST_STEPS), pairs
    )
    return sum(1 for _ in alike)
