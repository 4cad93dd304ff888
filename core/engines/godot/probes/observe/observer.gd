extends RefCounted
## Says what a player could see and do, as core/play/observation.py defines it. It reads only what
## the engine keeps, and never runs the game's own code.

const Controls := preload("controls.gd")
const Runner := preload("../playtest/runner.gd")
const Things := preload("things.gd")
const Variables := preload("variables.gd")

var _tree: SceneTree
var _runner: Runner
## What the host has read from the game's scripts: play/controls.py.
var _known: Dictionary
var _variables: Variables


func _init(tree: SceneTree, runner: Runner, known: Dictionary) -> void:
	_tree = tree
	_runner = runner
	_known = known
	_variables = Variables.new(runner.finder)


func observe(glance: bool) -> Dictionary:
	var controls := Controls.new(_tree.root, _runner.finder, _known)
	var things := Things.new(_runner.finder)
	var scripted: Array[Node] = []
	var shown := 0
	var picking: bool = _known["picking"]
	for node: Node in _tree.root.find_children("*", "", true, false):
		var has_script: bool = node.get_script() != null and node != _runner
		if has_script:
			scripted.append(node)
		if node is CanvasItem or node is Node3D:
			var visible: bool = node.is_visible_in_tree()
			shown += int(visible)
			var is_control := node is Control
			if not is_control or node is ColorRect or node is TextureRect:
				things.add(node, has_script)
			if visible and (is_control or picking or node is Label3D):
				controls.add(node)
	var size := _tree.root.get_visible_rect().size
	var seen := {
		"scene": _tree.current_scene.scene_file_path if _tree.current_scene else "",
		"window": [roundi(size.x), roundi(size.y)],
		"paused": _tree.paused,
		"texts": controls.texts(),
		"widgets": controls.widgets(),
		"inputs": _inputs(),
		"gestures": _known["gestures"],
		"things": things.listed(glance),
		"values": _variables.of(scripted),
		"counts": _counts(scripted).merged({"shown": shown}),
	}
	return seen.merged({"omitted": controls.omitted + things.omitted + _variables.omitted})


func _inputs() -> Array:
	var inputs := []
	for action: String in InputMap.get_actions():
		if not action.begins_with("ui_") or action in _known["ui_actions"]:
			inputs.append(action)
	return inputs + _known["keys"].filter(_is_pressable)


func _is_pressable(input: String) -> bool:
	return not _runner.inputs.problem(input)


func _counts(scripted: Array[Node]) -> Dictionary:
	var listeners := 0
	# Only what outlives the scene can keep listeners for good.
	for node: Node in scripted:
		if node.get_parent() == _tree.root and node != _tree.current_scene:
			for declared: Dictionary in node.get_script().get_script_signal_list():
				listeners += node.get_signal_connection_list(declared["name"]).size()
	return {
		"nodes": _tree.get_node_count(),
		"orphans": int(Performance.get_monitor(Performance.OBJECT_ORPHAN_NODE_COUNT)),
		"listeners": listeners,
		"loops": _tree.get_processed_tweens().size(),
	}
