@tool
extends RefCounted
## The server that this folder is paired with. It is kept in the editor's own settings folder, so
## that it is never committed, and so that a project cannot send the token somewhere else.

const LOCAL_SERVER: String = "http://127.0.0.1:7529"
const KEPT: Array[String] = ["url", "token", "project", "tasks", "turned", "choices", "local"]

var url: String = LOCAL_SERVER
var token: String = ""
var project: int = 0
## The tasks that were started here and may still bring a change: the snapshot last sent for each.
var tasks: Dictionary = {}
## The applied tasks whose change is "taken_back" or "partly_applied".
var turned: Dictionary = {}
## What was last chosen in the dock.
var choices: Dictionary = {}
## It uses this computer's own Playproof, whose address and token are new at each start.
var local: bool = false
var _file: String


func _init() -> void:
	var folder := EditorInterface.get_editor_paths().get_config_dir().path_join("playproof")
	_file = folder.path_join(ProjectSettings.globalize_path("res://").sha256_text().left(20))
	var config := ConfigFile.new()
	if config.load(_file) == OK:
		for key: String in KEPT:
			set(key, config.get_value("pairing", key, get(key)))


func save() -> void:
	var config := ConfigFile.new()
	for key: String in KEPT:
		if not (local and key in ["url", "token"]):
			config.set_value("pairing", key, get(key))
	DirAccess.make_dir_recursive_absolute(_file.get_base_dir())
	if OS.get_name() != "Windows":
		FileAccess.set_unix_permissions(_file.get_base_dir(), 0b111_000_000)
	config.save(_file)


## Takes an address as people type it. Only this machine is assumed to be without TLS.
func turn_to(address: String) -> void:
	address = address.strip_edges().rstrip("/")
	if "://" not in address:
		var local := address.get_slice(":", 0) in ["localhost", "127.0.0.1"]
		address = ("http://" if local else "https://") + address
	if address != url or local:
		project = 0  # Its numbers mean other things on another server.
	url = address
	local = false
