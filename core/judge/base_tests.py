"""Runs the tests of the base on the candidate, so that changing one hides nothing."""

from collections.abc import Collection

from pydantic import BaseModel

from core.judge.verifier import Verifier
from core.verdict import Case, Verdict
from workspace.errors import BadInput
from workspace.git.tree import Tree


class BaseTests(BaseModel):
    red: list[Case] = []
    unverified: str = ""


def run_base_tests(
    verifier: Verifier, before: Verdict, base: Tree, candidate: Tree, changed: Collection[str]
) -> BaseTests:
    """`changed`: the tests of the base, and their parts and saves, that the candidate altered."""
    files = {case.file for case in before.cases if case.file and not case.flaky}
    files -= {case.file for case in before.cases if case.name == case.file}  # Malformed.
    # Any test may rest on a part or a save that has changed.
    wanted = sorted(files if set(changed) - files else files & set(changed))
    if not wanted:
        return BaseTests()
    try:
        restored = candidate.with_files({path: base.file(path) for path in changed})
        cases = verifier.use(restored, lambda session, tree: session.try_tests(tree, wanted))
    except BadInput as error:
        return BaseTests(unverified=str(error))
    return BaseTests(red=[case for case in cases if not case.passed])
