@tool
extends VBoxContainer
## Ordering images, sounds and models, and adding them to the project.

const Files := preload("../folder/files.gd")
const Pictures := preload("pictures.gd")
const Studio := preload("../studio.gd")
const Texts := preload("texts.gd")
const Ui := preload("ui.gd")
const Words := preload("../locale/words.gd")
const PRESETS: Array[String] = [
	"pickup", "confirm", "jump", "shoot", "hit", "explosion", "lose", "win", "ambient"
]

var _studio: Studio
var _make: OptionButton
var _name := Ui.line(Words.t("File name, such as coin"))
var _prompt := Ui.text_box(Words.t("What to make"))
var _preset := Ui.options(Words.t("Preset"))
var _pixel_art := CheckBox.new()
var _transparent := CheckBox.new()
var _jobs := Ui.column()
var _shown: Array = []


func _init(studio: Studio) -> void:
	_studio = studio
	var kinds := {
		"image": Words.t("Image"),
		"effect": Words.t("Sound effect"),
		"synth": Words.t("Retro sound"),
		"music": Words.t("Music"),
		"speech": Words.t("Speech"),
		"model": Words.t("3D model"),
	}
	_make = Ui.options(Words.t("Kind of asset"), kinds)
	for preset: String in PRESETS:
		_preset.add_item(preset)
	_pixel_art.text = Words.t("Pixel art")
	_transparent.text = Words.t("Transparent")
	_transparent.button_pressed = true
	var order := Ui.button(Words.t("Make"), _order, "Add")
	var more := Ui.tool(Words.t("Open in the portal"), _open_studio, "ExternalLink")
	Ui.holding(self, [Ui.row([_make, _name]), _prompt, _preset])
	Ui.holding(self, [Ui.flow([_transparent, _pixel_art, order, more]), Ui.scrolling(_jobs)])
	_make.item_selected.connect(_show_fields.unbind(1))
	visibility_changed.connect(_read)
	studio.project_changed.connect(_read)
	_show_fields()


func _show_fields() -> void:
	var make: String = _make.get_selected_metadata()
	_preset.visible = make == "synth"
	_prompt.visible = make != "synth"
	_pixel_art.visible = make == "image"
	_transparent.visible = make == "image"


func _order() -> void:
	var order := {"make": _make.get_selected_metadata(), "name": _name.text.to_snake_case()}
	if _preset.visible:
		order.merge({"preset": PRESETS[_preset.selected], "seed": randi()})
	else:
		order["prompt"] = _prompt.text
	if _pixel_art.visible:
		order["pixel_art"] = _pixel_art.button_pressed
		order["transparent"] = _transparent.button_pressed
	await _post(_studio.api.project("asset-jobs/"), order)


func _post(route: String, body: Dictionary = {}) -> void:
	_studio.told.emit((await _studio.api.post(route, body)).problem)
	_read()


func _read() -> void:
	if not is_visible_in_tree():
		return
	var reply := await _studio.api.fetch(_studio.api.project("asset-jobs/?limit=20"))
	if not reply.problem and reply.data["results"] != _shown:
		_shown = reply.data["results"]
		Ui.clear(_jobs)
		for job: Dictionary in _shown:
			_jobs.add_child(_card(job))


func _card(job: Dictionary) -> Control:
	var parts: Array = [Ui.heading(job["order"]["name"])]
	var route := "asset-jobs/%d/" % job["id"]
	if job["state"] == "working":
		var progress := ProgressBar.new()
		progress.value = job["percent"]
		var stop := Ui.tool(Words.t("Stop"), _post.bind(route + "cancel/"), "Stop")
		parts.append(Ui.row([Ui.wide(progress), stop]))
	elif job["state"] != "done":
		parts.append(Texts.plain(job["message"], "bad"))
		parts.append(Ui.flow([Ui.button(Words.t("Continue"), _post.bind(route + "resume/"))]))
	for asset: Dictionary in job["assets"]:
		if asset["kind"] == "image":
			parts.append(Pictures.strip(_studio.api, ["assets/%d/file/" % asset["id"]]))
		var add := Ui.button(Words.t("Add to the project"), _add.bind(asset))
		parts.append(Ui.row([Ui.label(asset["path"].get_file(), "quiet"), add]))
	return Ui.card(parts)


## Under a new name if that one is taken.
func _add(asset: Dictionary) -> void:
	var reply := await _studio.api.fetch("assets/%d/file/" % asset["id"])
	var path := Files.free_path(asset["path"])
	var problem := reply.problem
	# Not through the journal, which may be holding a change that is being applied.
	if not (problem or Files.is_writable(path) and Files.write(Files.on_disk(path), reply.bytes)):
		problem = Words.t("%s cannot be written.") % path
	_studio.told.emit(problem)
	if not problem:
		var files := EditorInterface.get_resource_filesystem()
		files.scan()
		await files.sources_changed
		EditorInterface.select_file("res://" + path)


func _open_studio() -> void:
	OS.shell_open("%s/%s" % [_studio.pairing.url, _studio.api.project("assets/")])
