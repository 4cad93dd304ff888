@tool
extends VBoxContainer
## Two pictures side by side, cut to where they differ. A click opens both whole.

const Api := preload("../server/api.gd")
const Pictures := preload("pictures.gd")
const Ui := preload("ui.gd")
const Words := preload("../locale/words.gd")
const HEIGHT: float = 104.0
## They are compared at no more than this width, since a script reads pixels slowly.
const COMPARED_WIDTH: float = 192.0
const TOLERANCE: float = 0.04
## The least share of each side that is shown, so that one can tell where it is.
const LEAST_SHOWN: float = 0.25

var _buttons: Array[Button] = []
var _images: Array[Image] = []
var _caption := Ui.note()


## The room is taken at once, so that nothing moves when the pictures arrive.
func _init(api: Api, routes: Array, caption: String = "", cut: bool = true) -> void:
	var sides := Ui.row()
	for title: String in [Words.t("Before"), Words.t("After")]:
		var button := Pictures.thumbnail(null, _enlarge)
		button.custom_minimum_size = Vector2(0, Ui.px(HEIGHT))
		button.tooltip_text = title
		_buttons.append(button)
		sides.add_child(Ui.wide(Ui.column([Ui.label(title, "quiet"), button])))
	Ui.say(_caption, caption, "quiet")
	Ui.holding(self, [sides, _caption])
	_load(api, routes, cut)


func _load(api: Api, routes: Array, cut: bool) -> void:
	for route: String in routes:
		_images.append(Pictures.decoded((await api.fetch(route)).bytes))
	var area := Rect2i()
	if cut and null not in _images and _images[0].get_size() == _images[1].get_size():
		area = _differing_area()
		if _images[0].get_data() == _images[1].get_data():
			Ui.say(_caption, Words.t("These two look the same."), "quiet")
	for side: int in _images.size():
		if _images[side]:
			var shown := _images[side].get_region(area) if area.has_area() else _images[side]
			_buttons[side].icon = Pictures.texture_of(shown)


func _differing_area() -> Rect2i:
	var whole := Vector2(_images[0].get_size())
	var grid := Vector2i((whole * minf(1.0, COMPARED_WIDTH / whole.x)).ceil())
	var small: Array[Image] = [_images[0].duplicate(), _images[1].duplicate()]
	for image: Image in small:
		image.resize(grid.x, grid.y, Image.INTERPOLATE_LANCZOS)
	var found := Rect2()
	for y: int in grid.y:
		for x: int in grid.x:
			var by := small[0].get_pixel(x, y) - small[1].get_pixel(x, y)
			if absf(by.r) + absf(by.g) + absf(by.b) > TOLERANCE:
				found = found.merge(Rect2(x, y, 1, 1)) if found.has_area() else Rect2(x, y, 1, 1)
	if not found.has_area():
		return Rect2i()
	var middle := found.get_center() / Vector2(grid) * whole
	var extent := (found.size * 1.3 / Vector2(grid)).clampf(LEAST_SHOWN, 1.0) * whole
	return Rect2((middle - extent / 2.0).clamp(Vector2.ZERO, whole - extent), extent)


func _enlarge() -> void:
	Pictures.enlarge(self, _images.filter(func(image: Image) -> bool: return image != null))
