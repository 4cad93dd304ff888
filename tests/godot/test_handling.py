"""Controls that depend on the frame rate, although the top speed does not."""

import pytest

from core.play.handling import compare_handling
from tests.godot.stage import staged

BOAT = """
var drift := 0.0
func {callback}(delta):
    var wish = Input.get_axis("move_left", "move_right") * 200
    {motion}
"""
EASED = "drift += (wish - drift) * 0.1; position.x += drift * delta"


@pytest.mark.parametrize(
    ("callback", "motion", "said"),
    [
        ("_process", EASED, "the time lost in gathering speed of"),
        ("_process", "position.x += int(wish * 1.15 * delta)", "the top speed of"),
        ("_physics_process", EASED, None),
    ],
)
def test_holding_a_direction_shows_it(verifier, game, callback, motion, said):
    tree = staged(game, BOAT.format(callback=callback, motion=motion))
    findings = verifier.play(tree, compare_handling)
    assert [said in finding.message for finding in findings] == [True] * bool(said)
