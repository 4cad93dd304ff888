@tool
extends RefCounted
## Writes several files, all or none. What they held is kept until `commit`, so that a write which
## fails, or is cut off with the editor, can be undone.

const Files := preload("files.gd")
const Words := preload("../locale/words.gd")
const FOLDER: String = ".godot/playproof-journal"


## Each change has a `path`, and `bytes` unless it deletes. Returns why nothing was written, if so.
static func write(changes: Array) -> String:
	roll_back()
	var entries: Array[Dictionary] = []
	for index: int in changes.size():
		var path: String = changes[index]["path"]
		var file := Files.on_disk(path)
		var existed := FileAccess.file_exists(file)
		if not Files.is_writable(path) or (existed and not Files.copy(file, _kept("%d.old" % index))):
			return _refusal(path)
		var entry := {"path": path, "existed": existed, "new": ""}
		if changes[index].has("bytes"):
			entry["new"] = Files.blob_of(changes[index]["bytes"])
			if not Files.write(_kept("%d.new" % index), changes[index]["bytes"]):
				return _refusal(path)
		entries.append(entry)
	if not Files.write(_kept("entries"), var_to_bytes(entries)):
		return _refusal(FOLDER)
	for index: int in changes.size():
		if not _put(changes[index], _kept("%d.new" % index)):
			roll_back()
			return _refusal(changes[index]["path"])
	return ""


static func commit() -> void:
	DirAccess.remove_absolute(_kept("entries"))
	Files.remove_folder(Files.on_disk(FOLDER))


## A file that someone has edited since stays as they left it.
static func roll_back() -> void:
	var stored := FileAccess.get_file_as_bytes(_kept("entries"))
	var entries: Variant = bytes_to_var(stored) if stored else null
	for index: int in entries.size() if entries is Array else 0:
		var file := Files.on_disk(entries[index]["path"])
		if Files.is_plain(entries[index]["path"]) and Files.blob_at(file) == entries[index]["new"]:
			if entries[index]["existed"]:
				Files.copy(_kept("%d.old" % index), file)
			else:
				DirAccess.remove_absolute(file)
	commit()


static func _put(change: Dictionary, staged: String) -> bool:
	var file := Files.on_disk(change["path"])
	if not change.has("bytes"):
		return DirAccess.remove_absolute(file) == OK
	if OS.get_name() != "Windows":
		var like := file if FileAccess.file_exists(file) else staged
		var mode: int = FileAccess.get_unix_permissions(like) & ~0b001_001_001
		var runs: int = (mode & 0b100_100_100) >> 2 if change.get("executable") else 0
		FileAccess.set_unix_permissions(staged, mode | runs)
	DirAccess.make_dir_recursive_absolute(file.get_base_dir())
	return DirAccess.rename_absolute(staged, file) == OK


static func _refusal(path: String) -> String:
	return Words.t("%s cannot be written, so nothing was changed.") % path


static func _kept(name: String) -> String:
	return Files.on_disk(FOLDER).path_join(name)
