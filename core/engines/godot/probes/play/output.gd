extends Logger
## Keeps what the game prints, until it is taken.

const MAX_LINES: int = 200
const LONGEST_LINE: int = 500

var _lines: Array[String] = []
var _dropped: int = 0
var _mutex := Mutex.new()


## The first lines and the last, if there were too many.
func take() -> Array[String]:
	_mutex.lock()
	var lines := _lines
	if _dropped:
		lines.insert(MAX_LINES >> 1, "[%d lines are left out]" % _dropped)
	_lines = []
	_dropped = 0
	_mutex.unlock()
	return lines


func _log_message(message: String, _is_error: bool) -> void:
	_mutex.lock()
	_lines.append(message.trim_suffix("\n").left(LONGEST_LINE))
	if _lines.size() > MAX_LINES:
		_lines.remove_at(MAX_LINES >> 1)
		_dropped += 1
	_mutex.unlock()
