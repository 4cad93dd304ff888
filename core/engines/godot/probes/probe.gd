extends SceneTree
## What every probe extends. It is made before the autoloads, so their errors are heard too.

const Channel := preload("channel.gd")
const ErrorLog := preload("error_log.gd")

var channel: Channel = _open_channel()
var error_log := ErrorLog.new(channel)


func _init() -> void:
	OS.add_logger(error_log)
	# A project may turn errors off, and then no logger hears them.
	Engine.print_error_messages = true
	process_frame.connect(Engine.set.bind("print_error_messages", true))
	seed(1)
	channel.send("started")


func _open_channel() -> Channel:
	return Channel.new()


## Without a display the window is 64 pixels square, and takes that size as it enters the tree.
func size_window() -> void:
	var size := Vector2i(
		ProjectSettings.get_setting("display/window/size/viewport_width") as int,
		ProjectSettings.get_setting("display/window/size/viewport_height") as int
	)
	root.tree_entered.connect(root.set_size.bind(size))


## As the engine opens the main scene. Call it from `_initialize`.
func open_scene(path: String) -> bool:
	var scene := load(ResourceUID.ensure_path(path)) as PackedScene
	var node: Node = scene.instantiate() if scene else null
	if node:
		root.add_child(node)
		current_scene = node
	return node != null


## What the host needs to tell which parts of the project this engine cannot run.
func abilities() -> Dictionary:
	var version := Engine.get_version_info()
	return {
		"version": [version["major"], version["minor"]],
		"features": ProjectSettings.get_setting("application/config/features", []),
		"extensions": GDExtensionManager.get_loaded_extensions(),
		"xr": ProjectSettings.get_setting("xr/openxr/enabled", false),
	}


## The host trusts no run without this record. An orderly exit would only add time and leak reports.
func finish(summary: Dictionary = {}) -> void:
	error_log.send_counts()
	channel.send("finished", summary)
	OS.kill(OS.get_process_id())
