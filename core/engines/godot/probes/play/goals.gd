extends RefCounted
## Finds things in the world whose code has not all run, and which way they lie from the player.

const Hooks := preload("res://.playproof/hooks.gd")
const MAX_GOALS: int = 3
## A metre in 3D counts as this many pixels.
const PIXELS: float = 48.0

var _root: Window
var _players: Array


func _init(root: Window, job: Dictionary) -> void:
	_root = root
	_players = job["players"]


## The nearest ones, each with its direction: x is to the right, and y down or backwards.
func nearest() -> Dictionary[Node, Vector2]:
	var player: Node = null
	var things: Array[Node] = []
	for kind: String in ["Node2D", "Node3D"]:
		for node: Node in _root.find_children("*", kind, true, false):
			var path: String = node.get_script().resource_path if node.get_script() else ""
			if path in _players and (player == null or _is_body(node) and not _is_body(player)):
				player = node
			elif _is_promising(node, path) and node.is_visible_in_tree():
				things.append(node)
	var ways: Dictionary[Node, Vector2] = {}
	for thing: Node in things if player else []:
		var related := player.is_ancestor_of(thing) or thing.is_ancestor_of(player)
		if not related and (thing is Node2D) == (player is Node2D):
			ways[thing] = _way(player, thing)
	var order := ways.keys()
	order.sort_custom(func(a: Node, b: Node) -> bool: return ways[a].length() < ways[b].length())
	for far: Node in order.slice(MAX_GOALS):
		ways.erase(far)
	return ways


## The numbers of the game's functions that these signals call; -1 for one that has no number.
func handlers(node: Node, signals: Array[String]) -> Array:
	var found := []
	for name: String in signals.filter(node.has_signal):
		for link: Dictionary in node.get_signal_connection_list(name):
			var callable: Callable = link["callable"]
			var script: Script = (
				callable.get_object().get_script() if callable.get_object() else null
			)
			if script:
				found.append(Hooks.number_of(script.resource_path, callable.get_method()))
	return found


func is_new(function: int) -> bool:
	return function >= 0 and not Hooks.reached[function]


func _is_promising(node: Node, script_path: String) -> bool:
	if Hooks.has_unreached(script_path):
		return true
	var is_area := node is Area2D or node is Area3D
	return is_area and handlers(node, ["body_entered", "area_entered"]).any(is_new)


func _is_body(node: Node) -> bool:
	return node is CollisionObject2D or node is CollisionObject3D


func _way(from: Node, to: Node) -> Vector2:
	if from is Node2D:
		return to.global_position - from.global_position
	var way: Vector3 = to.global_position - from.global_position
	var camera := from.get_viewport().get_camera_3d()
	way = way.rotated(Vector3.UP, -camera.global_rotation.y) if camera else way
	return Vector2(way.x, way.z) * PIXELS
