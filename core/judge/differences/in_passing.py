"""Parts of a task's change that alter the game, though nothing that was asked for needs them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from core.judge.code_change import CodeChange, Part, words_in
from core.judge.differences.behaviour import in_words, parting, unsteady
from core.judge.differences.difference import Difference, difference
from core.judge.differences.pairs import Pair
from core.judge.expectations import Expected
from core.judge.player import MAX_SECONDS, Player
from core.judge.traces import Route, Trace
from core.judge.wording import stems
from workspace.messages import say

MAX_PARTS = 4
MAX_ROUTES = 2
_COMMENT = re.compile(r"\s(#|//).*")


def unasked(change: CodeChange, request: str, expected: Expected) -> list[Part]:
    """Those that have nothing in common with the request, its playtests or another part."""

    def is_asked_for(part: Part) -> bool:
        code = _COMMENT.sub("", f"{part.name} {part.removed}\n{part.added}")
        return bool(stems(request) & stems(code)) or expected.names(code)

    def is_one_of_several(part: Part) -> bool:
        new_names = {name for name in words_in(part.added) if not change.old.uses(name)}
        return any(
            _edit(other) == _edit(part) or new_names & words_in(other.added)
            for other in change.parts
            if other is not part
        )

    if len(change.parts) < 2:
        return []
    return [part for part in change.parts if not (is_asked_for(part) or is_one_of_several(part))]


def differences(
    player: Player, parts: Sequence[Part], proofs: Sequence[Route], routes: Sequence[Pair]
) -> Iterator[Difference]:
    """Plays the candidate without each part. `proofs`: what has to stay green without it."""
    parted = [pair for pair in routes if parting(pair)][:MAX_ROUTES]
    to_play = [(route, MAX_SECONDS) for route in (*(pair.route for pair in parted), *proofs)]
    for part in parts[:MAX_PARTS] if parted else ():
        traces = player.traces(part.undo(), to_play)
        if not all(trace.ran_through for trace in traces[len(parted) :]):
            continue
        for pair, without in zip(parted, traces, strict=False):
            if not _is_as_sound(without, pair.after):
                break
            alone = replace(pair, before=without)
            if parting(alone) and (first := parting(alone, unsteady(player, pair))):
                text = say(
                    "changed-in-passing",
                    "{file}:{line} changes the game, and nothing that was asked for needs it.",
                    file=part.place[0],
                    line=part.place[1],
                )
                yield difference(
                    "behaviour",
                    text + " " + in_words(pair.route, first.checkpoint, first.facts),
                    regression=True,
                    file=part.place[0],
                    line=part.place[1],
                    replay=pair.route.up_to(first.checkpoint),
                )
                break


def _is_as_sound(without: Trace, whole: Trace) -> bool:
    faults = {(error.file, error.fault) for error in whole.errors}
    raises_more = any((error.file, error.fault) not in faults for error in without.errors)
    return (
        not (raises_more or without.unverified) and without.started_cleanly >= whole.started_cleanly
    )


def _edit(part: Part) -> tuple[Counter[str], Counter[str]]:
    """The tokens that it takes out, and those that it puts in."""
    old, new = (Counter(re.findall(r"\w+|\S", code)) for code in (part.removed, part.added))
    return old - new, new - old
