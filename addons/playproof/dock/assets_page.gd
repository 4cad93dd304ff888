@tool
extends VBoxContainer
## Ordering images, sounds and models, and adding them to the project.

const BeforeAfter := preload("before_after.gd")
const Files := preload("../folder/files.gd")
const Flipbook := preload("flipbook.gd")
const Imports := preload("../folder/imports.gd")
const OrderForm := preload("order_form.gd")
const Pictures := preload("pictures.gd")
const Studio := preload("../studio.gd")
const Texts := preload("texts.gd")
const Ui := preload("ui.gd")
const Words := preload("../locale/words.gd")

var _studio: Studio
var _form := OrderForm.new()
var _make := Ui.button(Words.t("Make"), _order, "Add")
var _jobs := Ui.column()
## By job: [the job as it is shown, its card].
var _cards: Dictionary[int, Array] = {}


func _init(studio: Studio) -> void:
	_studio = studio
	var portal := func() -> void: studio.open_in_portal(studio.api.project("assets/"))
	var more := Ui.tool(Words.t("Open in the portal"), portal, "ExternalLink")
	Ui.holding(self, [_form, Ui.flow([_make, more]), Ui.scrolling(_jobs)])
	visibility_changed.connect(_read)
	studio.project_changed.connect(_read)


func _order() -> void:
	_make.disabled = true
	var reply := Studio.Api.Reply.new(_form.problem())
	var orders := _form.orders()
	if not reply.problem:
		reply = await _studio.copy.snapshot(_draw_svgs(orders))
	var folder := {"snapshot": reply.data.get("snapshot")}
	for order: Dictionary in orders:
		if not reply.problem:
			reply = await _studio.api.post(_studio.api.project("asset-jobs/"), order.merged(folder))
	_make.disabled = false
	_studio.told.emit(reply.problem)
	_read()


## The server reads no SVG, so such a source is sent as a PNG beside it.
func _draw_svgs(orders: Array) -> Dictionary:
	var drawn := {}
	for order: Dictionary in orders:
		var source: String = order.get("source", "")
		var image := Image.new()
		if source.ends_with(".svg"):
			if image.load_svg_from_buffer(FileAccess.get_file_as_bytes("res://" + source)) == OK:
				order["source"] = source + ".png"
				drawn[order["source"]] = image.save_png_to_buffer()
	return drawn


func _post(route: String, body: Dictionary = {}) -> void:
	_studio.told.emit((await _studio.api.post(route, body)).problem)
	_read()


func _read() -> void:
	if not is_visible_in_tree():
		return
	var reply := await _studio.api.fetch(_studio.api.project("asset-jobs/?limit=20"))
	var jobs: Array = reply.data.get("results", [])
	for index: int in jobs.size():
		var job: Dictionary = jobs[index]
		var old: Array = _cards.get(job["id"], [{}, null])
		if old[0] != job:
			if old[1]:
				old[1].queue_free()
			_cards[job["id"]] = [job, _card(job)]
			_jobs.add_child(_cards[job["id"]][1])
		_jobs.move_child(_cards[job["id"]][1], index)


func _card(job: Dictionary) -> Control:
	var cost := " · $%.2f" % float(job["cost"]) if job["cost"] and float(job["cost"]) else ""
	var parts: Array = [Ui.heading(job["order"]["name"] + cost)]
	var route := "asset-jobs/%d/" % job["id"]
	if job["state"] == "working":
		var progress := ProgressBar.new()
		progress.value = job["percent"]
		var stop := Ui.tool(Words.t("Stop"), _post.bind(route + "cancel/"), "Stop")
		parts.append(Ui.row([Ui.wide(progress), stop]))
	elif job["state"] != "done":
		parts.append(Texts.plain(job["message"], "bad"))
	if job["can_resume"]:
		parts.append(Ui.flow([Ui.button(Words.t("Continue"), _post.bind(route + "resume/"))]))
	for asset: Dictionary in job["assets"]:
		parts.append_array(_result(job, asset))
	return Ui.card(parts)


func _result(job: Dictionary, asset: Dictionary) -> Array:
	var order: Dictionary = job["order"]
	var file := "assets/%d/file/" % asset["id"]
	var facts: Dictionary = asset["facts"]
	var title: String = asset["path"].get_file()
	if facts.get("width"):
		title += "  %d×%d" % [facts["width"], facts["height"]]
	# An animation comes with its SpriteFrames, which only the server can write.
	var is_sheet: bool = order["make"] == "animation" and job["state"] == "done"
	var adding := _place.bind(asset, "", true) if is_sheet else _add.bind(asset)
	var buttons := Ui.flow([Ui.button(Words.t("Add to the project"), adding)])
	if is_sheet:
		return [Flipbook.new(_studio.api, file, order["actions"]), Ui.label(title, "quiet"), buttons]
	if order["make"] not in ["reskin", "atlas"]:
		var shown := [Pictures.strip(_studio.api, [file])] if asset["kind"] == "image" else []
		return shown + [Ui.label(title, "quiet"), buttons]
	var source: String = order["source"].replace(".svg.png", ".svg")
	var replace := _place.bind(asset, source, not order.has("width"))
	buttons.add_child(Ui.button(Words.t("Replace the original"), replace))
	var sides := ["asset-jobs/%d/source/" % job["id"], file]
	return [
		BeforeAfter.new(_studio.api, sides, "%s → %s" % [source, title], false), buttons
	]


## As a change like any other: it is verified, and shown in the game before it is accepted.
func _place(asset: Dictionary, replaces: String, keep_size: bool) -> void:
	var wanted := {"placements": [{"asset": asset["id"], "replaces": replaces}]}
	wanted["keep_size"] = keep_size
	_studio.told.emit((await _studio.start(wanted, _studio.api.project("assets/place/"))).problem)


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
		await Imports.take_in([path])
		EditorInterface.select_file("res://" + path)
