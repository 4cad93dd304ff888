import json
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.play.playtest import Playtest, json_schema, load, parse, playtests_in
from core.play.playtests import why
from core.play.results import Played
from core.play.shrinker import frames_of, shrink
from core.play.steps import Click, Expect, Hold, Press, Type, Wait
from tests.trees import make_tree
from workspace.errors import BadInput

DOCS = Path(__file__).parents[2] / "docs"
END = "\n- expect: true"


def test_the_schema_for_editors_is_current():
    assert json.loads((DOCS / "playtest.schema.json").read_text()) == json_schema()


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ("- wait: 1", "has no `expect` step"),
        ("- clik: Start" + END, 'step 1: "clik" is no step. Did you mean click?'),
        ("- wait" + END, "step 1"),
        ("- {hold: a, expect: b}", "it has both hold and expect"),
        ("- {hold: a, frame: 3}" + END, 'step 1 has no "frame". Did you mean frames?'),
        ('- wait: "60"' + END, "wait: write the number without quotes"),
        ("- wait:" + END, "wait: it has no value"),
        ("- click: Yes" + END, "Put the text in quotes"),
        ("- type: 007" + END, "put the text in quotes"),
        ("- click: [1]" + END, "give a name, visible text or [x, y]"),
        ("- press: 'pad:z'" + END, "there is no pad:z"),
        ("- axis: {left_x: 2}" + END, "less than or equal to 1"),
        ("- wait: -1" + END, "step 1, wait"),
        ("- remember: {'a b': '1'}" + END, "step 1, remember"),
        ("- wait: 200000\n- wait: 30000" + END, "longer than 216,000 frames"),
        ("- expect: true\nscen: a", "Did you mean scene?"),
        ("- {repeat: 0, steps: [wait: 1]}" + END, "step 1, repeat: give a whole number"),
        ("- {repeat: 2, steps: []}" + END, "step 1: repeat takes only `until:` and `steps:`"),
        ("- {press: a, repeat: 2}" + END, "step 1: repeat takes only `until:` and `steps:`"),
        ("- {repat: 2, steps: [wait: 1]}" + END, "Did you mean repeat?"),
        ("- {repeat: 2, steps: [wait: 1, wait: -1]}" + END, "step 1.2, wait"),
        ("- {repeat: 9, steps: [wait: 1]}\n- clik: A" + END, 'step 2: "clik"'),
        ("- {repeat: 9999999, steps: [{repeat: 9999999, steps: [wait: 0]}]}", "10,000 steps"),
        ("- {repeat: 2, steps: [wait: 200000]}" + END, "longer than 216,000 frames"),
        ("- {repeat: 2, until: a, steps: [wait: 1, wait: -1]}", "step 1.2, wait"),
        ("- {repeat: 9999, until: a, steps: [wait: 0, wait: 0]}", "10,000 steps"),
        ("- include: playtests/parts/gone.yaml" + END, "gone.yaml is not in the project"),
        ("- include: playtests/a.yaml" + END, "includes itself"),
        ("- expect: true\nlocale: German!", "locale"),
        ("", "needs `steps:`"),
    ],
)
def test_a_mistake_is_named(steps, said):
    with pytest.raises(BadInput) as refusal:
        parse(f"steps:\n{steps}", "playtests/a.yaml")
    assert str(refusal.value).startswith("playtests/a.yaml")
    assert said in str(refusal.value)


def test_a_repeat_is_its_steps_written_out_and_fails_where_it_was_written():
    inner = "{repeat: 2, steps: [press: a]}"
    playtest = parse(f"steps: [{{repeat: 2, steps: [{inner}, expect: b]}}, expect: c]", "a.yaml")
    flat = parse(f"steps: [{'press: a, press: a, expect: b, ' * 2}expect: c]", "a.yaml")
    assert playtest.steps == flat.steps
    said = [why(playtest, Played(failure="No.", step=at)).partition(", at")[0] for at in (3, 5, 6)]
    assert said == [
        "Step 1.1.1, round 2, round 1 (press: a)",
        "Step 1.2, round 2 (expect: b)",
        "Step 2 (expect: c)",
    ]


def test_a_file_as_editors_save_it_reads_the_same():
    text = "name: Spëel\nsteps:\n  - click: 开始\n  - expect: a < b\n"
    saved = text.replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "utf-16"):
        assert parse(saved.encode(encoding), "a.yaml") == parse(text, "a.yaml")


@pytest.mark.parametrize("drag", ["drag: {from: A, to: [1, 2]}", "{drag: A, to: [1, 2]}"])
def test_a_drag_may_name_its_ends(drag):
    assert parse(f"steps:\n- {drag}{END}", "a.yaml").steps[0].drag == ("A", (1, 2))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(min_size=1, max_size=30) | st.sampled_from(["no", "1e3", "- a", "a: b", "~"]))
def test_any_text_survives_being_written(text):
    steps = (Click(click=text), Type(type=text), Hold(hold=(text, "a")), Expect(expect=text))
    playtest = Playtest(name=text, steps=steps)
    assert parse(playtest.as_yaml(), "a.yaml") == playtest


def test_shrinking_keeps_only_the_steps_that_matter():
    needed = [Click(click="Start"), Hold(hold=("fire",), frames=6)]
    steps = (needed[0], *(Wait(wait=n) for n in range(1, 200)), needed[1])

    def trial(steps):
        return steps if all(step in steps for step in needed) else None

    assert list(shrink(steps, trial, 8)) == needed


def test_shrinking_keeps_time_that_has_to_pass_as_one_wait():
    fire = Hold(hold=("fire",), frames=6)
    steps = (*[Hold(hold=("left", "jump"), frames=30)] * 20, fire, *[Press(press=("use",))] * 9)

    def trial(steps):
        return steps if fire in steps and frames_of(steps[: steps.index(fire)]) >= 600 else None

    assert shrink(steps, trial, 100) == (Wait(wait=600), fire)


def test_shrinking_cuts_the_detours_out_of_a_walk_whose_places_matter():
    """Five strikes far to the right, and then back to the left wall."""

    def states(steps):
        x, strikes, seen = 50, 0, [(50, 0)]
        for step in steps:
            if isinstance(step, Hold):
                x = min(max(x + step.frames * (1 if step.hold == ("east",) else -1), 0), 300)
            strikes += isinstance(step, Press) and abs(x - 250) < 25 and strikes < 5
            seen.append((x, strikes))
        return seen

    def trial(steps):
        return steps[: seen.index((0, 5))] if (0, 5) in (seen := states(steps)) else None

    walks = [Hold(hold=(way,), frames=frames) for way in ("east", "west") for frames in (10, 30)]
    steps = trial(tuple(Random(1).choices([*walks, Press(press=("fire",))], k=5000)))
    assert len(shrink(steps, trial, 5, states=states)) < 40 < len(shrink(steps, trial, 5))


def test_a_part_is_played_where_it_is_included_and_never_alone():
    tree = make_tree(
        {
            "playtests/parts/intro.yaml": "\ufeffsteps:\r\n- click: Start\r\n- wait: 5\r\n",
            "playtests/a.yaml": "steps: [include: playtests/parts/intro.yaml, expect: b]",
        }
    )
    playtest = load(tree, "playtests/a.yaml")
    assert playtest.steps == (Click(click="Start"), Wait(wait=5), Expect(expect="b"))
    assert str(playtest.place_of(1)) == "1.2"
    assert playtests_in(tree) == ["playtests/a.yaml"]


def test_the_steps_that_choose_survive_being_written():
    loop = "{repeat: 3, until: a, steps: [press: b, {repeat: 2, until: c, steps: [wait: 1]}]}"
    text = f"locale: de\nalways: x > 0\nsteps: [{loop}, do: x = 1, reach: Door]"
    playtest = parse(text, "a.yaml")
    assert parse(playtest.as_yaml(), "a.yaml") == playtest


def test_the_folder_is_found_in_any_letter_case():
    tree = make_tree(dict.fromkeys(["Playtests/coin.yaml", "Playtests/Parts/intro.yaml"], ""))
    assert playtests_in(tree) == ["Playtests/coin.yaml"]
