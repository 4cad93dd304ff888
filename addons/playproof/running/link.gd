@tool
extends EditorDebuggerPlugin
## Messages to and from the probe in a game that this editor started.

signal heard(kind: String, data: Dictionary)

const CHANNEL: String = "playproof"

var _session: EditorDebuggerSession


func _has_capture(capture: String) -> bool:
	return capture == CHANNEL


func _capture(message: String, data: Array, session_id: int) -> bool:
	if not is_open():
		_session = get_session(session_id)
	# Of several instances of the game, the first is the one that is followed.
	if _session == get_session(session_id):
		heard.emit(message.get_slice(":", 1), data[0])
	return true


func is_open() -> bool:
	return _session != null and _session.is_active()


func send(kind: String, data: Array) -> void:
	if is_open():
		_session.send_message("%s:%s" % [CHANNEL, kind], data)
