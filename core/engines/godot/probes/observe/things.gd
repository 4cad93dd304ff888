extends RefCounted
## What has a place in the game's world. Where there is too much, what moves and acts comes first.

const Finder := preload("../playtest/finder.gd")
const Screen := preload("../play/screen.gd")
const MAX_THINGS: int = 150
const KINDS: Array[String] = ["camera", "body", "trigger", "other", "other"]
const BODY: int = 1
const SCRIPTED: int = 3
const PICTURE: int = 4
const UNLISTED: int = -1
## In a game that has bodies, pictures are scenery, and a glance takes in only so many.
const GLANCED_PICTURES: int = 12

static var _class_ranks: Dictionary[String, int] = {}

var omitted: int = 0
var _finder: Finder
## The nodes of each of KINDS.
var _ranks: Array[Array] = [[], [], [], [], []]


func _init(finder: Finder) -> void:
	_finder = finder


func add(node: Node, has_script: bool) -> void:
	var rank: Variant = _class_ranks.get(node.get_class())
	if rank == null:
		rank = _rank_of_class(node)
		_class_ranks[node.get_class()] = rank
	if has_script and (rank == PICTURE or rank == UNLISTED):
		rank = SCRIPTED
	if rank > 0 or (rank == 0 and node.is_current()):
		_ranks[rank].append(node)


func listed(glance: bool) -> Array[Dictionary]:
	var things: Array[Dictionary] = []
	for rank: int in _ranks.size():
		# Each rank leaves room for those after it.
		var room := MAX_THINGS - things.size()
		for later: Array in _ranks.slice(rank + 1):
			room -= mini(later.size(), MAX_THINGS >> 3)
		if glance and rank == PICTURE and _ranks[BODY]:
			room = mini(room, GLANCED_PICTURES)
		omitted += maxi(0, _ranks[rank].size() - room)
		for node: Node in _ranks[rank].slice(0, room):
			things.append(_thing(node, KINDS[rank]))
	return things


func _rank_of_class(node: Node) -> int:
	if node is CollisionObject2D or node is CollisionObject3D:
		if node is Area2D or node is Area3D:
			return 2
		return UNLISTED if node.get_class().begins_with("Static") else BODY
	if node is Camera2D or node is Camera3D:
		return 0
	return PICTURE if _is_picture(node) else UNLISTED


func _is_picture(node: Node) -> bool:
	if node is Node3D:
		return node is GeometryInstance3D or node.is_class("GridMap")
	return (
		node is Sprite2D
		or node is AnimatedSprite2D
		or node is Control
		or node is Polygon2D
		or node is TileMapLayer
		or node is TileMap
	)


func _thing(node: Node, kind: String) -> Dictionary:
	var at: Variant = node.global_position
	var place := [at.x, at.y] if at is Vector2 else [at.x, at.y, at.z]
	if not at.is_finite():
		place = place.map(func(x: float) -> Variant: return x if is_finite(x) else null)
	var thing := {"name": _finder.path_of(node), "position": place, "kind": kind}
	if node.get_script():
		thing["file"] = node.get_script().resource_path.trim_prefix("res://").get_slice("::", 0)
	if node is CharacterBody2D or node is CharacterBody3D:
		if node.motion_mode == CharacterBody2D.MOTION_MODE_GROUNDED:
			thing["grounded"] = node.is_on_floor()
	var is_seen: bool = node.is_visible_in_tree() and at.is_finite()
	if is_seen and kind != "camera" and not _is_everywhere(node):
		is_seen = _place_in_window(node, thing)
	if not is_seen or (node is CanvasItem and Screen.is_faint(node)):
		thing["on_screen"] = false
		thing.erase("box")
	return thing


## Its origin says nothing of where it is seen.
func _is_everywhere(node: Node) -> bool:
	return node is TileMapLayer or node is TileMap or node is Polygon2D or node.is_class("GridMap")


## Whether it is in view. If so, and in the window itself, the thing gets its box.
func _place_in_window(node: Node, thing: Dictionary) -> bool:
	var box := Rect2()
	if node is Node3D:
		if not Screen.sees(node, node.get_aabb() if node is GeometryInstance3D else AABB()):
			return false
		box.position = _finder.point_of(node)
	else:
		var area := Rect2(Vector2.ZERO, node.size if node is Control else Vector2.ZERO)
		area = node.get_rect() if node is Sprite2D else area
		box = node.get_global_transform_with_canvas() * area
		if not node.get_viewport_rect().intersects(box, true):
			return false
	if box.is_finite() and node.get_viewport() == node.get_tree().root:
		var whole := Rect2i(box)
		thing["box"] = [whole.position.x, whole.position.y, whole.size.x, whole.size.y]
	return true
