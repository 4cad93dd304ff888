extends "probe.gd"
## Starts the game and lets it run, with no input.

var _frames: int = 0


func _initialize() -> void:
	if not open_scene(channel.job["scene"] as String):
		finish({"frames": 0})


func _process(_delta: float) -> bool:
	if _frames == channel.job["frames"]:
		finish({"frames": _frames})
	_frames += 1
	channel.send("frame")
	return false
