extends RefCounted
## Carries the job from the host and records back to it, in files: what a game prints is never read.

var job: Dictionary
var _results: FileAccess
var _mutex := Mutex.new()


func _init() -> void:
	var folder := OS.get_environment("PROBE_FOLDER")
	job = JSON.parse_string(FileAccess.get_file_as_string(folder.path_join("job.json")))
	_results = FileAccess.open(folder.path_join("results.jsonl"), FileAccess.WRITE)


## Flushed at once, so that the host learns how far a run got before it crashed or hung.
func send(kind: String, record: Dictionary = {}) -> void:
	_mutex.lock()
	_results.store_line(JSON.stringify(record.merged({"kind": kind})))
	_results.flush()
	_mutex.unlock()
