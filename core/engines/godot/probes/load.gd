extends "probe.gd"
## Loads files. It ends before the tree starts, so no `_ready` runs, not even an autoload's.

const PATH_SETTINGS: Array[String] = [
	"application/run/main_scene",
	"gui/theme/custom",
	"gui/theme/custom_font",
	"rendering/environment/defaults/default_environment",
]

var _classes := Array(ClassDB.get_class_list())
## Held, so that all they have loaded stays loaded.
var _first: Array[Resource] = []


func _initialize() -> void:
	channel.send("settings", _settings())
	for path: String in channel.job["assets"]:
		if not _is_imported(path):
			channel.send("not_imported", {"path": path})
	for scene: String in channel.job["first"]:
		error_log.during = ResourceUID.ensure_path(scene)
		_first.append(load(error_log.during))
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
	var absent := (channel.job["members"] as Array).filter(_is_absent)
	return abilities().merged(
		{"main_loop": main_loop, "paths": paths, "not_nodes": not_nodes, "absent_members": absent}
	)


## Takes a Question of lint/signals.py.
func _is_absent(question: Array) -> bool:
	var native: String = question[0]
	var member := StringName(question[1])
	var is_exact: bool = question[2]
	if not native:
		return not _is_any_method(member)
	if not ClassDB.class_exists(native) or ClassDB.class_has_method(native, member):
		return false
	if is_exact:
		return true
	var has_it := _has_member.bind(member)
	return not (has_it.call(native) or Array(ClassDB.get_inheriters_from_class(native)).any(has_it))


func _is_any_method(method: StringName) -> bool:
	for type: int in range(TYPE_STRING, TYPE_MAX):
		if type != TYPE_OBJECT and Callable.create(type_convert(null, type), method).is_valid():
			return true
	return _classes.any(ClassDB.class_has_method.bind(method, true))


func _has_member(native: StringName, member: StringName) -> bool:
	return (
		ClassDB.class_get_property_getter(native, member) != &""
		or ClassDB.class_has_method(native, member)
		or ClassDB.class_has_signal(native, member)
		or ClassDB.class_has_integer_constant(native, member)
		or ClassDB.class_has_enum(native, member)
	)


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
