"""Runs the tests of the base on the candidate, so that changing one hides nothing."""

from collections.abc import Collection, Container

from pydantic import BaseModel

from core.judge.comparison import Comparison
from core.judge.differences.difference import difference
from core.judge.verifier import Verifier
from core.verdict import Case, Verdict
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import say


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


def hold_to_base_tests(
    comparison: Comparison, ran: BaseTests, before: Verdict, waived: Container[str]
) -> None:
    if ran.unverified:
        comparison.leave_unverified(ran.unverified)
    red_before = {(case.file, case.name) for case in before.cases if not case.passed}
    told = {(case.file, case.name) for case in comparison.broken}
    for case in ran.red:
        named, was_changed = (case.file, case.name), case.file in comparison.changed_tests
        if named in told or (named in red_before and not was_changed):
            continue
        text = say(
            "base-test-red",
            "{file}, as the base has it, is red with this change. {why}",
            file=case.file,
            why=case.message,
        )
        if str(case.file) in waived:
            comparison.differences.append(difference("behaviour", text, file=case.file))
        else:
            comparison.broken.append(case.model_copy(update={"message": text}))
            comparison.status = "failed"
