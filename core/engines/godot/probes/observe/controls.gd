extends RefCounted
## The texts on the screen, and what can be clicked.

const Finder := preload("../playtest/finder.gd")
const Hits := preload("hits.gd")
const Screen := preload("../play/screen.gd")
const MAX_TEXTS: int = 120
const MAX_WIDGETS: int = 80
const MAX_ITEMS: int = 12
const LONGEST_TEXT: int = 300
const PRESSES: Array[String] = ["pressed", "toggled", "button_down", "button_up", "gui_input"]

var omitted: int = 0
var _root: Window
var _finder: Finder
var _known: Dictionary
var _hits: Hits
var _written: Array[Node] = []
var _usable: Array[Node] = []
## How many of the visible buttons go by each word, as a name or as their text.
var _words: Dictionary[String, int] = {}


func _init(root: Window, finder: Finder, known: Dictionary) -> void:
	_root = root
	_finder = finder
	_known = known
	_hits = Hits.new(root, finder)


## Takes the visible nodes, in the tree's order.
func add(item: Node) -> void:
	if item is not Control:
		if item is Label3D:
			_written.append(item)
		elif item is CollisionObject2D or item is CollisionObject3D:
			if _takes_input(item, "input_event") and _finder.is_in_window(item):
				_usable.append(item)
	elif item.get_window().visible:
		_hits.add(item)
		if item is Label or item is RichTextLabel or item is Button or _is_field(item):
			_written.append(item)
		if _is_widget(item) and not _is_engines_own(item):
			_usable.append(item)
		if item is BaseButton:
			for word: String in {item.name.to_lower(): 0, _finder.text_of(item).to_lower(): 0}:
				_words[word] = _words.get(word, 0) + 1


func texts() -> Array[Dictionary]:
	var found: Array[Dictionary] = []
	for item: Node in _written:
		var text := _finder.text_of(item)
		if not (text and _finder.is_in_window(item)) or item is Control and Screen.is_faint(item):
			continue
		if found.size() == MAX_TEXTS:
			omitted += 1
			continue
		found.append({"text": text.left(LONGEST_TEXT), "name": _name_of(item)})
		if item is Control:
			found[-1].merge({"box": _box(_finder.box_of(item)), "clipped": _hits.clips(item)})
	return found


func widgets() -> Array[Dictionary]:
	var found: Array[Dictionary] = []
	for window: Window in _root.get_embedded_subwindows():
		if window is PopupMenu:
			found.append_array(_menu_items(window))
	for item: Node in _usable:
		if found.size() >= MAX_WIDGETS:
			omitted += 1
		elif _finder.point_of(item).is_finite():
			var widget := _widget(item)
			found.append_array(_items(item, widget) if _is_list(item) else [widget])
	return found


func _is_field(item: Node) -> bool:
	return item is LineEdit or item is TextEdit


func _is_list(item: Node) -> bool:
	return item is TabBar or item is ItemList


func _is_widget(control: Control) -> bool:
	if _is_field(control):
		return control.editable
	if control is BaseButton or control is Slider or control is Tree or _is_list(control):
		return true
	var takes_mouse := control.mouse_filter != Control.MOUSE_FILTER_IGNORE
	return takes_mouse and _takes_input(control, "gui_input")


## These dialogs hold nothing of the game's, and their tools reach for the disk and the screen.
func _is_engines_own(control: Control) -> bool:
	var window := control.get_window()
	if window is FileDialog:
		return control != window.get_cancel_button()
	return window.get_parent() is ColorPickerButton or _hits.ancestor(control, "ColorPicker")


func _takes_input(item: Node, event: String) -> bool:
	if item.get_script() and item.has_method("_" + event):
		return true
	return item.has_connections(event) and _handlers(item, [event]).any(_is_scripted)


func _handlers(item: Node, signals: Array[String]) -> Array[Callable]:
	var found: Array[Callable] = []
	for name: String in signals:
		if item.has_connections(name):
			for link: Dictionary in item.get_signal_connection_list(name):
				found.append(link["callable"])
	return found


func _is_scripted(handler: Callable) -> bool:
	var object := handler.get_object()
	return object is Script or (object != null and object.get_script() != null)


func _quits(handler: Callable) -> bool:
	var object := handler.get_object()
	if object is SceneTree:
		return handler.get_method() == &"quit"
	var script: Script = object.get_script() if object else null
	return script and str(handler.get_method()) in _known["quitting"].get(script.resource_path, [])


func _widget(item: Node) -> Dictionary:
	var widget := {"name": _name_of(item), "target": _target(item), "kind": "other"}
	if item is not Control:
		widget["obstacle"] = "covered" if _hits.stops_clicks_at(_finder.point_of(item)) else ""
		return widget
	widget["box"] = _box(_finder.box_of(item))
	widget["obstacle"] = _hits.obstacle(item, _finder.point_of(item))
	widget["focused"] = item.has_focus()
	if item is BaseButton:
		if widget["obstacle"] == "covered":
			widget.merge(_around_cover(item), true)
		var handlers := _handlers(item, PRESSES)
		var label := _finder.text_of(item)
		widget["kind"] = "button"
		widget["label"] = (label if label else item.tooltip_text).left(LONGEST_TEXT)
		widget["value"] = ("on" if item.button_pressed else "off") if item.toggle_mode else ""
		widget["quits"] = handlers.any(_quits)
		widget["handled"] = handlers or item.get_script() or item.toggle_mode or item is LinkButton
	elif _is_field(item):
		widget["kind"] = "field"
		widget["label"] = item.atr(item.placeholder_text).left(LONGEST_TEXT)
		widget["value"] = item.text.left(LONGEST_TEXT)
	elif item is Slider:
		widget["value"] = str(item.value)
	return widget


## A button whose middle is covered may be free to one side.
func _around_cover(button: BaseButton) -> Dictionary:
	for part: Vector2 in Finder.BUTTON_PARTS.slice(1):
		var point := _finder.point_of(button, part)
		if not _hits.obstacle(button, point):
			return {"obstacle": "", "target": [roundi(point.x), roundi(point.y)]}
	var cover := _hits.unseen_cover(button, _finder.point_of(button))
	return {"unseen_cover": _name_of(cover) if cover else ""}


## A tab bar or a list is a widget for each of its items.
func _items(list: Control, whole: Dictionary) -> Array[Dictionary]:
	var found: Array[Dictionary] = []
	var is_tabs := list is TabBar
	for index: int in mini(list.tab_count if is_tabs else list.item_count, MAX_ITEMS):
		var area: Rect2 = list.get_tab_rect(index) if is_tabs else list.get_item_rect(index)
		if not is_tabs:
			area.position.y -= list.get_v_scroll_bar().value
		if area.has_area() and Rect2(Vector2.ZERO, list.size).has_point(area.get_center()):
			var label: String = list.get_tab_title(index) if is_tabs else list.get_item_text(index)
			var point := _finder.point_of(list, area.get_center() / list.size)
			var item := _item(whole["name"], index, list.atr(label), point)
			found.append(item.merged({"obstacle": _hits.obstacle(list, point)}))
	return found


## The engine does not say where they are, so they are taken to be of one height.
func _menu_items(menu: PopupMenu) -> Array[Dictionary]:
	var found: Array[Dictionary] = []
	for index: int in mini(menu.item_count, MAX_ITEMS):
		if not (menu.is_item_separator(index) or menu.is_item_disabled(index)):
			var part := Vector2(0.5, (index + 0.5) / menu.item_count)
			var point := Vector2(menu.position) + Vector2(menu.size) * part
			found.append(_item(_name_of(menu), index, menu.atr(menu.get_item_text(index)), point))
	return found


func _item(list: String, index: int, label: String, point: Vector2) -> Dictionary:
	var target := [roundi(point.x), roundi(point.y)]
	return {"name": "%s[%d]" % [list, index], "label": label.left(LONGEST_TEXT), "target": target}


## The shortest words that Finder.target takes to mean just this. Asking it would be too slow.
func _target(item: Node) -> Variant:
	if item is BaseButton:
		for word: String in [item.name, _finder.text_of(item)]:
			var is_plain := word.length() <= 40 and word == word.validate_node_name()
			if word and is_plain and _words[word.to_lower()] == 1 and _is_free(word, item):
				return word
	var path := _finder.path_of(item)
	if "@" not in path:
		return path
	var point := _finder.point_of(item)
	return [roundi(point.x), roundi(point.y)]


func _is_free(word: String, item: Node) -> bool:
	for base: Node in [_root.get_tree().current_scene, _root]:
		if base and base.get_node_or_null(word) not in [null, item]:
			return false
	return not ("*" in word or "?" in word or "\n" in word)


## The number in a name that the engine made up depends on all that came before. A place does not.
func _name_of(item: Node) -> String:
	var path := _finder.path_of(item)
	if "@" not in path:
		return path
	var parent := item.get_parent()
	var own := "%s#%d" % [_kind(item), item.get_index(true)] if "@" in item.name else item.name
	return own if parent == _root.get_tree().current_scene else "%s/%s" % [_name_of(parent), own]


func _kind(item: Node) -> String:
	var file: String = item.get_script().resource_path if item.get_script() else ""
	return file.get_file().get_basename() if file.ends_with(".gd") else item.get_class()


func _box(box: Rect2) -> Variant:
	return [box.position.x, box.position.y, box.size.x, box.size.y] if box.is_finite() else null
