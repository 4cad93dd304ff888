"""The free camera draws a scene without playing it."""

import io

import pytest
from PIL import Image

from core.tools import Context, Game
from tests.godot.stage import staged
from workspace.errors import BadInput

SCENE = """\
[gd_scene format=3]
[ext_resource type="Script" path="res://stage.gd" id="1"]
[node name="Stage" type="Node2D"]
script = ExtResource("1")
[node name="Home" type="ColorRect" parent="."]
offset_right = 100.0
offset_bottom = 100.0
color = Color(0, 0, 1, 1)
[node name="Far" type="ColorRect" parent="."]
offset_left = 5000.0
offset_right = 5100.0
offset_bottom = 100.0
color = Color(%s, 1)
"""


def test_it_frames_what_changed_and_runs_no_script(verifier, game):
    script = "\nfunc _ready():\n    hide()\n"
    base, tree = (
        staged(game, script, {"stage.tscn": SCENE % one}) for one in ("0, 1, 0", "1, 0, 0")
    )

    def middle(view):
        text, [png] = Game(view=view).answer(Context(verifier, tree, base=base))
        picture = Image.open(io.BytesIO(png)).convert("RGB")
        return text, picture.getpixel((picture.width // 2 + 20, picture.height // 2 + 20))

    text, colour = middle("stage.tscn")
    assert "Framed: Far." in text and colour == (255, 0, 0)
    assert middle("res://stage.tscn:Home")[1] == (0, 0, 255)
    with pytest.raises(BadInput, match="There is no file"):
        middle("nowhere.tscn")
