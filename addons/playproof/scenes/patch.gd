@tool
extends RefCounted
## The difference between two texts of a scene, made to its live nodes. Nodes that both have stay
## the same objects, so the selection and the earlier undo history still hold.

signal turned(undone: bool)

const Files := preload("../folder/files.gd")
const Values := preload("values.gd")


## The live scene on one side of the change.
class Version:
	var state: SceneState
	var root_name: StringName
	## The nodes that only this side has: [node, its parent, those in it that the scene owns].
	var branches: Array[Array] = []
	## By node.
	var children: Dictionary = {}
	var values: Dictionary = {}
	var groups: Dictionary = {}
	var editable: Dictionary = {}


var _root: Node
var _before := Version.new()
var _after := Version.new()
## The live node for each node of the new scene that stays.
var _twins: Dictionary = {}
var _olds: Dictionary = {}


func _init(root: Node) -> void:
	_root = root


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		for branch: Array in _before.branches + _after.branches:
			if is_instance_valid(branch[0]) and branch[0].get_parent() == null:
				branch[0].free()


## False if the change cannot be made in place, as when the root's type changes.
func prepare(old_text: PackedByteArray, new_text: PackedByteArray) -> bool:
	var old := _instance(old_text, "old", _before)
	var new := _instance(new_text, "new", _after)
	var fits := old != null and new != null and old.get_class() == new.get_class()
	fits = fits and _before.state.get_node_instance(0) == _after.state.get_node_instance(0)
	if fits:
		_before.root_name = _root.name
		_after.root_name = new.name
		_wire(new, _after.state, false)
		_match(_root, old, new, new)
		fits = _take_values(new)
	if fits:
		for branch: Array in _after.branches:
			_detach(branch)
	else:
		_after.branches.clear()
	for spare: Node in [old, new]:
		if spare:
			spare.free()
	return fits


func redo() -> void:
	_switch(_before, _after)
	turned.emit(false)


func undo() -> void:
	_switch(_after, _before)
	turned.emit(true)


func _switch(from: Version, to: Version) -> void:
	_wire(_root, from.state, false)
	for branch: Array in from.branches:
		_detach(branch)
	for branch: Array in to.branches:
		branch[1].add_child(branch[0])
		for node: Node in branch[2]:
			node.owner = _root
	_root.name = to.root_name
	for parent: Node in to.children:
		for index: int in to.children[parent].size():
			parent.move_child(to.children[parent][index], index)
	for node: Node in to.editable:
		_root.set_editable_instance(node, to.editable[node])
	for node: Node in to.values:
		Values.restore(node, to.values[node])
	for node: Node in to.groups:
		for group: StringName in from.groups[node]:
			node.remove_from_group(group)
		for group: StringName in to.groups[node]:
			node.add_to_group(group, true)
	_wire(_root, to.state, true)


func _instance(text: PackedByteArray, name: String, side: Version) -> Node:
	Files.write(_file(name), text)
	var scene := (
		ResourceLoader.load(_file(name), "", ResourceLoader.CACHE_MODE_IGNORE) as PackedScene
	)
	side.state = scene.get_state() if scene else null
	return scene.instantiate(PackedScene.GEN_EDIT_STATE_MAIN) if scene else null


func _file(name: String) -> String:
	return Files.scratch("patch/%s.tscn" % name)


func _match(live: Node, old: Node, new: Node, new_root: Node) -> void:
	_twins[new] = live
	_olds[new] = old
	var order: Array[Node] = []
	for child: Node in new.get_children():
		var twin := live.get_node_or_null(NodePath(child.name))
		var earlier := old.get_node_or_null(NodePath(child.name))
		if twin and earlier and _kind_of(earlier) == _kind_of(child):
			_match(twin, earlier, child, new_root)
			order.append(twin)
		elif child.owner:
			_after.branches.append([child, live, _owned(child, new_root)])
			order.append(child)
	for child: Node in live.get_children():
		if child not in order and old.has_node(NodePath(child.name)) and child.owner:
			_before.branches.append([child, live, _owned(child, _root)])
	if order != live.get_children():
		_before.children[live] = live.get_children()
		_after.children[live] = order
	if old.get_groups() != new.get_groups():
		_before.groups[live] = _only_in(old.get_groups(), new.get_groups())
		_after.groups[live] = _only_in(new.get_groups(), old.get_groups())
	if live != _root and live.scene_file_path:
		_before.editable[live] = _root.is_editable_instance(live)
		_after.editable[live] = new_root.is_editable_instance(new)


func _take_values(new_root: Node) -> bool:
	var prefix := _file("new") + "::"
	var taken := {}
	for branch: Array in _after.branches:
		for node: Node in [branch[0]] + branch[0].find_children("*", "", true, false):
			Values.objects_in(Values.stored(node), prefix, taken)
			Values.restore(node, Values.with_twins(Values.stored(node), _twins))
			if node.scene_file_path and new_root.is_editable_instance(node):
				_after.editable[node] = true
	for node: Node in _before.branches.reduce(_all_owned, []):
		if node.scene_file_path and _root.is_editable_instance(node):
			_before.editable[node] = true
	# The second round takes what shares a resource with something that the first one took.
	for _round: int in 2:
		for new: Node in _twins:
			_take_changes(new, prefix, taken)
	var resources := taken.keys().filter(func(one: Object) -> bool: return one is Resource)
	for resource: Resource in resources:
		if resource.resource_local_to_scene:
			return false  # It is tied to the root that it was loaded with.
		resource.set_path_cache(
			resource.resource_path.replace(prefix, _root.scene_file_path + "::")
		)
	return true


func _take_changes(new: Node, prefix: String, taken: Dictionary) -> void:
	var live: Node = _twins[new]
	var old_values := Values.stored(_olds[new])
	var new_values := Values.stored(new)
	var rescripted := not Values.alike(old_values["script"], new_values["script"])
	var changes := {}
	for name: String in new_values.merged(old_values):
		var value: Variant = new_values.get(name)
		var objects := Values.objects_in(value, prefix).keys()
		var shares := objects.any(
			func(one: Object) -> bool: return one is Resource and one in taken
		)
		var is_new := rescripted and not old_values.has(name)
		if shares or is_new or not Values.alike(old_values.get(name), value):
			Values.objects_in(value, prefix, taken)
			changes[name] = Values.with_twins(value, _twins)
	if changes:
		var now := Values.stored(live)
		_after.values[live] = now.merged(changes, true)
		for name: String in changes:
			now.get_or_add(name, live.get(name))
		_before.values[live] = now


func _wire(root: Node, state: SceneState, on: bool) -> void:
	for index: int in state.get_connection_count():
		var source := root.get_node_or_null(state.get_connection_source(index))
		var target := root.get_node_or_null(state.get_connection_target(index))
		var name := state.get_connection_signal(index)
		if source == null or target == null or not source.has_signal(name):
			continue
		var method := Callable(target, state.get_connection_method(index))
		if state.get_connection_unbinds(index):
			method = method.unbind(state.get_connection_unbinds(index))
		if state.get_connection_binds(index):
			method = method.bindv(state.get_connection_binds(index))
		if source.is_connected(name, method):
			source.disconnect(name, method)
		if on:
			source.connect(name, method, state.get_connection_flags(index) | CONNECT_PERSIST)


func _detach(branch: Array) -> void:
	for node: Node in branch[2]:
		node.owner = null
	branch[0].get_parent().remove_child(branch[0])


func _owned(branch: Node, root: Node) -> Array:
	var nodes := [branch] + branch.find_children("*", "", true, false)
	return nodes.filter(func(node: Node) -> bool: return node.owner == root)


func _all_owned(nodes: Array, branch: Array) -> Array:
	return nodes + branch[2]


func _kind_of(node: Node) -> Array:
	return [node.get_class(), node.scene_file_path]


func _only_in(groups: Array, others: Array) -> Array:
	return groups.filter(func(group: StringName) -> bool: return group not in others)
