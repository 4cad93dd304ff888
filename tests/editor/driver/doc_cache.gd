extends SceneTree
## Without this file, Godot 4.6 documents the scripts on a thread that another then joins. On a busy
## machine the join can come before the thread's handle is stored, and the editor aborts.

const FILE = "/work/game/.godot/editor/editor_script_doc_cache.res"


func _init():
	DirAccess.make_dir_recursive_absolute(FILE.get_base_dir())
	quit(ResourceSaver.save(Resource.new(), FILE))
