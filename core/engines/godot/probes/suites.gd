extends "probe.gd"
## Has the project's own test framework run its suites, and tells the host how each test went.

const Watchdog := preload("suites/watchdog.gd")

var _watchdog := Watchdog.new()
var _progress: int = 0


func _init() -> void:
	super()
	_watchdog.hung.connect(finish.bind({"stopped": "hung"}))
	_watchdog.start(channel.job["patience"], func() -> int: return _progress)


func _initialize() -> void:
	channel.send("settings", abilities())
	size_window()
	await process_frame
	var folder := (get_script() as Script).resource_path.get_base_dir()
	var driver: Node = load(folder.path_join(channel.job["driver"])).new()
	root.add_child(driver)
	driver.noted.connect(_note)
	driver.done.connect(finish)
	driver.prepare()
	var suites: Array[String] = []
	suites.assign((channel.job["suites"] as Array).filter(_compiles))
	if suites.is_empty():
		finish()
	_note("running", {})
	driver.run(suites)


func _finalize() -> void:
	finish({"stopped": "quit"})


## Both frameworks pass over a suite that does not compile, and call the run a success.
func _compiles(path: String) -> bool:
	_note("loading", {"path": path})
	error_log.during = path
	var script := load(path) as GDScript
	error_log.during = ""
	var compiles := script != null and script.can_instantiate()
	if not compiles:
		_note("failed", {"path": path})
	return compiles


func _note(kind: String, record: Dictionary) -> void:
	_progress += 1
	error_log.forget()
	channel.send(kind, record)
