"""The project's own GUT and gdUnit4 suites."""

import pytest

from core.engines.godot.suites import check
from core.judge.comparison import compare
from core.judge.trial import try_on_base, with_trial
from tests.godot.edits import written
from tests.godot.frameworks import GDUNIT, GUT, STAND_IN, with_real
from tests.godot.test_exports import preset
from tests.trees import make_tree
from workspace.errors import BadInput

REAL = pytest.mark.real_frameworks


class Bench:
    def __init__(self, verifier, tree, dialect):
        self.verifier, self.tree, self.dialect = verifier, tree, dialect
        self.equal = dialect.equal.format

    def suite(self, **tests):
        """Each test is a list of lines. The first test's first line is line 3."""
        functions = ("\n\t".join([f"func {name}():", *lines]) for name, lines in tests.items())
        return "\n".join([f"extends {self.dialect.base}", *functions, ""])

    def verify(self, files, only=("tests",)):
        return self.verifier.verify(written(self.tree, files), only=only)


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(None, id="stand-in"),
        pytest.param(GUT, marks=REAL, id="gut"),
        pytest.param(GDUNIT, marks=REAL, id="gdunit"),
    ],
)
def bench(request, verifier, game):
    tree = with_real(game, request.param.addon) if request.param else written(game, STAND_IN)
    return Bench(verifier, tree, request.param or GUT)


def test_a_game_that_takes_every_warning_for_an_error_is_checked_all_the_same(verifier):
    kinds = """
        unassigned_variable unused_variable unused_local_constant unused_private_class_variable
        unused_parameter unused_signal shadowed_variable shadowed_variable_base_class
        shadowed_global_identifier unreachable_code standalone_expression standalone_ternary
        incompatible_ternary untyped_declaration inferred_declaration unsafe_property_access
        unsafe_method_access unsafe_cast unsafe_call_argument unsafe_void_return redundant_await
        return_value_discarded static_called_on_instance integer_division narrowing_conversion
        int_as_enum_without_cast enum_variable_without_default confusable_local_declaration
        confusable_local_usage confusable_capture_reassignment missing_await
    """
    strict = "".join(f"gdscript/warnings/{kind}=2\n" for kind in kinds.split())
    files = {
        "project.godot": f'[application]\nrun/main_scene="res://a.tscn"\n[debug]\n{strict}',
        "a.tscn": '[gd_scene format=3]\n[node name="A" type="Node"]\n',
        "export_presets.cfg": preset(),
        "test/test_a.gd": "extends GutTest\nfunc test_a() -> void:\n\tassert_eq(1, 1)\n",
    }
    verdict = verifier.verify(make_tree(STAND_IN | files), only=["build", "tests"])
    assert (verdict.status, verdict.findings, results(verdict)) == ("passed", [], {"test_a": True})
    assert "Packed it" in verdict.check("build").note


def results(verdict):
    return {case.name: case.passed for case in verdict.cases}


def test_green_suites_pass_with_the_games_autoloads_in_reach(bench):
    suite = bench.suite(
        test_score=[bench.equal("Score.get_parent()", "get_tree().root")],
        test_waiting=["await get_tree().create_timer(10).timeout", bench.equal(1, 1)],
    )
    verdict = bench.verify({"test/test_score.gd": suite}, only=["lint", "build", "tests"])
    assert (verdict.status, verdict.errors) == ("passed", [])
    assert results(verdict) == {"test_score": True, "test_waiting": True}
    assert {case.file for case in verdict.cases} == {"test/test_score.gd"}


def test_each_way_to_fail_is_named_at_its_line_and_the_rest_still_run(bench):
    fine, null = bench.equal(1, 1), ["var nothing: Node", "nothing.get_name()"]
    verdict = bench.verify(
        {
            "test/test_a_broken.gd": bench.suite(test_broken=["nonsense()"]),
            "test/test_b_empty.gd": bench.suite(),
            "test/test_c_sums.gd": bench.suite(test_wrong=[bench.equal(2, 3)], test_right=[fine]),
            "test/test_d_null.gd": bench.suite(test_null=[fine, *null], test_after=[fine]),
            "test/test_e_set_up.gd": bench.suite(
                **{bench.dialect.before_each: null}, test_one=[fine], test_two=[fine]
            ),
        }
    )
    assert [error.place for error in verdict.errors] == [
        "test/test_a_broken.gd:3",
        "test/test_b_empty.gd",
        "test/test_c_sums.gd:3",
        "test/test_d_null.gd:5",
        "test/test_e_set_up.gd:4",
    ]
    assert [name for name, passed in results(verdict).items() if passed] == [
        "test_right",
        "test_after",
    ]
    assert {"test_broken", "test_wrong", "test_null", "test_two"} < results(verdict).keys()
    assert "3" in verdict.errors[2].message


def test_a_test_that_hangs_or_quits_is_red_and_later_suites_run(bench, monkeypatch):
    monkeypatch.setattr(check, "HUNG_SECONDS", 1.0 if bench.dialect is GUT else 8.0)
    verdict = bench.verify(
        {
            "test/test_a.gd": bench.suite(test_loop=["breakpoint", "while true: pass"]),
            "test/test_b.gd": bench.suite(
                test_quit=["get_tree().quit()", "await get_tree().create_timer(1).timeout"]
            ),
            "test/test_c.gd": bench.suite(test_fine=[bench.equal(1, 1)]),
        }
    )
    assert results(verdict) == {"test_loop": False, "test_quit": False, "test_fine": True}
    assert [(error.place, error.message) for error in verdict.errors] == [
        ("test/test_a.gd:2", "Godot hung in test_loop."),
        ("test/test_b.gd:2", "Godot quit in test_quit."),
    ]


def test_a_suite_that_needs_the_real_clock_gets_it(bench):
    lines = ["var start := Time.get_ticks_msec()", "await get_tree().create_timer(2).timeout"]
    lines += [bench.equal("Time.get_ticks_msec() - start > 1500", "true")]
    assert results(bench.verify({"test/test_clock.gd": bench.suite(test_clock=lines)})) == {
        "test_clock": True
    }


def test_a_run_of_no_test_is_no_pass(bench):
    skipped = (
        "func test_later():\n\tpending()\n"
        if bench.dialect is GUT
        else "func test_later(_do_skip := true):\n\tpass\n"
    )
    verdict = bench.verify({"test/test_later.gd": bench.suite() + skipped})
    assert (verdict.status, verdict.cases) == ("unverified", [])
    assert "test_later" in verdict.findings[0].message


def test_a_planned_test_that_is_red_on_the_base_turns_green(bench):
    test = {"test/test_bonus.gd": bench.suite(test_bonus=[bench.equal("Score.bonus()", 5)])}
    trial = try_on_base(bench.verifier, bench.tree, {k: v.encode() for k, v in test.items()})
    assert trial.red_files == {"test/test_bonus.gd"}
    score = bench.tree.text("score.gd") + "func bonus() -> int:\n\treturn 5\n"
    mended = written(bench.tree, test | {"score.gd": score})
    before, after = (bench.verifier.verify(tree, only=["tests"]) for tree in (bench.tree, mended))
    comparison = compare(before, after, bench.tree, mended, bench.verifier.engine)
    assert with_trial(comparison, trial, after).turned_green


@pytest.mark.parametrize("bench", [None, pytest.param(GUT, marks=REAL)], indirect=True)
def test_guts_settings_choose_the_suites(bench):
    files = {
        ".gutconfig.json": '{"dirs": ["res://test/unit/"], "unit_test_name": "other"}',
        "test/unit/test_in.gd": bench.suite(test_in=[bench.equal(1, 1)]),
        "test/test_out.gd": bench.suite(test_out=[bench.equal(1, 2)]),
    }
    assert results(bench.verify(files)) == {"test_in": True}
    with pytest.raises(BadInput, match="gutconfig"):
        try_on_base(
            bench.verifier,
            written(bench.tree, files),
            {"test/test_out.gd": files["test/test_out.gd"].encode()},
        )
    verdict = bench.verify(files | {".gutconfig.json": "{dirs"})
    assert verdict.status == "unverified"
    assert ".gutconfig.json" in verdict.checks[2].note


@pytest.mark.parametrize("bench", [None], indirect=True)
def test_a_framework_that_does_not_compile_is_unverified(bench):
    files = {"addons/gut/gut_loader.gd": "var text = FileAccess.gone\n"}
    verdict = bench.verify(files | {"test/test_a.gd": bench.suite(test_a=[bench.equal(1, 1)])})
    assert (verdict.status, verdict.cases) == ("unverified", [])
    assert (
        "GUT does not compile on this Godot (addons/gut/gut_loader.gd:1" in verdict.checks[2].note
    )


@pytest.mark.parametrize("base", ["GdUnitTestSuite", '"res://addons/gut/test.gd"'])
def test_suites_without_their_framework_are_unverified(verifier, game, base):
    tree = written(game, {"test/test_a.gd": f"extends {base}\nfunc test_a():\n\tpass\n"})
    verdict = verifier.verify(tree, only=["lint", "build", "tests"])
    assert (verdict.status, verdict.errors) == ("unverified", [])
    assert "is not in the project" in verdict.checks[2].note
