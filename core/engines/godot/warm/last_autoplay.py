"""Spares autoplay after an edit that it cannot meet.

Play is repeatable. So if only playtests have changed, or the bodies of functions that no game has
entered, it would do exactly what it did the last time.
"""

from collections.abc import Collection

from core.engines.godot.play import instrument
from core.engines.godot.warm.notes import Notes, changes_since
from core.outcome import Outcome
from core.play.game import Line
from core.play.playtest import is_playtest
from core.verdict import Finding
from workspace.git.tree import Tree
from workspace.messages import Text, Worded

NOTE = "autoplay"


class _Played(Worded):
    tree: str
    terms: str
    """All that the play depended on, beside the files."""
    ever_run: set[Line]
    """In the rules' experiments too."""
    lines: set[Line]
    reached: set[tuple[str, str]]
    findings: list[Finding]
    note: Text
    corpus: str


def remember(notes: Notes, tree: Tree, terms: str, outcome: Outcome, ever_run: set[Line]) -> None:
    """An error is always met afresh."""
    raised = any(one.severity == "error" or one.line for one in outcome.findings)
    if not (raised or outcome.unverified or outcome.skipped):
        played = _Played(
            tree=tree.id,
            terms=terms,
            ever_run=ever_run,
            lines=outcome.lines,
            reached=outcome.reached,
            findings=outcome.findings,
            note=outcome.note,
            corpus=outcome.corpus,
        )
        notes.put(NOTE, played)


def recall(notes: Notes, tree: Tree, terms: str, watched: Collection[str]) -> Outcome | None:
    """`watched`: the scripts whose lines are noted as they run. They must also compile."""
    last = notes.get(NOTE, _Played)
    if not last or last.terms != terms or (changes := changes_since(last.tree, tree)) is None:
        return None
    before = Tree(tree.git, last.tree)
    moved: dict[tuple[str, int], tuple[str, int]] = {}
    for path, old, new in changes:
        if is_playtest(path):
            continue
        if not (old and new and path in watched):
            return None
        ran = {line for file, line in last.ever_run if file == path}
        if (numbers := _renumbered(before.text(path), tree.text(path), ran)) is None:
            return None
        moved |= {(path, one): (path, other) for one, other in numbers.items()}
    return Outcome(
        last.findings,
        note=last.note,
        reached=last.reached,
        lines={moved.get(line, line) for line in last.lines},
        corpus=last.corpus,
    )


def _renumbered(old: str, new: str, ran: Collection[int]) -> dict[int, int] | None:
    """None if the two differ outside the bodies of functions that were never entered."""
    reading = instrument.read(old, ())
    unentered = {
        span.name
        for span in reading.functions
        if (body := [line for line in reading.lines if span.line <= line <= span.last_line])
        and not any(line in ran for line in body)
    }
    theirs, ours = _without_bodies(old, unentered), _without_bodies(new, unentered)
    same = list(theirs.values()) == list(ours.values())
    return dict(zip(theirs, ours, strict=True)) if same else None


def _without_bodies(text: str, names: Collection[str]) -> dict[int, str]:
    """What a function preloads is loaded with its script, whether or not it runs."""
    lines = dict(enumerate(text.split("\n"), 1))
    for span in instrument.read(text, ()).functions:
        body = range(span.line + 1, span.last_line + 1)
        if span.name in names and not any("preload" in lines[number] for number in body):
            for number in body:
                del lines[number]
    return lines
