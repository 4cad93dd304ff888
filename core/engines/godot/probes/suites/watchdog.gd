extends RefCounted
## Notices a test that does not end. It counts processor time, so a busy machine is no hang.

signal hung

const Hooks := preload("res://.playproof/hooks.gd")
const PAUSE_MSEC: int = 100
## A deadlock uses no processor time. It may sleep this many times as long.
const IDLE_FACTOR: float = 8.0

var _thread := Thread.new()


## `progress` gives a number that changes for as long as all is well.
func start(patience: float, progress: Callable) -> void:
	_thread.start(_watch.bind(patience, progress))


func _watch(patience: float, progress: Callable) -> void:
	var seen := -1
	var due := INF
	while Hooks.processor_seconds() < due:
		OS.delay_msec(PAUSE_MSEC)
		if seen != progress.call():
			seen = progress.call()
			due = Hooks.processor_seconds() + patience
		elif not Hooks.is_other_thread_awake():
			due -= PAUSE_MSEC / 1000.0 / IDLE_FACTOR
	hung.emit()
