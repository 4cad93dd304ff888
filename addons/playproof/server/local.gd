@tool
extends Node
## Playproof on this computer. `playproof editor` finds its server, or is one until it is let go.

## `about` has the `url`, the `project`, its `token`, and the `administrator`'s token.
signal announced(about: Dictionary)
signal ended(why: String)

const Api := preload("api.gd")
const Words := preload("../locale/words.gd")
## Among the editor's own settings, so that no project can say what is run.
const SETTING: String = "playproof/program"
const KEPT_OF_ERRORS: int = 600

var _process_of: Dictionary = {}
var _said := PackedByteArray()
var _errors: String = ""


## Empty if it is not installed. An editor that was started from a desktop has a short PATH.
static func program() -> String:
	var settings := EditorInterface.get_editor_settings()
	var files: Array = [settings.get_setting(SETTING)] if settings.has_setting(SETTING) else []
	var windows := OS.get_name() == "Windows"
	var home := OS.get_environment("USERPROFILE" if windows else "HOME")
	var folders := Array(OS.get_environment("PATH").split(";" if windows else ":"))
	for folder: String in folders + [home + "/.local/bin", "/opt/homebrew/bin", "/usr/local/bin"]:
		if folder.is_absolute_path():
			files.append(folder.path_join("playproof.exe" if windows else "playproof"))
	var found := files.filter(FileAccess.file_exists)
	return found[0] if found else ""


static func choose_program(file: String) -> void:
	EditorInterface.get_editor_settings().set_setting(SETTING, file)


func _process(_delta: float) -> void:
	if not _process_of:
		return
	var is_running := OS.is_process_running(_process_of["pid"])
	# Its log has to be read, or it would stop once the pipe is full.
	var logged: PackedByteArray = _process_of["stderr"].get_buffer(1 << 16)
	_errors = (_errors + logged.get_string_from_utf8()).right(KEPT_OF_ERRORS)
	_said.append_array(_process_of["stdio"].get_buffer(1 << 12))
	if "\n".unicode_at(0) in _said:
		var about := Api.from_json(_said.get_string_from_utf8())
		_said.clear()
		if about.has_all(["url", "project", "token", "administrator"]):
			announced.emit(about)
	elif not is_running:
		stop()
		ended.emit(Words.t("Playproof has stopped.") + "\n" + _errors.strip_edges())


func _exit_tree() -> void:
	stop()


func is_started() -> bool:
	return not _process_of.is_empty()


func start() -> void:
	stop()
	var arguments := ["editor", ProjectSettings.globalize_path("res://")]
	_process_of = OS.execute_with_pipe(program(), arguments, false) if program() else {}
	if not _process_of:
		ended.emit(Words.t("Playproof was not found on this computer."))


## It ends when its input does, so it also ends with an editor that crashes.
func stop() -> void:
	if _process_of:
		_process_of["stdio"].close()
	_process_of = {}
	_said.clear()
	_errors = ""


## In a browser that is signed in.
func open_page(path: String) -> void:
	_process_of["stdio"].store_line(path)
