@tool
extends VBoxContainer
## What to make, and of which of the selected resources.

const Sight := preload("../scenes/sight.gd")
const Ui := preload("ui.gd")
const Words := preload("../locale/words.gd")
const PRESETS: Array[String] = [
	"pickup", "confirm", "jump", "shoot", "hit", "explosion", "lose", "win", "ambient"
]
const OF_AN_IMAGE: Array[String] = ["reskin", "atlas", "animation"]
const SIZED: Array[String] = ["image", "ui_kit", "reskin", "atlas"]
const MAX_SOURCES: int = 8

var _make: OptionButton
var _name := Ui.line(Words.t("File name, such as coin"))
var _prompt := Ui.text_box(Words.t("What to make"))
var _actions := Ui.line(Words.t("Actions, such as idle, walk, jump"))
var _size := Ui.line(Words.t("Size, such as 64x64"))
var _grid := Ui.line(Words.t("Cells, such as 4x2"))
var _preset := Ui.options(Words.t("Preset"))
var _pixel_art := CheckBox.new()
var _transparent := CheckBox.new()
var _sources := Ui.column()
## By path, the grid of cells that its sprite has.
var _selected: Dictionary = {}


func _init() -> void:
	var kinds := {
		"image": Words.t("Image"),
		"reskin": Words.t("Reskin"),
		"atlas": Words.t("Atlas variant"),
		"animation": Words.t("Animation"),
		"ui_kit": Words.t("UI kit"),
		"effect": Words.t("Sound effect"),
		"synth": Words.t("Retro sound"),
		"music": Words.t("Music"),
		"speech": Words.t("Speech"),
		"model": Words.t("3D model"),
	}
	_make = Ui.options(Words.t("Kind of asset"), kinds)
	for preset: String in PRESETS:
		_preset.add_item(preset)
	_pixel_art.text = Words.t("Pixel art")
	_transparent.text = Words.t("Transparent")
	_transparent.button_pressed = true
	Ui.holding(self, [Ui.row([_make, _name]), _sources, _prompt, _actions, _preset])
	Ui.holding(self, [Ui.row([_size, _grid]), Ui.flow([_transparent, _pixel_art])])
	_make.item_selected.connect(_show_fields.unbind(1))
	_show_fields()


## The editor has no one signal for what is selected among nodes and files.
func _process(_delta: float) -> void:
	if _sources.is_visible_in_tree() and _selection() != _selected:
		_list_sources()


## Why there are no orders, if so.
func problem() -> String:
	for field: LineEdit in [_size, _grid]:
		if field.visible and field.text.strip_edges() and not _pair(field):
			return Words.t("“%s” is not two numbers, such as 64x32.") % field.text
	if _make.get_selected_metadata() in OF_AN_IMAGE and not _chosen():
		return Words.t("Select an image in the FileSystem dock, or a node that shows one.")
	return ""


## As the API takes them: one for each source.
func orders() -> Array:
	var order := {"make": _make.get_selected_metadata(), "name": _name.text.to_snake_case()}
	if _preset.visible:
		order.merge({"preset": PRESETS[_preset.selected], "seed": randi()})
	else:
		order["prompt"] = _prompt.text
	if _pixel_art.visible:
		order["pixel_art"] = _pixel_art.button_pressed
	if _transparent.visible:
		order["transparent"] = _transparent.button_pressed
	if _size.visible and _pair(_size):
		order.merge({"width": _pair(_size).x, "height": _pair(_size).y})
	if _actions.visible:
		order["actions"] = Array(_actions.text.split(",", false)).map(
			func(action: String) -> Dictionary:
				return {"name": action.strip_edges().to_snake_case()}
		)
	return _chosen().map(_of_source.bind(order)) if _chosen() else [order]


func _of_source(path: String, order: Dictionary) -> Dictionary:
	var own := order.merged({"source": path})
	if not order["name"] or _chosen().size() > 1:
		var stem := path.get_file().get_basename().to_snake_case()
		var plain := RegEx.create_from_string("[^a-z0-9_-]").sub(stem, "", true).lstrip("_-")
		var ending: String = order["name"] if order["name"] else order["make"]
		own["name"] = "%s_%s" % [plain.left(30), ending] if plain else ending
	if _grid.visible:
		var cells: Vector2i = _pair(_grid) if _pair(_grid) else _selected[path]
		own.merge({"columns": cells.x, "rows": cells.y} if cells else {})
	return own


func _show_fields() -> void:
	var make: String = _make.get_selected_metadata()
	_preset.visible = make == "synth"
	_prompt.visible = make != "synth"
	_actions.visible = make == "animation"
	_size.visible = make in SIZED
	_grid.visible = make == "atlas"
	_pixel_art.visible = make in SIZED + OF_AN_IMAGE
	_transparent.visible = make == "image"
	_sources.visible = make in OF_AN_IMAGE or make == "ui_kit"
	_list_sources()


func _selection() -> Dictionary:
	var make: String = _make.get_selected_metadata()
	if make == "ui_kit":
		return Sight.selected_scene()
	return Sight.selected_images() if make in OF_AN_IMAGE else {}


func _list_sources() -> void:
	_selected = _selection()
	Ui.clear(_sources)
	for path: String in _selected.keys().slice(0, MAX_SOURCES):
		var box := CheckBox.new()
		box.text = path
		box.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
		box.button_pressed = true
		_sources.add_child(box)
	if not _selected and _make.get_selected_metadata() in OF_AN_IMAGE:
		var hint := Words.t("Select an image in the FileSystem dock, or a node that shows one.")
		_sources.add_child(Ui.label(hint, "quiet"))


func _chosen() -> Array:
	var boxes := _sources.get_children().filter(
		func(box: Node) -> bool: return box is CheckBox and box.button_pressed
	)
	return boxes.map(func(box: CheckBox) -> String: return box.text)


## Zero unless it holds two numbers, or one for both.
func _pair(field: LineEdit) -> Vector2i:
	var found := RegEx.create_from_string(r"^\s*(\d+)(?:\s*[xX×*, ]\s*(\d+))?\s*$").search(
		field.text
	)
	if found == null:
		return Vector2i.ZERO
	return Vector2i(
		int(found.get_string(1)), int(found.get_string(2 if found.get_string(2) else 1))
	)
