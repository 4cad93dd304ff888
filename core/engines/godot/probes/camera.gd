extends "probe.gd"
## Draws a scene as the editor would: no script runs, and collision shapes show.

const Link := preload("play/link.gd")
const SIZE := Vector2i(960, 600)
const DRAWS: int = 3
const TILES_IN_A_ROW: int = 12
## Around what is framed, in pixels and in world units, so that its surroundings show.
const LEAST_2D: float = 320.0
const LEAST_3D: float = 8.0

var _job: Dictionary = channel.job
var _view := SubViewport.new()
var _scene: Node
## By name, what is framed: a Rect2 or an AABB.
var _boxes: Dictionary[String, Variant] = {}


func _initialize() -> void:
	debug_collisions_hint = true
	physics_interpolation = false
	RenderingServer.render_loop_enabled = false
	for autoload: Node in root.get_children():
		root.remove_child(autoload)
	await process_frame
	(channel as Link).receive()
	var resource := load(_job["path"])
	_scene = resource.instantiate() if resource is PackedScene else _all_tiles(resource as TileSet)
	channel.send("answer", await _drawn() if _scene else {"problem": "unloadable"})
	(channel as Link).receive()


func _open_channel() -> Channel:
	return Link.new()


func _drawn() -> Dictionary:
	var nodes := _family(_scene)
	var framed := {}
	for name: String in _job["nodes"]:
		var node := _scene.get_node_or_null(name)
		framed[name] = node if node else _scene.find_child(name, true, false)
		if framed[name] == null and _job["is_named"]:
			return {"problem": "missing"}
	for node: Node in nodes:
		node.set_script(null)
	_stage(nodes, framed.values().filter(is_instance_valid))
	await process_frame
	await process_frame
	for name: String in framed:
		if framed[name] and (framed[name] != _scene or framed.size() == 1):
			var box: Variant = _box(framed[name], _job["tiles"].get(name))
			if box != null:
				_boxes[name] = box
	var whole: Variant = _merged(_boxes.values()) if _boxes else _box(_scene, null)
	if whole == null:
		return {"problem": "empty"}
	for node: Node in nodes:
		if node is CanvasLayer or (node is CanvasItem and whole is AABB):
			node.visible = node.visible and _holds_framed(node, framed.values(), whole)
	return await _drawn_3d(whole, nodes) if whole is AABB else await _drawn_2d(whole)


func _stage(nodes: Array, framed: Array) -> void:
	_view.size = SIZE
	_view.own_world_3d = true
	_view.size_2d_override = root.content_scale_size
	_view.canvas_item_default_texture_filter = root.canvas_item_default_texture_filter
	_view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	for node: Node in nodes:
		if node is Camera2D:
			node.enabled = false
		elif node is AnimationPlayer:
			node.autoplay = ""
		elif node is TileMapLayer:
			node.collision_visibility_mode = TileMapLayer.DEBUG_VISIBILITY_MODE_FORCE_SHOW
	# What is hidden until the game shows it would otherwise never be seen.
	for node: Node in framed:
		while node:
			node.set("visible", true)
			node = node.get_parent()
	PhysicsServer2D.set_active(false)
	PhysicsServer3D.set_active(false)
	root.add_child(_view)
	_view.add_child(_scene)


## A HUD would cover the level.
func _holds_framed(layer: Node, framed: Array, whole: Variant) -> bool:
	var holds := func(node: Node) -> bool: return node == layer or layer.is_ancestor_of(node)
	return whole is Rect2 and (layer == _scene or framed.filter(is_instance_valid).any(holds))


func _drawn_2d(whole: Rect2) -> Dictionary:
	var wanted := (whole.size * 1.2).max(Vector2(LEAST_2D, LEAST_2D / 2))
	var scale := minf(SIZE.x / wanted.x, SIZE.y / wanted.y)
	var shown := Rect2(whole.get_center() - SIZE / scale / 2, SIZE / scale)
	_view.global_canvas_transform = Transform2D(0, Vector2(scale, scale), 0, -shown.position * scale)
	var boxes := {}
	for name: String in _boxes:
		if _boxes[name] is Rect2:
			boxes[name] = _numbers(_view.global_canvas_transform * (_boxes[name] as Rect2))
	return {"png": await _png(), "boxes": boxes, "region": _numbers(shown)}


func _drawn_3d(whole: AABB, nodes: Array) -> Dictionary:
	var camera := Camera3D.new()
	_view.add_child(camera)
	var radius := maxf(whole.size.length(), LEAST_3D) / 2
	camera.fov = 40
	camera.far = maxf(camera.far, radius * 10)
	camera.rotation_degrees = Vector3(-_job["angle"][1], _job["angle"][0], 0)
	camera.position = whole.get_center() + camera.basis.z * radius * 2.6
	camera.attributes = CameraAttributesPractical.new()
	camera.make_current()
	if not nodes.any(func(node: Node) -> bool: return node is Light3D or node is WorldEnvironment):
		camera.add_child(DirectionalLight3D.new())
	_view.size_2d_override = Vector2i.ZERO
	var boxes := {}
	for name: String in _boxes:
		if _boxes[name] is AABB:
			var box: AABB = _boxes[name]
			var rect := Rect2(camera.unproject_position(box.position), Vector2.ZERO)
			for corner: int in 8:
				rect = rect.expand(camera.unproject_position(box.get_endpoint(corner)))
			boxes[name] = _numbers(rect)
	var extent := "from %s to %s" % [whole.position.snappedf(0.01), whole.end.snappedf(0.01)]
	return {"png": await _png(), "boxes": boxes, "extent": extent}


func _png() -> String:
	await process_frame
	for draw: int in DRAWS:
		RenderingServer.force_draw(false)
	return Marshalls.raw_to_base64(_view.get_texture().get_image().save_png_to_buffer())


## Of the node and all below it. Given a tile map's earlier data, only of the cells that differ.
func _box(top: Node, earlier: Variant) -> Variant:
	if top is TileMapLayer and top.tile_set and earlier != null:
		var before := TileMapLayer.new()
		before.tile_map_data = str_to_var(earlier) if earlier else PackedByteArray()
		var cells: Array = top.get_used_cells() + before.get_used_cells()
		cells = cells.filter(func(cell: Vector2i) -> bool: return _tile(top, cell) != _tile(before, cell))
		if cells:
			return _merged(cells.map(func(cell: Vector2i) -> Rect2: return _cell_box(top, cell)))
	var family := _family(top)
	var boxes := family.map(_own_box).filter(func(box: Variant) -> bool: return box != null)
	var solid := boxes.filter(func(box: Variant) -> bool: return box is AABB)
	if solid or boxes:
		return _merged(solid if solid else boxes)
	return AABB(top.global_position, Vector3.ZERO) if top is Node3D else null


func _own_box(node: Node) -> Variant:
	var box: Variant = null
	if node is GeometryInstance3D and node is not GPUParticles3D:
		box = node.global_transform * node.get_aabb()
	elif node is CollisionShape3D and node.shape:
		box = node.global_transform * node.shape.get_debug_mesh().get_aabb()
	elif node is GridMap and node.get_used_cells():
		var places: Array = node.get_used_cells().map(node.map_to_local).map(node.to_global)
		box = _merged(places.map(func(at: Vector3) -> AABB: return AABB(at, at * 0)))
	elif node is TileMapLayer and node.tile_set and node.get_used_cells():
		var used: Rect2i = node.get_used_rect()
		box = _cell_box(node, used.position).merge(_cell_box(node, used.end - Vector2i.ONE))
	elif node is CanvasItem and node.is_visible_in_tree() and not _is_backdrop(node):
		var own := Rect2(Vector2.ZERO, node.size if node is Control else Vector2.ZERO)
		own = node.get_rect() if node is Sprite2D else own
		own = node.shape.get_rect() if node is CollisionShape2D and node.shape else own
		var is_folder: bool = node.get_class() == "Node2D" and node.get_child_count() > 0
		box = null if is_folder else node.get_global_transform() * own
	return box if box != null and box.is_finite() else null


func _is_backdrop(node: Node) -> bool:
	while node and node is not ParallaxBackground and node is not Parallax2D:
		node = node.get_parent()
	return node != null


func _cell_box(layer: TileMapLayer, cell: Vector2i) -> Rect2:
	var size := Vector2(layer.tile_set.tile_size)
	return layer.global_transform * Rect2(layer.map_to_local(cell) - size / 2, size)


func _tile(layer: TileMapLayer, cell: Vector2i) -> Array:
	var variant := layer.get_cell_alternative_tile(cell)
	return [layer.get_cell_source_id(cell), layer.get_cell_atlas_coords(cell), variant]


## Each atlas as it lies in its picture, in rows if there are several.
func _all_tiles(tiles: TileSet) -> Node:
	if tiles == null:
		return null
	var layer := TileMapLayer.new()
	layer.tile_set = tiles
	var corner := Vector2i.ZERO
	for id: int in range(tiles.get_source_count()).map(tiles.get_source_id):
		var atlas := tiles.get_source(id) as TileSetAtlasSource
		var width := 0
		for index: int in atlas.get_tiles_count() if atlas else 0:
			var tile := atlas.get_tile_id(index)
			layer.set_cell(corner + tile, id, tile)
			width = maxi(width, tile.x + 1)
		corner.x += width + 1
		if corner.x > TILES_IN_A_ROW:
			corner = Vector2i(0, layer.get_used_rect().end.y + 1)
	return layer


func _family(node: Node) -> Array:
	return [node] + node.find_children("*", "", true, false)


func _merged(boxes: Array) -> Variant:
	var alike := boxes.filter(func(box: Variant) -> bool: return typeof(box) == typeof(boxes[0]))
	return alike.reduce(func(all: Variant, box: Variant) -> Variant: return all.merge(box))


func _numbers(rect: Rect2) -> Array:
	return [rect.position.x, rect.position.y, rect.size.x, rect.size.y]
