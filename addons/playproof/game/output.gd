extends Logger
## Sends what the game prints and raises to the editor. At once, since an error may pause the game.

const LONGEST_LINE: int = 1000
## The debugger's queue is shared with the editor's own tools, so a flood must not fill it.
const MOST_A_SECOND: int = 100

var first_error: String = ""
var _muted: bool = false
var _second: int = 0
var _sent: Dictionary[bool, int] = {}
var _mutex := Mutex.new()


func set_muted(muted: bool) -> void:
	_muted = muted


func _log_message(message: String, _error: bool) -> void:
	_send({"text": message.strip_edges(false).left(LONGEST_LINE), "error": false})


func _log_error(
	_function: String,
	file: String,
	line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	error_type: int,
	script_backtraces: Array[ScriptBacktrace]
) -> void:
	for backtrace: ScriptBacktrace in script_backtraces:
		if backtrace.get_frame_count() and not file.begins_with("res://"):
			file = backtrace.get_frame_file(0)
			line = backtrace.get_frame_line(0)
	var is_error := error_type != ERROR_TYPE_WARNING
	var cause := (rationale if rationale else code).left(LONGEST_LINE)
	var text := "%s: %s (%s:%d)" % ["ERROR" if is_error else "WARNING", cause, file, line]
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
	var has_room: bool = _sent[entry["error"]] <= MOST_A_SECOND
	_mutex.unlock()
	if has_room and not _muted:
		EngineDebugger.send_message("playproof:output", [entry])
