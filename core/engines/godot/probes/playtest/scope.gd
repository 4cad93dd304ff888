extends RefCounted
## What an expression may call, beside GDScript's own functions, classes and autoloads.

const Finder := preload("finder.gd")

var _finder: Finder
var _missing: String = ""


## Never a quiet null: a name that matches nothing fails the expression, whatever its value.
func node(name_or_path: String) -> Variant:
	var found := _finder.node(name_or_path)
	if found == null and not _missing:
		_missing = _finder.problem
	return found


func exists(name_or_path: String) -> bool:
	return not _finder.matching(name_or_path).is_empty()


func group(name: String) -> Array:
	return get_tree().get_nodes_in_group(name)


## Whether a visible label or button has this in its text.
func shows(text: String) -> bool:
	return text in "\n".join(_finder.visible_texts())


## The path of the current scene.
func scene() -> String:
	return get_tree().current_scene.scene_file_path if get_tree().current_scene else ""


func get_tree() -> SceneTree:
	return Engine.get_main_loop()
