extends RefCounted
## The game's own plain variables, each by an expression that reads it.

const Finder := preload("../playtest/finder.gd")
const MAX_VALUES: int = 250
## So that a hundred coins do not crowd out the player.
const MAX_INSTANCES: int = 4
## How far to follow variables that hold the game's own objects, such as `stats.health`.
const MAX_DEPTH: int = 2
const MAX_KEYS: int = 12
const LONGEST_TEXT: int = 80

var omitted: int = 0
var _finder: Finder
var _names: Dictionary[Script, PackedStringArray] = {}
var _named_getter := RegEx.create_from_string(
	r"\bvar\s+(\w+)[^\n]*:\s*(?:set\s*=\s*\w+\s*,\s*)?get\s*="
)
var _values: Dictionary
var _instances: Dictionary[Script, int]


func _init(finder: Finder) -> void:
	_finder = finder


func of(nodes: Array[Node]) -> Dictionary:
	omitted = 0
	_values = {}
	_instances = {}
	for node: Node in nodes:
		if _takes(node):
			var is_global: bool = ProjectSettings.has_setting("autoload/" + node.name)
			if is_global and node.get_parent() == node.get_tree().root:
				_read(node, node.name, MAX_DEPTH)
			else:
				var is_scene := node == node.get_tree().current_scene
				_read(node, 'node("%s")' % (node.name if is_scene else _finder.path_of(node)), 1)
	return _values


func _takes(object: Object) -> bool:
	var script: Script = object.get_script()
	if script not in _names:
		_names[script] = _plain_variables(script)
	_instances[script] = _instances.get(script, 0) + 1
	if _instances[script] > MAX_INSTANCES or _values.size() >= MAX_VALUES:
		omitted += _names[script].size()
		return false
	return not _names[script].is_empty()


func _read(object: Object, expression: String, depth: int) -> void:
	for name: String in _names[object.get_script()]:
		_note(expression + "." + name, object.get(name), depth)


func _note(expression: String, value: Variant, depth: int) -> void:
	if _values.size() >= MAX_VALUES:
		omitted += 1
		return
	match typeof(value):
		TYPE_BOOL, TYPE_INT:
			_values[expression] = value
		TYPE_FLOAT:
			# Games keep infinity on purpose, for "never" or "none yet".
			if not is_inf(value):
				_values[expression] = null if is_nan(value) else value
		TYPE_STRING, TYPE_STRING_NAME:
			_values[expression] = value.left(LONGEST_TEXT)
		TYPE_VECTOR2, TYPE_VECTOR2I, TYPE_VECTOR3, TYPE_VECTOR3I:
			for axis: int in 2 if value is Vector2 or value is Vector2i else 3:
				_note(expression + "." + "xyz"[axis], value[axis], 0)
		TYPE_OBJECT:
			var is_data := is_instance_valid(value) and value is RefCounted
			if depth and is_data and value.get_script() and _takes(value):
				_read(value, expression, depth - 1)
		TYPE_DICTIONARY:
			_values[expression + ".size()"] = value.size()
			# Walking the dictionary itself may never end, if objects that it is keyed by were freed.
			for key: Variant in value.keys() if depth and value.size() <= MAX_KEYS else []:
				if typeof(key) in [TYPE_STRING, TYPE_STRING_NAME, TYPE_INT]:
					_note("%s[%s]" % [expression, JSON.stringify(key)], value[key], 0)
		var type when type >= TYPE_ARRAY:
			_values[expression + ".size()"] = value.size()


## Reading one that has a getter would run the game's code.
func _plain_variables(script: Script) -> PackedStringArray:
	var names := PackedStringArray()
	if script.resource_path.begins_with("res://addons/"):
		return names
	var computed := script.get_script_method_list().map(
		func(method: Dictionary) -> String: return method["name"]
	)
	var base := script
	while base:
		for found: RegExMatch in _named_getter.search_all(base.source_code):
			computed.append("@%s_getter" % found.get_string(1))
		base = base.get_base_script()
	for property: Dictionary in script.get_script_property_list():
		var is_variable: bool = property["usage"] & PROPERTY_USAGE_SCRIPT_VARIABLE
		if is_variable and "@%s_getter" % property["name"] not in computed:
			names.append(property["name"])
	return names
