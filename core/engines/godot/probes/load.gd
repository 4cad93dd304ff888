extends "probe.gd"
## Loads files. It ends before the tree starts, so no `_ready` runs, not even an autoload's.

const PATH_SETTINGS: Array[String] = [
	"application/run/main_scene",
	"gui/theme/custom",
	"gui/theme/custom_font",
	"rendering/environment/defaults/default_environment",
]


func _initialize() -> void:
	channel.send("settings", _settings())
	for path: String in channel.job["assets"]:
		if not _is_imported(path):
			channel.send("not_imported", {"path": path})
	for path: String in channel.job["files"]:
		Engine.print_error_messages = true
		error_log.during = path
		channel.send("loading", {"path": path})
		if not _loads(path):
			channel.send("failed", {"path": path})
	finish()


func _loads(path: String) -> bool:
	var resource := load(path)
	if resource is Shader:
		# Loading a shader does not compile it. This does.
		(resource as Shader).get_shader_uniform_list()
	elif resource is GDScript:
		return (resource as GDScript).get_instance_base_type() != &""
	elif resource is PackedScene:
		var node := (resource as PackedScene).instantiate()
		if node == null:
			return false
		node.free()
	return resource != null


func _is_imported(path: String) -> bool:
	var settings := ConfigFile.new()
	if not FileAccess.file_exists(path + ".import"):
		return true
	if settings.load(path + ".import") != OK:
		return false
	var outputs: Array = settings.get_value("deps", "dest_files", [])
	return settings.get_value("remap", "valid", true) and outputs.all(FileAccess.file_exists)


func _settings() -> Dictionary:
	var paths: Dictionary[String, Dictionary] = {}
	var not_nodes: Array[String] = []
	for property: Dictionary in ProjectSettings.get_property_list():
		var name: String = property["name"]
		var is_autoload := name.begins_with("autoload/")
		if (is_autoload or name in PATH_SETTINGS) and ProjectSettings.get_setting(name):
			paths[name] = _target(str(ProjectSettings.get_setting(name)).trim_prefix("*"))
			if is_autoload and paths[name]["exists"] and _is_not_node(paths[name]["path"] as String):
				not_nodes.append(name.trim_prefix("autoload/"))
	var main_loop: String = ProjectSettings.get_setting("application/run/main_loop_type")
	var absent := (channel.job["methods"] as Array).filter(_is_absent)
	return abilities().merged(
		{"main_loop": main_loop, "paths": paths, "not_nodes": not_nodes, "absent_methods": absent}
	)


func _is_absent(method: Array) -> bool:
	var native: String = method[0]
	return ClassDB.class_exists(native) and not ClassDB.class_has_method(native, str(method[1]))


func _target(value: String) -> Dictionary:
	var path := value if "://" in value else "res://".path_join(value)
	if value.begins_with("uid://"):
		var id := ResourceUID.text_to_id(value)
		path = ResourceUID.get_id_path(id) if ResourceUID.has_id(id) else ""
	return {"value": value, "path": path, "exists": FileAccess.file_exists(path)}


func _is_not_node(path: String) -> bool:
	var script: GDScript = load(path) if path.ends_with(".gd") else null
	var base: StringName = script.get_instance_base_type() if script else &""
	return base != &"" and not ClassDB.is_parent_class(base, &"Node")
