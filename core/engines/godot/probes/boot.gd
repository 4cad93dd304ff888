extends "probe.gd"
## Starts the game and lets it run, with no input.

var _frames: int = 0
var _deadline: float


func _initialize() -> void:
	var scene: String = channel.job["scene"]
	if scene and not open_scene(scene):
		finish({"frames": 0})


func _process(_delta: float) -> bool:
	var now := Time.get_ticks_msec() / 1000.0
	if _frames == 0:
		_deadline = now + channel.job["seconds"]
	if _frames == channel.job["frames"] or now > _deadline:
		finish({"frames": _frames})
	_frames += 1
	return false
