"""A game of one scene, whose script each test writes. Changing only that needs no import."""

import textwrap

from core.play.playtest import parse
from core.play.playtests import why
from tests.godot.edits import written

SCENE = """\
[gd_scene format=3]

[ext_resource type="Script" path="res://stage.gd" id="1"]

[node name="Stage" type="Node2D"]
script = ExtResource("1")
"""
BUTTON = """
func button(text, y, action = func(): pass):
    var made := Button.new()
    made.name = text + "Button"
    made.text = text
    made.position = Vector2(100, y)
    made.size = Vector2(120, 36)
    made.pressed.connect(action)
    add_child(made)
    return made
"""


def staged(game, script, files=None):
    """The script starts on line 2 of stage.gd, and may call button(text, y, action)."""
    source = "extends Node2D" + textwrap.dedent(script) + BUTTON
    main = ("res://menu.tscn", "res://stage.tscn")
    return written(
        game, {"project.godot": main, "stage.tscn": SCENE, "stage.gd": source, **(files or {})}
    )


def playtest(*steps, head=""):
    return head + "\nsteps:\n" + "".join(f"- {step}\n" for step in steps)


def play(verifier, tree, *steps, head="", **options):
    """The Played, with the whole message of a red one as `why`."""
    parsed = parse(playtest(*steps, head=head), "playtests/test.yaml")
    played = verifier.use(tree, lambda session, shown: session.play(shown, parsed, **options))
    played.why = why(parsed, played)
    return played
