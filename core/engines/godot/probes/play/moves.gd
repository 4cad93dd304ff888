extends RefCounted
## Lists what a player could do just now.

enum Kind { PLAY, FIELD, START, BACK, WIDGET, INTERRUPT, SEEK }

const Goals := preload("goals.gd")
const Runner := preload("../playtest/runner.gd")
const MAX_WIDGETS: int = 80
const PRESSES: Array[String] = ["pressed", "toggled", "button_down", "button_up"]
const HOLDS: Array[int] = [6, 12, 20, 30, 45, 90]

var _runner: Runner
var _job: Dictionary
var _random: RandomNumberGenerator
var _goals: Goals
var _controls: Array[Move] = []
var _playing: Array[String] = []
var _quits := _words("quit|exit|desktop|beenden|salir|quitter|退出|終了|выход")
var _starts := _words(
	"start|play|begin|new|continue|resume|retry|again|ok|go|next|host|开始|スタート|играть"
)
var _backs := _words("back|close|cancel|return|menu|返回")
var _interrupts := _words(
	"pause|menu|escape|cancel|restart|reset|reload|fullscreen|quit|exit|^back$"
)


class Move:
	var key: String
	var kind: Kind
	## Makes its steps, once it is chosen.
	var steps: Callable
	var leads_to_new_code: bool = false

	func _init(move_key: String, move_kind: Kind, make_steps: Callable) -> void:
		key = move_key
		kind = move_kind
		steps = make_steps


func _init(runner: Runner, job: Dictionary, random: RandomNumberGenerator) -> void:
	_runner = runner
	_job = job
	_random = random
	_goals = Goals.new(runner.get_tree().root, job)
	var inputs: Array = job["keys"].duplicate()
	for action: String in InputMap.get_actions():
		if not action.begins_with("ui_") or action in job["ui_actions"]:
			inputs.append(action)
	for input: String in inputs:
		if (
			input in job["avoid"]
			or runner.inputs.problem(input)
			or _quits.search(input.capitalize())
		):
			continue
		if _interrupts.search(input.replace(":", " ").capitalize()):
			_controls.append(Move.new(input, Kind.INTERRUPT, _press.bind(input)))
		else:
			_playing.append(input)
			_controls.append(Move.new(input, Kind.PLAY, _hold.bind(input)))
	_controls.append(Move.new("wait", Kind.PLAY, _wait))
	for way: String in job["ways"]:
		_controls.append(Move.new(way, Kind.PLAY, _anywhere.bind(way)))


## The game's own inputs, and walking up to things whose code has not run.
func controls() -> Array[Move]:
	var moves := _controls.duplicate()
	var ways := _goals.nearest()
	for goal: Node in ways:
		moves.append(Move.new(_key_of(goal), Kind.SEEK, _walk.bind(ways[goal])))
	if _job["picking"]:
		for body: Node in _runner.get_tree().root.find_children("*", "", true, false):
			var pickable := body is CollisionObject2D or body is CollisionObject3D
			if pickable and _takes_input(body, "input_event") and not _runner.finder.obstacle(body):
				moves.append(Move.new(_key_of(body), Kind.PLAY, _use.bind(body)))
	return moves


func widgets() -> Array[Move]:
	var moves: Array[Move] = []
	var root := _runner.get_tree().root
	for window: Window in root.get_embedded_subwindows():
		if window is PopupMenu:
			moves.append(Move.new(_key_of(window), Kind.START, _pick_from.bind(window)))
	for control: Control in root.find_children("*", "Control", true, false):
		if moves.size() < MAX_WIDGETS and control.is_visible_in_tree() and _is_widget(control):
			var move := _move_for(control)
			if move:
				moves.append(move)
	return moves


func is_quit_focused() -> bool:
	var focused := _runner.get_tree().root.gui_get_focus_owner()
	return focused is BaseButton and _is_quit(focused)


func _is_widget(control: Control) -> bool:
	if control is LineEdit or control is TextEdit:
		return control.editable
	if control is BaseButton or control is Slider or control is TabBar:
		return true
	return control is ItemList or control is Tree or _takes_input(control, "gui_input")


func _move_for(control: Control) -> Move:
	if not _runner.finder.is_shown(control) or _runner.finder.obstacle(control):
		return null
	var key := _key_of(control)
	if _is_in_engines_dialog(control) and not _backs.search(_label(control)):
		return null
	if control is LineEdit or control is TextEdit:
		var kind := Kind.WIDGET if control.text else Kind.FIELD
		return Move.new(key, kind, _fill.bind(control))
	var label := _label(control)
	if _is_quit(control):
		return null
	var move := Move.new(key, Kind.WIDGET, _use.bind(control))
	if control is BaseButton and (_starts.search(label) or _backs.search(label)):
		move.kind = Kind.START if _starts.search(label) else Kind.BACK
	move.leads_to_new_code = _goals.handlers(control, PRESSES).any(_goals.is_new)
	return move


func _is_quit(control: Control) -> bool:
	var handlers := _goals.handlers(control, PRESSES)
	var ends_game: bool = handlers.size() == 1 and float(handlers[0]) in _job["quitting_numbers"]
	return _quits.search(_label(control)) or (ends_game and not _starts.search(_label(control)))


## They hold nothing of the game's, and their tools reach for the disk and the screen.
func _is_in_engines_dialog(node: Node) -> bool:
	while node and not (node is FileDialog or node is ColorPicker):
		node = node.get_parent()
	return node != null


func _label(control: Control) -> String:
	var text := _runner.finder.text_of(control) if control is BaseButton else ""
	return "%s %s" % [str(control.name).capitalize(), text]


func _press(input: String) -> Array:
	return [{"verb": "press", "press": [input]}, {"verb": "wait", "wait": 10}]


func _wait() -> Array:
	return [{"verb": "wait", "wait": _any(HOLDS)}]


func _hold(input: String) -> Array:
	var held := [input]
	while held.size() < 3 and _random.randf() < 0.4:
		held.append(_any(_playing))
	return [{"verb": "hold", "hold": _together(held), "frames": _any(HOLDS)}]


func _walk(way: Vector2) -> Array:
	var words := ["right" if way.x > 0 else "left"] if absf(way.x) > 8 else []
	if absf(way.y) > 8:
		words.append("down|back|backwards?" if way.y > 0 else "up|forwards?|jump")
	var held := []
	for word: String in words:
		var pattern := _words(word)
		var fitting := _playing.filter(
			func(input: String) -> bool: return pattern.search(input.capitalize()) != null
		)
		if fitting:
			held.append(_any(fitting))
	if held.is_empty() and _playing.is_empty():
		return _wait()
	# It may be there already, or stuck behind something.
	if held.is_empty() or _random.randf() < 0.3:
		held = _together(held + [_any(_playing)])
	return [{"verb": "hold", "hold": held, "frames": clampi(int(way.length() / 4), 6, 45)}]


func _anywhere(way: String) -> Array:
	var step := {"verb": way, "within": 0, "button": "left", "frames": 10, "touch": false}
	match way:
		"click", "tap", "move":
			step[way] = _point()
			step["button"] = "right" if _random.randf() < 0.25 else "left"
		"drag", "swipe":
			step.merge({"verb": "drag", "drag": [_point(), _point()], "touch": way == "swipe"}, true)
		"look":
			step[way] = [_random.randi_range(-200, 200), _random.randi_range(-60, 60)]
		"axis":
			step[way] = {_any(_runner.inputs.AXES.slice(0, 4)): _any([-1, 1])}
	return [step, {"verb": "wait", "wait": 6}]


func _use(item: Node) -> Array:
	var target: Variant = _runner.finder.name_of(item) if item is BaseButton else ""
	if not target:
		var part := Vector2(_random.randf(), _random.randf()) * 0.9 + Vector2(0.05, 0.05)
		var point := _runner.finder.point_of(
			item, Vector2(0.5, 0.5) if item is BaseButton else part
		)
		target = [roundi(point.x), roundi(point.y)]
	return [_click(target), {"verb": "wait", "wait": 10}]


func _fill(field: Control) -> Array:
	var hint := "%s %s" % [str(field.name).capitalize(), field.placeholder_text]
	var text := "Player"
	if field.get_parent() is SpinBox or _words("port|age|number|seed|count|amount").search(hint):
		text = "12"
	elif _words("ip|address|host|server|url").search(hint):
		text = "127.0.0.1"
	var name := _runner.finder.name_of(field)
	var point := _runner.finder.point_of(field).round()
	var steps := [_click(name if name else [point.x, point.y])]
	if not field.text:
		steps.append({"verb": "type", "type": text})
	return steps + _press("key:Enter")


func _pick_from(menu: PopupMenu) -> Array:
	var point := Vector2(menu.position) + Vector2(menu.size) * Vector2(0.5, _random.randf())
	return [{"verb": "wait", "wait": 10}, _click([roundi(point.x), roundi(point.y)])]


func _click(target: Variant) -> Dictionary:
	return {"verb": "click", "click": target, "button": "left", "within": 0}


func _point() -> Array:
	var size := _runner.get_tree().root.get_visible_rect().size
	return [int(_random.randf() * size.x), int(_random.randf() * size.y)]


func _takes_input(item: Node, event: String) -> bool:
	return (
		item.get_script() and item.has_method("_" + event)
		or not _goals.handlers(item, [event]).is_empty()
	)


func _key_of(item: Node) -> String:
	var text := _runner.finder.text_of(item) if item is BaseButton else ""
	return "%s %s" % [item.get_path(), text.left(12) if "@" in item.name else ""]


## Array.pick_random would draw on the game's own random numbers.
func _any(choices: Array) -> Variant:
	return choices[_random.randi() % choices.size()]


## One that may have ended an earlier run is held alone, which will show whether it did.
func _together(inputs: Array) -> Array:
	var held := {}
	for input: String in inputs:
		if input in _job["suspects"]:
			return [input]
		held[input] = true
	return held.keys()


func _words(choices: String) -> RegEx:
	return RegEx.create_from_string("(?i)(?<![a-z])(%s)(?![a-z])" % choices)
