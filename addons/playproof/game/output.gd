extends "playtest/listener.gd"
## Sends what the game prints and raises to the editor. At once, since an error may pause the game.

## The debugger's queue is shared with the editor's own tools, so a flood must not fill it.
const MAX_PER_SECOND: int = 100

var first_error: String = ""
var _muted: bool = false
var _second: int = 0
var _sent: Dictionary[bool, int] = {}
var _mutex := Mutex.new()


func set_muted(muted: bool) -> void:
	_muted = muted


func _log_message(message: String, _error: bool) -> void:
	_send({"text": message.strip_edges(false).left(LONGEST_MESSAGE), "error": false})


func _heard(error: Dictionary) -> void:
	var file: String = error["file"]
	var line: int = error["line"]
	if error["frames"] and not file.begins_with("res://"):
		file = error["frames"][0][0]
		line = error["frames"][0][1]
	var is_error: bool = error["type"] != "warning"
	var text := "%s: %s (%s:%d)" % ["ERROR" if is_error else "WARNING", error["message"], file, line]
	var in_game := file.begins_with("res://")
	if is_error and in_game and not (_muted or first_error):
		first_error = text
	_send({"text": text, "error": is_error, "file": file if in_game else "", "line": line})


func _send(entry: Dictionary) -> void:
	_mutex.lock()
	var second := floori(Time.get_ticks_msec() / 1000.0)
	if second != _second:
		_second = second
		_sent.clear()
	_sent[entry["error"]] = _sent.get(entry["error"], 0) + 1
	var has_room: bool = _sent[entry["error"]] <= MAX_PER_SECOND
	_mutex.unlock()
	if has_room and not _muted:
		EngineDebugger.send_message("playproof:output", [entry])
