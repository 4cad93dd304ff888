extends "playtest/listener.gd"
## Sends each distinct error and warning that the engine raises to the host.

const Channel := preload("channel.gd")
const MAX_RECORDS: int = 5000

## What the probe is busy with, such as the file that it is loading.
var during: String = ""
var _channel: Channel
var _seen: Dictionary[Array, bool] = {}
var _mutex := Mutex.new()


func _init(channel: Channel) -> void:
	_channel = channel


func _heard(error: Dictionary) -> void:
	error["during"] = during
	if _is_news(error.values(), error["type"] == "warning"):
		_channel.send("logged", error)


## What was already sent will be sent again.
func forget() -> void:
	_mutex.lock()
	_seen.clear()
	_mutex.unlock()


## Warnings get half of the room, so that a flood of them cannot crowd out an error.
func _is_news(key: Array, is_warning: bool) -> bool:
	_mutex.lock()
	var room := MAX_RECORDS >> int(is_warning)
	var news := _seen.size() < room and not _seen.has(key)
	if news:
		_seen[key] = true
	_mutex.unlock()
	return news
