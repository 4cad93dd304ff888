@tool
extends Node
## The game in this editor: playing it, asking it things, watching a playtest and recording one.

signal changed
signal printed(entry: Dictionary)
## The steps, and an expectation that held at their end.
signal recorded(steps: Array, expectation: String)

const Api := preload("../server/api.gd")
const Files := preload("../folder/files.gd")
const Link := preload("link.gd")
const Trial := preload("trial.gd")
const Words := preload("../locale/words.gd")
const WorkingCopy := preload("../folder/working_copy.gd")
const MAIN_LOOP: String = "res://addons/playproof/game/main.gd"
const MAX_LINES: int = 1000
const ANSWER_SECONDS: int = 20

var link := Link.new()
## Of the last run: {text, error}, and for an error its `file` and `line`.
var output: Array[Dictionary] = []
var running: bool = false
var recording: bool = false
## The scene that the recording began in, unless that was the main one.
var recorded_scene: String = ""
## How the playtest that is being watched is doing.
var status: String = ""
var passed: bool = false
var _api: Api
var _copy: WorkingCopy
var _next_job: Dictionary = {}
var _lines: Array = []
var _numbers: Array = []
var _steps: Array = []
var _answers: Dictionary = {}


func _init(api: Api, copy: WorkingCopy) -> void:
	_api = api
	_copy = copy
	link.heard.connect(_on_heard)


func _process(_delta: float) -> void:
	if running != link.is_open():
		running = not running
		if recording and not running:
			recording = false
			recorded.emit(_steps, "")
		changed.emit()


## For every run from the editor, its own play buttons included.
func arguments(scene: String, given: PackedStringArray) -> PackedStringArray:
	var job := _next_job
	_next_job = {}
	output.clear()
	status = ""
	passed = false
	recording = job.has("record")
	changed.emit()
	if not _has_usual_loop() or "--script" in given or "-s" in given:
		return given
	var own := PackedStringArray(["--script", MAIN_LOOP])
	# With a script as its main loop, the engine opens no scene unless one is named.
	var first: String = job.get("scene", scene)
	own += PackedStringArray(["--scene", first if first else _main_scene()])
	if job.has("folder"):
		own += PackedStringArray(["--path", job["folder"]])
	if job.has("fps"):
		own += PackedStringArray(["--fixed-fps", str(job["fps"]), "--ignore-error-breaks"])
	if job:
		job["storage"] = "playproof/" + Files.scratch("").rstrip("/").get_file()
		Files.remove_folder(OS.get_data_dir().path_join(job["storage"]))
		Files.write(Files.scratch("job"), var_to_bytes(job))
		own.append("--playproof-job=" + Files.scratch("job").uri_encode())
	return own + given


## Each of these returns why it could not start, if so.
func watch(path: String) -> String:
	var reply := await _parse(FileAccess.get_file_as_string("res://" + path), path)
	return reply.problem if reply.problem else _start(_job_for(reply.data))


func record(scene: String) -> String:
	var reply := await _parse("steps: [expect: true]", "playproof.yaml")
	recorded_scene = scene
	_steps = []
	if reply.problem:
		return reply.problem
	return _start({"record": true, "scene": scene, "fps": reply.data["fps"], "seed": 1})


## Runs code that nobody has accepted, outside the sandbox. The caller has asked the person.
func try_candidate(task: int, number: int, playtest: String = "") -> String:
	var trial := Trial.new()
	var problem := await trial.prepare(_api, _copy, task, number)
	if problem:
		return problem
	var job := {}
	if playtest:
		var text := FileAccess.get_file_as_string(trial.folder.path_join(playtest))
		var reply := await _parse(text, playtest)
		if reply.problem:
			return reply.problem
		job = _job_for(reply.data)
	job["folder"] = trial.folder
	job["scene"] = job["scene"] if job.get("scene") else trial.main_scene()
	return _start(job)


func finish_recording() -> void:
	var answer := await ask("finish")
	recording = false
	EditorInterface.stop_playing_scene()
	recorded.emit(answer.get("steps", _steps), answer.get("expect", ""))


## The reply's `path` is the new file.
func save_recording(title: String, steps: Array, expectation: String) -> Api.Reply:
	var playtest := {"name": title, "steps": steps + [{"expect": expectation, "within": 60}]}
	if recorded_scene:
		playtest["scene"] = recorded_scene
	var reply := await _parse(Api.to_json(playtest), Words.t("The recording"))
	if not reply.problem:
		var stem := title.to_lower().validate_filename().replace(" ", "-").lstrip(".").left(60)
		var path := Files.free_path("playtests/%s.yaml" % stem)
		reply.data["path"] = path
		if not Files.write(Files.on_disk(path), reply.data["yaml"].to_utf8_buffer()):
			reply.problem = Words.t("%s cannot be written.") % path
		EditorInterface.get_resource_filesystem().update_file("res://" + path)
	return reply


## "evaluate" an expression, or get the "tree" or a "frame". Empty if the game does not answer.
func ask(kind: String, data: Array = []) -> Dictionary:
	_answers.erase(kind)
	link.send(kind, data)
	var deadline := Time.get_ticks_msec() + ANSWER_SECONDS * 1000
	while link.is_open() and not _answers.has(kind) and Time.get_ticks_msec() < deadline:
		await get_tree().process_frame
	return _answers.get(kind, {})


## Adds to the output, so that the agent can be given it too.
func note(text: String, is_error: bool = false) -> void:
	_on_heard("output", {"text": text, "error": is_error})


func log_text() -> String:
	return "\n".join(output.map(func(entry: Dictionary) -> String: return entry["text"]))


func _parse(text: String, title: String) -> Api.Reply:
	var config := FileAccess.get_file_as_string("res://playproof.yaml")
	var body := {"text": text, "name": title, "config": config}
	return await _api.post(_api.project("playtests/parse/"), body)


func _job_for(playtest: Dictionary) -> Dictionary:
	_lines = playtest["lines"]
	_numbers = playtest["numbers"]
	var scene: String = playtest["scene"] if playtest["scene"] else ""
	scene = "res://" + scene if scene and "://" not in scene else scene
	return playtest.merged({"scene": scene}, true)


func _start(job: Dictionary) -> String:
	if not _has_usual_loop():
		return Words.t("The project has a main loop of its own, which the probe would replace.")
	EditorInterface.stop_playing_scene()
	_next_job = job
	if job["scene"] and not job.has("folder"):
		EditorInterface.play_custom_scene(job["scene"])
	else:
		EditorInterface.play_main_scene()
	# If the editor did not start it, the person's next run must not get this job.
	_next_job = {}
	return ""


func _has_usual_loop() -> bool:
	return ProjectSettings.get_setting("application/run/main_loop_type") in ["SceneTree", ""]


func _main_scene() -> String:
	return ResourceUID.ensure_path(ProjectSettings.get_setting("application/run/main_scene"))


func _on_heard(kind: String, data: Dictionary) -> void:
	match kind:
		"output":
			if output.size() >= MAX_LINES:
				# Errors stay for as long as there is anything else to drop.
				var plain := output.find_custom(
					func(old: Dictionary) -> bool: return not old["error"]
				)
				output.remove_at(plain if plain >= 0 else MAX_LINES >> 1)
			output.append(data)
			printed.emit(data)
		"step":
			status = Words.t("Step %s (%s)") % [_numbers[data["index"]], _lines[data["index"]]]
			changed.emit()
		"played":
			passed = not data["failure"]
			status = Words.t("The playtest passed.") if passed else status + ": " + data["failure"]
			note(status, not passed)
			changed.emit()
		"recorded":
			_steps = data["steps"]
		_:
			_answers[kind] = data
