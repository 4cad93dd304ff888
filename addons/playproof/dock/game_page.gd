@tool
extends VBoxContainer
## The running game: its output, its nodes and values, and playtests.

signal output_wanted
signal frame_wanted

const Files := preload("../folder/files.gd")
const Studio := preload("../studio.gd")
const Texts := preload("texts.gd")
const Ui := preload("ui.gd")
const Words := preload("../locale/words.gd")

var _studio: Studio
var _playtests := Ui.options(Words.t("Playtests"))
var _status := Ui.note()
var _expression := Ui.line(Words.t('An expression, such as node("Player").position'))
var _log := Ui.rich(true)
var _finish: Button
var _while_running: Array[Button] = []


func _init(studio: Studio) -> void:
	_studio = studio
	_finish = Ui.button(Words.t("Finish recording"), studio.game.finish_recording, "ImportCheck")
	var stop := Ui.button(Words.t("Stop"), EditorInterface.stop_playing_scene, "Stop")
	var nodes := Ui.tool(Words.t("List the nodes"), _ask.bind("tree", []), "ClassList")
	var frame := Ui.button(Words.t("Attach a frame"), frame_wanted.emit, "Image")
	var starts := {
		Words.t("From the main scene"): _record.bind(false),
		Words.t("From the open scene"): _record.bind(true),
	}
	var record := Ui.menu(Words.t("Record your play as a playtest"), "Animation", starts)
	record.text = Words.t("Record")
	_while_running = [stop, nodes, frame]
	var play := Ui.button(Words.t("Play"), EditorInterface.play_main_scene, "MainPlay")
	add_child(Ui.flow([play, stop, record, _finish]))
	add_child(Ui.row([_playtests, Ui.button(Words.t("Watch"), _watch, "Play")]))
	Ui.holding(self, [_status, Ui.row([_expression, nodes]), Ui.tall(Ui.card([Ui.tall(_log)]))])
	add_child(
		Ui.flow([Ui.button(Words.t("Give to the agent"), output_wanted.emit, "Debug"), frame])
	)
	_log.fit_content = false
	_log.scroll_following = true
	_log.meta_clicked.connect(func(place: Array) -> void: Texts.open(place[0], place[1]))
	_expression.keep_editing_on_text_submit = true
	_expression.text_submitted.connect(func(text: String) -> void: _ask("evaluate", [text]))
	visibility_changed.connect(_list_playtests)
	studio.game.changed.connect(_update)
	studio.game.printed.connect(_print)
	studio.game.recorded.connect(_offer_to_save)
	_update()


func _update() -> void:
	var game := _studio.game
	for button: Button in _while_running:
		button.disabled = not game.running
	_finish.visible = game.recording and game.running
	Ui.say(_status, game.status, game.tone)
	if not game.output:
		_log.clear()


func _list_playtests(selected: Variant = null) -> void:
	var paths := {}
	for path: String in Files.list("playtests"):
		var only_supports := path.get_slice("/", 1) in ["saves", "parts"]
		if path.get_extension() in ["yaml", "yml"] and not only_supports:
			paths[path] = path.trim_prefix("playtests/")
	var earlier: Variant = _playtests.get_selected_metadata()
	var none := {"": Words.t("There are no playtests.")}
	Ui.offer(_playtests, paths if paths else none, selected if selected else earlier)


func _print(entry: Dictionary) -> void:
	if _log.get_paragraph_count() > _studio.game.MAX_LINES:
		_log.remove_paragraph(0)
	_log.push_color(Ui.colour("bad" if entry["error"] else ""))
	if entry.get("file"):
		_log.push_meta([entry["file"], entry["line"]], RichTextLabel.META_UNDERLINE_ON_HOVER)
	_log.add_text(entry["text"])
	_log.pop_all()
	_log.newline()


func _ask(kind: String, data: Array) -> void:
	var answer := await _studio.game.ask(kind, data)
	var text: String = answer.get("text", Words.t("The game does not answer."))
	_studio.game.note("%s = %s" % [data[0], text] if data else text)


func _watch() -> void:
	if _playtests.get_selected_metadata():
		_studio.told.emit(await _studio.game.watch({"path": _playtests.get_selected_metadata()}))


func _record(from_open_scene: bool) -> void:
	var root := EditorInterface.get_edited_scene_root() if from_open_scene else null
	_studio.told.emit(await _studio.game.record(root.scene_file_path if root else ""))


func _offer_to_save(steps: Array, expectation: String) -> void:
	var title := Ui.line(Words.t("Name"))
	var expected := Ui.line(Words.t("What must be true at the end"), expectation)
	var problem := Ui.note()
	var fields := [Ui.heading(title.placeholder_text), title]
	fields += [Ui.heading(expected.placeholder_text), expected, problem]
	for field: Control in fields:
		field.custom_minimum_size.x = Ui.px(420)
	var dialog := Ui.confirm(
		self, Words.t("The recording"), Ui.column(fields), Words.t("Save"), Callable()
	)
	# It stays open until the playtest is saved: a refusal must not cost the recording.
	dialog.dialog_hide_on_ok = false
	dialog.confirmed.connect(
		func() -> void:
			var reply := await _studio.game.save_recording(title.text, steps, expected.text)
			Ui.say(problem, reply.problem)
			if not reply.problem:
				dialog.queue_free()
				_list_playtests(reply.data["path"])
				_studio.game.replay_in_sandbox(reply.data["path"])
	)
