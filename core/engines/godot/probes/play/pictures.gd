extends RefCounted
## Takes pictures of a game that has a display. Nothing is drawn between them.

const Screen := preload("screen.gd")
const LARGEST_PICTURE: float = 1920.0
const CLIP_WIDTH: float = 480.0

var _root: Window
var _screen: Screen


func _init(root: Window, screen: Screen) -> void:
	_root = root
	_screen = screen
	RenderingServer.render_loop_enabled = false


## In base 64, as is `clip_frame`.
func png() -> String:
	return Marshalls.raw_to_base64(_picture(LARGEST_PICTURE).save_png_to_buffer())


func clip_frame() -> String:
	return Marshalls.raw_to_base64(_picture(CLIP_WIDTH).save_jpg_to_buffer(0.9))


func _picture(longest: float) -> Image:
	_screen.silence_renderer()
	RenderingServer.set_block_signals(true)
	RenderingServer.force_draw(false)
	RenderingServer.set_block_signals(false)
	var image := _root.get_texture().get_image()
	var size := Vector2(image.get_size())
	if size[size.max_axis_index()] > longest:
		size *= longest / size[size.max_axis_index()]
		image.resize(ceili(size.x), ceili(size.y), Image.INTERPOLATE_TRILINEAR)
	return image
