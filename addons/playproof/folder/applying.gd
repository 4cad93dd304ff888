@tool
extends RefCounted
## Brings an accepted change into the editor: open scenes as undoable actions, the rest as files.

## One of its scenes was undone or redone. The `rest` would bring its other files along.
signal scene_turned(rest: Array, undone: bool)

const Buffers := preload("buffers.gd")
const Files := preload("files.gd")
const Imports := preload("imports.gd")
const Journal := preload("journal.gd")
const OpenScenes := preload("../scenes/open_scenes.gd")
const Patch := preload("../scenes/patch.gd")
const Words := preload("../locale/words.gd")
const WorkingCopy := preload("working_copy.gd")

## The files that are no longer as the change found them. If there are any, nothing was changed.
var conflicts: Array = []
## Why nothing was changed, for any other cause.
var problem: String = ""
## What the person should know of a change that was applied.
var notes: PackedStringArray = []
## A script error ends a function quietly, so success is never taken for granted.
var done: bool = false
var _copy: WorkingCopy
var _changes: Array
## The changes that would take it back.
var _reversed: Array = []
## By path, for the scenes that were changed in their tabs.
var _undone: Dictionary[String, bool] = {}
## What their files held then.
var _saved: Dictionary[String, String] = {}


## `changes` are as the server lists them.
func _init(copy: WorkingCopy, changes: Array) -> void:
	_copy = copy
	_changes = changes
	for change: Dictionary in changes:
		if change["new"] and not change.has("bytes"):
			var content: String = change["content"]
			change["bytes"] = Marshalls.base64_to_raw(content) if content else PackedByteArray()


## The paths that do not hold the change's "old" or "new" `side` at this moment.
func differing(side: String, changes: Array = _changes) -> Array:
	var held := _copy.unsaved(changes.map(_path_of))
	var paths := []
	for change: Dictionary in changes:
		var path: String = change["path"]
		var now := (
			Files.blob_of(held[path]) if held.has(path) else Files.blob_at(Files.on_disk(path))
		)
		if now != (change[side] if change[side] else ""):
			paths.append(path)
	return paths


func apply(title: String) -> void:
	conflicts = differing("old")
	if conflicts:
		return
	_reversed = _changes.map(_reverse)
	var live := _changes.filter(_is_to_open_scene)
	var written := _changes.filter(func(change: Dictionary) -> bool: return change not in live)
	var settings := FileAccess.get_file_as_string("res://project.godot")
	# Unsaved text is part of the change's base, and would be lost if the files were rolled back.
	var unsaved := Buffers.unsaved(written.map(_path_of))
	problem = Journal.write(written)
	if problem:
		return
	# A scene can be loaded only once what it uses is there, and imported.
	await Imports.take_in(written.map(_path_of))
	conflicts = differing("old", live + _typed_in(written, unsaved))
	if not conflicts:
		for change: Dictionary in written:
			Buffers.catch_up(change["path"])
		Buffers.reload_settings(settings)
		_change_scenes(live, title)
		Journal.commit()
		_reload_scenes(written)
		done = not (problem or differing("new", live))
	else:
		Journal.roll_back()
		await Imports.take_in(written.map(_path_of))


func why_not() -> String:
	var edited := Words.t("You have edited these since, so nothing was changed:")
	return "%s %s" % [edited, ", ".join(conflicts)] if conflicts else problem


## Closing a scene without saving it undoes it too.
func note_closed(path: String) -> void:
	if _saved.get(path) == Files.blob_at(Files.on_disk(path)) and not _undone[path]:
		_on_turned(true, path)
	_saved.erase(path)


func _on_turned(undone: bool, scene: String) -> void:
	_undone[scene] = undone
	var others := (_reversed if undone else _changes).filter(
		func(change: Dictionary) -> bool:
			# The editor rewrites an .import file, and removes it along with its source.
			var goes_by_itself: bool = change["path"].ends_with(".import") and not change["new"]
			return _undone.get(change["path"], not undone) != undone and not goes_by_itself
	)
	var behind := differing("new", others)
	var rest := others.filter(func(change: Dictionary) -> bool: return change["path"] in behind)
	scene_turned.emit(rest, undone)


func _reverse(change: Dictionary) -> Dictionary:
	var path: String = change["path"]
	var reversed := {"path": path, "old": change["new"], "new": change["old"]}
	reversed["executable"] = change.get("executable", false)
	if change["old"]:
		var held := _copy.unsaved([path])
		reversed["bytes"] = held[path] if held else FileAccess.get_file_as_bytes("res://" + path)
	return reversed


## Those whose text the person has typed in since `unsaved` was read.
func _typed_in(written: Array, unsaved: Dictionary) -> Array:
	var still := Buffers.unsaved(written.map(_path_of))
	return written.filter(
		func(change: Dictionary) -> bool:
			return (
				still.has(change["path"]) and still[change["path"]] != unsaved.get(change["path"])
			)
	)


func _change_scenes(changes: Array, title: String) -> void:
	for change: Dictionary in changes:
		var path: String = change["path"]
		var root := OpenScenes.root_of(path)
		var patch := Patch.new(root)
		if patch.prepare(_copy.scenes.content_of(root), change["bytes"]):
			_copy.scenes.commit(root, patch, title, change["bytes"])
			_undone[path] = false
			_saved[path] = Files.blob_at(Files.on_disk(path))
			patch.turned.connect(_on_turned.bind(path))
			notes.append(
				Words.t("%s is changed in its tab, and not saved. Undo takes it back.") % path
			)
		elif Files.write(Files.on_disk(path), change["bytes"]):
			_reload_scenes([change])
		else:
			problem = Words.t("%s cannot be written.") % path


func _reload_scenes(changes: Array) -> void:
	for change: Dictionary in changes:
		var path: String = change["path"]
		if path == "project.godot":
			notes.append(Words.t("Reload the project to see new autoloads in the editor."))
		elif OpenScenes.root_of(path) and change["new"]:
			EditorInterface.reload_scene_from_path("res://" + path)
			notes.append(
				Words.t("%s had to be saved and reloaded, which undo cannot take back.") % path
			)


func _is_to_open_scene(change: Dictionary) -> bool:
	var path: String = change["path"]
	return change["old"] and change["new"] and path.ends_with(".tscn") and OpenScenes.root_of(path)


func _path_of(change: Dictionary) -> String:
	return change["path"]
