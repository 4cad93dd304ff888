@tool
extends RefCounted
## Properties of nodes that stand in different copies of one scene.


## What a scene file would store, with the script first: it brings properties of its own.
static func stored(object: Object) -> Dictionary:
	var values := {"script": object.get_script()}
	for property: Dictionary in object.get_property_list():
		if property["usage"] & PROPERTY_USAGE_STORAGE:
			values[property["name"]] = object.get(property["name"])
	return values


## One property may reset another, as anchors do offsets, so each is read just before it is set.
static func restore(node: Node, values: Dictionary) -> void:
	for name: String in values:
		var now: Variant = node.get(name)
		if typeof(now) != typeof(values[name]) or now != values[name]:
			node.set(name, values[name])


## Resources that are built into the two scenes are compared by what they hold.
static func alike(one: Variant, other: Variant, depth: int = 0) -> bool:
	if one is Resource and other is Resource and one != other:
		var comparable: bool = one.is_built_in() and other.is_built_in() and depth < 16
		comparable = comparable and one.get_class() == other.get_class()
		return comparable and alike(stored(one), stored(other), depth + 1)
	if one is Dictionary and other is Dictionary:
		return alike([one.keys(), one.values()], [other.keys(), other.values()], depth)
	if one is Array and other is Array and one.size() == other.size():
		for index: int in one.size():
			if not alike(one[index], other[index], depth):
				return false
		return true
	return typeof(one) == typeof(other) and one == other


## The objects in a value, and in those of its resources whose paths start with `prefix`.
static func objects_in(value: Variant, prefix: String, found: Dictionary = {}) -> Dictionary:
	if value is Dictionary:
		objects_in(value.keys() + value.values(), prefix, found)
	elif value is Array:
		for item: Variant in value:
			objects_in(item, prefix, found)
	elif value is Node:
		found[value] = true
	elif value is Resource and value.resource_path.begins_with(prefix) and not found.has(value):
		found[value] = true
		objects_in(stored(value), prefix, found)
	return found


## With each node that has a twin replaced by it.
static func with_twins(value: Variant, twins: Dictionary) -> Variant:
	if value is Node:
		return twins.get(value, value)
	if value is Array:
		var items: Array = value.duplicate()
		for index: int in items.size():
			items[index] = with_twins(items[index], twins)
		return items
	if value is Dictionary:
		var entries: Dictionary = value.duplicate()
		entries.clear()
		for key: Variant in value:
			entries[with_twins(key, twins)] = with_twins(value[key], twins)
		return entries
	return value
