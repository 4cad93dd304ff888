"""A plan's playtests have to be red on the base, and green on the candidate."""

from collections.abc import Mapping

from pydantic import BaseModel

from core.judge.comparison import Comparison
from core.judge.verifier import Verifier
from core.verdict import Case, Verdict
from workspace.git.tree import Tree


class Trial(BaseModel):
    """How a plan's playtests went on one base."""

    base: str
    cases: list[Case] = []

    @property
    def red_files(self) -> set[str | None]:
        """A flaky one is red by chance, which shows nothing."""
        doubtful = {case.file for case in self.cases if case.passed or case.flaky}
        return {case.file for case in self.cases} - doubtful


def try_on_base(verifier: Verifier, base: Tree, files: Mapping[str, bytes]) -> Trial:
    if not files:
        return Trial(base=base.id)
    with_tests = base.with_files(files)
    cases = verifier.use(with_tests, lambda session, tree: session.try_tests(tree, list(files)))
    return Trial(base=base.id, cases=cases)


def with_trial(comparison: Comparison, trial: Trial, candidate: Verdict) -> Comparison:
    """Matches by file, since a test that did not compile on the base had no name there."""
    planned = {case.file for case in trial.cases}
    ran = [case for case in candidate.cases if case.file in planned]
    owed = [case for case in ran if not case.passed]
    if comparison.status != "unverified":
        never_ran = planned - {case.file for case in ran}
        absent = {"passed": False, "message": "It did not run."}
        owed += [case.model_copy(update=absent) for case in trial.cases if case.file in never_ran]
    counting = trial.red_files - set(comparison.changed_tests)
    turned_green = [
        *(case for case in comparison.turned_green if case.file not in planned),
        *(case for case in ran if case.passed and case.file in counting),
    ]
    status = "failed" if owed else comparison.status
    return comparison.model_copy(
        update={
            "status": status,
            "broken": list(
                {(one.file, one.name): one for one in comparison.broken + owed}.values()
            ),
            "turned_green": turned_green,
        }
    )
