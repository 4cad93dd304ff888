extends RefCounted
## Takes pictures of a game that has a display. Drawing in software is slow, so nothing is drawn
## between them, and what only the renderer moves is caught up for each.

const Screen := preload("screen.gd")
const LARGEST_PICTURE: float = 1920.0
const CLIP_WIDTH: float = 480.0
## Particles and viewports are updated only once a frame has shown them.
const DRAWS: int = 2
## For lighting and smoothing that build on earlier frames.
const DRAWS_TO_CONVERGE: int = 8
## The most that the renderer moves particles by itself in one frame, in seconds.
const LONGEST_PARTICLE_STEP: float = 0.1

var _root: Window
var _screen: Screen
## Seconds of the game since the last picture.
var _undrawn: float = 0.0
## For each GPU emitter, the seconds that it has run without being drawn.
var _emitters: Dictionary[Node, float] = {}
var _drawn_emitters: Dictionary[Node, bool] = {}
var _png: String = ""


func _init(tree: SceneTree, screen: Screen) -> void:
	_root = tree.root
	_screen = screen
	RenderingServer.render_loop_enabled = false
	tree.node_added.connect(_on_added)
	tree.node_removed.connect(_on_removed)


## Call it for every frame, and with 0 when the game may have changed within one.
func advance(seconds: float) -> void:
	_png = ""
	_undrawn += seconds
	for emitter: Node in _emitters:
		var has_begun: bool = emitter.emitting or _emitters[emitter] or emitter in _drawn_emitters
		if has_begun and emitter.can_process():
			_emitters[emitter] += seconds


## In base 64, as is `clip_frame`.
func png() -> String:
	if not _png:
		var image := _picture(LARGEST_PICTURE, DRAWS_TO_CONVERGE if _converges() else DRAWS)
		_png = Marshalls.raw_to_base64(image.save_png_to_buffer())
	return _png


func clip_frame() -> String:
	var has_new_emitters := _emitters.size() > _drawn_emitters.size()
	var image := _picture(CLIP_WIDTH, DRAWS if has_new_emitters else 1)
	return Marshalls.raw_to_base64(image.save_jpg_to_buffer(0.9))


func draw(draws: int) -> Image:
	_screen.silence_renderer()
	_catch_up_particles()
	RenderingServer.set_block_signals(true)
	for each: int in draws:
		RenderingServer.force_draw(false, _undrawn)
		_undrawn = 0.0
	RenderingServer.set_block_signals(false)
	var image := _root.get_texture().get_image()
	if _root.use_hdr_2d:
		image.convert(Image.FORMAT_RGBA8)
		image.linear_to_srgb()
	return image


func _picture(longest: float, draws: int) -> Image:
	var image := draw(draws)
	var size := Vector2(image.get_size())
	if size[size.max_axis_index()] > longest:
		size *= longest / size[size.max_axis_index()]
		image.resize(ceili(size.x), ceili(size.y), Image.INTERPOLATE_TRILINEAR)
	return image


func _catch_up_particles() -> void:
	for emitter: Node in _emitters:
		var seconds := _emitters[emitter]
		if not seconds:
			continue
		if emitter in _drawn_emitters:
			seconds -= minf(_undrawn, LONGEST_PARTICLE_STEP)
		# After two lifetimes, a burst is over and a stream looks as it always will.
		emitter.request_particles_process(
			clampf(seconds * emitter.speed_scale, 0.0, emitter.lifetime * 2)
		)
		_emitters[emitter] = 0.0
		_drawn_emitters[emitter] = true


func _converges() -> bool:
	var camera := _root.get_camera_3d()
	if camera == null:
		return false
	var environment := camera.environment if camera.environment else camera.get_world_3d().environment
	var gathers := environment and (environment.sdfgi_enabled or environment.volumetric_fog_enabled)
	return gathers or _root.use_taa


func _on_added(node: Node) -> void:
	if node is GPUParticles2D or node is GPUParticles3D:
		_emitters[node] = 0.0


func _on_removed(node: Node) -> void:
	_emitters.erase(node)
	_drawn_emitters.erase(node)
