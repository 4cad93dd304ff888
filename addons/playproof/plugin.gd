@tool
extends EditorPlugin
## The folder's .gdignore keeps all of this out of exported games and out of the project's lists.

const Dock := preload("dock/dock.gd")
const Imports := preload("folder/imports.gd")
const Studio := preload("studio.gd")
const Words := preload("locale/words.gd")

var _studio: Studio
var _dock: EditorDock
var _language: String = ""


func _enter_tree() -> void:
	if DisplayServer.get_name() == "headless":
		return  # An import or an export.
	_studio = Studio.new()
	add_child(_studio)
	var files := EditorInterface.get_resource_filesystem()
	files.resources_reimporting.connect(_note_import.bind(true))
	files.resources_reimported.connect(_note_import.bind(false))
	add_debugger_plugin(_studio.game.link)
	scene_saved.connect(_studio.copy.scenes.note_saved)
	scene_closed.connect(_studio.changes.note_closed)
	_dock = EditorDock.new()
	_dock.name = "Playproof"
	_dock.title = "Playproof"
	_dock.icon_name = &"MainPlay"
	# A column of its own: among the Inspector's tabs it would be scrolled out of sight.
	_dock.default_slot = EditorDock.DOCK_SLOT_RIGHT_UR
	_follow_language()
	add_dock(_dock)
	EditorInterface.get_editor_settings().settings_changed.connect(_follow_language)


func _exit_tree() -> void:
	if _studio:
		EditorInterface.get_editor_settings().settings_changed.disconnect(_follow_language)
		remove_debugger_plugin(_studio.game.link)
		remove_dock(_dock)
		_dock.free()
		_studio.free()


func _run_scene(scene: String, args: PackedStringArray) -> PackedStringArray:
	return _studio.game.arguments(scene, args) if _studio and _studio.pairing.token else args


func _note_import(_paths: PackedStringArray, has_begun: bool) -> void:
	Imports.is_importing = has_begun


func _follow_language() -> void:
	if _language == EditorInterface.get_editor_language():
		return
	_language = EditorInterface.get_editor_language()
	Words.use(_language)
	for old: Node in _dock.get_children():
		_dock.remove_child(old)
		old.queue_free()
	_dock.add_child(Dock.new(_studio))
