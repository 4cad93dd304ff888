@tool
extends RefCounted
## A candidate's game in a folder of its own, so that trying it leaves the project as it is.

const Api := preload("../server/api.gd")
const Files := preload("../folder/files.gd")
const Words := preload("../locale/words.gd")
const WorkingCopy := preload("../folder/working_copy.gd")

var folder: String = Files.scratch("trial")


## Returns why it could not, if so.
func prepare(api: Api, copy: WorkingCopy, task: int, number: int) -> String:
	var listing := await copy.list()
	if listing.problem:
		return listing.problem
	var route := "tasks/%d/candidate/%d/files/" % [task, number]
	var reply := await api.post(route, {"have": listing.blobs.values()})
	if reply.problem:
		return reply.problem
	return await Files.in_background(_build.bind(listing, reply.data))


func main_scene() -> String:
	var settings := ConfigFile.new()
	settings.load(folder.path_join("project.godot"))
	return settings.get_value("application", "run/main_scene", "")


func _build(listing: WorkingCopy.Listing, candidate: Dictionary) -> String:
	Files.remove_folder(folder)
	var places := {}
	for path: String in listing.blobs:
		places[listing.blobs[path]] = path
	for path: String in candidate["files"]:
		var blob: String = candidate["files"][path]
		var content := listing.read(places[blob]) if places.has(blob) else PackedByteArray()
		if candidate["blobs"].get(blob):
			content = Marshalls.base64_to_raw(candidate["blobs"][blob])
		if not (Files.is_plain(path) and Files.write(folder.path_join(path), content)):
			return Words.t("%s cannot be written.") % path
	for path: String in Files.list(Files.ADDON) + Files.list(".godot/imported"):
		Files.copy(Files.on_disk(path), folder.path_join(path))
	OS.execute(OS.get_executable_path(), ["--headless", "--path", folder, "--import"])
	return ""
