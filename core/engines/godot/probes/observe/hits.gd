extends RefCounted
## Works out what lies over a control or cuts it off. The engine could say only by moving the mouse.

const Finder := preload("../playtest/finder.gd")
const Screen := preload("../play/screen.gd")
## Pixels that a box may stick out by, since text seldom fills it.
const SLACK: float = 4.0
const ARRANGERS: Array[String] = [
	"Control",
	"CenterContainer",
	"GridContainer",
	"HBoxContainer",
	"MarginContainer",
	"VBoxContainer"
]

var _root: Window
var _finder: Finder
## The visible controls that take the mouse, in the tree's order, and their boxes.
var _solid: Array[Control] = []
var _boxes: Array[Rect2] = []


func _init(root: Window, finder: Finder) -> void:
	_root = root
	_finder = finder


func add(control: Control) -> void:
	if control.get_mouse_filter_with_override() != Control.MOUSE_FILTER_IGNORE:
		_solid.append(control)
		_boxes.append(_finder.box_of(control))


func obstacle(control: Control, point: Vector2) -> String:
	if control is BaseButton and control.disabled:
		return "disabled"
	if not control.can_process():
		return "paused" if _root.get_tree().paused else "disabled"
	if not _root.get_visible_rect().has_point(point):
		return "covered" if _can_be_scrolled_to(control) else "off-screen"
	var is_hidden := not _opening(control).has_point(point) or _is_under_window(control, point)
	return "covered" if is_hidden or _covers(control, point) else ""


## What takes its clicks at that point, if a player sees nothing there and no code listens.
func unseen_cover(control: Control, point: Vector2) -> Control:
	var covers := _covers(control, point)
	return covers[-1] if covers and covers.all(_is_unseen) else null


## Any control that does so lies over the whole world.
func stops_clicks_at(point: Vector2) -> bool:
	for index: int in _solid.size():
		var control := _solid[index]
		if control.mouse_filter == Control.MOUSE_FILTER_STOP and _boxes[index].has_point(point):
			if control is not SubViewportContainer and _opening(control).has_point(point):
				return true
	return false


## Whether part of its text is cut off, and not on purpose.
func clips(control: Control) -> bool:
	if _can_be_scrolled_to(control) or control is LineEdit or control is TextEdit:
		return false
	var written := Rect2(Vector2.ZERO, control.size)
	if control is RichTextLabel:
		var overflows: bool = control.get_content_height() > control.size.y + SLACK
		if overflows and not control.scroll_active and control.clip_contents:
			return true
		written.size = written.size.min(
			Vector2(control.get_content_width(), control.get_content_height())
		)
		written = written.intersection(_written_lines(control))
	elif control.text_overrun_behavior != TextServer.OVERRUN_NO_TRIMMING:
		return false
	elif control is Label:
		var lines: int = control.get_line_count()
		var shows_all: bool = control.max_lines_visible < 0 and control.visible_characters < 0
		if shows_all and control.get_visible_line_count() < lines:
			return true
		written = _letters(control)
		if control.clip_text and written.size.x > control.size.x + SLACK:
			return true
	var box := control.get_global_transform_with_canvas() * written
	return box.has_area() and not control.get_viewport_rect().grow(SLACK).encloses(box)


func ancestor(node: Node, type: String) -> Node:
	while node is CanvasItem and not node.is_class(type):
		node = node.get_parent()
	return node if node is CanvasItem else null


## From its first letter to its last. A label is often far wider than its text.
func _letters(label: Label) -> Rect2:
	var first := label.get_character_bounds(0)
	var last := label.get_character_bounds(label.get_total_character_count() - 1)
	return first.merge(last) if first.has_area() and last.has_area() else Rect2()


## Without the blank lines that tags on lines of their own leave above and below.
func _written_lines(label: RichTextLabel) -> Rect2:
	var text := label.get_parsed_text()
	var first := label.get_character_line(text.length() - text.strip_edges(true, false).length())
	var after := label.get_character_line(text.strip_edges(false, true).length() - 1) + 1
	var top := label.get_line_offset(maxi(first, 0))
	var has_more := 0 < after and after < label.get_line_count()
	var bottom := label.get_line_offset(after) if has_more else label.size.y
	return Rect2(0, top, label.size.x, maxf(bottom - top, 0))


## By a scroll bar, or by a camera, which moves all that is in the world.
func _can_be_scrolled_to(control: Control) -> bool:
	var has_camera := control.get_viewport().get_camera_2d() != null
	if has_camera and control.get_canvas_layer_node() == null:
		return true
	return ancestor(control, "ScrollContainer") != null


## What its ancestors leave of the window.
func _opening(control: Control) -> Rect2:
	var opening := _root.get_visible_rect()
	var above := control.get_parent_control()
	while above:
		if above.clip_contents:
			opening = opening.intersection(_finder.box_of(above))
		above = above.get_parent_control()
	return opening


func _is_under_window(control: Control, point: Vector2) -> bool:
	var windows := _root.get_embedded_subwindows()
	for window: Window in windows.slice(windows.find(control.get_window()) + 1):
		var is_over := Rect2(window.position, window.size).has_point(point)
		var blocks := is_over or window.exclusive or window.popup_window
		if blocks and not window.mouse_passthrough:
			return true
	return false


func _is_unseen(control: Control) -> bool:
	if control.has_connections("gui_input") or control.has_method("_gui_input"):
		return false
	if control is ColorRect and control.color.a < Screen.FAINTEST:
		return true
	var only_arranges := control.get_class() in ARRANGERS and not control.has_method("_draw")
	return control is not BaseButton and (only_arranges or Screen.is_faint(control))


## One that ignores the mouse is its own cover.
func _covers(control: Control, point: Vector2) -> Array[Control]:
	var own := _solid.find(control)
	if own < 0:
		return [control]
	var found: Array[Control] = []
	for index: int in _solid.size():
		if index == own or not _boxes[index].has_point(point):
			continue
		var other := _solid[index]
		var above := _layer(other) - _layer(control)
		if above < 0 or (above == 0 and index < own) or other.has_method("_has_point"):
			continue
		var passes_on := (
			other.mouse_filter == Control.MOUSE_FILTER_PASS or control is not BaseButton
		)
		var is_part := passes_on and control.is_ancestor_of(other)
		if not is_part and other.get_viewport() == control.get_viewport():
			if _opening(other).has_point(point):
				found.append(other)
	return found


func _layer(control: Control) -> int:
	var layer := control.get_canvas_layer_node()
	return layer.layer if layer else 0
