@tool
extends RefCounted
## Tells the editor of files that were written behind its back.
##
## Never by a whole scan. That frees the editor's list of files, which Godot's thread for the
## scripts' documentation may still be walking.

## An import keeps the main loop running, and refuses a second one meanwhile.
static var is_importing: bool = false


## Once it returns, they can be loaded.
static func take_in(paths: Array) -> void:
	var files := EditorInterface.get_resource_filesystem()
	await _rest(files)
	var is_in_new_folder := func(path: String) -> bool:
		var file := "res://" + path
		return FileAccess.file_exists(file) and not files.get_filesystem_path(file.get_base_dir())
	# A file can be named to the editor only in a folder that it knows. This looks for what has
	# changed, as the editor does when its window gets the focus.
	if paths.any(is_in_new_folder):
		files.scan_sources()
		await _rest(files)
	var loadable := ResourceLoader.get_recognized_extensions_for_type("")
	var imported := {}
	for path: String in paths:
		var file := "res://" + path.trim_suffix(".import").trim_suffix(".uid")
		files.update_file(file)
		if (
			not FileAccess.file_exists(file)
			or files.get_filesystem_path(file.get_base_dir()) == null
		):
			continue
		# What still waits for its first import has no type.
		var is_raw := file.get_extension().to_lower() in loadable and not files.get_file_type(file)
		if is_raw or FileAccess.file_exists(file + ".import"):
			imported[file] = true
	if imported:
		files.reimport_files(imported.keys())
	await files.get_tree().process_frame


static func _rest(files: EditorFileSystem) -> void:
	while files.is_scanning() or is_importing:
		await files.get_tree().process_frame
