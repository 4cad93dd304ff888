extends RefCounted
## Gathers what the job asks for as frames pass: a clip, how things move, and what is shown.

const Pictures := preload("pictures.gd")
const Runner := preload("../playtest/runner.gd")
const Witness := preload("witness.gd")
const WATCH_INTERVAL: int = 6
const MAX_WATCHED: int = 300
const MSEC_PER_DRAW: float = 150.0

var _runner: Runner
var _pictures: Pictures
var _witness: Witness
var _clip_interval: int
var _next_clip_frame: float = 0.0
var _clip: Array[String] = []
var _motion: Array[Dictionary] = []


func _init(tree: SceneTree, runner: Runner, pictures: Pictures, job: Dictionary) -> void:
	_runner = runner
	_pictures = pictures
	_clip_interval = job["clip_interval"]
	if job["watch"]:
		_witness = Witness.new(tree)
		runner.ticked.connect(_watch)
	if _clip_interval:
		runner.ticked.connect(_film)


func summary() -> Dictionary:
	return {"clip": _clip, "motion": _motion, "shown": _witness.summary() if _witness else null}


func _watch() -> void:
	_witness.look(_runner.now / 60.0)
	if fmod(_runner.now, WATCH_INTERVAL) == 0.0:
		_motion.append(_places())


func _film() -> void:
	if _runner.now < _next_clip_frame:
		return
	var before := Time.get_ticks_msec()
	_clip.append(_pictures.clip_frame())
	# A scene that is slow to draw in software gets fewer frames. The first compiles shaders.
	var cost := (Time.get_ticks_msec() - before) / MSEC_PER_DRAW
	_next_clip_frame += _clip_interval * (clampf(cost, 1, 8) if _next_clip_frame else 1.0)


## Of what has the same name in every run, which a name that the engine made up is not.
func _places() -> Dictionary:
	var places := {}
	for node: Node in _runner.get_tree().root.find_children("*", "", true, false):
		var is_placed := node is Node2D or node is Node3D or node is Control
		if is_placed and "@" not in str(node.get_path()) and places.size() < MAX_WATCHED * 2:
			var path := _runner.finder.path_of(node)
			places[path + ":position"] = _numbers(node.position)
			places[path + ":rotation"] = _numbers(node.rotation)
	return places


func _numbers(value: Variant) -> Array:
	if not (is_finite(value) if value is float else value.is_finite()):
		return []
	return [value] if value is float else _runner.expressions.as_json(value)
