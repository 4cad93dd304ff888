@tool
extends RefCounted
## Scripts, shaders and resources as the editor holds them, which may be ahead of the disk.

const Files := preload("files.gd")


## By path, the content of those that are not saved.
static func unsaved(paths: Array) -> Dictionary:
	var found := {}
	for path: String in paths:
		if path.get_extension() in ["tres", "gdshader", "gdshaderinc"]:
			var resource := ResourceLoader.get_cached_ref("res://" + path)
			if resource and path.get_extension() != "tres":
				if EditorInterface.is_object_edited(resource):
					found[path] = resource.code.to_utf8_buffer()
			elif resource and EditorInterface.is_object_edited(resource):
				found[path] = serialised(resource, path)
	var editors := _script_editors()
	for path: String in editors:
		var code: CodeEdit = editors[path]
		if code.get_version() != code.get_saved_version() and path in paths:
			found[path] = code.text.to_utf8_buffer()
	return found


## What saving it at `path` would write. The file itself is left alone.
static func serialised(resource: Resource, path: String) -> PackedByteArray:
	var file := Files.scratch("serialised/%s.%s" % [path.md5_text(), path.get_extension()])
	DirAccess.make_dir_recursive_absolute(file.get_base_dir())
	var edited := EditorInterface.is_object_edited(resource)
	var failed := ResourceSaver.save(resource, file) != OK
	# Saving marks it as saved, and the editor would then drop the person's edits on closing.
	EditorInterface.set_object_edited(resource, edited)
	if failed:
		return PackedByteArray()
	var text := FileAccess.get_file_as_string(file)
	var header := text.left(text.find("]"))
	var uid := ResourceLoader.get_resource_uid("res://" + path)
	var own := RegEx.create_from_string(' uid="[^"]*"').sub(header, "")
	if uid != ResourceUID.INVALID_ID:
		own += ' uid="%s"' % ResourceUID.id_to_text(uid)
	return (own + text.substr(header.length())).to_utf8_buffer()


## Brings what the editor holds of a file up to what was just written to it.
static func catch_up(path: String) -> void:
	var file := "res://" + path
	var held := ResourceLoader.get_cached_ref(file)
	if held == null or not FileAccess.file_exists(file) or FileAccess.file_exists(file + ".import"):
		return
	if held is Script:
		var code: CodeEdit = _script_editors().get(path)
		held.source_code = FileAccess.get_file_as_string(file)
		if code:
			var line := code.get_caret_line()
			code.text = held.source_code
			code.set_caret_line(line)
			code.tag_saved_version()
		held.reload(true)
	else:
		ResourceLoader.load(file, "", ResourceLoader.CACHE_MODE_REPLACE)
	EditorInterface.set_object_edited(held, false)


## The editor writes project.godot from memory, which would undo a change to the file.
static func reload_settings(before: String) -> void:
	var old := _settings(before)
	var new := _settings(FileAccess.get_file_as_string("res://project.godot"))
	for key: String in old.merged(new):
		if var_to_str(old.get(key)) != var_to_str(new.get(key)):
			var usual: Variant = ProjectSettings.property_get_revert(key)
			ProjectSettings.set_setting(key, new.get(key, usual))


static func _settings(text: String) -> Dictionary:
	var config := ConfigFile.new()
	config.parse(text)
	var values := {}
	for section: String in config.get_sections():
		for key: String in config.get_section_keys(section) if section else PackedStringArray():
			values[section.path_join(key)] = config.get_value(section, key)
	return values


static func _script_editors() -> Dictionary:
	var all := EditorInterface.get_script_editor()
	# Both lists are in the order of the tabs, but only this one has plain text files in it.
	var editors := all.get_open_script_editors().filter(
		func(editor: Control) -> bool: return editor.get_class() == "ScriptTextEditor"
	)
	var scripts := all.get_open_scripts()
	var found := {}
	for index: int in scripts.size() if scripts.size() == editors.size() else 0:
		found[scripts[index].resource_path.trim_prefix("res://")] = editors[index].get_base_editor()
	return found
