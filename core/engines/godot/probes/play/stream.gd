extends RefCounted
## Draws frames for a person who is playing. Only the renderer is told to draw less, so the game
## cannot notice, and the person's steps replay at full size.

const Hooks := preload("res://.playproof/hooks.gd")
const Pictures := preload("pictures.gd")
const QUALITY: float = 0.8
## In pixels. Such a game is much enlarged on the page, and a JPEG's smudges would be too.
const LARGEST_PIXEL_ART: int = 480 * 270
const SMALL_SHADOWS: int = 1024
const COSTLY_EFFECTS: Array[String] = [
	"ssao_enabled",
	"ssil_enabled",
	"ssr_enabled",
	"sdfgi_enabled",
	"glow_enabled",
	"volumetric_fog_enabled",
]

var _root: Window
var _pictures: Pictures
var _is_plain: bool = false


func _init(tree: SceneTree, pictures: Pictures) -> void:
	_root = tree.root
	_pictures = pictures
	# Nobody sees the window, and copying each frame to it costs as much as drawing a simple one.
	RenderingServer.viewport_attach_to_screen(
		_root.get_viewport_rid(), Rect2(), DisplayServer.INVALID_WINDOW_ID
	)
	RenderingServer.viewport_set_update_mode(
		_root.get_viewport_rid(), RenderingServer.VIEWPORT_UPDATE_ALWAYS
	)


func frame(longest: float, plain: bool) -> Dictionary:
	var viewport := _root.get_viewport_rid()
	var shown := _root.get_visible_rect().size
	var stretch := _root.get_stretch_transform()
	var full := (shown * stretch.get_scale()).round()
	var size := (full * minf(1.0, longest / full[full.max_axis_index()])).round().maxf(2.0)
	RenderingServer.viewport_set_size(viewport, int(size.x), int(size.y))
	RenderingServer.viewport_set_global_canvas_transform(
		viewport, (stretch * _root.global_canvas_transform).scaled(size / full)
	)
	if plain and not _is_plain:
		_is_plain = true
		_drop_finery(viewport)
	var image := _draw_plainly() if plain else _pictures.draw(1)
	var is_pixel_art := size == full and size.x * size.y <= LARGEST_PIXEL_ART
	var file := image.save_png_to_buffer() if is_pixel_art else image.save_jpg_to_buffer(QUALITY)
	return {
		"image": Marshalls.raw_to_base64(file),
		"size": [shown.x, shown.y],
		"captures_mouse": Hooks.mouse_mode == Input.MOUSE_MODE_CAPTURED,
	}


## The game stands still meanwhile, so it never sees its effects turned off.
func _draw_plainly() -> Image:
	var camera := _root.get_camera_3d()
	var environment := _root.find_world_3d().environment
	if camera and camera.environment:
		environment = camera.environment
	var effects := COSTLY_EFFECTS.filter(environment.get) if environment else []
	for effect: String in effects:
		environment.set(effect, false)
	var image := _pictures.draw(1)
	for effect: String in effects:
		environment.set(effect, true)
	return image


## In software these cost as much at any size, or several times the rest.
func _drop_finery(viewport: RID) -> void:
	RenderingServer.viewport_set_msaa_3d(viewport, RenderingServer.VIEWPORT_MSAA_DISABLED)
	RenderingServer.viewport_set_screen_space_aa(
		viewport, RenderingServer.VIEWPORT_SCREEN_SPACE_AA_DISABLED
	)
	RenderingServer.viewport_set_positional_shadow_atlas_size(viewport, SMALL_SHADOWS, true)
	RenderingServer.directional_shadow_atlas_set_size(SMALL_SHADOWS, true)
	RenderingServer.directional_soft_shadow_filter_set_quality(RenderingServer.SHADOW_QUALITY_HARD)
	RenderingServer.positional_soft_shadow_filter_set_quality(RenderingServer.SHADOW_QUALITY_HARD)
