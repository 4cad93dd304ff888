@tool
extends TextureRect
## Drawing arrows, circles and rectangles on an image. Points are fractions of its size.

const Ui := preload("ui.gd")
const MAX_MARKS: int = 32
const INK := Color(1.0, 0.2, 0.3)

var marks: Array = []
var shape: String = "arrow"
var _drawing: bool = false


func _init() -> void:
	mouse_filter = Control.MOUSE_FILTER_STOP
	mouse_default_cursor_shape = Control.CURSOR_CROSS


func _gui_input(event: InputEvent) -> void:
	if event is not InputEventMouse:
		return
	var at: Vector2 = (event.position / size).clampf(0.0, 1.0)
	if _drawing:
		marks[-1]["end"] = [at.x, at.y]
	if event is InputEventMouseButton and event.button_index == MOUSE_BUTTON_LEFT:
		if _drawing and marks[-1]["start"] == marks[-1]["end"]:
			marks.pop_back()
		_drawing = event.pressed and marks.size() < MAX_MARKS
		if _drawing:
			marks.append({"shape": shape, "start": [at.x, at.y], "end": [at.x, at.y]})
	queue_redraw()


func _draw() -> void:
	var width := Ui.px(3)
	for mark: Dictionary in marks:
		var start := Vector2(mark["start"][0], mark["start"][1]) * size
		var end := Vector2(mark["end"][0], mark["end"][1]) * size
		if mark["shape"] == "rectangle":
			draw_rect(Rect2(start, end - start).abs(), INK, false, width)
		elif mark["shape"] == "circle":
			var ring := PackedVector2Array()
			for step: int in 49:
				ring.append((start + end + Vector2.from_angle(TAU * step / 48) * (end - start)) / 2)
			draw_polyline(ring, INK, width, true)
		else:
			var barb := end.direction_to(start) * width * 6
			for tail: Vector2 in [start, end + barb.rotated(0.5), end + barb.rotated(-0.5)]:
				draw_line(tail, end, INK, width, true)


func take_back() -> void:
	marks.pop_back()
	queue_redraw()
