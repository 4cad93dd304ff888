extends "playtest/listener.gd"
## Sends each distinct error and warning that the engine raises to the host. Those that differ only
## in their numbers, as for each tile of a set, are sent once and counted.

signal probe_failed

const Channel := preload("channel.gd")
const MAX_RECORDS: int = 5000
const MAX_COUNT: int = 100_000

## What the probe is busy with, such as the file that it is loading.
var during: String = ""
var _channel: Channel
## For each that was sent: its number, and the hashes of the messages that it stands for.
var _seen: Dictionary[Array, Array] = {}
var _sent: int = 0
var _numbers := RegEx.create_from_string(r"-?\b\d+\b")
## Of one file, such as each mesh in a scene.
var _parts := RegEx.create_from_string(r"::\w+")
var _mutex := Mutex.new()


func _init(channel: Channel) -> void:
	_channel = channel


## What was already sent will be sent again.
func forget() -> void:
	_mutex.lock()
	_seen.clear()
	_mutex.unlock()


func send_counts() -> void:
	_mutex.lock()
	for seen: Array in _seen.values():
		if seen[1].size() > 1:
			_channel.send("count", {"number": seen[0], "count": seen[1].size()})
	_mutex.unlock()


func _heard(error: Dictionary) -> void:
	error["during"] = during
	var message: String = error["message"]
	var gist := (_parts if "res://" in message else _numbers).sub(message, "", true)
	var key := error.merged({"message": gist}, true).values()
	_mutex.lock()
	# Warnings get half of the room, so that a flood of them cannot crowd out an error.
	if not _seen.has(key) and _seen.size() < MAX_RECORDS >> int(error["type"] == "warning"):
		_sent += 1
		_seen[key] = [_sent, {}]
		_channel.send("logged", error.merged({"number": _sent}))
	if _seen.has(key) and _seen[key][1].size() < MAX_COUNT:
		_seen[key][1][message.hash()] = true
	_mutex.unlock()
	var is_ours: bool = error["file"].begins_with(_channel.folder) and during != "expression"
	if is_ours and error["type"] == "script":
		probe_failed.emit()
