extends "probe.gd"
## Plays the steps of a playtest and then, if asked, goes on by itself.

const Hooks := preload("res://.playproof/hooks.gd")
const Runner := preload("playtest/runner.gd")
const Screen := preload("play/screen.gd")
const Sounds := preload("play/sounds.gd")
const Watchdog := preload("play/watchdog.gd")
const LARGEST_PICTURE: float = 1920.0
const CLIP_WIDTH: float = 480.0
const SECONDS_PER_DRAW: float = 0.15
const WATCH_INTERVAL: int = 6
const MAX_WATCHED: int = 300

var _job: Dictionary = channel.job
var _runner := Runner.new(self)
var _screen := Screen.new(self)
var _sounds := Sounds.new(self)
var _watchdog := Watchdog.new()
var _coverage := preload("play/coverage.gd").new()
var _witness: RefCounted
var _next_clip_frame: float = 0.0


func _init() -> void:
	super()
	Hooks.start(_job["seed"], _job["functions"])
	Hooks.fps = _job["fps"]
	Hooks.on_reached = func(function: int) -> void: channel.send("reached", {"id": function})
	if _job["watch"]:
		_witness = load(_beside("play/witness.gd")).new(self)
	if not _job["seeds_itself"]:
		node_added.connect(_reseed_after_particles)
	_watchdog.hung.connect(func(where: Dictionary) -> void: _end({"hung": where}))
	_watchdog.start(_job["patience"])
	# Before the autoloads are made, since they are what reads a save.
	for place: String in _job["files"]:
		DirAccess.make_dir_recursive_absolute(place.get_base_dir())
		var folder := OS.get_environment("PROBE_FOLDER")
		DirAccess.copy_absolute(folder.path_join(_job["files"][place]), place)


func _initialize() -> void:
	channel.send("settings", abilities())
	_runner.fps = _job["fps"]
	_runner.processed.connect(_on_tick)
	_runner.step_began.connect(func(_index: int) -> void: _note("step", {}))
	_runner.expressions.evaluating.connect(
		func(on: bool) -> void: error_log.during = "expression" if on else ""
	)
	if _job["clip_interval"]:
		RenderingServer.render_loop_enabled = false
		_runner.screenshot_wanted.connect(_screenshot)
	root.add_child(_runner, false, Node.INTERNAL_MODE_BACK)
	var main_scene: String = ProjectSettings.get_setting("application/run/main_scene")
	if open_scene(_job["scene"] if _job["scene"] else main_scene):
		_play()
	else:
		_end({"unopened": true})


func _finalize() -> void:
	_end({"quit": true})


func _play() -> void:
	root.notification(Node.NOTIFICATION_WM_MOUSE_ENTER)
	var failure := await _runner.play(_job["steps"])
	var summary := {"failure": failure, "values": _values()}
	if _witness:
		summary["shown"] = _witness.summary()
	if _job["clip_interval"]:
		_screenshot("")
		_clip_frame()
	if _job["explore"] and not failure:
		var explorer: RefCounted = load(_beside("play/explorer.gd")).new(_runner, _job["explore"])
		explorer.noted.connect(_note)
		summary.merge(await explorer.explore())
	_end(summary)


## A real renderer draws on the game's random numbers for them, and a headless one does not.
func _reseed_after_particles(node: Node) -> void:
	if node is GPUParticles2D or node is GPUParticles3D:
		Hooks.reseed()


func _beside(path: String) -> String:
	return (get_script() as Script).resource_path.get_base_dir().path_join(path)


func _note(kind: String, record: Dictionary) -> void:
	_note_functions()
	channel.send(kind, record.merged({"frames": _runner.now}))


func _note_functions() -> void:
	for bit: int in _coverage.take():
		if str(bit) in _job["first_bits"]:
			Hooks.reached[_job["first_bits"][str(bit)]] = 1
			channel.send("reached", {"id": _job["first_bits"][str(bit)]})


func _end(summary: Dictionary) -> void:
	_note_functions()
	finish(summary.merged({"frames": Engine.get_process_frames() * 60.0 / _job["fps"]}))


func _values() -> Dictionary:
	var values := {}
	for key: String in _runner.expressions.remembered:
		var value: Variant = _runner.expressions.remembered[key]
		if value is Vector2 or value is Vector3:
			values[key] = _numbers(value)
		else:
			var plain := (
				typeof(value) <= TYPE_STRING and not (value is float and not is_finite(value))
			)
			values[key] = value if plain else _runner.expressions.shown(value)
	return values


func _on_tick() -> void:
	if _runner.now > _job["most_frames"]:
		_end({})
	Hooks.usec += ceili(1e6 / _runner.fps)
	Hooks.await_threads()
	# Games await these, to have a loading screen drawn for example.
	RenderingServer.frame_pre_draw.emit()
	RenderingServer.frame_post_draw.emit()
	_screen.update()
	if _witness:
		_witness.look(_runner.now / 60.0)
	_sounds.advance(1.0 / _runner.fps)
	if _job["watch"] and fmod(_runner.now, WATCH_INTERVAL) == 0.0:
		channel.send("motion", {"things": _places()})
	if _job["clip_interval"] and _runner.now >= _next_clip_frame:
		var before := Watchdog.processor_seconds()
		_clip_frame()
		# A scene that is slow to draw in software gets fewer frames. The first compiles shaders.
		var cost := (Watchdog.processor_seconds() - before) / SECONDS_PER_DRAW
		_next_clip_frame += (
			_job["clip_interval"] * (clampf(cost, 1, 8) if _next_clip_frame else 1.0)
		)


## Of what has the same name in every run, which a name that the engine made up is not.
func _places() -> Dictionary:
	var places := {}
	for node: Node in root.find_children("*", "", true, false):
		var is_placed := node is Node2D or node is Node3D or node is Control
		if is_placed and "@" not in str(node.get_path()) and places.size() < MAX_WATCHED * 2:
			var path := _runner.finder.path_of(node)
			places[path + ":position"] = _numbers(node.position)
			places[path + ":rotation"] = _numbers(node.rotation)
	return places


func _numbers(value: Variant) -> Array:
	if not (is_finite(value) if value is float else value.is_finite()):
		return []
	if value is float:
		return [value]
	return [value.x, value.y] if value is Vector2 else [value.x, value.y, value.z]


func _screenshot(name: String) -> void:
	var png := _picture(LARGEST_PICTURE).save_png_to_buffer()
	channel.send("screenshot", {"name": name, "data": Marshalls.raw_to_base64(png)})


func _clip_frame() -> void:
	var jpeg := _picture(CLIP_WIDTH).save_jpg_to_buffer(0.9)
	channel.send("clip", {"data": Marshalls.raw_to_base64(jpeg)})


func _picture(longest: float) -> Image:
	_screen.silence_renderer()
	RenderingServer.set_block_signals(true)
	RenderingServer.force_draw(false)
	RenderingServer.set_block_signals(false)
	var image := root.get_texture().get_image()
	var size := Vector2(image.get_size())
	if size[size.max_axis_index()] > longest:
		size *= longest / size[size.max_axis_index()]
		image.resize(ceili(size.x), ceili(size.y), Image.INTERPOLATE_TRILINEAR)
	return image
