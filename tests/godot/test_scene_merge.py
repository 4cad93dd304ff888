"""Two edits of one scene, of which one has been through the editor's saving."""

import re

import pytest

from core.engines.godot.scenes.merge import merged
from core.engines.godot.scenes.node_tree import describe_change
from tests.cast import GAME

BASE = (GAME / "level.tscn").read_text()
LABEL = '[node name="ScoreLabel" type="Label" parent="."]\n'
RED = BASE.replace(LABEL, LABEL + "modulate = Color(1, 0, 0, 1)\n")
GEM = BASE.replace(
    "[sub_resource", '[ext_resource type="Script" path="res://gem.gd" id="1_x"]\n\n[sub_resource', 1
).replace(
    "[connection",
    '[node name="Gem" type="Sprite2D" parent="Coin"]\ntexture = ExtResource("4")\n'
    'script = ExtResource("1_x")\nvalue = 5\n\n[connection',
)


def resaved(text):
    text = re.sub(r'(ExtResource\("| id=")(\d)"', r'\1\2_x"', text)
    text = re.sub(r"(?m)^(\[node .*)\]$", lambda one: f"{one[1]} unique_id={len(one[1])}]", text)
    return text.replace("\n", "\r\n").rstrip()


def without(text, node):
    return re.sub(
        rf'(?s)\[(node name|node [^\n]*parent|connection [^\n]*from)="{node}".*?(?=\n\[|\Z)',
        "",
        text,
    )


@pytest.mark.parametrize("ours", [RED, GEM, without(BASE, "Coin"), BASE.replace("24, 32", "9, 32")])
def test_their_text_gets_exactly_our_change(ours):
    theirs = resaved(re.sub(r"position = Vector2\(100, ", "position = Vector2(80, ", BASE))
    assert describe_change(BASE, theirs) == [
        "Player: position Vector2(100, 304) -> Vector2(80, 304)"
    ]
    both = merged(BASE, ours, theirs)
    assert describe_change(theirs, both) == describe_change(BASE, ours) != []
    assert describe_change(ours, both) == describe_change(BASE, theirs)
    assert describe_change(theirs, merged(ours, BASE, both)) == []


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (RED, RED.replace("Color(1, 0", "Color(0, 1")),
        (RED, without(BASE, "ScoreLabel")),
        (without(BASE, "ScoreLabel"), RED),
        (GEM, BASE.replace('"Coin"', '"Prize"')),
        (RED, BASE + "[node"),
    ],
)
def test_edits_that_do_not_fit_are_not_joined(ours, theirs):
    assert merged(BASE, ours, resaved(theirs)) is None
