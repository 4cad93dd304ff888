@tool
extends Node
## The game in this editor: playing it, asking it things, watching a playtest and recording one.

signal changed
signal watched
signal printed(entry: Dictionary)
## The steps, and an expectation that held at their end.
signal recorded(steps: Array, expectation: String)

const Api := preload("../server/api.gd")
const Files := preload("../folder/files.gd")
const Imports := preload("../folder/imports.gd")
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
## How the playtest that is being watched or replayed is doing.
var status: String = ""
var tone: String = ""
var _api: Api
var _copy: WorkingCopy
var _next_job: Dictionary = {}
var _job: Dictionary = {}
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
	_job = job
	output.clear()
	recording = job.has("record")
	_say("", "")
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
		job["pack"] = _pack(job["scripts"]) if job.get("scripts") else ""
		if not job.has("first_step"):
			Files.remove_folder(OS.get_data_dir().path_join(job["storage"]))
		Files.write(Files.scratch("job"), var_to_bytes(job))
		own.append("--playproof-job=" + Files.scratch("job").uri_encode())
	return own + given


## Each of these returns why it could not start, if so. `playtest` has its `path` or its `text`.
func watch(playtest: Dictionary) -> String:
	var reply := await _ask_server("prepare", playtest)
	return reply.problem if reply.problem else _start(reply.data)


func record(scene: String) -> String:
	var reply := await _ask_server("prepare", {})
	recorded_scene = scene
	_steps = []
	if reply.problem:
		return reply.problem
	return _start(reply.data.merged({"record": true, "scene": scene}, true))


## Runs code that nobody has accepted, outside the sandbox. The caller has asked the person.
func try_candidate(task: int, number: int, playtest: Dictionary) -> String:
	var trial := Trial.new()
	var problem := await trial.prepare(_api, _copy, task, number)
	if problem:
		return problem
	var job := {}
	if playtest:
		var reply := await _ask_server("prepare", playtest.merged({"task": task}))
		if reply.problem:
			return reply.problem
		job = reply.data
	job["folder"] = trial.folder
	job["scene"] = job["scene"] if job.get("scene") else trial.main_scene()
	return _start(job)


func replay_in_sandbox(path: String) -> void:
	_say(Words.t("Replaying %s in the sandbox…") % path, "")
	var reply := await _ask_server("play", {"path": path})
	if reply.problem:
		_say(reply.problem, "bad")
	elif reply.data["problem"]:
		_say(Words.t("%s is red in the sandbox. %s") % [path, reply.data["problem"]], "bad")
	else:
		_say(Words.t("%s passes in the sandbox.") % path, "good")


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
	var body := {"text": Api.to_json(playtest), "name": Words.t("The recording")}
	var reply := await _api.post(_api.project("playtests/parse/"), body)
	if not reply.problem:
		var stem := title.to_lower().validate_filename().replace(" ", "-").lstrip(".").left(60)
		var path := Files.free_path("playtests/%s.yaml" % stem)
		reply.data["path"] = path
		if not Files.write(Files.on_disk(path), reply.data["yaml"].to_utf8_buffer()):
			reply.problem = Words.t("%s cannot be written.") % path
		await Imports.take_in([path])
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


func _ask_server(verb: String, wanted: Dictionary) -> Api.Reply:
	if not wanted.has("task"):
		var sent := await _copy.snapshot()
		if sent.problem:
			return sent
		wanted = wanted.merged({"snapshot": sent.data["snapshot"]})
	return await _api.post_until_done(_api.project("playtests/%s/" % verb), wanted)


func _start(job: Dictionary) -> String:
	if not _has_usual_loop():
		return Words.t("The project has a main loop of its own, which the probe would replace.")
	var scene: String = job["scene"] if job["scene"] else ""
	job["scene"] = "res://" + scene if scene and "://" not in scene else scene
	EditorInterface.stop_playing_scene()
	running = false  # The end of that run is not the end of a recording that begins now.
	_next_job = job
	if job["scene"] and not job.has("folder"):
		EditorInterface.play_custom_scene(job["scene"])
	else:
		EditorInterface.play_main_scene()
	# If the editor did not start it, the person's next run must not get this job.
	_next_job = {}
	if job.get("steps"):
		watched.emit()
	return ""


## The game reads this archive before its own folder.
func _pack(scripts: Dictionary) -> String:
	var file := Files.scratch("scripts.zip")
	var archive := ZIPPacker.new()
	DirAccess.make_dir_recursive_absolute(file.get_base_dir())
	archive.open(file)
	for path: String in scripts:
		archive.start_file(path)
		archive.write_file(scripts[path].to_utf8_buffer())
		archive.close_file()
	archive.close()
	return file


func _say(text: String, in_tone: String) -> void:
	status = text
	tone = in_tone
	changed.emit()


func _on_played(failure: String) -> void:
	if failure:
		_say("%s: %s" % [status, failure] if status else failure, "bad")
	elif _job["ending"]:
		_say(_job["ending"], "warn")
	else:
		_say(Words.t("The playtest passed."), "good")
	note(status, tone == "bad")


func _restart(first_step: int) -> void:
	await get_tree().process_frame
	_start(_job.merged({"first_step": first_step}, true))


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
			var index: int = data["index"]
			_say(Words.t("Step %s (%s)") % [_job["numbers"][index], _job["lines"][index]], "")
		"played":
			_on_played(data["failure"])
		"restart":
			_restart(data["index"] + 1)
		"recorded":
			_steps = data["steps"]
		_:
			_answers[kind] = data
