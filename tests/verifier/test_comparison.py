import pytest

from core.engines import ENGINES
from core.judge.comparison import compare
from core.judge.reports import as_text
from core.judge.trial import Trial, with_trial
from core.verdict import Case, Check, Finding, Verdict
from tests.trees import make_tree

FILES = {"src/a.gd": "extends Node\nvar a = nope\n", "playtests/jump.yaml": "name: Jump"}
FIXED = {"src/a.gd": "extends Node\nvar a = 1\n"}


def error(line=2, **fields):
    known = {"check": "build", "severity": "error", "file": "src/a.gd", "message": "nope"}
    return Finding(line=line, **known | fields)


def jump(passed):
    return Case(check="playtests", name="Jump", file="playtests/jump.yaml", passed=passed)


def verdict(*items, **build):
    findings = [item for item in items if isinstance(item, Finding)]
    return Verdict(
        engine="godot",
        tree="",
        verifier="",
        toolchain="",
        checks=[Check(**{"name": "build", "status": "failed" if findings else "passed"} | build)],
        findings=findings,
        cases=[item for item in items if isinstance(item, Case)],
    )


def judged(before, after, changes=FIXED):
    base = make_tree(FILES)
    return compare(before, after, base, make_tree(changes, base), ENGINES["godot"])


def test_an_error_of_the_base_does_not_block_though_its_line_moved():
    result = judged(verdict(error(2)), verdict(error(9)))
    assert (result.status, result.inherited, result.mended) == ("passed", [error(9)], [])


@pytest.mark.parametrize(("old_file", "status"), [(None, "passed"), (FIXED["src/a.gd"], "failed")])
def test_a_file_that_is_moved_takes_its_old_error_along(old_file, status):
    changes = {"src/a.gd": old_file, "lib/b.gd": FILES["src/a.gd"]}
    result = judged(verdict(error()), verdict(error(file="lib/b.gd")), changes)
    assert (result.status, result.mended) == (status, [error()] * bool(old_file))


def test_a_new_file_does_not_inherit_the_error_of_another_that_was_deleted():
    changes = {"src/a.gd": None, "lib/b.gd": "extends Node\nvar speed = nope * 2\n"}
    result = judged(verdict(error()), verdict(error(file="lib/b.gd")), changes)
    assert (result.status, result.added) == ("failed", [error(file="lib/b.gd")])


def test_a_second_copy_of_an_old_error_is_new():
    after = verdict(error(1), error(2))
    result = judged(verdict(error(2)), after)
    assert (result.status, result.added) == ("failed", [error(1)])
    assert "Added by this change:\n- src/a.gd:1: error: nope" in as_text(after, result)


def test_a_new_warning_does_not_block():
    assert judged(verdict(), verdict(error(severity="warning"))).status == "passed"


def test_an_error_that_is_gone_from_its_file_is_mended():
    result = judged(verdict(error()), verdict())
    assert result.mended == [error()]


@pytest.mark.parametrize(
    "changes",
    [
        {"src/a.gd": None},
        {"src/a.gd": None, "src/b.gd": FIXED["src/a.gd"]},
        {"src/a.gd": ""},
        {"src/a.gd": "extends Node\n# var a = nope\n"},
        {"src/.gdignore": ""},
        {"src/project.godot": ""},
        {"playproof.yaml": "hidden: [src]"},
    ],
)
def test_putting_the_file_out_of_sight_mends_nothing(changes):
    result = judged(verdict(error()), verdict(), changes)
    assert (result.status, result.mended) == ("passed", [])


@pytest.mark.parametrize(
    "after",
    [
        verdict(status="skipped"),
        verdict(steps=["boot other.tscn"]),
        verdict(steps=["boot main.tscn"], masked=["src/a.gd"]),
        verdict(error(severity="warning"), steps=["boot main.tscn"]),
    ],
)
def test_an_error_that_was_not_looked_for_again_is_not_mended(after):
    before = verdict(error(step="boot main.tscn"))
    assert judged(before, verdict(steps=["boot main.tscn"])).mended
    assert not judged(before, after).mended


@pytest.mark.parametrize("after", [verdict(status="unverified"), verdict(error(), complete=False)])
def test_a_check_that_could_not_finish_leaves_the_candidate_unverified(after):
    assert judged(verdict(error()), after).status == "unverified"


def test_a_playtest_counts_as_turned_green_unless_it_was_rewritten():
    before, after = verdict(jump(False)), verdict(jump(True))
    assert judged(before, after).turned_green
    rewritten = judged(before, after, {"playtests/jump.yaml": "name: Jump # easier"})
    assert (rewritten.turned_green, rewritten.changed_tests) == ([], ["playtests/jump.yaml"])


@pytest.mark.parametrize("after", [verdict(jump(False)), verdict()])
def test_a_green_case_that_turns_red_or_vanishes_fails(after):
    result = judged(verdict(jump(True)), after)
    assert (result.status, result.broken) == ("failed", [jump(False)])


def test_a_planned_rewrite_may_rename_a_playtest_and_is_left_to_a_person():
    leap = jump(True).model_copy(update={"name": "Leap"})
    after = verdict(leap)
    compared = judged(verdict(jump(True)), after, {"playtests/jump.yaml": "name: Leap"})
    trial = Trial(base="", cases=[leap.model_copy(update={"passed": False})])
    result = with_trial(compared, trial, after)
    assert (result.status, result.turned_green) == ("passed", [])
    assert result.changed_tests == ["playtests/jump.yaml"]


def test_a_playtest_that_was_removed_on_purpose_is_left_to_a_person():
    result = judged(verdict(jump(True)), verdict(), {"playtests/jump.yaml": None})
    assert (result.status, result.changed_tests) == ("passed", ["playtests/jump.yaml"])


def test_a_planned_file_that_loses_a_case_fails_and_names_it():
    other = jump(True).model_copy(update={"name": "Other"})
    before, after = verdict(jump(True), other), verdict(other)
    result = with_trial(judged(before, after), Trial(base="", cases=before.cases), after)
    assert (result.status, result.broken) == ("failed", [jump(False)])


def test_one_cause_is_told_with_its_count():
    assert as_text(verdict(error(count=4076))).endswith("error: nope (4,076 times)")
