@tool
extends RefCounted
## The game as the developer sees it, unsaved edits included. Only what the server lacks is sent.

const Api := preload("../server/api.gd")
const Buffers := preload("buffers.gd")
const Files := preload("files.gd")
const OpenScenes := preload("../scenes/open_scenes.gd")
const Words := preload("../locale/words.gd")
const RULE_FILES: Array[String] = [".gitignore", "playproof.yaml", "playproof.yml"]
const BATCH_BYTES: int = 32 << 20
## A second edit within one tick of the clock leaves a file's time as it was.
const SETTLE_SECONDS: int = 3


class Listing:
	## Blob ids, by path.
	var blobs: Dictionary = {}
	## By path, the content that is not the disk's.
	var held: Dictionary = {}
	var executables: Dictionary = {}
	var problem: String = ""

	func read(path: String) -> PackedByteArray:
		return held[path] if held.has(path) else FileAccess.get_file_as_bytes(Files.on_disk(path))


var scenes := OpenScenes.new()
## What the server knows this folder by.
var key: String = Files.on_disk("").rstrip("/").sha256_text()
var _api: Api
var _hashed: Dictionary = {}
var _hashing := Mutex.new()


func _init(api: Api) -> void:
	_api = api


## The server says which files belong, from their names alone. No secret file is even opened.
func list() -> Listing:
	var listing := Listing.new()
	var names: Dictionary = await Files.in_background(_names)
	var chosen := await _api.post(_api.project("selection/"), names)
	listing.problem = chosen.problem
	if chosen.problem:
		return listing
	var found := {}
	for path: String in names["paths"]:
		found[path] = true
	var paths: Array = chosen.data["paths"].filter(func(path: String) -> bool: return path in found)
	await Files.in_background(_hash.bind(paths, listing))
	listing.held = unsaved(paths)
	for path: String in chosen.data["passwords"]:
		if listing.blobs.has(path):
			var pattern := RegEx.create_from_string(chosen.data["passwords"][path])
			var text := listing.read(path).get_string_from_utf8()
			listing.held[path] = (
				pattern.sub(text, "${1}" + chosen.data["mask"], true).to_utf8_buffer()
			)
	for path: String in listing.held:
		listing.blobs[path] = Files.blob_of(listing.held[path])
	return listing


## By path, what the editor holds in place of these files.
func unsaved(paths: Array) -> Dictionary:
	return Buffers.unsaved(paths).merged(scenes.contents(paths))


## Sends it as it is now. The reply's `snapshot` names it on the server.
## With `extra` contents, by path, it is not taken for the folder's state.
func snapshot(extra: Dictionary = {}) -> Api.Reply:
	var listing := await list()
	for path: String in extra:
		listing.held[path] = extra[path]
		listing.blobs[path] = Files.blob_of(extra[path])
	if listing.problem:
		return Api.Reply.new(listing.problem)
	var files := {}
	var unsent := {}
	for path: String in listing.blobs:
		files[path] = {"blob": listing.blobs[path], "executable": listing.executables.has(path)}
		unsent[listing.blobs[path]] = path
	var body := {"files": files} if extra else {"files": files, "folder": key}
	var reply := await _api.post(_api.project("snapshots/"), body)
	while not reply.problem and not reply.data["snapshot"]:
		var missing: Array = reply.data["missing"]
		if not unsent.has_all(missing):
			return Api.Reply.new(Words.t("A file changed while it was being sent. Try again."))
		reply = await _upload(listing, missing.map(func(id: String) -> String: return unsent[id]))
		for blob: String in missing:
			unsent.erase(blob)
		if not reply.problem:
			reply = await _api.post(_api.project("snapshots/"), body)
	return reply


func _upload(listing: Listing, paths: Array) -> Api.Reply:
	var reply := Api.Reply.new()
	while paths and not reply.problem:
		var body := PackedByteArray()
		while paths and body.size() < BATCH_BYTES:
			var content := listing.read(paths.pop_back())
			body.append_array(("%d\n" % content.size()).to_ascii_buffer())
			body.append_array(content)
		var route := _api.project("blobs/")
		reply = await _api.send(HTTPClient.METHOD_POST, route, body, "application/octet-stream")
	return reply


func _names() -> Dictionary:
	var game := Files.on_disk("").rstrip("/")
	var top := _checkout_around(game)
	var root := game.trim_prefix(top).lstrip("/")
	var paths := Files.list()
	var rules := {}
	for path: String in paths:
		if path.get_file() in RULE_FILES:
			rules[root.path_join(path)] = FileAccess.get_file_as_string(game.path_join(path))
	var folder := root
	while folder:
		folder = folder.get_base_dir()
		for name: String in RULE_FILES:
			var file := top.path_join(folder).path_join(name)
			if FileAccess.file_exists(file):
				rules[folder.path_join(name)] = FileAccess.get_file_as_string(file)
	var excluded := FileAccess.get_file_as_string(top.path_join(".git/info/exclude"))
	rules[".gitignore"] = excluded + "\n" + rules.get(".gitignore", "")
	return {"paths": paths, "rules": rules, "root": root}


func _checkout_around(game: String) -> String:
	var folder := game
	while folder != folder.get_base_dir():
		var data := folder.path_join(".git")
		if DirAccess.dir_exists_absolute(data) or FileAccess.file_exists(data):
			return folder
		folder = folder.get_base_dir()
	return game


func _hash(paths: Array, listing: Listing) -> void:
	_hashing.lock()
	var settled := Time.get_unix_time_from_system() - SETTLE_SECONDS
	var has_modes := OS.get_name() != "Windows"
	for path: String in paths:
		var file := Files.on_disk(path)
		var stamp := [FileAccess.get_modified_time(file), FileAccess.get_size(file)]
		var known: Array = _hashed.get(path, [[], ""])
		var blob: String = known[1] if known[0] == stamp else Files.blob_at(file)
		if not blob:
			listing.problem = Words.t("%s cannot be read.") % path
			break
		listing.blobs[path] = blob
		if stamp[0] < settled:
			_hashed[path] = [stamp, blob]
		if has_modes and FileAccess.get_unix_permissions(file) & FileAccess.UNIX_EXECUTE_OWNER:
			listing.executables[path] = true
	_hashing.unlock()
