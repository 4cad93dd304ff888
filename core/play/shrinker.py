"""Cuts a run of random play down to the few steps that raise an error."""

from collections.abc import Callable, Iterator, Sequence

from core.play.steps import Click, Expect, Hold, Step, Type, Wait

Steps = tuple[Step, ...]
Trial = Callable[[Sequence[Steps]], list[Steps | None]]
"""Plays each. Gives its steps up to the error, or None if the error was not raised."""
BATCH = 2
"""Fixed, so that the result does not depend on the machine."""


def shrink(steps: Steps, trial: Trial, most_runs: int) -> Steps:
    """Gives back `steps` themselves if nothing smaller raised the error."""
    tried = {repr(steps)}
    while len(tried) <= most_runs:
        batch: list[Steps] = []
        for candidate in _smaller(steps):
            if repr(candidate) not in tried and len(batch) < BATCH:
                tried.add(repr(candidate))
                batch.append(candidate)
        if not batch:
            break
        steps = min(
            (found for found in trial(batch) if found is not None), key=_size, default=steps
        )
    return steps


def _size(steps: Steps) -> tuple[int, int]:
    return len(steps), sum(step.longest for step in steps)


def _smaller(steps: Steps) -> Iterator[Steps]:
    """The boldest first. Mostly, the first steps leave a menu and the last ones meet the fault."""
    if len(steps) > 2:
        yield steps[-1:]
        for last in (1, 2, 6):
            yield (*filter(_works_a_menu, steps[:-last]), *steps[-last:])
        for ends in (2, 4):
            if len(steps) > 2 * ends:
                yield steps[:ends] + steps[-ends:]
        # Some faults need only time to pass.
        yield (*filter(_works_a_menu, steps), _idle(steps))
        yield tuple(step for step in steps if not isinstance(step, Wait))
    size = len(steps)
    while size > 1:
        size = (size + 1) // 2
        for start in reversed(range(0, len(steps), size)):
            yield steps[:start] + steps[start + size :]
    for index, step in enumerate(steps):
        if isinstance(step, Hold) and len(step.hold) > 1:
            for name in step.hold:
                yield (*steps[:index], Hold(hold=(name,), frames=step.frames), *steps[index + 1 :])
    if steps:
        yield ()


def _works_a_menu(step: Step) -> bool:
    return isinstance(step, Type) or (isinstance(step, Click) and isinstance(step.click, str))


def _idle(steps: Steps) -> Wait:
    lengths = (
        step.longest if isinstance(step, Wait | Hold | Expect) else getattr(step, "frames", 4) or 0
        for step in steps
    )
    return Wait.model_construct(wait=sum(lengths))
