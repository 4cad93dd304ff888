extends RefCounted
## Tells visibility notifiers when they are on the screen. The renderer does that as it draws, and
## here it draws seldom or never.

## The game's calls of is_on_screen() are rewritten to ask whether it is there.
const ON_SCREEN := &"_on_screen"
const FAINTEST: float = 0.05
const ENABLED_MODES: Array[Node.ProcessMode] = [
	Node.PROCESS_MODE_INHERIT, Node.PROCESS_MODE_ALWAYS, Node.PROCESS_MODE_WHEN_PAUSED
]

var _notifiers: Dictionary[Node, bool] = {}


func _init(tree: SceneTree) -> void:
	tree.node_added.connect(_on_added)


## Whether its viewport shows any of this Rect2 or AABB, which is in the node's own coordinates.
static func sees(node: Node, box: Variant) -> bool:
	var viewport := node.get_viewport()
	if node is CanvasItem:
		var rect: Rect2 = node.get_global_transform_with_canvas() * box
		return viewport.get_visible_rect().intersects(rect, true)
	if viewport.get_camera_3d() == null:
		return false
	var space: AABB = node.global_transform * box
	for plane: Plane in viewport.get_camera_3d().get_frustum():
		if plane.is_point_over(space.get_support(-plane.normal)):
			return false
	return true


static func is_faint(item: CanvasItem) -> bool:
	var opacity := item.self_modulate.a
	var node: Node = item
	while node is CanvasItem:
		opacity *= node.modulate.a
		node = node.get_parent()
	return opacity < FAINTEST


func update() -> void:
	for notifier: Variant in _notifiers.keys():
		if not (is_instance_valid(notifier) and notifier.is_inside_tree()):
			continue
		var box: Variant = notifier.rect if notifier is Node2D else notifier.aabb
		var seen: bool = notifier.is_visible_in_tree() and sees(notifier, box)
		if seen == notifier.has_meta(ON_SCREEN):
			continue
		notifier.set_meta(ON_SCREEN, true if seen else null)
		notifier.emit_signal("screen_entered" if seen else "screen_exited")
		if is_instance_valid(notifier) and "enable_node_path" in notifier:
			var target: Node = notifier.get_node_or_null(notifier.enable_node_path)
			if target:
				var enabled := ENABLED_MODES[notifier.enable_mode]
				target.process_mode = enabled if seen else Node.PROCESS_MODE_DISABLED


## Keeps the renderer from telling them too. Call it before drawing.
func silence_renderer() -> void:
	for notifier: Node in _notifiers:
		if notifier is VisibleOnScreenNotifier2D:
			RenderingServer.canvas_item_set_visibility_notifier(
				notifier.get_canvas_item(), false, Rect2(), Callable(), Callable()
			)
		else:
			RenderingServer.visibility_notifier_set_callbacks(
				notifier.get_base(), Callable(), Callable()
			)


func _on_added(node: Node) -> void:
	if node is VisibleOnScreenNotifier2D or node is VisibleOnScreenNotifier3D:
		_notifiers[node] = true
		node.remove_meta(ON_SCREEN)
		node.tree_exiting.connect(_forget.bind(node), CONNECT_ONE_SHOT)


func _forget(node: Node) -> void:
	_notifiers.erase(node)
