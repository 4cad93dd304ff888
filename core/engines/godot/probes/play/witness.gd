extends RefCounted
## Notes the files that are on the screen or audible, and the frames that follow one another.
## Nothing is rendered here, so it goes by what the nodes would draw.

const Hooks := preload("res://.playproof/hooks.gd")
const Pieces := preload("pieces.gd")
const Screen := preload("screen.gd")
const QUIETEST_DB: float = -60.0
## Pixels, each way.
const SMALLEST: float = 2.0
const MAX_TURNS: int = 2000

var _nodes: Dictionary[Node, bool] = {}
var _drawn: Dictionary[String, bool] = {}
var _heard: Dictionary[String, bool] = {}
var _turns: Array = []
## For each node: the frame that it shows, and since when, if it was seen to begin.
var _frames: Dictionary[Node, Array] = {}
## For each player or tree: where each of its clips was.
var _positions: Dictionary[Node, Dictionary] = {}
var _clips: Dictionary[Array, float] = {}


func _init(tree: SceneTree) -> void:
	Hooks.notes_drawing = true
	tree.node_added.connect(func(node: Node) -> void: _nodes[node] = true)
	tree.node_removed.connect(_forget)


func look(seconds: float) -> void:
	var models: Dictionary[String, bool] = {}
	var mixers: Array[Node] = []
	for node: Node in _nodes:
		if node is CanvasItem:
			_note(node, _flat_pieces(node), seconds)
		elif node is GeometryInstance3D and _is_in_view(node):
			_note(node, Pieces.of_solid(node), seconds)
			for model: String in Pieces.models_of(node):
				models[model] = true
		elif node is AnimationPlayer or node is AnimationTree:
			mixers.append(node)
		elif "volume_db" in node and "stream" in node:
			_listen(node)
	_drawn.merge(models)
	for mixer: Node in mixers:
		_follow(mixer, models)


func summary() -> Dictionary:
	var clips := _clips.keys().map(func(clip: Array) -> Array: return clip + [_clips[clip]])
	return {"drawn": _drawn.keys(), "heard": _heard.keys(), "turns": _turns, "clips": clips}


func _forget(node: Node) -> void:
	for known: Dictionary in [_nodes, _frames, _positions]:
		known.erase(node)


func _note(node: Node, frames: Array, seconds: float) -> void:
	for frame: Array in frames:
		_drawn[frame[0]] = true
	var last: Array = _frames.get(node, [[], -1.0])
	var gone: Array = last[0].filter(func(frame: Array) -> bool: return frame not in frames)
	var come := frames.filter(func(frame: Array) -> bool: return frame not in last[0])
	if gone and come:
		if last[1] >= 0.0 and _turns.size() < MAX_TURNS:
			_turns.append([gone[0], come[0], seconds - last[1]])
		_frames[node] = [frames, seconds]
	elif gone or come:
		_frames[node] = [frames, last[1] if frames else -1.0]


func _flat_pieces(item: CanvasItem) -> Array:
	var pieces := Pieces.of_flat(item)
	if not pieces or not item.is_visible_in_tree() or Screen.is_faint(item):
		return []
	var frames := []
	var screen := item.get_viewport().get_visible_rect()
	for piece: Array in pieces:
		var box: Rect2 = item.get_global_transform_with_canvas() * (piece[1] as Rect2).abs()
		var seen := screen.intersection(box).size
		if seen.x >= SMALLEST and seen.y >= SMALLEST and piece[0] not in frames:
			frames.append(piece[0])
	return frames


func _is_in_view(solid: GeometryInstance3D) -> bool:
	var camera := solid.get_viewport().get_camera_3d()
	if not (camera and solid.is_visible_in_tree() and camera.cull_mask & solid.layers):
		return false
	var box := solid.global_transform * solid.get_aabb()
	if solid.transparency > 1.0 - Screen.FAINTEST or box.get_longest_axis_size() < 1e-3:
		return false
	return Screen.sees(solid, solid.get_aabb())


func _listen(player: Node) -> void:
	if not (player.stream and player.playing) or player.stream_paused:
		return
	var loudness: float = player.volume_db
	var bus := maxi(0, AudioServer.get_bus_index(player.bus))
	for _hop: int in AudioServer.bus_count:
		loudness += -INF if AudioServer.is_bus_mute(bus) else AudioServer.get_bus_volume_db(bus)
		if bus == 0:
			break
		bus = maxi(0, AudioServer.get_bus_index(AudioServer.get_bus_send(bus)))
	if loudness > QUIETEST_DB:
		_hear(player.stream)


func _hear(stream: AudioStream) -> void:
	_heard[stream.resource_path] = true
	if stream is AudioStreamRandomizer:
		for index: int in stream.streams_count:
			if stream.get_stream(index):
				_hear(stream.get_stream(index))


func _follow(mixer: Node, models: Dictionary[String, bool]) -> void:
	var last: Dictionary = _positions.get(mixer, {})
	var now := {}
	if mixer is AnimationTree:
		_find_clips(mixer, mixer.tree_root, "parameters/", now)
	elif mixer.current_animation:
		now[["", String(mixer.current_animation)]] = mixer.current_animation_position
	_positions[mixer] = now
	for place: Array in now:
		var clip: String = place[1]
		if place in last and mixer.has_animation(clip):
			var model := Pieces.file_of(mixer.get_animation(clip))
			if model in models:
				var key := [model, clip.get_file()]
				_clips[key] = _clips.get(key, 0.0) + absf(now[place] - last[place])


## A tree keeps a position for each of its clips, which stands still while that is not in use.
func _find_clips(tree: AnimationTree, node: AnimationNode, path: String, found: Dictionary) -> void:
	if node is AnimationNodeAnimation:
		var position: Variant = tree.get(path + "current_position")
		if position is float:
			found[[path, String(node.animation)]] = position
	elif node is AnimationNodeBlendSpace1D or node is AnimationNodeBlendSpace2D:
		for index: int in node.get_blend_point_count():
			var named := node.has_method("get_blend_point_name")
			var point := str(node.call("get_blend_point_name", index) if named else index)
			_find_clips(tree, node.get_blend_point_node(index), path + point + "/", found)
	elif node:
		for property: Dictionary in node.get_property_list():
			var parts: PackedStringArray = property["name"].split("/")
			if parts.size() == 3 and parts[0] in ["nodes", "states"] and parts[2] == "node":
				_find_clips(tree, node.get(property["name"]), path + parts[1] + "/", found)
