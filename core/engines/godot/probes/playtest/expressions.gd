extends "listener.gd"
## Evaluates GDScript expressions. They are compiled as scripts, since the Expression class lacks
## constants, `is`, `if` and short circuits.

## While it is on, an error that the engine logs is the expression's, and not the game's.
signal evaluating(on: bool)

const Finder := preload("finder.gd")
const Scope := preload("scope.gd")
const LONGEST_VALUE: int = 200
const MAX_PARTS: int = 8
const MAX_ITEMS: int = 100
const MAX_DEPTH: int = 3
const LEVELS: String = "Ignore,Warn,Error"
## From the loosest binding to the tightest.
const OPERATORS: Array[String] = [
	r"\b(and|or|not|if|else)\b|&&|\|\||!(?!=)", r"[=!<>]=|[<>]|\b(in|is)\b", r"[-+*/%]"
]

var remembered: Dictionary[String, Variant] = {}
## Why the last expression has no value, if so.
var problem: String = ""
## The last expression does not compile, so waiting will not help.
var malformed: bool = false
var _finder: Finder
var _compiled: Dictionary[String, Scope] = {}
var _refused: Dictionary[String, String] = {}
var _listening: bool = false
var _quiet: String = _ignoring_warnings() if EngineDebugger.is_active() else ""


func _init(finder: Finder) -> void:
	_finder = finder


func evaluate(expression: String) -> Variant:
	return _run("return (%s\n\t)" % expression)


func execute(statement: String) -> void:
	_run(statement.strip_edges().replace("\n", "\n\t"))


func holds(expression: String) -> bool:
	var value: Variant = evaluate(expression)
	if value is Callable or value is Signal:
		problem = "It names a function or signal, which is always true. Call it with ()."
	return not problem and value


## The values of its parts, such as `a.x = 3; limit = 2`.
func explain(expression: String) -> String:
	var seen := PackedStringArray()
	for part: String in _parts(expression.strip_edges(), 0):
		var value: Variant = evaluate(part)
		var line := "%s = %s" % [part, shown(value)]
		var is_literal := part == shown(value) or part.is_valid_float() or part[0] in "\"'"
		if not (problem or is_literal or line in seen or value is Script):
			seen.append(line)
	seen = seen.slice(0, MAX_PARTS)
	if "shows(" in expression:
		seen.append("the visible texts are %s" % shown(Array(_finder.visible_texts())))
	return "; ".join(seen)


func shown(value: Variant) -> String:
	if typeof(value) == TYPE_OBJECT:
		if not is_instance_valid(value):
			return "null"
		var in_tree: bool = value is Node and value.is_inside_tree()
		return "<%s>" % (_finder.path_of(value) if in_tree else value.get_class())
	if value is Array:
		return ("[%s]" % ", ".join(value.slice(0, 30).map(shown))).left(LONGEST_VALUE)
	var text := '"%s"' % value if value is String or value is StringName else str(value)
	return text.left(LONGEST_VALUE)


## What JSON can hold of it. A vector is a list of numbers, and an object is named.
func as_json(value: Variant, depth: int = MAX_DEPTH) -> Variant:
	match typeof(value):
		TYPE_NIL, TYPE_BOOL, TYPE_INT, TYPE_STRING, TYPE_STRING_NAME:
			return value
		TYPE_FLOAT when is_finite(value):
			return value
		TYPE_VECTOR2, TYPE_VECTOR2I, TYPE_VECTOR3, TYPE_VECTOR3I:
			var axes := 2 if value is Vector2 or value is Vector2i else 3
			return range(axes).map(func(axis: int) -> Variant: return as_json(value[axis]))
		TYPE_DICTIONARY when depth and value.size() <= MAX_ITEMS:
			var plain := {}
			for key: Variant in value:
				plain[str(as_json(key, 0))] = as_json(value[key], depth - 1)
			return plain
		var type when type >= TYPE_ARRAY and depth and value.size() <= MAX_ITEMS:
			return Array(value).map(as_json.bind(depth - 1))
	return shown(value)


func _heard(error: Dictionary) -> void:
	var ours := _listening and OS.get_thread_caller_id() == OS.get_main_thread_id()
	if ours and not problem and error["type"] != "warning":
		problem = error["message"].trim_prefix("Parse Error: ")


func _listen(on: bool) -> void:
	_listening = on
	evaluating.emit(on)


func _run(code: String) -> Variant:
	problem = ""
	_listen(true)
	var scope := _compile(code)
	var value: Variant = null
	malformed = scope == null
	if scope:
		scope._missing = ""
		value = scope.call("_value", remembered)
		problem = scope._missing if scope._missing else problem
	_listen(false)
	return value


func _compile(code: String) -> Scope:
	var lines := ['extends "%s"' % (Scope as Script).resource_path, _quiet, "func _value(_kept):"]
	for name: String in remembered:
		lines.append('\tvar %s = _kept["%s"]' % [name, name])
	lines.append("\t" + code)
	var source := "\n".join(lines)
	if not (_compiled.has(source) or _refused.has(source)):
		var script := GDScript.new()
		script.source_code = source
		if script.reload() == OK:
			_compiled[source] = script.new()
			_compiled[source]._finder = _finder
		else:
			_refused[source] = "The expression does not compile: %s" % problem
	problem = _refused.get(source, "")
	return _compiled.get(source)


## The debugger would list them as the game's, and a project may have made errors of them.
func _ignoring_warnings() -> String:
	var names := PackedStringArray()
	for setting: Dictionary in ProjectSettings.get_property_list():
		if (
			setting["name"].get_base_dir() == "debug/gdscript/warnings"
			and setting["hint_string"] == LEVELS
		):
			names.append('"%s"' % setting["name"].get_file())
	return "@warning_ignore_start(%s)" % ", ".join(names)


func _parts(text: String, level: int) -> PackedStringArray:
	var outline := _outline(text)
	if outline.begins_with("(") and outline.count("(") == 1 and outline.ends_with(")"):
		return _parts(text.substr(1, text.length() - 2).strip_edges(), 0)
	var parts := PackedStringArray()
	if level == OPERATORS.size():
		parts.append(text)
		# Of `a.b.has(c)`, a.b says more than the answer does.
		var receiver := text.left(maxi(outline.rfind("."), 0))
		if outline.ends_with(")") and "." in _outline(receiver):
			parts.append(receiver)
		return parts
	var start := 0
	for found: RegExMatch in RegEx.create_from_string(OPERATORS[level] + "|$").search_all(outline):
		var piece := text.substr(start, found.get_start() - start).strip_edges()
		start = found.get_end()
		if piece:
			parts.append_array(_parts(piece, level + 1 if piece == text else level))
	if level == OPERATORS.size() - 1:
		parts.insert(0, text)
	return parts


## The text with all that is in quotes or brackets blanked.
func _outline(text: String) -> String:
	var outline := ""
	var depth := 0
	var quote := ""
	var escaped := false
	for character: String in text:
		var inside := depth > 0 or quote != ""
		if quote:
			quote = "" if character == quote and not escaped else quote
			escaped = character == "\\" and not escaped
		elif character in "\"'":
			quote = character
		else:
			depth += int(character in "([{") - int(character in ")]}")
		outline += "_" if inside and (depth > 0 or quote != "") else character
	return outline
