extends RefCounted
## Carries the job from the host and records back to it, in files: what a game prints is never read.

var folder: String = OS.get_environment("PROBE_FOLDER")
var job: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(folder + "/job.json"))
var _results: FileAccess
var _mutex := Mutex.new()


## Written at once, so that the host learns how far a run got before it crashed or hung.
func send(kind: String, record: Dictionary = {}) -> void:
	var line := JSON.stringify({"kind": kind}.merged(record), "", false, true) + "\n"
	_mutex.lock()
	_write(line)
	_mutex.unlock()


func _write(line: String) -> void:
	if _results == null:
		_results = FileAccess.open(folder + "/results.jsonl", FileAccess.WRITE)
	_results.store_string(line)
	_results.flush()
