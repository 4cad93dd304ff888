extends RefCounted
## What a node draws. A frame is [file, x, y, width, height], and a piece is [frame, local box].

const DRAWN := &"_drawn"


static func file_of(resource: Resource) -> String:
	return resource.resource_path.get_slice("::", 0) if resource else ""


static func of_flat(item: CanvasItem) -> Array:
	var pieces := []
	for call: Array in item.get_meta(DRAWN, []):
		pieces.append([_frame(call[0], call[2]), call[1]])
	if item is Sprite2D and item.texture:
		pieces.append([_sprite_frame(item), item.get_rect()])
	elif item is AnimatedSprite2D and _current(item):
		var size := _current(item).get_size()
		var corner: Vector2 = item.offset - size / 2 * float(item.centered)
		pieces.append([_frame(_current(item)), Rect2(corner, size)])
	elif item is TileMapLayer and item.tile_set and item.enabled:
		pieces += _tiles(item)
	elif item is Control:
		for texture: Texture2D in _control_textures(item):
			pieces.append([_frame(texture), Rect2(Vector2.ZERO, item.size)])
	elif item.get("texture") is Texture2D and item.get("emitting") != false:
		pieces.append([_frame(item.texture), _extent(item)])
	return pieces


## Its frames.
static func of_solid(solid: GeometryInstance3D) -> Array:
	if solid is Sprite3D:
		return [_sprite_frame(solid)] if solid.texture else []
	if solid is AnimatedSprite3D:
		return [_frame(_current(solid))] if _current(solid) else []
	var materials: Array = [solid.material_override, solid.get("material")]
	if solid is MeshInstance3D and solid.mesh:
		materials = range(solid.mesh.get_surface_count()).map(solid.get_active_material)
	var frames := []
	for material: Variant in materials:
		if material is BaseMaterial3D and material.albedo_texture:
			frames.append(_frame(material.albedo_texture))
	return frames


static func models_of(solid: GeometryInstance3D) -> Array[String]:
	var holder: Variant = solid.multimesh if solid is MultiMeshInstance3D else solid
	var models: Array[String] = []
	if holder and holder.get("mesh") is Mesh:
		models.append(file_of(holder.mesh))
	return models


static func _current(sprite: Node) -> Texture2D:
	var frames: SpriteFrames = sprite.sprite_frames
	if not (frames and frames.has_animation(sprite.animation)):
		return null
	if sprite.frame >= frames.get_frame_count(sprite.animation):
		return null
	return frames.get_frame_texture(sprite.animation, sprite.frame)


static func _sprite_frame(sprite: Node) -> Array:
	var sheet := Rect2(Vector2.ZERO, sprite.texture.get_size())
	if sprite.region_enabled:
		sheet = sprite.region_rect
	var cell := sheet.size / Vector2(sprite.hframes, sprite.vframes)
	return _frame(sprite.texture, Rect2(sheet.position + cell * Vector2(sprite.frame_coords), cell))


static func _frame(texture: Texture2D, part := Rect2()) -> Array:
	if not part.has_area():
		part = Rect2(Vector2.ZERO, texture.get_size())
	if texture is AtlasTexture and texture.atlas:
		return _frame(texture.atlas, Rect2(texture.region.position + part.position, part.size))
	if texture is CanvasTexture and texture.diffuse_texture:
		return _frame(texture.diffuse_texture, part)
	var whole := Rect2i(part)
	return [file_of(texture), whole.position.x, whole.position.y, whole.size.x, whole.size.y]


static func _control_textures(control: Control) -> Array:
	var found := []
	for name: String in ["texture", "texture_normal", "texture_progress", "texture_under", "icon"]:
		found.append(control.get(name))
	for name: String in ["panel", "normal", "background", "fill"]:
		if control.has_theme_stylebox(name):
			found.append(control.get_theme_stylebox(name).get("texture"))
	return found.filter(func(texture: Variant) -> bool: return texture is Texture2D)


static func _tiles(layer: TileMapLayer) -> Array:
	var pieces := []
	var size := Vector2(layer.tile_set.tile_size)
	var screen := (
		layer.get_global_transform_with_canvas().affine_inverse() * layer.get_viewport_rect()
	)
	var sources := {}
	for cell: Vector2i in layer.get_used_cells():
		var box := Rect2(layer.map_to_local(cell) - size / 2, size)
		var id := layer.get_cell_source_id(cell)
		if id not in sources and screen.encloses(box) and layer.tile_set.has_source(id):
			sources[id] = true
			var texture: Variant = layer.tile_set.get_source(id).get("texture")
			if texture:
				pieces.append([_frame(texture), box])
		if sources.size() == layer.tile_set.get_source_count():
			break
	return pieces


## Of a polygon, a line or particles.
static func _extent(item: CanvasItem) -> Rect2:
	var points: Variant = item.get("polygon") if item is Polygon2D else item.get("points")
	if not points:
		return Rect2(-item.texture.get_size() / 2, item.texture.get_size())
	var box := Rect2(points[0], Vector2.ZERO)
	for point: Vector2 in points:
		box = box.expand(point)
	return box.grow(item.width / 2 if item is Line2D else 0.0)
