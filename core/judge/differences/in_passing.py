"""Parts of a task's change that alter the game, though nothing that was asked for needs them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from core.judge.code_change import CodeChange
from core.judge.differences.behaviour import in_words, parting, unsteady
from core.judge.differences.difference import Difference, difference
from core.judge.differences.pairs import Pair
from core.judge.expectations import Expected
from core.judge.parts import Part, parts_of
from core.judge.player import MAX_SECONDS, Player
from core.judge.traces import Route, Trace
from core.judge.wording import stems
from core.verdict import Finding
from workspace.messages import say

MAX_PARTS = 6
MAX_ROUTES = 2
LONGEST_CODE = 120
_EVERYWHERE = stems("main name player position text type value velocity")
"""Too much of any game's code has these for them to tie it to a request."""


def unasked(
    change: CodeChange, request: str, expected: Expected, mended: Collection[Finding]
) -> list[Part]:
    """Those that have nothing in common with the request, its playtests or the mended errors."""
    asked = (stems(request) | expected.stems) - _EVERYWHERE

    def is_asked_for(part: Part) -> bool:
        return any(
            asked & stems(edit.flattened or edit.text)
            or any(error.file == edit.file and error.line in edit.old for error in mended)
            for edit in part.edits
        )

    parts = parts_of(change)
    others = [part for part in parts if not is_asked_for(part)] if len(parts) > 1 else []
    return sorted(others, key=lambda part: not part.is_blunt)


def differences(
    player: Player,
    parts: Sequence[Part],
    proofs: Sequence[Route],
    routes: Sequence[Pair],
    *,
    is_shown: bool,
) -> Iterator[Difference]:
    """Plays the candidate without each part. `proofs`: what has to stay green without it.

    `is_shown`: the change has a playtest or a mended error, which tells what it is for.
    """
    parted = [pair for pair in routes if parting(pair)]
    for part in parts[:MAX_PARTS]:
        is_blunt, places = is_shown and part.is_blunt, {edit.place for edit in part.edits}
        tried = sorted(parted, key=lambda pair: places.isdisjoint(pair.after.lines))[:MAX_ROUTES]
        if not (tried := tried or list(routes[:is_blunt])):
            continue
        to_play = [(route, MAX_SECONDS) for route in (*(pair.route for pair in tried), *proofs)]
        traces = player.traces(part.undone(tried[0].candidate), to_play)
        alone = [replace(pair, before=trace) for pair, trace in zip(tried, traces, strict=False)]
        is_needless = all(trace.ran_through for trace in traces[len(tried) :])
        if is_needless and all(_is_as_sound(pair.before, pair.after) for pair in alone):
            effects = (_effect(player, part, *pairs) for pairs in zip(alone, tried, strict=True))
            if effect := next(filter(None, effects), _needless(part) if is_blunt else None):
                yield effect


def _effect(player: Player, part: Part, alone: Pair, pair: Pair) -> Difference | None:
    """`alone` is `pair` with the candidate on both sides, before and after that part."""
    if not (parting(alone) and (first := parting(alone, unsteady(player, pair)))):
        return None
    file, line = part.edits[0].place
    text = say(
        "changed-in-passing",
        "{file}:{line} changes the game, and nothing that was asked for needs it.",
        file=file,
        line=line,
    )
    return difference(
        "behaviour",
        text + " " + in_words(pair.route, first.checkpoint, first.facts),
        regression=True,
        file=file,
        line=line,
        replay=pair.route.up_to(first.checkpoint),
    )


def _needless(part: Part) -> Difference:
    edit = part.edits[0]
    file, line = edit.place
    text = say(
        "needless-edit",
        "Nothing that was asked for needs the change to `{code}`, at {file}:{line}.",
        code=(edit.removed or edit.added)[0][:LONGEST_CODE],
        file=file,
        line=line,
    )
    return difference("behaviour", text, regression=True, file=file, line=line)


def _is_as_sound(without: Trace, whole: Trace) -> bool:
    faults = {(error.file, error.fault) for error in whole.errors}
    raises_more = any((error.file, error.fault) not in faults for error in without.errors)
    return (
        not (raises_more or without.unverified) and without.started_cleanly >= whole.started_cleanly
    )
