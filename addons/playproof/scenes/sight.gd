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
