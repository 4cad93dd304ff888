@tool
extends RefCounted
## What the developer is looking at, in words for the agent. Names only: files may be hidden.

const MAX_SELECTED: int = 64


static func described() -> String:
	var lines := PackedStringArray()
	var root := EditorInterface.get_edited_scene_root()
	if root:
		var file := root.scene_file_path
		lines.append("Open scene: " + (file if file else "a new one that has no file yet"))
		for node: Node in EditorInterface.get_selection().get_selected_nodes().slice(
			0, MAX_SELECTED
		):
			lines.append("Selected node: %s (%s)" % [root.get_path_to(node), node.get_class()])
	var scripts := EditorInterface.get_script_editor()
	if scripts.get_current_script():
		var code: CodeEdit = scripts.get_current_editor().get_base_editor()
		var place := "line %d" % (code.get_caret_line() + 1)
		if code.has_selection():
			var ends := [code.get_selection_from_line() + 1, code.get_selection_to_line() + 1]
			place = "with lines %d to %d selected" % ends
		lines.append("Open script: %s, %s" % [scripts.get_current_script().resource_path, place])
	for path: String in EditorInterface.get_selected_paths().slice(0, MAX_SELECTED):
		if not path.ends_with("/"):
			lines.append("Selected file: " + path)
	return "\n".join(lines)


## The images that are selected, or that selected nodes show: by path, a sprite's grid of cells.
static func selected_images() -> Dictionary:
	var found := {}
	for node: Node in EditorInterface.get_selection().get_selected_nodes().slice(0, MAX_SELECTED):
		var cells := Vector2i(node.hframes, node.vframes) if "hframes" in node else Vector2i.ZERO
		for texture: Variant in _textures_of(node):
			texture = texture.atlas if texture is AtlasTexture else texture
			if texture is Texture2D and _is_image(texture.resource_path):
				found[texture.resource_path.trim_prefix("res://")] = cells
	for path: String in EditorInterface.get_selected_paths():
		if _is_image(path):
			found.get_or_add(path.trim_prefix("res://"), Vector2i.ZERO)
	return found


## In the same form: the scene that is selected among the files, or else the open one.
static func selected_scene() -> Dictionary:
	var root := EditorInterface.get_edited_scene_root()
	for path: String in (
		Array(EditorInterface.get_selected_paths()) + [root.scene_file_path if root else ""]
	):
		if path.ends_with(".tscn"):
			return {path.trim_prefix("res://"): Vector2i.ZERO}
	return {}


static func _textures_of(node: Node) -> Array:
	var textures := ["texture", "texture_normal", "icon"].map(node.get)
	var frames := node.get("sprite_frames") as SpriteFrames
	if frames and frames.has_animation(node.get("animation")):
		for index: int in frames.get_frame_count(node.get("animation")):
			textures.append(frames.get_frame_texture(node.get("animation"), index))
	var tiles := node.get("tile_set") as TileSet
	for index: int in tiles.get_source_count() if tiles else 0:
		textures.append(tiles.get_source(tiles.get_source_id(index)).get("texture"))
	return textures


static func _is_image(path: String) -> bool:
	return path.get_extension().to_lower() in ["png", "jpg", "jpeg", "webp", "svg"]
