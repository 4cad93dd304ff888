extends RefCounted
## Ends a game whose frame does not end. It counts processor time, so a busy machine is no hang.

signal hung(where: Dictionary)

const Hooks := preload("res://.playproof/hooks.gd")
const PAUSE_MSEC: int = 100
## A deadlock uses no processor time. It gets this many times as long on the clock.
const IDLE_FACTOR: int = 8

var _thread := Thread.new()
var _overdue: bool = false


static func processor_seconds() -> float:
	var status := FileAccess.open("/proc/self/stat", FileAccess.READ)
	var fields := status.get_line().rsplit(") ", true, 1)[1].split(" ")
	return (fields[11].to_int() + fields[12].to_int()) / 100.0


## `progress` gives a number that changes for as long as all is well.
func start(patience: float, progress: Callable = Engine.get_process_frames) -> void:
	Hooks.on_loop = _report_loop
	_thread.start(_watch.bind(patience, progress))


func _watch(patience: float, progress: Callable) -> void:
	var seen := -1
	var busy_until := INF
	var idle_until := INF
	while processor_seconds() < busy_until and Time.get_ticks_msec() < idle_until:
		OS.delay_msec(PAUSE_MSEC)
		if seen != progress.call():
			seen = progress.call()
			busy_until = processor_seconds() + patience
			idle_until = Time.get_ticks_msec() + patience * IDLE_FACTOR * 1000
	_overdue = true
	OS.delay_msec(PAUSE_MSEC * 10)
	hung.emit({"function": Hooks.last_entered})


func _report_loop() -> void:
	if not _overdue:
		return
	var stack := Engine.capture_script_backtraces()[0]
	# Below this function and Hooks.spin.
	hung.emit({"file": stack.get_frame_file(2), "line": stack.get_frame_line(2)})
