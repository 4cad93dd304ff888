extends RefCounted
## Finds nodes by name, path or visible text, and says where on the screen they are.

const MAX_CHOICES: int = 4
## Where a player would try a button, in turn.
const BUTTON_PARTS: Array[Vector2] = [Vector2(0.5, 0.5), Vector2(0.15, 0.5), Vector2(0.85, 0.5)]

## Why the last search found nothing.
var problem: String = ""
var _tree: SceneTree


func _init(tree: SceneTree) -> void:
	_tree = tree


## All of the nodes that a name or the end of a path could mean. A whole path means just one.
func matching(wanted: String) -> Array[Node]:
	var found: Array[Node] = []
	for base: Node in [_tree.current_scene, _tree.root]:
		var node: Node = base.get_node_or_null(wanted) if base else null
		if node and not node.is_queued_for_deletion():
			return [node]
	var ending := wanted.trim_prefix("%")
	if ending.ends_with("/") or ending.is_empty():
		return found
	for node: Node in _tree.root.find_children(ending.get_file(), "", true, false):
		var fits := "/" not in ending or str(node.get_path()).ends_with("/" + ending)
		if fits and not node.is_queued_for_deletion():
			found.append(node)
	return found


func node(wanted: String) -> Node:
	return _only(matching(wanted), wanted, false)


## What a player would take `wanted` to mean: something visible, by its name or else its text.
func target(wanted: String) -> Node:
	var named := matching(wanted)
	var found := named.filter(is_shown)
	if found.is_empty() or not found.any(_is_button):
		var labelled := _labelled(wanted)
		found = labelled if found.is_empty() or labelled.any(_is_button) else found
	if found.any(_is_button):
		found = found.filter(_is_button)
	if found.is_empty() and named:
		problem = "%s is hidden." % path_of(named[0])
		return null
	return _only(found, wanted, true)


func is_shown(item: Node) -> bool:
	if not (item is CanvasItem or item is Node3D) or not item.is_visible_in_tree():
		return false
	return item.get_window().visible


## The shortest way to name it in a playtest.
func name_of(item: Node) -> String:
	for name: String in [str(item.name), text_of(item).validate_node_name(), path_of(item)]:
		if name and "@" not in name and target(name) == item:
			return name
	return ""


func path_of(item: Node) -> String:
	var scene := _tree.current_scene
	return str(scene.get_path_to(item) if scene and scene.is_ancestor_of(item) else item.get_path())


func text_of(item: Node) -> String:
	if item is RichTextLabel:
		return item.get_parsed_text().strip_edges()
	var text: Variant = item.get("text")
	return item.atr(text).strip_edges() if text is String else ""


func visible_texts() -> PackedStringArray:
	var texts := PackedStringArray()
	for item: Node in _everything():
		if is_shown(item) and text_of(item) and is_in_window(item):
			texts.append(text_of(item))
	return texts


## True where that cannot be told, as in a viewport that is shown on a texture.
func is_in_window(item: Node) -> bool:
	var window := _tree.root.get_visible_rect()
	if item is Control:
		var box := box_of(item)
		return not box.is_finite() or window.intersects(box, true)
	return item.get_viewport() != _tree.root or window.has_point(point_of(item))


func box_of(control: Control) -> Rect2:
	if control.get_viewport() == _tree.root:
		return control.get_global_transform_with_canvas() * Rect2(Vector2.ZERO, control.size)
	var corner := point_of(control, Vector2.ZERO)
	return Rect2(corner, point_of(control, Vector2.ONE) - corner).abs()


## In the game's own coordinates. `part` picks a point of a control; the default is its middle.
func point_of(item: Node, part := Vector2(0.5, 0.5)) -> Vector2:
	var viewport := item.get_viewport()
	var point := Vector2.INF
	if item is CanvasItem:
		var local: Vector2 = item.size * part if item is Control else Vector2.ZERO
		if item is TouchScreenButton and item.texture_normal:
			local = item.texture_normal.get_size() * part
		point = item.get_global_transform_with_canvas() * local
	elif viewport.get_camera_3d():
		var camera := viewport.get_camera_3d()
		if not camera.is_position_behind(item.global_position):
			point = camera.unproject_position(item.global_position)
	while viewport != _tree.root:
		var outer := viewport.get_parent()
		point = viewport.get_final_transform() * point
		if viewport is Window:
			point += Vector2(viewport.position)
		elif outer is SubViewportContainer:
			point *= outer.stretch_shrink if outer.stretch else 1
			point = outer.get_global_transform_with_canvas() * point
		else:
			return Vector2.INF
		viewport = _tree.root if viewport is Window else outer.get_viewport()
	return point


## Why a click could not reach it, as far as that shows without moving the mouse.
func obstacle(item: Node) -> String:
	if not _tree.root.get_visible_rect().has_point(point_of(item)):
		return "%s is off the screen." % path_of(item)
	if item is BaseButton and item.disabled:
		return "%s is disabled." % path_of(item)
	if item is BaseButton and not item.can_process():
		return "%s is paused, so it takes no input." % path_of(item)
	if item is BaseButton and item.mouse_filter == Control.MOUSE_FILTER_IGNORE:
		return "%s ignores the mouse." % path_of(item)
	return ""


## What would take a click in its place. The engine is asked, so the mouse has to be over it.
func cover(item: Node) -> String:
	for window: Window in _tree.root.get_embedded_subwindows():
		var over := Rect2(window.position, window.size).has_point(point_of(item))
		var blocks := over or window.exclusive or window.popup_window
		if blocks and item.get_window() == _tree.root:
			return "%s is covered by the window %s." % [path_of(item), path_of(window)]
	var top := item.get_viewport().gui_get_hovered_control()
	if top == item or (top == null and item is not BaseButton):
		return ""
	if top == null:
		return "The mouse cannot reach %s. It may be scrolled out of view." % path_of(item)
	if item is not BaseButton and (top.is_ancestor_of(item) or not _stops_clicks(top, null)):
		return ""
	if item.is_ancestor_of(top) and not (item is BaseButton and _stops_clicks(top, item)):
		return ""
	return "%s is covered by %s (%s)." % [path_of(item), path_of(top), top.get_class()]


func _stops_clicks(control: Node, below: Node) -> bool:
	while control is Control and control != below:
		if control.mouse_filter == Control.MOUSE_FILTER_STOP:
			return true
		control = control.get_parent()
	return false


func _is_button(item: Node) -> bool:
	return item is BaseButton


func _everything() -> Array[Node]:
	return _tree.root.find_children("*", "", true, false)


func _labelled(text: String) -> Array[Node]:
	var found: Array[Node] = []
	for item: Node in _tree.root.find_children("*", "Control", true, false):
		if is_shown(item) and text_of(item).nocasecmp_to(text) == 0:
			found.append(item)
	return found


func _only(found: Array, wanted: String, by_text: bool) -> Node:
	if found.size() == 1:
		return found[0]
	if found:
		var paths := ", ".join(found.slice(0, MAX_CHOICES).map(path_of))
		problem = '%d nodes match "%s". Give a path: %s.' % [found.size(), wanted, paths]
		return null
	var names := visible_texts() if by_text else PackedStringArray()
	for item: Node in _everything():
		if "@" not in item.name:
			names.append(path_of(item) if "/" in wanted else str(item.name))
	var scene := _tree.current_scene.scene_file_path if _tree.current_scene else "the game"
	var kind := "node or visible text" if by_text else "node"
	problem = 'There is no %s "%s" in %s.%s' % [kind, wanted, scene, _hint(wanted, names)]
	return null


func _hint(wanted: String, names: PackedStringArray) -> String:
	var nearest := ""
	var best := 0.6
	for name: String in names:
		var likeness := _likeness(wanted.to_lower(), name.to_lower())
		if likeness > best:
			nearest = name
			best = likeness
	return ' Did you mean "%s"?' % nearest if nearest else ""


## Shared pairs of letters miss two swapped letters in a short name, so single letters count too.
func _likeness(one: String, other: String) -> float:
	var left := other
	for letter: String in one:
		if letter in left:
			left = left.erase(left.find(letter))
	var shared := 2.0 * (other.length() - left.length()) / (one.length() + other.length())
	return shared * 0.75 + one.similarity(other) * 0.25
