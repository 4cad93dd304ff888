"""The tool `game`, as a model meets it on either engine."""

import io
import json
import re

import pytest
from PIL import Image

from core.engines import ENGINES
from core.judge.verifier import Verifier
from core.play.playtest import parse
from core.tools import Context, Game
from tests.play.counter import counter
from tests.trees import make_tree
from workspace.errors import BadInput


@pytest.fixture(scope="module", params=["godot", "web"])
def verifier(request, real_programs):
    with Verifier(ENGINES[request.param], owner="tests", cache=None) as verifier:
        yield verifier


class Player:
    def __init__(self, verifier):
        self.verifier, self.game, self.memory = verifier, counter(verifier.engine.name), {}
        self.tree, self.score = self.game.tree, f"{self.game.scope}score"

    def __call__(self, **arguments):
        text, self.pictures = Game(**arguments).answer(
            Context(self.verifier, self.tree, self.memory)
        )
        self.memory = json.loads(json.dumps(self.memory))
        return text


@pytest.fixture
def play(verifier):
    return Player(verifier)


def test_a_reply_tells_only_what_changed(play):
    first = play()
    assert '"Score: 0"' in first and 'Can click: "Bonus' in first and len(first) < 2000
    second = play(steps="[click: Bonus]", look=f"{play.score} * 2")
    assert '"Score: 10"' in second and "* 2 = 20" in second and "scored" in second
    assert "Can press" not in second
    assert "scored" not in play(steps="[wait: 1]")
    assert f"{play.game.script}:" in play(steps="[press: X]")
    assert "Raised" not in play(steps="[wait: 1]")
    assert "Bonus" in play(show=["tree"])


def test_marks_outlive_the_process_and_an_edit(play):
    play(steps="[press: A, press: A]", mark="two")
    play(steps="[click: Bonus]")
    assert '"Score: 3"' in play(back_to="two", steps="[press: A]")
    play.verifier.play(play.tree, lambda session, _: session.kept.live.close())
    assert '"Score: 4"' in play(steps="[press: A]")
    source = play.tree.text(play.game.script).replace("add(1)", "add(5)")
    play.tree = make_tree({play.game.script: source}, play.tree)
    again = play()
    assert "played again" in again and '"Score: 20"' in again
    assert '"Score: 10"' in play(back_to="two")
    with pytest.raises(BadInput, match="There are: start, two"):
        play(back_to="three")


def test_a_failed_click_shows_what_was_there_and_is_not_kept(play):
    said = play(steps="[press: A, click: Bonsu, press: A]")
    assert "Step 2 (click: Bonsu) failed" in said and '"Bonus' in said and len(play.pictures) == 1
    assert '"Score: 2"' in play(steps="[press: A]")
    said = play(
        steps="[{hold: Right, frames: 18}]", look=f"{play.game.scope}x", show="motion", zoom="Bonus"
    )
    assert "+2: 2; +4: 4" in said and "x = 18" in said
    assert [max(Image.open(io.BytesIO(one)).size) for one in play.pictures] == [960, 960]


def test_saving_keeps_the_steps_that_matter(play):
    play()
    box = play.verifier.play(
        play.tree, lambda session, _: session.kept.live.observe().widgets[0].box
    )
    point = [round(box[0] + 5), round(box[1] + 5)]
    play(steps=f"[wait: 5, {{hold: Right, frames: 9}}, click: {point}, wait: 3]")
    said = play(steps=f"[expect: '{play.score} == 10']", save="Bonus scores")
    saved = parse(said.split("```yaml")[1].strip("`"), "a.yaml")
    assert saved.name == "Bonus scores" and [step.verb for step in saved.steps] == [
        "click",
        "expect",
    ]
    assert "Bonus" in saved.steps[0].click
    assert "It is red now" in play(steps=f"[expect: '{play.score} == 11']", save=True)
    assert '"Score: 10"' in play(start=saved.as_yaml())


SIGNALS = {
    "godot": {
        "var x := 0": "signal scored(total)\nvar x := 0",
        '    print("scored")': "    scored.emit(score)\n    toil()",
        "func _input(": "func toil():\n    for turn in 300000: roll += turn % 3\n\nfunc _input(",
    },
    "web": {
        'console.log("scored")': 'toil(); dispatchEvent(new CustomEvent("scored", {detail:score}))',
        "frame();": "frame(); function toil() { for (let n = 0; n < 3e6; n++) roll += n % 3; }",
    },
}


def test_signals_and_costs_are_told_on_request(play):
    source = play.tree.text(play.game.script)
    for old, new in SIGNALS[play.verifier.engine.name].items():
        source = source.replace(old, new)
    play.tree = make_tree({play.game.script: source}, play.tree)
    play(steps="[press: A, wait: 20]")
    said = play(steps="[press: A, wait: 5, click: Bonus]", show=["signals", "costs"])
    assert re.search(r"scored at 2\d \(2\), 3\d \(12\)$", said, re.MULTILINE), said
    assert re.search(rf"\n  [\d.]+ toil \({play.game.script}:\d+", said), said
    assert "need steps" in play(show="signals")
    assert '"Score: 13"' in play(steps="[press: A]")
