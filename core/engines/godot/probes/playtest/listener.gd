extends Logger
## Hears the errors and warnings that the engine raises, on any thread, once given to OS.add_logger.

const LONGEST_MESSAGE: int = 1000
const MAX_FRAMES: int = 16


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
	var error := {
		"type": ["error", "warning", "script", "shader"][error_type],
		"message": (rationale if rationale else code).left(LONGEST_MESSAGE),
		"function": function,
		"file": file,
		"line": line,
		"frames": _game_frames(script_backtraces),
		"caller": _caller(script_backtraces),
	}
	_heard(error)


func _heard(_error: Dictionary) -> void:
	pass


## The script that was running, whether or not it is the game's.
func _caller(backtraces: Array[ScriptBacktrace]) -> String:
	for backtrace: ScriptBacktrace in backtraces:
		if not backtrace.is_empty():
			return backtrace.get_frame_file(0)
	return ""


## Each is [file, line], the innermost first.
func _game_frames(backtraces: Array[ScriptBacktrace]) -> Array[Array]:
	var frames: Array[Array] = []
	for backtrace: ScriptBacktrace in backtraces:
		for index: int in mini(backtrace.get_frame_count(), MAX_FRAMES):
			if backtrace.get_frame_file(index).begins_with("res://"):
				frames.append([backtrace.get_frame_file(index), backtrace.get_frame_line(index)])
	return frames
