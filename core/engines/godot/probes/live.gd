extends "probe.gd"
## A live game. It stands still at the end of a frame, and answers the host's requests one by one.

const Coverage := preload("play/coverage.gd")
const Hooks := preload("res://.playproof/hooks.gd")
const Link := preload("play/link.gd")
const Output := preload("play/output.gd")
const Runner := preload("playtest/runner.gd")
const Steady := preload("play/steady.gd")

var _link: Link = channel
var _job: Dictionary = channel.job
var _runner := Runner.new(self)
var _steady: Steady
var _coverage := Coverage.new()
var _output := Output.new()
## The runner is gone by the time that the game has quit.
var _frames: float = 0.0
# Each of these is compiled only if it is needed.
var _observer: RefCounted
var _pictures: RefCounted
var _recording: RefCounted
var _stream: RefCounted
## The `always` expressions that the host has been told of during this request.
var _broken: Array[String] = []


func _init() -> void:
	super()
	OS.get_environment("@started")  # See fork.c.
	OS.unset_environment("LD_PRELOAD")
	OS.add_logger(_output)
	error_log.probe_failed.connect(_end.bind("failed"))
	_steady = Steady.new(self, _job)
	Hooks.on_loop = _end_if_overdue
	# Before the autoloads are made, since they are what reads a save.
	for place: String in _job["files"]:
		DirAccess.make_dir_recursive_absolute(place.get_base_dir())
		DirAccess.copy_absolute(channel.folder.path_join(_job["files"][place]), place)
	if _job["draws"]:
		_pictures = _script("play/pictures.gd").new(self, _steady.screen)
	if _job["watch"] or _job["clip_interval"]:
		_recording = _script("play/recording.gd").new(self, _runner, _pictures, _job)
	channel.send("settings", abilities())


func _initialize() -> void:
	_runner.fps = _job["fps"]
	_runner.processed.connect(_on_frame)
	if _job["always"]:
		_runner.ticked.connect(_check_always)
	if _pictures:
		_runner.settled.connect(_pictures.advance.bind(0.0))
		_runner.screenshot_wanted.connect(
			func(name: String) -> void:
				channel.send("screenshot", {"name": name, "png": _pictures.png()})
		)
	_runner.expressions.evaluating.connect(
		func(on: bool) -> void: error_log.during = "expression" if on else ""
	)
	root.add_child(_runner, false, Node.INTERNAL_MODE_BACK)
	var main_scene: String = ProjectSettings.get_setting("application/run/main_scene")
	var scene: String = _job["scene"] if _job["scene"] else main_scene
	size_window()
	if not scene or open_scene(scene):
		_serve()
	else:
		_end("unopened")


func _finalize() -> void:
	_end("quit")


## The monitor also crashes a game that is deadlocked, to learn where it is.
func _notification(what: int) -> void:
	if what == NOTIFICATION_CRASH:
		_end("crashed")


func _open_channel() -> Channel:
	return Link.new()


func _serve() -> void:
	root.notification(Node.NOTIFICATION_WM_MOUSE_ENTER)
	await _runner.begin()
	while true:
		var request := _link.receive()
		if request["do"] == "fork":
			_observing()  # Or each copy would compile it for itself.
			_link.fork()
			continue
		OS.get_environment("@resume")  # See fork.c.
		channel.send("answer", await _answer(request))
		error_log.forget()
		_broken.clear()


func _answer(request: Dictionary) -> Dictionary:
	var answer := {}
	match request["do"]:
		"perform":
			answer = await _perform(request["steps"])
		"evaluate":
			answer = {"values": _evaluate(request["expressions"])}
		"observe":
			answer = {"observation": _observing().observe(request["glance"])}
		"floors":
			var body := _runner.finder.node(request["body"])
			var floors: RefCounted = _script("observe/floors.gd").new(body, request["spacing"])
			answer = {"places": floors.around(request["radius"])}
		"trace":
			var tracer: RefCounted = _script("play/tracer.gd").new(_runner, request["expressions"])
			await _perform(request["steps"])
			answer = tracer.result()
		"picture":
			answer = {"png": _pictures.png()}
		"frame":
			if _stream == null:
				_stream = _script("play/stream.gd").new(self, _pictures)
			answer = _stream.frame(request["longest"], request["plain"])
		_:
			answer = _recording.summary() if _recording else {}
	return answer


func _observing() -> RefCounted:
	if _observer == null:
		_observer = _script("observe/observer.gd").new(self, _runner, _job["controls"])
	return _observer


func _perform(steps: Array) -> Dictionary:
	var failure := ""
	for step: Dictionary in steps:
		channel.send("step", {"frames": _runner.now})
		failure = await _runner.perform(step)
		if failure:
			break
	error_log.send_counts()
	var values := {}
	for name: String in _runner.expressions.remembered:
		values[name] = _runner.expressions.as_json(_runner.expressions.remembered[name])
	return _progress().merged({"failure": failure, "values": values})


## The game's own functions may be called, and neither their lines nor their time count.
func _evaluate(texts: Array) -> Array:
	var usec := Hooks.usec
	var expressions := _runner.expressions
	var values := []
	for text: String in texts:
		var value: Variant = expressions.evaluate(text)
		if expressions.problem:
			values.append([null, "", expressions.problem])
		else:
			values.append([expressions.as_json(value), expressions.shown(value), ""])
	Hooks.usec = usec
	_coverage.discard()
	_output.take()
	return values


func _progress() -> Dictionary:
	var slept := Hooks.usec_slept / 1e6
	Hooks.usec_slept = 0
	var lines := _coverage.take()
	return {"frames": _frames, "lines": lines, "printed": _output.take(), "slept": slept}


func _end(how: String) -> void:
	var stack := []
	for backtrace: ScriptBacktrace in Engine.capture_script_backtraces():
		for index: int in backtrace.get_frame_count():
			stack.append([backtrace.get_frame_file(index), backtrace.get_frame_line(index)])
	finish(_progress().merged({"how": how, "stack": stack}))


func _end_if_overdue() -> void:
	if FileAccess.file_exists(channel.folder + "/overdue"):
		_end("looping")


func _on_frame() -> void:
	_link.beat()
	_frames = _runner.now
	_steady.advance()
	if _pictures:
		_pictures.advance(Engine.time_scale / _runner.fps)


func _check_always() -> void:
	var expressions := _runner.expressions
	for text: String in _job["always"]:
		if text in _broken or expressions.holds(text):
			continue
		if expressions.malformed or not expressions.problem:
			_broken.append(text)
			channel.send("always", {"expression": text, "problem": expressions.problem})


func _script(path: String) -> GDScript:
	return load(channel.folder.path_join(path))
