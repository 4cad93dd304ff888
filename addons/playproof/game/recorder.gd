extends Node
## Writes down a person's play as the steps of a playtest, frame by frame.

## About once a second, so that little is lost if the game is closed.
signal progressed(steps: Array)

const Finder := preload("playtest/finder.gd")
const Inputs := preload("playtest/inputs.gd")
const Runner := preload("playtest/runner.gd")
## The runner waits this long before its first step, and after it moves the mouse.
const LEAD: int = Runner.PRESS_FRAMES
const AXIS_STEP: float = 0.05

var _fps: int
var _finder: Finder
## Sixtieths of a second played.
var _now: float = 0.0
## In order: [when, step, the frames that the runner takes over it].
var _timed: Array[Array] = []
var _held: Dictionary[String, bool] = {}
var _axes: Dictionary[String, float] = {}
var _look := Vector2.ZERO
var _moved_to: Variant = null
var _touched_at := Vector2.ZERO
var _touched_when: float = 0.0
var _first_texts: PackedStringArray = []
var _scene: Node


func _init(tree: SceneTree, fps: int) -> void:
	_fps = fps
	_finder = Finder.new(tree)
	process_mode = Node.PROCESS_MODE_ALWAYS
	process_priority = 1 << 30


func _process(_delta: float) -> void:
	if _look:
		_add({"look": [_look.x, _look.y]}, 1)
		_look = Vector2.ZERO
	elif _moved_to and int(_now) % (LEAD * 3) == 0:
		_add({"move": _moved_to}, LEAD)
		_moved_to = null
	if _scene != get_tree().current_scene:
		_scene = get_tree().current_scene
		_first_texts = _finder.visible_texts()
	_now += 60.0 / _fps
	if fmod(_now, 60.0) == 0.0:
		progressed.emit(steps())


## As the root's last child it hears of each event first, before the game can take it.
func _input(event: InputEvent) -> void:
	if event.device == InputEvent.DEVICE_ID_EMULATION or event.is_echo():
		return
	if event is InputEventKey:
		var code: Key = event.physical_keycode if event.physical_keycode else event.keycode
		_set_down(_action_for(event, "key:" + OS.get_keycode_string(code)), event.pressed)
	elif event is InputEventJoypadButton and event.button_index < Inputs.PAD_BUTTONS.size():
		_set_down("pad:" + Inputs.PAD_BUTTONS[event.button_index], event.pressed)
	elif event is InputEventJoypadMotion and event.axis < Inputs.AXES.size():
		var value := snappedf(event.axis_value, AXIS_STEP)
		if value != _axes.get(Inputs.AXES[event.axis], 0.0):
			_axes[Inputs.AXES[event.axis]] = value
			_add({"axis": {Inputs.AXES[event.axis]: value}})
	elif event is InputEventMouseButton and event.button_index < Inputs.MOUSE_BUTTONS.size():
		_on_mouse_button(event)
	elif event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		_look += event.relative
	elif event is InputEventMouseMotion and event.button_mask:
		_moved_to = _point(event.position)
	elif event is InputEventScreenTouch and event.index == 0:
		_on_touch(event)


func steps() -> Array:
	var written := []
	var clock := LEAD
	for entry: Array in _timed + [[_now, {}, 0]]:
		var pause := roundi(entry[0]) - clock
		var last: Dictionary = written[-1] if written else {}
		var step: Dictionary = entry[1].duplicate()
		clock += maxi(pause, 0) + entry[2]
		if pause > 0 and step.has("release") and last == {"hold": step["release"]}:
			last["frames"] = pause
			continue
		if pause > 0:
			written.append({"wait": pause})
		if step:
			written.append(step)
	return written


## An expectation that holds now: a text that the play brought up, or else the scene.
func suggestion() -> String:
	for text: String in _finder.visible_texts():
		if text not in _first_texts:
			return "shows(%s)" % JSON.stringify(text.get_slice("\n", 0))
	return "scene() == %s" % JSON.stringify(_scene.scene_file_path if _scene else "")


func _on_mouse_button(event: InputEventMouseButton) -> void:
	var input := "mouse:" + Inputs.MOUSE_BUTTONS[event.button_index]
	var free := Input.mouse_mode != Input.MOUSE_MODE_CAPTURED
	if free and (event.pressed or _moved_to):
		# A name still finds the button after the layout has changed.
		var hovered := get_viewport().gui_get_hovered_control()
		var named := _finder.name_of(hovered) if hovered is BaseButton and event.pressed else ""
		_add({"move": named if named else _point(event.position)}, LEAD, _now - LEAD)
		_moved_to = null
	_set_down(input, event.pressed)


func _on_touch(event: InputEventScreenTouch) -> void:
	if event.pressed:
		_touched_at = event.position
		_touched_when = _now
	elif event.position.distance_to(_touched_at) < 10.0:
		_add({"tap": _point(_touched_at)}, LEAD * 3, _touched_when - LEAD)
	else:
		var frames := maxi(1, roundi(_now - _touched_when) - LEAD)
		var drag := [_point(_touched_at), _point(event.position)]
		_add(
			{"drag": drag, "frames": frames, "touch": true}, frames + LEAD * 3, _touched_when - LEAD
		)


## The game's own action, if replaying that presses this very key.
func _action_for(event: InputEventKey, otherwise: String) -> String:
	for action: String in InputMap.get_actions():
		var keys := InputMap.action_get_events(action).filter(
			func(bound: InputEvent) -> bool: return bound is InputEventKey
		)
		if keys and not action.begins_with("ui_") and keys[0].is_match(event, false):
			if keys[0].get_modifiers_mask() == 0:
				return action
	return otherwise


func _set_down(input: String, down: bool) -> void:
	if down != _held.get(input, false):
		_held[input] = down
		_add({"hold" if down else "release": input})


func _add(step: Dictionary, frames: int = 0, at: float = _now) -> void:
	_timed.append([at, step, frames])


func _point(position: Vector2) -> Array:
	return [roundi(position.x), roundi(position.y)]
