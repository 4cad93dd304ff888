extends Node
## Plays the steps of a playtest in the running game. Add it to the root as an internal child, and
## await `begin`, then `perform`. Steps are dictionaries as Playtest.plain_steps() gives them.
##
## This folder assumes nothing about where the game runs.

## The game's nodes, timers and tweens have processed a frame.
signal processed
## So has what they deferred, such as layout and drawing. Steps act and look only then.
signal ticked
signal screenshot_wanted(name: String)
## What a `do` step deferred has been done.
signal settled

const Expressions := preload("expressions.gd")
const Finder := preload("finder.gd")
const Inputs := preload("inputs.gd")
const PRESS_FRAMES: int = 2
## A deferred call may defer another: a new text resizes a label, which is laid out, then drawn.
const DEFERRALS: int = 6

## The fixed rate that the game runs at. A step's frames are sixtieths of a second at any rate.
var fps: int = 60
## Sixtieths of a second played so far.
var now: float = 0.0
var inputs: Inputs
var finder: Finder
var expressions: Expressions
var _due: float = 0.0
var _problem: String = ""


func _init(tree: SceneTree) -> void:
	name = "PlaytestRunner"
	process_mode = Node.PROCESS_MODE_ALWAYS
	process_priority = 1 << 30
	inputs = Inputs.new(tree.root)
	finder = Finder.new(tree)
	expressions = Expressions.new(finder)


func _enter_tree() -> void:
	OS.add_logger(expressions)


func _exit_tree() -> void:
	inputs.release_all()
	OS.remove_logger(expressions)


func _process(_delta: float) -> void:
	# What a timer defers is the last thing that happens in a frame.
	get_tree().create_timer(0.0).timeout.connect(_end_frame, CONNECT_DEFERRED)


## The game gets a thirtieth of a second to start, which is whole frames at every rate.
func begin() -> void:
	await _pass(2)


## Returns why it failed, or "".
func perform(step: Dictionary) -> String:
	_problem = ""
	await call("_do_" + step["verb"], step)
	return _problem


func _end_frame() -> void:
	now += 60.0 / fps
	processed.emit()
	_defer(ticked, DEFERRALS)


func _defer(due: Signal, times: int) -> void:
	if times:
		_defer.call_deferred(due, times - 1)
	else:
		due.emit()


func _pass(frames: int) -> void:
	if frames > 0:
		_due += frames
		await ticked
	while now < _due:
		await ticked


## One real frame, however long it is.
func _next() -> void:
	await ticked
	_due = now


func _do_wait(step: Dictionary) -> void:
	await _pass(step["wait"])


func _do_press(step: Dictionary) -> void:
	await _do_hold({"hold": step["press"], "frames": PRESS_FRAMES})
	if not _problem:
		await _pass(PRESS_FRAMES)


func _do_hold(step: Dictionary) -> void:
	if _set_down(step["hold"], true) and step["frames"]:
		await _pass(step["frames"])
		_set_down(step["hold"], false)


func _do_release(step: Dictionary) -> void:
	_set_down(step["release"], false)


func _do_axis(step: Dictionary) -> void:
	for axis: String in step["axis"]:
		inputs.set_axis(axis, step["axis"][axis])
	if step["frames"]:
		await _pass(step["frames"])
		for axis: String in step["axis"]:
			inputs.set_axis(axis, 0.0)


func _do_fingers(step: Dictionary) -> void:
	inputs.place_fingers(step["fingers"])


func _do_type(step: Dictionary) -> void:
	for character: String in step["type"]:
		inputs.type(character, true)
		await _pass(PRESS_FRAMES)
		inputs.type(character, false)
	await _pass(PRESS_FRAMES)


func _do_move(step: Dictionary) -> void:
	await _aim(step["move"], step["within"], false)


func _do_look(step: Dictionary) -> void:
	var frames := maxi(1, roundi(step["frames"] * fps / 60.0))
	for frame: int in frames:
		inputs.look(Vector2(step["look"][0], step["look"][1]) / frames)
		await _next()


func _do_click(step: Dictionary) -> void:
	if await _aim(step["click"], step["within"], true):
		await _do_press({"press": ["mouse:" + step["button"]]})


func _do_tap(step: Dictionary) -> void:
	if await _aim(step["tap"], step["within"], true):
		for down: bool in [true, false]:
			inputs.touch(inputs.pointer, down)
			await _pass(PRESS_FRAMES)


func _do_drag(step: Dictionary) -> void:
	if not await _aim(step["drag"][0], step["within"], true):
		return
	var from := inputs.pointer
	var to := _locate(step["drag"][1], false)
	if _problem:
		return
	await _grip(step["touch"], from, true)
	var frames := maxi(1, roundi(step["frames"] * fps / 60.0))
	for frame: int in frames:
		var slide: Callable = inputs.slide_to if step["touch"] else inputs.move_to
		slide.call(from.lerp(to, (frame + 1.0) / frames))
		await _next()
	await _grip(step["touch"], to, false)


func _do_remember(step: Dictionary) -> void:
	for key: String in step["remember"]:
		var value: Variant = expressions.evaluate(step["remember"][key])
		_problem = expressions.problem
		if _problem:
			return
		# An array or a dictionary would go on changing with the game.
		var shared := typeof(value) >= TYPE_DICTIONARY
		expressions.remembered[key] = value.duplicate() if shared else value


func _do_expect(step: Dictionary) -> void:
	var expression: String = step["expect"]
	var end: float = _due + step["within"]
	while not expressions.holds(expression):
		if now >= end or expressions.malformed:
			var late := "It was still false after %d frames" % step["within"]
			_refute(expression, late if step["within"] else "It was false")
			return
		await _next()
	var start := _due
	while now < start + step["during"]:
		await _next()
		if not expressions.holds(expression):
			_refute(expression, "It turned false after %d frames" % (now - start))
			return


func _do_do(step: Dictionary) -> void:
	expressions.execute(step["do"])
	_problem = expressions.problem
	_defer(settled, DEFERRALS)
	await settled


func _do_screenshot(step: Dictionary) -> void:
	screenshot_wanted.emit(step["screenshot"])


func _refute(expression: String, how: String) -> void:
	_problem = expressions.problem
	if _problem and "null" in expression and _problem.begins_with("There is no node"):
		_problem += ' To expect that a node is gone, write: not exists("Name").'
	elif not _problem:
		var values := expressions.explain(expression)
		_problem = "%s: %s." % [how, values] if values else how + "."


func _set_down(names: Array, down: bool) -> bool:
	for input: String in names:
		_problem = inputs.problem(input)
		if _problem:
			return false
	for input: String in names:
		inputs.set_down(input, down)
	return true


func _grip(with_finger: bool, point: Vector2, down: bool) -> void:
	if with_finger:
		inputs.touch(point, down)
	else:
		inputs.set_down("mouse:left", down)
	await _pass(PRESS_FRAMES)


## Brings the mouse over the target, waiting until a click there would reach it.
func _aim(target: Variant, within: int, to_click: bool) -> bool:
	var end := _due + within
	var tries := 0
	while true:
		var point := _locate(target, to_click)
		if not _problem:
			if tries and finder.target(target) is BaseButton:
				var part := Finder.BUTTON_PARTS[tries % Finder.BUTTON_PARTS.size()]
				point = finder.point_of(finder.target(target), part)
			tries += 1
			inputs.move_to(point)
			await _pass(PRESS_FRAMES)
			if to_click and target is String:
				var item := finder.target(target)
				_problem = finder.cover(item) if item else finder.problem
		elif now < end:
			await _next()
		if not _problem or now >= end:
			break
	return not _problem


func _locate(target: Variant, to_click: bool) -> Vector2:
	_problem = ""
	if target is Array:
		return Vector2(target[0], target[1])
	var item := finder.target(target)
	if item == null:
		_problem = finder.problem
		return Vector2.INF
	var point := finder.point_of(item)
	if to_click or not point.is_finite():
		_problem = finder.obstacle(item)
	return point
