extends "probe.gd"
## Loads each version of an edited file, and remarks on what is not as the file has it.

const LONGEST_VALUE: int = 80
const APPROXIMATE: Array[int] = [
	TYPE_VECTOR2,
	TYPE_VECTOR3,
	TYPE_VECTOR4,
	TYPE_RECT2,
	TYPE_COLOR,
	TYPE_QUATERNION,
	TYPE_BASIS,
	TYPE_TRANSFORM2D,
	TYPE_TRANSFORM3D,
]


func _initialize() -> void:
	size_window()
	for autoload: Node in root.get_children():
		root.remove_child(autoload)
	await process_frame
	for side: Dictionary in channel.job["sides"]:
		await _read(side["file"] as String, side["values"] as Dictionary)
	finish()


func _read(file: String, values: Dictionary) -> void:
	error_log.during = file
	var path := channel.folder.path_join(file)
	var resource := load(path)
	var scene: Node = (resource as PackedScene).instantiate() if resource is PackedScene else null
	for name: String in values:
		var holder: Object = resource
		if name.begins_with("::"):
			holder = ResourceLoader.get_cached_ref(path + name)
		elif resource is PackedScene:
			holder = scene.get_node_or_null(name) if scene else null
		if holder:
			_compare(file, name, holder, values[name] as Dictionary)
	if scene == null:
		return
	await _measure(file, scene, values.keys())


func _compare(file: String, name: String, holder: Object, values: Dictionary) -> void:
	for key: String in values:
		var written: Variant = str_to_var(values[key] as String)
		var held: Variant = holder.get(key)
		if not _agree(written, held):
			var texts := [written, held].map(func(one: Variant) -> String: return _short(one))
			_remark(file, name, "%s is written as %s, but is %s" % ([key] + texts))


func _agree(written: Variant, held: Variant) -> bool:
	if held == null or written == null:
		return written == null
	# Paths become nodes, and the items of a container may be converted.
	if typeof(held) >= TYPE_OBJECT:
		return true
	if written is Array:
		return false
	var wanted: Variant = type_convert(written, typeof(held))
	if held is float:
		return is_equal_approx(held as float, wanted as float)
	if typeof(held) in APPROXIMATE:
		return Callable.create(held, "is_equal_approx").call(wanted)
	return held == wanted


## Controls are laid out only inside the tree. Without their scripts, the game does not start.
func _measure(file: String, scene: Node, names: Array) -> void:
	var controls := names.filter(
		func(name: String) -> bool: return name[0] != ":" and scene.get_node_or_null(name) is Control
	)
	if controls.is_empty():
		return
	error_log.during = ""
	for node: Node in [scene] + scene.find_children("*", "", true, false):
		node.set_script(null)
	scene.process_mode = Node.PROCESS_MODE_DISABLED
	root.add_child(scene)
	await process_frame
	await process_frame
	for name: String in controls:
		var control := scene.get_node(name) as Control
		if control.is_visible_in_tree():
			var box := Rect2i(control.get_global_rect())
			_remark(file, name, "lies at %s, with the size %s" % [box.position, box.size])
	root.remove_child(scene)


func _short(value: Variant) -> String:
	return var_to_str(value).left(LONGEST_VALUE)


func _remark(file: String, name: String, text: String) -> void:
	channel.send("remark", {"during": file, "name": name.trim_prefix("::"), "text": text})
