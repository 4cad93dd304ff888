extends Logger
## Listens to the game's signals, and times its functions with the engine's own profiler. That
## needs --debug, and gives its result only by printing it.

const Runner := preload("../playtest/runner.gd")
const MAX_SIGNALS: int = 200
const MAX_EMISSIONS: int = 12
const LONGEST_ARGUMENTS: int = 60

var _runner: Runner
var _signals: Dictionary[String, Dictionary] = {}
var _heard: Dictionary[Signal, bool] = {}
var _printed: String = ""
var _function := RegEx.create_from_string(
	r"(?m)^\d+:res://(.+)::(\d+)::(.+)\n\ttotal: .*self: ([-+.\de]+)/.*calls: (\d+)"
)


## `expressions` that give a signal are heard beside those that the game's scripts declare.
func _init(runner: Runner, expressions: Array) -> void:
	_runner = runner
	for text: String in expressions:
		var value: Variant = runner.expressions.evaluate(text)
		if value is Signal:
			_listen(value, text)
			_signals[text] = {"name": text, "count": 0, "first": []}
	for node: Node in runner.get_tree().root.find_children("*", "", true, false):
		_on_added(node)
	runner.get_tree().node_added.connect(_on_added)
	EngineDebugger.profiler_enable(&"scripts", true)


func result() -> Dictionary:
	OS.add_logger(self)
	EngineDebugger.profiler_enable(&"scripts", false)
	OS.remove_logger(self)
	var costs := []
	for found: RegExMatch in _function.search_all(_printed):
		var parts := found.strings
		var cost := {"file": parts[1], "line": parts[2].to_int(), "name": parts[3]}
		costs.append(cost.merged({"milliseconds": parts[4].to_float() * 1000, "calls": int(parts[5])}))
	return {"signals": _signals.values(), "costs": costs}


func _log_message(message: String, _is_error: bool) -> void:
	_printed += message


func _on_added(node: Node) -> void:
	var script: Script = node.get_script()
	if script and script.resource_path.begins_with("res://"):
		if not script.resource_path.begins_with("res://addons/"):
			var owner := node.get_class() if "@" in node.name else str(node.name)
			for declared: Dictionary in script.get_script_signal_list():
				_listen(Signal(node, declared["name"]), "%s.%s" % [owner, declared["name"]])


func _listen(emitted: Signal, name: String) -> void:
	if emitted not in _heard:
		_heard[emitted] = true
		emitted.connect(func(...arguments: Array) -> void: _note(name, arguments))


func _note(name: String, arguments: Array) -> void:
	if name in _signals or _signals.size() < MAX_SIGNALS:
		var seen: Dictionary = _signals.get_or_add(name, {"name": name, "count": 0, "first": []})
		seen["count"] += 1
		if seen["count"] <= MAX_EMISSIONS:
			var shown := ", ".join(arguments.map(_runner.expressions.shown))
			seen["first"].append([_runner.now, shown.left(LONGEST_ARGUMENTS)])
