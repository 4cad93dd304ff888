extends "probe.gd"
## Says which files the pack lacks, lays edited ones over it, and boots it.

const Hooks := preload("play/hooks.gd")

var _frames: int = 0
var _deadline: float


func _init() -> void:
	super()
	var lacking := (channel.job["files"] as Array).filter(_is_lacking)
	_lay_over(channel.job["replaced"] as Array)
	channel.send("lacking", {"paths": lacking})
	if not channel.job["scene"]:
		finish({"frames": 1})


func _initialize() -> void:
	size_window()
	if not open_scene(channel.job["scene"] as String):
		finish({"frames": 0})


func _process(_delta: float) -> bool:
	if _frames == 0:
		_deadline = Hooks.processor_seconds() + channel.job["seconds"]
	if _frames == channel.job["frames"] or Hooks.processor_seconds() > _deadline:
		finish({"frames": _frames})
	_frames += 1
	return false


func _is_lacking(path: String) -> bool:
	for suffix: String in ["", ".remap", ".import"]:
		if FileAccess.file_exists("res://" + path + suffix):
			return false
	return true


func _lay_over(paths: Array) -> void:
	var packer := PCKPacker.new()
	var patch := channel.folder + "/patch.pck"
	packer.pck_start(patch)
	for number: int in paths.size():
		if _is_lacking(paths[number] as String):
			continue
		var path: String = "res://" + paths[number]
		var source := "%s/replaced/%d" % [channel.folder, number]
		packer.add_file(path, source)
		if FileAccess.file_exists(path + ".remap"):
			var remap := ConfigFile.new()
			remap.set_value("remap", "path", path)
			remap.save(source + ".remap")
			packer.add_file(path + ".remap", source + ".remap")
	packer.flush()
	ProjectSettings.load_resource_pack(patch)
