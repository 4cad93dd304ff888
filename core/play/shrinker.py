"""Cuts a route down to the steps that matter.

Every pass proposes smaller routes, and a trial says whether one still shows what it should. The
best so far has always passed a trial, or is the route that was given. So it can stop at any time.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from core.play import names
from core.play.live import Diverged, LiveGame, Steps
from core.play.steps import MAX_FRAMES, Click, Do, Drag, Expect, Hold, Step, Tap, Type, Wait

Trial = Callable[[Steps], Steps | None]
"""Gives the steps up to where they showed it, or None if they did not."""
LONG_ROUTE = 12
RESTORE_FRAMES = 30
START_FRAMES = 600
"""About what a snapshot and a cold start cost, in frames of play."""


def shrink(
    steps: Steps,
    trial: Trial,
    budget: float,
    cost: Callable[[Steps], float] = lambda steps: 1,
    notable: Collection[int] = (),
    states: Callable[[Steps], Sequence[Hashable]] | None = None,
) -> Steps:
    """Gives back `steps` themselves if nothing smaller passed.

    `notable`: the indexes of the steps that are most likely to matter.
    `states`: how the game stands before each step and at the end, roughly.
    """
    shrinker = _Shrinker(steps, trial, budget, cost)
    with suppress(_Spent):
        shrinker.try_first(_guesses(steps, notable))
        while True:
            before = shrinker.best
            if states and len(before) > LONG_ROUTE:
                with suppress(Diverged):
                    shrinker.cut_detours(states(before))
            shrinker.cut_stretches()
            shrinker.simplify_steps()
            if shrinker.best is before:
                break
    return shrinker.best


class Trials:
    """Plays one route after another on a live game, from where each parts from those before."""

    def __init__(self, live: LiveGame) -> None:
        self._live = live
        self._last: Steps = live.mark().steps

    def play(self, steps: Steps) -> bool:
        """Whether all of them were played."""
        shared = self._shared(steps)
        try:
            self._live.go_to(steps[:shared])
        except Diverged:
            return False
        self._live.mark()
        self._live.perform(steps[shared:])
        self._last = self._live.steps
        return len(self._last) == len(steps)

    def cost(self, steps: Steps) -> float:
        if self._live.has_snapshots:
            return RESTORE_FRAMES + frames_of(steps[self._shared(steps) :])
        return START_FRAMES + frames_of(steps)

    def _shared(self, steps: Steps) -> int:
        pairs = enumerate(zip(steps, self._last, strict=False))
        return next((at for at, (one, other) in pairs if one != other), 0)


def frames_of(steps: Iterable[Step]) -> int:
    """About how long they take."""
    return sum(
        step.longest if isinstance(step, Wait | Hold | Expect) else getattr(step, "frames", 0) or 4
        for step in steps
    )


def tidied(step: Step) -> Step:
    """The explorer gives up on a target at once. A replay may wait as long as any playtest."""
    if isinstance(step, Click | Tap | Drag) and not step.within:
        return type(step).model_validate(step.model_dump(exclude={"within"}))
    return step


class _Spent(Exception):
    pass


class _Shrinker:
    def __init__(
        self, steps: Steps, trial: Trial, budget: float, cost: Callable[[Steps], float]
    ) -> None:
        self.best, self._trial, self._budget, self._cost = steps, trial, budget, cost
        self._tried = {repr(steps)}

    def try_first(self, candidates: Iterable[Steps]) -> bool:
        """Stops at the first that passes."""
        for candidate in map(with_waits_joined, candidates):
            if _size(candidate) >= _size(self.best) or repr(candidate) in self._tried:
                continue
            if self._budget <= 0:
                raise _Spent
            self._tried.add(repr(candidate))
            self._budget -= self._cost(candidate)
            if (found := self._trial(candidate)) is not None:
                self.best = found
                return True
        return False

    def cut_detours(self, states: Sequence[Hashable]) -> None:
        """All at once, or else the longest first. One that is needed may hold some that are not."""
        whole, cut = self.best, set[int]()

        def cuts(more: Iterable[int]) -> bool:
            gone = cut.union(more)
            kept = tuple(step for at, step in enumerate(whole) if at not in gone)
            if passed := self.try_first([kept]):
                cut.update(gone)
            return passed

        detours = _detours(states, range(len(whole)))
        if cuts(at for detour in detours for at in detour):
            return
        while detours and len(longest := max(detours, key=len)) > 2:
            detours.remove(longest)
            if not cuts(longest):
                half = len(longest) // 2
                detours += _detours(states, longest[:half]) + _detours(states, longest[half:])

    def cut_stretches(self) -> None:
        """From the end, so that what comes before can be restored. Time alone may be needed."""
        size = len(self.best)
        while size > 1:
            size = (size + 1) // 2
            end = len(self.best)
            while (end := min(end, len(self.best))) > 0:
                start = max(0, end - size)
                head, cut, tail = self.best[:start], self.best[start:end], self.best[end:]
                stand_ins = (*_straightened(cut), (), (_idle(cut),))
                self.try_first((*head, *stand_in, *tail) for stand_in in stand_ins)
                end = start
        self.try_first([()])

    def simplify_steps(self) -> None:
        for at in reversed(range(len(self.best))):
            while at < len(self.best) and self.try_first(_simpler(self.best, at)):
                pass


def _guesses(steps: Steps, notable: Collection[int]) -> Iterator[Steps]:
    """Mostly, the first steps leave a menu and the last ones meet the fault."""
    yield steps[-1:]
    yield tuple(step for step in steps if not isinstance(step, Do))
    for last in (2, 6):
        yield (*filter(_works_a_menu, steps[:-last]), *steps[-last:])
    yield (*filter(_works_a_menu, steps), _idle(steps))
    if notable:
        kept = {*notable, *range(len(steps) - 2, len(steps))}
        yield tuple(step if at in kept else _idle([step]) for at, step in enumerate(steps))


def _detours(states: Sequence[Hashable], within: range) -> list[range]:
    """The stretches of steps that end where they began."""
    last = {states[at]: at for at in range(within.start, within.stop + 1)}
    found, at = [], within.start
    while at < within.stop:
        found.append(range(at, last[states[at]]))
        at = found[-1].stop + 1
    return list(filter(None, found))


def _straightened(steps: Steps) -> list[Steps]:
    """A walk to and fro as one that goes straight there, where what follows needs the place."""
    holds = [step for step in steps if isinstance(step, Hold) and step.frames]
    held = [(name, step.frames or 0) for step in holds for name in step.hold if names.heading(name)]
    way = sum(names.heading(name) * frames for name, frames in held)
    inputs = {names.heading(name): name for name, _ in held}
    parts = (part for part in (complex(way.real, 0), complex(0, way.imag)) if part)
    straight = tuple(
        Hold(hold=(inputs[part / abs(part)],), frames=min(round(abs(part)), MAX_FRAMES))
        for part in parts
    )
    return [straight] if straight else []


def _simpler(steps: Steps, at: int) -> Iterator[Steps]:
    head, step, tail = steps[:at], steps[at], steps[at + 1 :]
    if isinstance(step, Hold) and step.frames:
        for name in step.hold if step.hold[1:] else ():
            rest = tuple(other for other in step.hold if other != name)
            yield (*head, Hold(hold=rest, frames=step.frames), *tail)
        if tail and isinstance(following := tail[0], Hold) and following.frames:
            for held in (step.hold, following.hold):
                yield (*head, Hold(hold=held, frames=step.frames + following.frames), *tail[1:])
    if isinstance(step, Wait) and step.wait > 120:
        yield (*head, Wait(wait=step.wait // 2), *tail)


def _size(steps: Steps) -> tuple[int, int, int]:
    inputs = sum(
        len(step.hold) if isinstance(step, Hold) else step.verb != "wait" for step in steps
    )
    return len(steps), inputs, frames_of(steps)


def _works_a_menu(step: Step) -> bool:
    return isinstance(step, Type) or (isinstance(step, Click) and isinstance(step.click, str))


def _idle(steps: Iterable[Step]) -> Wait:
    return Wait(wait=min(frames_of(steps), MAX_FRAMES))


def with_waits_joined(steps: Steps) -> Steps:
    groups = groupby(steps, lambda step: isinstance(step, Wait))
    return tuple(step for waits, group in groups for step in ([_idle(group)] if waits else group))
