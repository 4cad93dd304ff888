extends RefCounted
## What the game's scripts call once they are instrumented: a fixed clock, fixed seeds, and notes
## of what the game draws.

## Noon on 1 January 2025, UTC.
const EPOCH: int = 1735732800
## Each reading moves the clock on, so that a loop which waits for it comes to an end.
const USEC_PER_READING: int = 2
const MSEC_PER_THREAD: int = 500
const MSEC_PER_LOOP_CALL: int = 100

## Called now and then from inside the game's `while` loops, so that an endless one can be named.
static var on_loop: Callable
## The game's clock.
static var usec: int = 0
## How long the main thread has slept or spun, which a player would feel as a slow frame.
static var usec_slept: int = 0
## A headless display forgets it, and games ask before they let the mouse turn the camera.
static var mouse_mode: Input.MouseMode = Input.MOUSE_MODE_VISIBLE
static var fps: float = 60.0
static var notes_drawing: bool = false
static var _threads: Array[Thread] = []
static var _msec_for_threads: int = 3000
static var _next_loop_call: int = 0
static var _seeds := RandomNumberGenerator.new()


static func start(first_seed: int) -> void:
	_seeds.seed = first_seed
	reseed()


static func spin() -> void:
	if Time.get_ticks_msec() < _next_loop_call:
		return
	if on_loop and OS.get_thread_caller_id() == OS.get_main_thread_id():
		_next_loop_call = Time.get_ticks_msec() + MSEC_PER_LOOP_CALL
		on_loop.call()


static func next_seed() -> int:
	return _seeds.randi()


static func reseed() -> void:
	seed(next_seed())


static func new_generator() -> RandomNumberGenerator:
	var generator := RandomNumberGenerator.new()
	generator.seed = next_seed()
	return generator


static func new_thread() -> Thread:
	var thread := Thread.new()
	if OS.get_thread_caller_id() == OS.get_main_thread_id():
		_threads.append(thread)
	return thread


## Frames pass much faster here than threads work, so each gets a moment to finish when it starts.
static func await_threads() -> void:
	for thread: Thread in _threads.duplicate():
		var until := maxi(0, _msec_for_threads - MSEC_PER_THREAD)
		while thread.is_alive() and _msec_for_threads > until:
			var before := processor_seconds()
			OS.delay_msec(1)
			# Time in which a thread only waits for its turn on a busy machine does not count.
			var worked := roundi((processor_seconds() - before) * 1000)
			_msec_for_threads -= worked if is_other_thread_awake() else 1
		if thread.is_started():
			_threads.erase(thread)


static func processor_seconds() -> float:
	var fields := _status("/proc/self/stat")
	return (fields[11].to_int() + fields[12].to_int()) / 100.0


static func is_other_thread_awake() -> bool:
	var tasks := Array(DirAccess.get_directories_at("/proc/self/task"))
	var states := tasks.map(func(id: String) -> String: return _status("/proc/%s/stat" % id)[0])
	return states.size() - states.count("S") > 1


static func get_ticks_usec() -> int:
	usec += USEC_PER_READING
	usec_slept += USEC_PER_READING
	return usec


static func get_ticks_msec() -> int:
	return get_ticks_usec() / 1000


static func get_unix_time_from_system() -> float:
	return EPOCH + get_ticks_usec() / 1e6


static func get_datetime_dict_from_system(_utc: bool = false) -> Dictionary:
	return Time.get_datetime_dict_from_unix_time(_second()).merged({"dst": false})


static func get_date_dict_from_system(_utc: bool = false) -> Dictionary:
	return Time.get_date_dict_from_unix_time(_second())


static func get_time_dict_from_system(_utc: bool = false) -> Dictionary:
	return Time.get_time_dict_from_unix_time(_second())


static func get_datetime_string_from_system(_utc: bool = false, use_space: bool = false) -> String:
	return Time.get_datetime_string_from_unix_time(_second(), use_space)


static func get_date_string_from_system(_utc: bool = false) -> String:
	return Time.get_date_string_from_unix_time(_second())


static func get_time_string_from_system(_utc: bool = false) -> String:
	return Time.get_time_string_from_unix_time(_second())


static func get_frames_per_second() -> float:
	return fps


static func delay_msec(msec: int) -> void:
	delay_usec(msec * 1000)


static func delay_usec(length: int) -> void:
	if OS.get_thread_caller_id() == OS.get_main_thread_id():
		usec += length
		usec_slept += length
	OS.delay_usec(length)


## Frames pass much faster than a loading thread works, so the game waits for it.
static func load_threaded_get_status(
	path: String, progress: Array = []
) -> ResourceLoader.ThreadLoadStatus:
	var status := ResourceLoader.load_threaded_get_status(path, progress)
	while status == ResourceLoader.THREAD_LOAD_IN_PROGRESS:
		OS.delay_usec(200)
		RenderingServer.force_sync()
		status = ResourceLoader.load_threaded_get_status(path, progress)
	return status


static func get_mouse_mode() -> Input.MouseMode:
	return mouse_mode


static func set_mouse_mode(mode: Input.MouseMode) -> void:
	mouse_mode = mode


## The real ones name the probe.
static func get_cmdline_args() -> PackedStringArray:
	return PackedStringArray()


## There is no browser or file manager to open.
static func shell_open(_uri: String) -> int:
	return OK


static func shell_show_in_file_manager(_path: String, _open_folder: bool = true) -> int:
	return OK


## What a script draws by itself leaves no trace in its node, so each call is noted there.
static func drawing(item: CanvasItem, texture: Texture2D, box: Rect2, part := Rect2()) -> void:
	if not (notes_drawing and texture):
		return
	_begin_drawing(item)
	var transform: Transform2D = item.get_meta(&"_draw_transform")
	item.get_meta(&"_drawn").append([texture, transform * box.abs(), part])


static func draw_set_transform(
	item: CanvasItem, position: Vector2, rotation: float = 0.0, scale := Vector2.ONE
) -> void:
	item.draw_set_transform(position, rotation, scale)
	if notes_drawing:
		_begin_drawing(item)
		item.set_meta(&"_draw_transform", Transform2D(rotation, scale, 0.0, position))


static func draw_texture(
	item: CanvasItem, texture: Texture2D, position: Vector2, modulate := Color.WHITE
) -> void:
	item.draw_texture(texture, position, modulate)
	if texture and modulate.a > 0.0:
		drawing(item, texture, Rect2(position, texture.get_size()))


static func draw_texture_rect(
	item: CanvasItem,
	texture: Texture2D,
	box: Rect2,
	tile: bool,
	modulate := Color.WHITE,
	transpose: bool = false
) -> void:
	item.draw_texture_rect(texture, box, tile, modulate, transpose)
	if modulate.a > 0.0:
		drawing(item, texture, box)


static func draw_texture_rect_region(
	item: CanvasItem,
	texture: Texture2D,
	box: Rect2,
	part: Rect2,
	modulate := Color.WHITE,
	transpose: bool = false,
	clip_uv: bool = true
) -> void:
	item.draw_texture_rect_region(texture, box, part, modulate, transpose, clip_uv)
	if modulate.a > 0.0:
		drawing(item, texture, box, part)


static func _begin_drawing(item: CanvasItem) -> void:
	if item.get_meta(&"_drawn_at", -1) != Engine.get_process_frames():
		item.set_meta(&"_drawn_at", Engine.get_process_frames())
		item.set_meta(&"_drawn", [])
		item.set_meta(&"_draw_transform", Transform2D.IDENTITY)


## What follows the name in such a file. A thread that has just ended counts as asleep.
static func _status(path: String) -> PackedStringArray:
	var file := FileAccess.open(path, FileAccess.READ)
	return (file.get_line().get_slice(") ", 1) if file else "S").split(" ")


static func _second() -> int:
	return int(get_unix_time_from_system())
