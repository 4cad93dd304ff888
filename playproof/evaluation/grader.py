"""A case's hidden checks, run in a sandbox that no task has used."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from core.judge.verifier import Verifier
from playproof.evaluation.cases import Case, FileCheck
from workspace.errors import Unavailable
from workspace.git.tree import Tree

Grade = Callable[[Tree], list[str]]


@contextmanager
def grader(case: Case, say: Callable[[str], None]) -> Iterator[Grade]:
    """Gives what is wrong with a tree. Raises Unavailable if a check could not run."""
    with Verifier(case.engine, owner="eval", cache=None, progress=say) as verifier:
        yield lambda tree: _faults(case, tree, verifier)


def _faults(case: Case, tree: Tree, verifier: Verifier) -> list[str]:
    checks = case.checks
    if checks.unchanged and (changes := tree.changes_from(case.before)):
        return [f"{change.path} should not have changed." for change in changes]
    faults = [fault for check in checks.files for fault in _file_faults(check, tree)]

    playtests = {f"playtests/hidden-{name}.yaml": body for name, body in checks.playtests.items()}
    # The model's own playtests have no say in its grade.
    files: dict[str, bytes | None] = {
        path: None
        for path in tree.files
        if path.startswith("playtests/") and path not in case.before
    }
    files |= {path: text.encode() for path, text in checks.support.items()}
    files |= {
        path: json.dumps(body, ensure_ascii=False).encode() for path, body in playtests.items()
    }
    only = {*checks.run, *(["playtests"] if playtests else [])}
    verdict = verifier.verify(tree.with_files(files), only=only)

    faults += [f"{error.place or error.check}: {error.message}" for error in verdict.errors]
    faults += [f"{played.name}: {played.message}" for played in verdict.cases if not played.passed]
    if faults:
        return faults
    green = {played.file for played in verdict.cases if played.passed}
    if verdict.status != "passed" or not green >= playtests.keys():
        notes = " ".join(check.note for check in verdict.checks if check.status == "unverified")
        raise Unavailable(f"The hidden checks of {case.name} could not all run. {notes}".strip())
    return []


def _file_faults(check: FileCheck, tree: Tree) -> list[str]:
    if check.path not in tree:
        return [f"{check.path} is missing."]
    text = tree.text(check.path)
    return [
        *(f"{check.path} lacks {one.pattern}" for one in check.has if not one.search(text)),
        *(f"{check.path} has {one.pattern}" for one in check.lacks if one.search(text)),
    ]
