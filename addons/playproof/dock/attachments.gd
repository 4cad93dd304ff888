@tool
extends HFlowContainer
## The images that go with the next message, and where they come from.

const Marking := preload("marking.gd")
const Pictures := preload("pictures.gd")
const Studio := preload("../studio.gd")
const Ui := preload("ui.gd")
const Words := preload("../locale/words.gd")
const FORMATS: String = "*.png, *.jpg, *.jpeg, *.webp, *.svg"
const MAX_IMAGES: int = 8
const LONGEST_SIDE: float = 2048.0

## As the API takes them.
var images: Array[Dictionary] = []
var _studio: Studio


func _init(studio: Studio) -> void:
	_studio = studio


func menu() -> MenuButton:
	var sources := {
		Words.t("2D viewport"): _add_viewport.bind("2D"),
		Words.t("3D viewport"): _add_viewport.bind("3D"),
		Words.t("Frame of the running game"): add_frame,
		Words.t("Resource…"): EditorInterface.popup_quick_open.bind(add_resource, [&"Resource"]),
		Words.t("File…"): Ui.choose_file.bind(self, [FORMATS], add_file),
		Words.t("Clipboard"): add_clipboard,
	}
	return Ui.menu(Words.t("Attach an image"), "Image", sources)


func add_clipboard() -> void:
	var has_one := DisplayServer.clipboard_has_image()
	_add("clipboard", DisplayServer.clipboard_get_image() if has_one else null)


func add_file(file: String) -> void:
	_add(file.get_file(), Pictures.decoded(FileAccess.get_file_as_bytes(file)))


func add_frame() -> void:
	var answer := await _studio.game.ask("frame")
	_add("running game", Pictures.decoded(answer.get("png", PackedByteArray())))


func add_resource(path: String) -> void:
	if not path:
		return
	var texture := load(path) as Texture2D if ResourceLoader.exists(path) else null
	if texture:
		_add(path.trim_prefix("res://"), texture.get_image())
	else:
		EditorInterface.get_resource_previewer().queue_resource_preview(
			path, self, "_on_preview", 0
		)


func clear() -> void:
	images = []
	Ui.clear(self)


func _on_preview(path: String, preview: Texture2D, _small: Texture2D, _data: Variant) -> void:
	_add(path.trim_prefix("res://"), preview.get_image() if preview else null)


func _add_viewport(screen: String) -> void:
	# A viewport that is not on the screen is not drawn.
	EditorInterface.set_main_screen_editor(screen)
	await get_tree().process_frame
	RenderingServer.force_draw(false)
	var is_flat := screen == "2D"
	var viewport := (
		EditorInterface.get_editor_viewport_2d()
		if is_flat
		else EditorInterface.get_editor_viewport_3d()
	)
	_add("%s viewport" % screen, viewport.get_texture().get_image())


func _add(title: String, original: Image) -> void:
	if original == null or original.is_empty():
		_studio.told.emit(Words.t("There is no image there."))
		return
	if images.size() >= MAX_IMAGES:
		_studio.told.emit(Words.t("A message takes at most %d images.") % MAX_IMAGES)
		return
	var image: Image = original.duplicate()
	image.decompress()
	image.convert(Image.FORMAT_RGBA8)
	var whole := Vector2(image.get_size())
	var shrunk := (whole * minf(1.0, LONGEST_SIDE / maxf(whole.x, whole.y))).ceil()
	image.resize(int(shrunk.x), int(shrunk.y), Image.INTERPOLATE_TRILINEAR)
	var content := Marshalls.raw_to_base64(image.save_png_to_buffer())
	var entry := {"name": title, "content": content, "marks": []}
	var shown := Pictures.thumbnail(image, _mark.bind(entry, image))
	shown.tooltip_text = Words.t("Mark %s") % title
	var chip := Ui.row([shown])
	chip.add_child(Ui.tool(Words.t("Remove"), _remove.bind(entry, chip), "Close"))
	_studio.told.emit("")
	images.append(entry)
	add_child(chip)


func _remove(entry: Dictionary, chip: Control) -> void:
	images.erase(entry)
	chip.queue_free()


func _mark(entry: Dictionary, image: Image) -> void:
	var canvas: Marking = Pictures.fitted(Marking.new(), image)
	canvas.marks = entry["marks"].duplicate(true)
	var shapes := {
		"arrow": Words.t("Arrow"), "circle": Words.t("Circle"), "rectangle": Words.t("Rectangle")
	}
	var tools := Ui.row()
	var group := ButtonGroup.new()
	for shape: String in shapes:
		var choice := Ui.button(shapes[shape], canvas.set.bind("shape", shape))
		choice.toggle_mode = true
		choice.button_group = group
		choice.button_pressed = shape == canvas.shape
		tools.add_child(choice)
	tools.add_child(Ui.button(Words.t("Undo"), canvas.take_back, "UndoRedo"))
	var keep := func() -> void: entry["marks"] = canvas.marks
	var title: String = Words.t("Mark %s") % entry["name"]
	Ui.confirm(self, title, Ui.column([tools, canvas]), Words.t("Keep marks"), keep)
