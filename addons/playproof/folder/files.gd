@tool
extends RefCounted
## Files by their paths in the game. Nothing here touches the editor, so a thread may call it.

const ADDON: String = "addons/playproof"
const NEVER_ENTERED: Array[String] = [".git", ".godot", "node_modules"]
const CHUNK: int = 1 << 20


static func on_disk(path: String) -> String:
	return ProjectSettings.globalize_path("res://").path_join(path)


## Outside the project, where the editor does not scan.
static func scratch(name: String) -> String:
	var own := "playproof-" + on_disk("").sha256_text().left(20)
	return OS.get_cache_dir().path_join(own).path_join(name)


static func list(folder: String = "") -> PackedStringArray:
	var found := PackedStringArray()
	var place := DirAccess.open(on_disk(folder))
	if place == null:
		return found
	place.include_hidden = true
	for name: String in place.get_files():
		if not place.is_link(name):
			found.append(folder.path_join(name))
	for name: String in place.get_directories():
		var path := folder.path_join(name)
		# A cloned project can link anywhere, so only what is plainly an addon is followed.
		var is_addon := folder == "addons" and place.file_exists(name.path_join("plugin.cfg"))
		if name not in NEVER_ENTERED and path != ADDON and (is_addon or not place.is_link(name)):
			found.append_array(list(path))
	return found


## Git's id for the content.
static func blob_of(content: PackedByteArray) -> String:
	var hashing := _hashing(content.size())
	if content:
		hashing.update(content)
	return hashing.finish().hex_encode()


## Empty if it cannot be read.
static func blob_at(file: String) -> String:
	var stream := FileAccess.open(file, FileAccess.READ)
	if stream == null:
		return ""
	var hashing := _hashing(stream.get_length())
	for start: int in range(0, stream.get_length(), CHUNK):
		hashing.update(stream.get_buffer(mini(CHUNK, stream.get_length() - start)))
	return hashing.finish().hex_encode()


static func write(file: String, content: PackedByteArray) -> bool:
	DirAccess.make_dir_recursive_absolute(file.get_base_dir())
	var stream := FileAccess.open(file, FileAccess.WRITE)
	if stream == null or not stream.store_buffer(content):
		return false
	stream.close()
	return FileAccess.get_size(file) == content.size()


static func copy(from: String, to: String) -> bool:
	DirAccess.make_dir_recursive_absolute(to.get_base_dir())
	return DirAccess.copy_absolute(from, to) == OK


static func remove_folder(folder: String) -> void:
	var place := DirAccess.open(folder)
	if place == null:
		return
	place.include_hidden = true
	for name: String in place.get_directories():
		if not place.is_link(name):
			remove_folder(folder.path_join(name))
	for name: String in place.get_files() + place.get_directories():
		place.remove(name)
	DirAccess.remove_absolute(folder)


## The path itself, or else with the first number that makes it new.
static func free_path(path: String) -> String:
	var free := path
	var number := 1
	while FileAccess.file_exists(on_disk(free)):
		number += 1
		free = "%s-%d.%s" % [path.get_basename(), number, path.get_extension()]
	return free


## Whether a path from the server stays inside the game, and out of git's and the editor's data.
static func is_plain(path: String) -> bool:
	var names := path.to_lower().split("/")
	for name: String in names:
		if name.rstrip(". ") in ["", ".git", "git~1", ".godot"] or "\\" in name or ":" in name:
			return false
	return not path.to_lower().begins_with(ADDON + "/")


## Not through a link, over a folder, or beside a name that differs only in case.
static func is_writable(path: String) -> bool:
	if not is_plain(path) or DirAccess.dir_exists_absolute(on_disk(path)):
		return false
	var folder := on_disk("")
	for name: String in path.split("/"):
		if not DirAccess.dir_exists_absolute(folder):
			return not FileAccess.file_exists(folder)
		var place := DirAccess.open(folder)
		if place == null or place.is_link(name):
			return false
		place.include_hidden = true
		for other: String in place.get_files() + place.get_directories():
			if other != name and other.nocasecmp_to(name) == 0:
				return false
		folder = folder.path_join(name)
	return true


## Runs `work` off the main thread, so that the editor stays alive.
static func in_background(work: Callable) -> Variant:
	var thread := Thread.new()
	thread.start(work)
	while thread.is_alive():
		await (Engine.get_main_loop() as SceneTree).process_frame
	return thread.wait_to_finish()


static func _hashing(size: int) -> HashingContext:
	var hashing := HashingContext.new()
	hashing.start(HashingContext.HASH_SHA1)
	hashing.update(("blob %d" % size).to_ascii_buffer() + PackedByteArray([0]))
	return hashing
