@tool
extends EditorPlugin
## Runs each script that a test leaves in the mailbox, and writes back its result.

var _mailbox := OS.get_environment("DRIVER_MAILBOX")
var _busy := false


func _ready():
	# Drawing in software would take most of the tests' time. A screenshot draws its own frame.
	RenderingServer.render_loop_enabled = false


func _process(_delta):
	var file = _mailbox.path_join("request")
	if _busy or not _mailbox or not FileAccess.file_exists(file):
		return
	_busy = true
	var script = GDScript.new()
	script.source_code = FileAccess.get_file_as_string(file)
	DirAccess.remove_absolute(file)
	var result = await script.new().run() if script.reload() == OK else "It does not compile."
	FileAccess.open(file + ".out", FileAccess.WRITE).store_string(JSON.stringify([result]))
	DirAccess.rename_absolute(file + ".out", _mailbox.path_join("result"))
	_busy = false
