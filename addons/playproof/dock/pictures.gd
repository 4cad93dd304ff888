@tool
extends "ui.gd"
## Images from the server, as thumbnails that open at full size.

const Api := preload("../server/api.gd")
const THUMBNAIL: Vector2 = Vector2(112, 64)
const SHARP_SIDE: int = 200


static func strip(api: Api, routes: Array) -> Control:
	var made := flow()
	for route: String in routes:
		_load(api, route, weakref(made))
	return made


static func thumbnail(image: Image, pressed: Callable) -> Button:
	var made := button("", pressed)
	made.icon = texture_of(image) if image else null
	made.expand_icon = true
	made.flat = true
	made.texture_filter = CanvasItem.TEXTURE_FILTER_LINEAR_WITH_MIPMAPS
	made.icon_alignment = HORIZONTAL_ALIGNMENT_CENTER
	made.custom_minimum_size = THUMBNAIL * EditorInterface.get_editor_scale()
	for state: String in ["normal", "hover", "pressed", "focus"]:
		made.add_theme_color_override("icon_%s_color" % state, Color.WHITE)
	return made


## Small images stay crisp when they are shown larger, and large ones smooth when smaller.
static func texture_of(image: Image) -> Texture2D:
	var shown: Image = image.duplicate()
	var longest := maxi(image.get_width(), image.get_height())
	if longest < SHARP_SIDE:
		var size := image.get_size() * ceili(float(SHARP_SIDE) / longest)
		shown.resize(size.x, size.y, Image.INTERPOLATE_NEAREST)
	shown.generate_mipmaps()
	return ImageTexture.create_from_image(shown)


static func enlarge(parent: Control, images: Array) -> void:
	var sides := row()
	for image: Image in images:
		sides.add_child(fitted(TextureRect.new(), image, 1.0 / images.size()))
	inform(parent, "Playproof", column([sides]))


## Fits an image into its `share` of a dialog's width.
static func fitted(shown: TextureRect, image: Image, share: float = 1.0) -> TextureRect:
	var room := EditorInterface.get_base_control().size * Vector2(0.8 * share, 0.7)
	var size := Vector2(image.get_size())
	shown.texture = ImageTexture.create_from_image(image)
	shown.expand_mode = TextureRect.EXPAND_IGNORE_SIZE
	shown.custom_minimum_size = size * minf(minf(room.x / size.x, room.y / size.y), 8.0)
	shown.size_flags_horizontal = Control.SIZE_SHRINK_CENTER
	shown.size_flags_vertical = Control.SIZE_SHRINK_CENTER
	return shown


## Null if it is not PNG, JPEG, WebP or SVG.
static func decoded(bytes: PackedByteArray) -> Image:
	var image := Image.new()
	match bytes.slice(0, 2).hex_encode():
		"8950":
			image.load_png_from_buffer(bytes)
		"ffd8":
			image.load_jpg_from_buffer(bytes)
		"5249":
			image.load_webp_from_buffer(bytes)
		"3c73", "3c3f":
			image.load_svg_from_buffer(bytes)
	return null if image.is_empty() else image


static func _load(api: Api, route: String, into: WeakRef) -> void:
	var image := decoded((await api.fetch(route)).bytes)
	var parent: Control = into.get_ref()
	if image and parent:
		parent.add_child(thumbnail(image, enlarge.bind(parent, [image])))
