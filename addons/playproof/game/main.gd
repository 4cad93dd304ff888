extends SceneTree
## The main loop of a game that the editor starts. It is named on the command line, so the project
## holds no trace of it, and an exported game none of its code.

const Output := preload("output.gd")
const Recorder := preload("recorder.gd")
const Runner := preload("playtest/runner.gd")
const Expressions := preload("playtest/expressions.gd")
const Finder := preload("playtest/finder.gd")
## Not preloaded: its static variables would be set before there is a tree to take the debugger's
## first messages.
const STEADY: String = "res://addons/playproof/game/play/steady.gd"
const CHANNEL: String = "playproof"
const JOB_OPTION: String = "--playproof-job="
const MAX_NODES: int = 500

var _job: Dictionary = {}
var _output := Output.new()
var _expressions := Expressions.new(Finder.new(self))
var _recorder: Recorder
var _runner: Runner
var _steady: RefCounted
## The first `always` expression that did not hold.
var _broken: String = ""
var _next_frame_at: int = 0


func _init() -> void:
	OS.add_logger(_output)
	OS.add_logger(_expressions)
	_expressions.evaluating.connect(_output.set_muted)
	for argument: String in OS.get_cmdline_args():
		if argument.begins_with(JOB_OPTION):
			var file := argument.trim_prefix(JOB_OPTION).uri_decode()
			_job = bytes_to_var(FileAccess.get_file_as_bytes(file))
	if _job.has("storage"):
		_use_own_storage()
	if _job.has("seed"):
		_hold_steady()


func _initialize() -> void:
	EngineDebugger.register_message_capture(CHANNEL, _on_message)
	_tell("ready", {})
	if _steady == null:
		return
	_fit_window()
	_runner = Runner.new(self)
	_runner.fps = _job["fps"]
	_runner.processed.connect(_on_frame)
	root.add_child(_runner, false, Node.INTERNAL_MODE_BACK)
	if _job.get("record"):
		_recorder = Recorder.new(self, _job["fps"])
		_recorder.progressed.connect(
			func(steps: Array) -> void: _tell("recorded", {"steps": steps})
		)
		root.add_child(_recorder, false, Node.INTERNAL_MODE_BACK)
	else:
		_play()


func _finalize() -> void:
	EngineDebugger.unregister_message_capture(CHANNEL)
	OS.remove_logger(_output)
	OS.remove_logger(_expressions)


## As in the sandbox, and before any autoload: the developer's saves are neither read nor written.
func _use_own_storage() -> void:
	var usual := OS.get_user_data_dir()
	ProjectSettings.set_setting("application/config/use_custom_user_dir", true)
	ProjectSettings.set_setting("application/config/custom_user_dir_name", _job["storage"])
	DirAccess.make_dir_recursive_absolute(OS.get_user_data_dir())
	_copy_folders(usual.path_join("shader_cache"), "user://shader_cache")
	for place: String in {} if _job.has("first_step") else _job.get("files", {}):
		var file := "user://" + place.trim_prefix("user://")
		if ".." not in file:
			DirAccess.make_dir_recursive_absolute(file.get_base_dir())
			DirAccess.copy_absolute("res://" + _job["files"][place], file)


## With the scripts that the sandbox would run, which take their time and seeds from the frames.
func _hold_steady() -> void:
	if _job["pack"]:
		ProjectSettings.load_resource_pack(_job["pack"])
	for part: String in ["map", "region"]:
		ProjectSettings.set_setting("navigation/world/%s_use_async_iterations" % part, false)
	_steady = load(STEADY).new(self, _job)


## The renderer has made these already, and goes on to write in them by their user:// paths.
func _copy_folders(from: String, to: String) -> void:
	if DirAccess.dir_exists_absolute(from):
		DirAccess.make_dir_recursive_absolute(to)
		for name: String in DirAccess.get_directories_at(from):
			_copy_folders(from.path_join(name), to.path_join(name))


## A game that does not stretch would be laid out otherwise in a window of another size.
func _fit_window() -> void:
	if (
		root.content_scale_mode == Window.CONTENT_SCALE_MODE_DISABLED
		and not Engine.is_embedded_in_editor()
	):
		root.mode = Window.MODE_WINDOWED
		root.size = root.content_scale_size


func _on_frame() -> void:
	# The renderer would tell the game of its frames and notifiers a second time.
	RenderingServer.set_block_signals(false)
	_steady.advance()
	RenderingServer.set_block_signals(true)
	_steady.screen.silence_renderer.call_deferred()
	if _recorder and Input.mouse_mode != _steady.mouse_mode():
		Input.mouse_mode = _steady.mouse_mode()
	# At a fixed rate the engine runs as fast as it can, which nobody could watch or play.
	OS.delay_usec(maxi(0, _next_frame_at - Time.get_ticks_usec()))
	_next_frame_at = maxi(_next_frame_at + roundi(1e6 / _job["fps"]), Time.get_ticks_usec())


func _play() -> void:
	_runner.expressions.evaluating.connect(_output.set_muted)
	_runner.ticked.connect(_check_always)
	root.notification(Node.NOTIFICATION_WM_MOUSE_ENTER)
	await _runner.begin()
	var failure := ""
	for index: int in range(_job.get("first_step", 0), _job["steps"].size()):
		_tell("step", {"index": index})
		if _job["steps"][index]["verb"] == "restart":
			_tell("restart", {"index": index})
			return
		failure = await _runner.perform(_job["steps"][index])
		if failure or _broken:
			break
	_runner.ticked.disconnect(_check_always)
	_runner.inputs.release_all()
	failure = failure if failure else _output.first_error
	_tell("played", {"failure": "always: " + _broken if _broken else failure})


func _check_always() -> void:
	for text: String in _job["always"]:
		if not (_broken or _runner.expressions.holds(text) or _runner.expressions.problem):
			_broken = text


func _on_message(kind: String, data: Array) -> bool:
	match kind:
		"evaluate":
			var value: Variant = _expressions.evaluate(data[0])
			var problem := _expressions.problem
			_tell(kind, {"text": problem if problem else _expressions.shown(value)})
		"tree":
			var lines := []
			_outline(root, 0, lines)
			_tell(kind, {"text": "\n".join(lines)})
		"frame":
			_tell(kind, {"png": root.get_texture().get_image().save_png_to_buffer()})
		"finish":
			_tell(kind, {"steps": _recorder.steps(), "expect": _recorder.suggestion()})
	return true


func _outline(node: Node, depth: int, lines: Array) -> void:
	for child: Node in node.get_children():
		if lines.size() < MAX_NODES:
			var place := " at %s" % child.get("position") if "position" in child else ""
			var hidden := ", hidden" if child.get("visible") == false else ""
			lines.append(
				"%s%s (%s)%s%s" % ["  ".repeat(depth), child.name, child.get_class(), place, hidden]
			)
			_outline(child, depth + 1, lines)


func _tell(kind: String, data: Dictionary) -> void:
	EngineDebugger.send_message("%s:%s" % [CHANNEL, kind], [data])
