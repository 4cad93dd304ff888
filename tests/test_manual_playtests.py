"""Every playtest that the manual shows is played, and passes."""

import re

import pytest

from core.engines import ENGINES
from core.judge.verifier import Verifier
from playproof.demo.sample import SAMPLES
from tests.test_manual import yaml_examples
from tests.trees import make_tree

pytestmark = pytest.mark.usefixtures("real_programs")

# The guides speak of a reader's own game. This gives the sample game the parts that they name.
READERS_GAME = """\
extends CanvasLayer

var lines_left: int = 3


func _ready() -> void:
	process_mode = Node.PROCESS_MODE_ALWAYS
	InputMap.add_action("pause")
	get_tree().scene_changed.connect(func() -> void: get_children().map(remove))
	var field := LineEdit.new()
	field.name = "Name"
	add_child(field)
	var dialogue := Node.new()
	dialogue.name = "Dialogue"
	add_child(dialogue)
	offer("New game", 60, get_tree().change_scene_to_file.bind("res://level.tscn"))
	if FileAccess.file_exists("user://save.cfg"):
		offer("Continue", 120, offer.bind(FileAccess.get_file_as_string("user://save.cfg"), 180))


func offer(text: String, top: int, action := Callable()) -> void:
	var button := Button.new()
	button.text = text
	button.position.y = top
	if action:
		button.pressed.connect(action)
	add_child(button)


func remove(node: Node) -> void:
	node.queue_free()


func _input(event: InputEvent) -> void:
	if event.is_action_pressed("pause"):
		get_tree().paused = not get_tree().paused
	elif event.is_action_pressed("ui_accept") and has_node("Dialogue"):
		lines_left -= 1
		if lines_left == 0:
			get_tree().change_scene_to_file("res://level.tscn")
"""
READERS_PAGE = """\
<button id="start">Start</button>
<script>
  var player = { x: 0 };
  let started, held;
  start.onclick = () => (started = true);
  onkeydown = ({ key }) => (held = key === "ArrowRight");
  setInterval(() => (player.x += started && held ? 5 : 0), 16);
</script>
"""


def godot_game():
    files = SAMPLES["godot"].sound_files()
    files["project.godot"] += b'\n[autoload]\n\nReader="*res://reader.gd"\n'
    return files | {"reader.gd": READERS_GAME, "playtests/saves/level3.cfg": "Level 3"}


@pytest.mark.parametrize("engine", ["godot", "web"])
def test_they_pass(engine):
    playtests = {
        f"playtests/{re.sub(r'[^a-z0-9]+', '-', example.id)}.yaml": example.values[0]
        for example in yaml_examples("steps")
        if ('click: "#' in example.values[0]) == (engine == "web")
    }
    game = godot_game() if engine == "godot" else {"index.html": READERS_PAGE}
    with Verifier(ENGINES[engine], owner="tests", cache=None) as verifier:
        verdict = verifier.verify(make_tree(game | playtests), only=["playtests"])
    assert playtests
    assert {case.file: case.message for case in verdict.cases} == dict.fromkeys(playtests, "")
    assert verdict.status == "passed", verdict.findings
