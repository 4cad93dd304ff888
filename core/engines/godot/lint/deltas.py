"""A frame's share of a slow rate, cut to a whole number: nothing is left of it."""

from collections.abc import Iterator

from core.engines.godot.lint.game import Code, finding
from core.engines.godot.text.facts import Script
from core.verdict import Finding
from workspace.messages import say

USUAL_FPS = 60
LOWEST_PLAYABLE_FPS = 10


def check_deltas(code: Code, script: Script) -> Iterator[Finding]:
    for cut in script.truncations:
        if cut.rate < USUAL_FPS:
            message = say(
                "truncated-delta",
                "{name} is less than 1 on any frame at over {fps:g} FPS, and is cut to a whole "
                "number, so its fraction is lost. Keep the value as a float.",
                name=cut.product,
                fps=round(cut.rate, 2),
            )
            certain = cut.is_fixed_step and cut.rate <= LOWEST_PLAYABLE_FPS
            yield finding(code.path, cut.line, message, not certain)
