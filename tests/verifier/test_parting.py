"""Which difference between two runs of a route is told."""

from core.judge.differences.behaviour import parting
from core.judge.differences.pairs import Pair
from core.judge.traces import Checkpoint, Trace
from core.play.observation import Observation, Text, Thing


def run(*poses):
    """Each is how high the player is, and how high a leg."""
    views = (
        Observation(
            things=(
                Thing(name="Player", position=(0, player), kind="body"),
                Thing(name="Player/Leg", position=(0, leg)),
            )
        )
        for player, leg in poses
    )
    return Trace(checkpoints=[Checkpoint(frames=at, seen=view) for at, view in enumerate(views)])


def test_a_limb_is_told_of_only_if_nothing_else_differs():
    def told(after):
        first = parting(Pair(None, run((0, 0), (0, 0)), after, None, None))
        return first.checkpoint, [fact.subject[1] for fact in first.facts]

    assert told(run((0, 3), (40, 43))) == (1, ["Player"])
    assert told(run((0, 3), (0, 0))) == (0, ["Player/Leg"])


def test_a_text_whose_label_was_renamed_is_no_difference():
    def showing(name, text):
        seen = Observation(texts=(Text(name=name, text=text),))
        return Trace(checkpoints=[Checkpoint(frames=0, seen=seen)])

    before = showing("Hud/Label", "Help")
    assert not parting(Pair(None, before, showing("Ui/Hint", "Help"), None, None))
    assert parting(Pair(None, before, showing("Ui/Hint", "Run"), None, None))
