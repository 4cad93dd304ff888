@tool
extends "ui.gd"
## Images from the server, as thumbnails that open at full size.

const Api := preload("../server/api.gd")
const THUMBNAIL: Vector2 = Vector2(112, 64)


static func strip(api: Api, routes: Array) -> Control:
	var made := flow()
	for route: String in routes:
		_load(api, route, weakref(made))
	return made


static func thumbnail(image: Image, pressed: Callable) -> Button:
	var made := button("", pressed)
	made.icon = ImageTexture.create_from_image(image)
	made.expand_icon = true
	made.flat = true
	made.icon_alignment = HORIZONTAL_ALIGNMENT_CENTER
	made.custom_minimum_size = THUMBNAIL * EditorInterface.get_editor_scale()
	for state: String in ["normal", "hover", "pressed", "focus"]:
		made.add_theme_color_override("icon_%s_color" % state, Color.WHITE)
	return made


## Fits an image into a dialog.
static func fitted(shown: TextureRect, image: Image) -> TextureRect:
	var room := EditorInterface.get_base_control().size * 0.7
	var size := Vector2(image.get_size())
	shown.texture = ImageTexture.create_from_image(image)
	shown.expand_mode = TextureRect.EXPAND_IGNORE_SIZE
	shown.custom_minimum_size = size * minf(minf(room.x / size.x, room.y / size.y), 8.0)
	shown.size_flags_horizontal = Control.SIZE_SHRINK_CENTER
	shown.size_flags_vertical = Control.SIZE_SHRINK_CENTER
	return shown


## Null if it is of no format that the server sends.
static func decoded(bytes: PackedByteArray) -> Image:
	var image := Image.new()
	match bytes.slice(0, 2).hex_encode():
		"8950":
			image.load_png_from_buffer(bytes)
		"ffd8":
			image.load_jpg_from_buffer(bytes)
		"5249":
			image.load_webp_from_buffer(bytes)
	return null if image.is_empty() else image


static func _load(api: Api, route: String, into: WeakRef) -> void:
	var image := decoded((await api.fetch(route)).bytes)
	var parent: Control = into.get_ref()
	if image and parent:
		parent.add_child(thumbnail(image, _enlarge.bind(parent, image)))


static func _enlarge(parent: Control, image: Image) -> void:
	var content := column([fitted(TextureRect.new(), image)])
	var dialog := confirm(parent, "Playproof", content, Words.t("Close"), func() -> void: pass)
	dialog.get_cancel_button().hide()
