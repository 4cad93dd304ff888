"""The words in which a model is told of a game."""

from core.play.observation import Observation, Text, Thing, Widget
from core.tools.account import describe

SEEN = Observation(
    texts=(
        Text(name="Party/Bear/Row/Name", text="Baloo"),
        Text(name="Party/Fox/Row/Name", text="Nutsy"),
        Text(name="Menu/Button#2/Label", text="Punch"),
    ),
    widgets=(Widget(name="Menu/Button#2", target=(889, 848)),),
    things=(
        Thing(name="/root/Level", position=(0, 0), file="level.gd"),
        Thing(name="Town/People/Player", position=(10, 20), kind="body"),
        Thing(name="Town/People/Player/Hat", position=(10, 4)),
    ),
    values={
        'node("Town/People/Player")._aim.x': 1,
        'node("Town/People/Player")._aim.y': 2,
        'node("Town/People/Player").lives': 3,
    },
)


def test_names_are_as_short_as_tells_them_apart():
    assert describe(None, SEEN) == [
        'Text: Bear/Row/Name "Baloo"; Fox/Row/Name "Nutsy"',
        "Can click: [889, 848] (Punch)",
        "Places: Player [10, 20]",
        'Values: node("Player").lives = 3; node("Player")._aim = [1, 2]',
    ]
    assert "Hat [10, 4]" in describe(None, SEEN, ["things"])[2]


def test_going_out_of_view_is_no_news():
    hidden = tuple(thing.model_copy(update={"on_screen": False}) for thing in SEEN.things)
    later = SEEN.model_copy(update={"things": hidden})
    assert describe(SEEN, later) == ["Nothing that can be seen has changed."]
