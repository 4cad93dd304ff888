extends Logger
## Sends each distinct error and warning that the engine raises to the host.

const Channel := preload("channel.gd")
const MOST_RECORDS: int = 5000
const LONGEST_MESSAGE: int = 1000

## What the probe is busy with, such as the file that it is loading.
var during: String = ""
var _channel: Channel
var _seen: Dictionary[Array, bool] = {}
var _mutex := Mutex.new()


func _init(channel: Channel) -> void:
	_channel = channel


func _log_error(
	function: String,
	file: String,
	line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	error_type: int,
	script_backtraces: Array[ScriptBacktrace]
) -> void:
	var record := {
		"type": ["error", "warning", "script", "shader"][error_type],
		"message": (rationale if rationale else code).left(LONGEST_MESSAGE),
		"function": function,
		"file": file,
		"line": line,
		"frames": _game_frames(script_backtraces),
		"during": during,
	}
	if _is_news(record.values(), error_type == ERROR_TYPE_WARNING):
		_channel.send("logged", record)


## What was already sent will be sent again.
func forget() -> void:
	_mutex.lock()
	_seen.clear()
	_mutex.unlock()


## Warnings get half of the room, so that a flood of them cannot crowd out an error.
func _is_news(key: Array, is_warning: bool) -> bool:
	_mutex.lock()
	var room := MOST_RECORDS >> int(is_warning)
	var news := _seen.size() < room and not _seen.has(key)
	if news:
		_seen[key] = true
	_mutex.unlock()
	return news


func _game_frames(backtraces: Array[ScriptBacktrace]) -> Array[Array]:
	var frames: Array[Array] = []
	for backtrace: ScriptBacktrace in backtraces:
		for index: int in mini(backtrace.get_frame_count(), 16):
			if backtrace.get_frame_file(index).begins_with("res://"):
				frames.append([backtrace.get_frame_file(index), backtrace.get_frame_line(index)])
	return frames
