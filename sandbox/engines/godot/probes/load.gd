extends "probe.gd"
## Loads files. It ends before the tree starts, so no `_ready` runs, not even an autoload's.


func _initialize() -> void:
	for path: String in channel.job["files"]:
		error_log.during = path
		channel.send("loading", {"path": path})
		if not _loads(path):
			channel.send("failed", {"path": path})
	error_log.during = ""
	for path: String in channel.job["assets"]:
		if not _is_imported(path):
			channel.send("not_imported", {"path": path})
	var targets: Dictionary[String, String] = {}
	for uid: String in channel.job["uids"]:
		var id := ResourceUID.text_to_id(uid)
		targets[uid] = ResourceUID.get_id_path(id) if ResourceUID.has_id(id) else ""
	finish({"uids": targets})


func _loads(path: String) -> bool:
	var resource := load(path)
	if resource is Shader:
		# Loading a shader does not compile it. This does.
		(resource as Shader).get_shader_uniform_list()
	elif resource is GDScript:
		return (resource as GDScript).get_instance_base_type() != &""
	elif resource is PackedScene:
		return (resource as PackedScene).instantiate() != null
	return resource != null


func _is_imported(path: String) -> bool:
	var settings := ConfigFile.new()
	if settings.load(path + ".import") != OK:
		return not FileAccess.file_exists(path + ".import")
	var outputs: Array = settings.get_value("deps", "dest_files", [])
	return settings.get_value("remap", "valid", true) and outputs.all(FileAccess.file_exists)
