extends RefCounted
## Makes input events as devices do. The game gets them at the start of its next frame.
## Keys and buttons are typed as int, since a game may have a class named like their enums: Key.

const PAD_BUTTONS: Array[String] = [
	"a",
	"b",
	"x",
	"y",
	"back",
	"guide",
	"start",
	"left_stick",
	"right_stick",
	"left_shoulder",
	"right_shoulder",
	"up",
	"down",
	"left",
	"right",
]
const AXES: Array[String] = [
	"left_x", "left_y", "right_x", "right_y", "left_trigger", "right_trigger"
]
const MOUSE_BUTTONS: Array[String] = ["", "left", "right", "middle", "wheel_up", "wheel_down"]
const KEY_ALIASES: Dictionary[String, String] = {
	"esc": "Escape",
	"return": "Enter",
	"control": "Ctrl",
	" ": "Space",
	"backquote": "QuoteLeft",
	"quote": "Apostrophe",
	"kp decimal": "Kp Period",
	"shiftleft": "Shift",
	"shiftright": "Shift",
	"controlleft": "Ctrl",
	"controlright": "Ctrl",
	"altleft": "Alt",
	"altright": "Alt",
	"metaleft": "Meta",
	"metaright": "Meta",
}
const MODIFIERS: Dictionary[int, Array] = {
	KEY_SHIFT: [KEY_MASK_SHIFT, "shift_pressed"],
	KEY_CTRL: [KEY_MASK_CTRL, "ctrl_pressed"],
	KEY_ALT: [KEY_MASK_ALT, "alt_pressed"],
	KEY_META: [KEY_MASK_META, "meta_pressed"],
}

## Where the mouse is, in the game's own coordinates.
var pointer := Vector2.ZERO
var _root: Window
var _down: Dictionary[String, InputEvent] = {}
var _mouse_mask: int = 0
var _fingers: Dictionary[int, Vector2] = {}


func _init(root: Window) -> void:
	_root = root


## Why `input` names nothing that can be pressed, if so.
func problem(input: String) -> String:
	if _event_for(input):
		return ""
	var nearest := ""
	for action: String in InputMap.get_actions():
		if action.similarity(input) > maxf(0.4, nearest.similarity(input)):
			nearest = action
	var hint := ' Did you mean "%s"?' % nearest if nearest else ""
	return 'There is no input action or key "%s".%s' % [input, hint]


func set_down(input: String, down: bool) -> void:
	if down == _down.has(input):
		return
	# The game may rebind the action meanwhile. What went down is what comes up.
	var event: InputEvent = _event_for(input) if down else _down[input].duplicate()
	if down:
		_down[input] = event
	else:
		_down.erase(input)
	if event is InputEventJoypadMotion:
		event.axis_value = signf(event.axis_value) if down else 0.0
	else:
		event.pressed = down
	if event is InputEventMouseButton:
		var bit: int = 1 << (event.button_index - 1)
		_mouse_mask = _mouse_mask | bit if down else _mouse_mask & ~bit
		_place(event)
	_send(event)


func set_axis(axis: String, value: float) -> void:
	var event := InputEventJoypadMotion.new()
	event.axis = AXES.find(axis)
	event.axis_value = value
	_send(event)


func move_to(point: Vector2) -> void:
	var by := point - pointer
	pointer = point
	if DisplayServer.has_feature(DisplayServer.FEATURE_MOUSE_WARP):
		# With a display, get_mouse_position() asks it, and not the last event.
		Input.warp_mouse(_root.get_final_transform() * point)
	look(by)


func look(by: Vector2) -> void:
	var event := InputEventMouseMotion.new()
	event.relative = _root.get_final_transform().basis_xform(by)
	event.screen_relative = event.relative
	_place(event)
	_send(event)


func touch(point: Vector2, down: bool, finger: int = 0) -> void:
	var event := InputEventScreenTouch.new()
	event.index = finger
	event.position = _root.get_final_transform() * point
	event.pressed = down
	if down:
		_fingers[finger] = point
	else:
		_fingers.erase(finger)
	_send(event)


func slide_to(point: Vector2, finger: int = 0) -> void:
	var event := InputEventScreenDrag.new()
	event.index = finger
	event.position = _root.get_final_transform() * point
	event.relative = _root.get_final_transform().basis_xform(point - _fingers[finger])
	event.screen_relative = event.relative
	_fingers[finger] = point
	_send(event)


## Each is [x, y], or null for a finger that is lifted.
func place_fingers(points: Array) -> void:
	for finger: int in _fingers.keys():
		if finger >= points.size() or points[finger] == null:
			touch(_fingers[finger], false, finger)
	for finger: int in points.size():
		if points[finger] == null:
			continue
		var point := Vector2(points[finger][0], points[finger][1])
		if finger not in _fingers:
			touch(point, true, finger)
		elif point != _fingers[finger]:
			slide_to(point, finger)


func type(character: String, down: bool) -> void:
	var event := InputEventKey.new()
	var special: int = {"\n": KEY_ENTER, "\t": KEY_TAB}.get(character, KEY_NONE)
	event.keycode = special if special else character.to_upper().unicode_at(0)
	event.physical_keycode = event.keycode
	event.unicode = 0 if special else character.unicode_at(0)
	event.shift_pressed = character != character.to_lower()
	event.pressed = down
	_send(event)


func release_all() -> void:
	for input: String in _down.keys():
		set_down(input, false)


func _event_for(input: String) -> InputEvent:
	if InputMap.has_action(input):
		return _bound_to(input)
	var button := input.get_slice(":", 1)
	if input.begins_with("pad:") and button in PAD_BUTTONS:
		var pad := InputEventJoypadButton.new()
		pad.button_index = PAD_BUTTONS.find(button)
		return pad
	if input.begins_with("mouse:") and button and button in MOUSE_BUTTONS:
		var mouse := InputEventMouseButton.new()
		mouse.button_index = MOUSE_BUTTONS.find(button)
		return mouse
	return _key(input.trim_prefix("key:"))


## What a player would press for it, so that code which looks at the raw event sees one too.
func _bound_to(action: String) -> InputEvent:
	var bound := InputMap.action_get_events(action)
	var keys := bound.filter(func(event: InputEvent) -> bool: return event is InputEventKey)
	if bound.is_empty():
		var bare := InputEventAction.new()
		bare.action = action
		return bare
	var event: InputEvent = (keys if keys else bound)[0].duplicate()
	event.device = maxi(event.device, 0)
	if event is InputEventKey:
		var code: int = maxi(event.keycode, maxi(event.physical_keycode, event.key_label))
		for field: String in ["keycode", "physical_keycode", "key_label"]:
			event.set(field, event.get(field) if event.get(field) else code)
	return event


## Takes Godot's names and the browser's: Left and ArrowLeft, A and KeyA, Ctrl+S.
func _key(name: String) -> InputEventKey:
	var plain := name.trim_prefix("Arrow").trim_prefix("Key").trim_prefix("Digit")
	plain = plain.replace("Numpad", "Kp ")
	plain = KEY_ALIASES.get(plain.to_lower(), plain)
	var code: int = (
		plain.to_upper().unicode_at(0)
		if plain.length() == 1
		else OS.find_keycode_from_string(plain)
	)
	if not code & KEY_CODE_MASK:
		return null
	var event := InputEventKey.new()
	event.keycode = (code & KEY_CODE_MASK)
	event.physical_keycode = event.keycode
	event.key_label = event.keycode
	for modifier: Array in MODIFIERS.values():
		event.set(modifier[1], code & modifier[0] != 0)
	if event.keycode < KEY_SPECIAL:
		event.unicode = char(event.keycode).to_lower().unicode_at(0)
	return event


func _place(event: InputEventMouse) -> void:
	event.position = _root.get_final_transform() * pointer
	event.global_position = event.position
	event.button_mask = _mouse_mask


func _send(event: InputEvent) -> void:
	if event is InputEventWithModifiers:
		for held: InputEvent in _down.values():
			if held == event or held is not InputEventKey or not MODIFIERS.has(held.keycode):
				continue
			# A binding to "Command or Control" refuses to be told which.
			if not (event.command_or_control_autoremap and held.keycode in [KEY_CTRL, KEY_META]):
				event.set(MODIFIERS[held.keycode][1], true)
	if event is InputEventKey and event.shift_pressed and event.unicode:
		event.unicode = char(event.unicode).to_upper().unicode_at(0)
	# Delivered at once, it would be over before any _process could see it as just pressed.
	var accumulates := Input.use_accumulated_input
	Input.use_accumulated_input = true
	Input.parse_input_event(event)
	Input.use_accumulated_input = accumulates
