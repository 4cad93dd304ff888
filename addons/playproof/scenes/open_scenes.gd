@tool
extends RefCounted
## The text of each open scene, bound to its root and the version of its history. The text stays
## the same through saving and switching tabs, so a change fits exactly when its `old` blob is it.

const Buffers := preload("../folder/buffers.gd")
const Files := preload("../folder/files.gd")
const Patch := preload("patch.gd")
const UNTOUCHED: int = 1


class Lease:
	## The history's version, and a count of its moves: undo and a new edit repeat a version.
	var stamp: Array = []
	var saved_at: Array = []
	var moves: int = 0
	var packed: PackedByteArray
	var content: PackedByteArray

	func note_move() -> void:
		moves += 1


var _leases: Dictionary[int, Lease] = {}


static func root_of(path: String) -> Node:
	for root: Node in EditorInterface.get_open_scene_roots():
		if root and root.scene_file_path == "res://" + path:
			return root
	return null


## By path, for those of `paths` that are open.
func contents(paths: Array) -> Dictionary:
	var found := {}
	for root: Node in EditorInterface.get_open_scene_roots():
		var path := root.scene_file_path.trim_prefix("res://") if root else ""
		if path.ends_with(".tscn") and path in paths:
			found[path] = content_of(root)
	return found


func content_of(root: Node) -> PackedByteArray:
	var lease := _lease_of(root)
	var stamp := _stamp_of(root)
	if lease.stamp != stamp:
		var packed := _packed(root)
		if packed != lease.packed or not lease.content:
			var saved: bool = lease.saved_at == stamp if lease.saved_at else stamp[0] == UNTOUCHED
			var on_disk := FileAccess.get_file_as_bytes(root.scene_file_path)
			lease.content = on_disk if saved or not packed else packed
		lease.stamp = stamp
		lease.packed = packed
	return lease.content


func note_saved(file: String) -> void:
	var root := root_of(file.trim_prefix("res://"))
	if root:
		_lease_of(root).saved_at = _stamp_of(root)


## As one action in the scene's own history, whichever tab is in front.
func commit(root: Node, patch: Patch, title: String, content: PackedByteArray) -> void:
	var manager := EditorInterface.get_editor_undo_redo()
	manager.create_action("Playproof: " + title, UndoRedo.MERGE_DISABLE, _context_of(root))
	manager.add_do_method(patch, &"redo")
	manager.add_undo_method(patch, &"undo")
	manager.commit_action()
	var lease := _lease_of(root)
	lease.stamp = _stamp_of(root)
	lease.packed = _packed(root)
	lease.content = content


func _lease_of(root: Node) -> Lease:
	for id: int in _leases.keys():
		if not is_instance_id_valid(id):
			_leases.erase(id)
	if not _leases.has(root.get_instance_id()):
		_leases[root.get_instance_id()] = Lease.new()
		_history_of(root).version_changed.connect(_leases[root.get_instance_id()].note_move)
	return _leases[root.get_instance_id()]


func _stamp_of(root: Node) -> Array:
	return [_history_of(root).get_version(), _lease_of(root).moves]


func _history_of(root: Node) -> UndoRedo:
	var manager := EditorInterface.get_editor_undo_redo()
	return manager.get_history_undo_redo(manager.get_object_history_id(_context_of(root)))


## The editor finds a node's history only in the front tab, but a built-in resource's by its path.
func _context_of(root: Node) -> Resource:
	var context := Resource.new()
	context.set_path_cache(root.scene_file_path + "::playproof")
	return context


func _packed(root: Node) -> PackedByteArray:
	var scene := PackedScene.new()
	if scene.pack(root) != OK:
		return PackedByteArray()
	return Buffers.serialised(scene, root.scene_file_path.trim_prefix("res://"))
