"""Finds the commit at which a game went wrong."""

from collections.abc import Callable
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

import pygit2
from pygit2.enums import SortMode

from core.judge.recurrence import met_again, replayed
from core.judge.verifier import Verifier
from core.play import playtests
from core.play.playtest import Playtest, folder_in
from core.verdict import Finding
from workspace.errors import BadInput
from workspace.git.tree import Tree

MAX_LOOK_BACK = 1024
MAX_SKIPPED = 16

IsBad = Callable[[str], bool | None]
"""Of a commit. None if it cannot be told there."""


class Culprit(NamedTuple):
    commit: str
    """The first that is known to be bad."""
    untold: list[str]
    """Earlier commits that could not be told. Any of them may be the true one."""


def first_bad(git: pygit2.Repository, bad: str, good: str | None, is_bad: IsBad) -> Culprit:
    """Follows merged branches too. With no `good`, any ancestor may be the one."""
    goods, skipped = [good] if good else [], set[str]()
    while True:
        walker = git.walk(bad, SortMode.TOPOLOGICAL)
        for commit in goods:
            walker.hide(commit)
        suspects = [str(commit.id) for commit in walker][1:]
        untried = [commit for commit in suspects if commit not in skipped]
        if not untried or len(skipped) == MAX_SKIPPED:
            return Culprit(bad, suspects)
        # Commits that cannot be told come in runs, so the next try is away from the last.
        middle = untried[len(untried) * (2, 1, 3)[len(skipped) % 3] // 4]
        if (answer := is_bad(middle)) is None:
            skipped.add(middle)
        elif answer:
            bad = middle
        else:
            goods.append(middle)


def when_it_began(git: pygit2.Repository, bad: str, is_bad: IsBad) -> Culprit:
    """With no good commit known: looks back in growing strides until it meets one."""
    is_bad = cache(is_bad)
    walker = git.walk(bad)
    walker.simplify_first_parent()
    line = [str(commit.id) for commit in islice(walker, MAX_LOOK_BACK + 1)]
    for commit in (line[2**power] for power in range((len(line) - 1).bit_length())):
        if (answer := is_bad(commit)) is False:
            return first_bad(git, bad, commit, is_bad)
        bad = commit if answer else bad
    return first_bad(git, bad, None, is_bad)


def is_red(verifier: Verifier, tree: Tree, playtest: Playtest, home: Tree) -> bool:
    """`home` holds the playtest's saves. Raises BadInput if the game gives no steady answer."""
    path = f"{folder_in(tree)}bisect.yaml"
    saves = {source: playtest.stored_files(home)[at] for at, source in playtest.files.items()}
    held = tree.with_files({**saves, path: playtest.as_yaml().encode()})
    [case] = verifier.play(
        held, lambda session, shown: playtests.try_playtests(session, shown, [path])
    )
    if case.flaky:
        raise BadInput(case.message)
    return not case.passed


def shows(verifier: Verifier, tree: Tree, finding: Finding) -> bool | None:
    """Whether the tree has that finding, on whatever line. None if it could not be looked for."""
    if finding.replay:
        played = verifier.play(tree, partial(replayed, finding=finding))
        again, looked = met_again(finding, played.findings, played.fault), not played.unverified
    else:
        verdict = verifier.verify(tree, only=[finding.check])
        masked = any(finding.file in check.masked for check in verdict.checks)
        again, looked = met_again(finding, verdict.findings), verdict.complete and not masked
    return bool(again) if again or looked else None
