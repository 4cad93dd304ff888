extends SceneTree
## Calls `run()` of the script that $SNIPPET names, with the game's autoloads in the tree.


func _initialize() -> void:
	var started := int(Time.get_unix_time_from_system())
	await process_frame
	var script := load(OS.get_environment("SNIPPET")) as GDScript
	var snippet: Object = script.new() if script and script.can_instantiate() else null
	if not (snippet is Node and snippet.has_method("run")):
		printerr("It has to be a sound script with `extends Node` and `func run():`.")
		_end(1)
		return
	root.add_child(snippet as Node)
	await snippet.call("run")
	_restore_uids("res://", started)
	_end(0)


## What the engine says of leaks as it quits would be taken for the snippet's fault.
func _end(status: int) -> void:
	Engine.print_error_messages = false
	quit(status)


## Outside the editor, a resource is saved without the UID by which other files know it.
func _restore_uids(folder: String, since: int) -> void:
	for name: String in DirAccess.get_directories_at(folder):
		if not name.begins_with("."):
			_restore_uids(folder.path_join(name), since)
	for name: String in DirAccess.get_files_at(folder):
		var path := folder.path_join(name)
		var is_resource := name.get_extension() in ["tscn", "tres", "scn", "res"]
		if is_resource and FileAccess.get_modified_time(path) >= since:
			var uid := ResourceLoader.get_resource_uid(path)
			if uid != ResourceUID.INVALID_ID:
				ResourceSaver.set_uid(path, uid)
