@tool
extends VBoxContainer
## Where a task stands, and what a person can decide there.

## A button that decides was pressed.
signal pressed
signal decided

const Change := preload("change.gd")
const Labels := preload("labels.gd")
const Studio := preload("../studio.gd")
const Texts := preload("texts.gd")
const Ui := preload("ui.gd")
const Words := preload("../locale/words.gd")

## Its buttons, which stay in sight below the timeline.
var buttons := Ui.flow()
var _studio: Studio
var _task: Dictionary
var _diff: Dictionary


func _init(studio: Studio, task: Dictionary, diff: Dictionary) -> void:
	_studio = studio
	_task = task
	_diff = diff
	var state: String = task["state"]
	add_child(Ui.heading(Labels.of(studio.pairing.turned.get(task["id"], state))))
	if task["reason"]:
		add_child(Texts.plain(task["reason"], Labels.tone(state)))
	if has_method("_at_" + state):
		call("_at_" + state)
	if task["kind"] == "edit" and state in ["awaiting_acceptance", "blocked", "answered"]:
		_offer(Words.t("Turn into a fix"), _turn_into_fix)


func _at_awaiting_brief() -> void:
	var brief: Dictionary = _task["brief"]
	add_child(Texts.markdown(brief["text"]))
	for index: int in brief["requirements"].size():
		add_child(Texts.markdown("%d. %s" % [index + 1, brief["requirements"][index]]))
	var route := "brief/%d/" % brief["number"]
	_offer(Words.t("Confirm"), _post.bind(route + "confirm/"), "ImportCheck")
	_offer_with_text(Words.t("Revise"), route + "revise/", "feedback")


func _at_awaiting_plan() -> void:
	var plan: Dictionary = _task["plan"]
	add_child(Texts.markdown(plan["summary"]))
	add_child(Ui.label(Words.t("It may write:"), "quiet"))
	add_child(Texts.plain("\n".join(plan["files"]), "", true))
	for path: String in plan["playtests"]:
		add_child(Ui.fold(path, Texts.plain.bind(plan["playtests"][path], "", true)))
	var route := "plan/%d/" % plan["number"]
	_offer(Words.t("Approve"), _post.bind(route + "approve/"), "ImportCheck")
	_offer_with_text(Words.t("Send back"), route + "refuse/", "feedback")


func _at_awaiting_action() -> void:
	var action: Dictionary = _task["action"]
	add_child(Texts.plain("%s\n%s" % [action["tool"], action["summary"]], "", true))
	var route := "action/%d/" % action["number"]
	_offer(Words.t("Allow"), _post.bind(route + "approve/"), "ImportCheck")
	_offer(Words.t("Refuse"), _post.bind(route + "refuse/"), "ImportFail")


func _at_awaiting_acceptance() -> void:
	var candidate: Dictionary = _task["candidate"]
	var route := "candidate/%d/" % candidate["number"]
	_show_change()
	if candidate["comparison"] and candidate["comparison"]["status"] == "unverified":
		_offer_with_text(Words.t("Accept unverified"), route + "accept/", "reason")
	else:
		_offer(Words.t("Accept"), _post.bind(route + "accept/"), "ImportCheck")
	_offer(Words.t("Try"), _confirm_trying.bind({}), "Play")
	_offer_with_text(Words.t("Send back"), route + "request-changes/", "feedback")


func _at_accepted() -> void:
	var applying: Studio.Changes.Applying = _studio.changes.applied.get(_task["id"])
	if not _studio.pairing.tasks.has(_task["id"]):
		add_child(Ui.label(Words.t("It was started elsewhere, and is collected there."), "quiet"))
	elif not _studio.changes.busy:
		add_child(Ui.label(applying.why_not() if applying else "", "bad"))
		_offer(Words.t("Apply"), _studio.changes.collect.bind(_task), "ImportCheck")
	_show_change()


func _at_applied() -> void:
	var turned: String = _studio.pairing.turned.get(_task["id"], "")
	if _studio.changes.applied.has(_task["id"]) and not turned:
		for note: String in _studio.changes.applied[_task["id"]].notes:
			add_child(Ui.label(note, "quiet"))
	_show_change()
	if _task["for_folder"] and turned != "taken_back":
		_offer(Words.t("Take back"), _turn.bind(true), "UndoRedo")
	if turned:
		_offer(Words.t("Apply again"), _turn.bind(false), "Redo")


func _at_blocked() -> void:
	_show_change()
	_offer(Words.t("Continue"), _post.bind("continue/"), "Play")


func _at_cancelled() -> void:
	_at_blocked()


func _show_change() -> void:
	if _task["candidate"]:
		var change := Change.new(_studio.api, _task, _diff)
		change.verdict.watch_wanted.connect(_confirm_trying)
		add_child(change)


func _offer(text: String, action: Callable, icon: String = "") -> void:
	buttons.add_child(Ui.button(text, action, icon))


func _offer_with_text(verb: String, route: String, field: String) -> void:
	var ask := func() -> void:
		var why := Ui.text_box(Words.t("Say why"))
		var send := func() -> void: _post(route, {field: why.text})
		Ui.confirm(self, verb, why, verb, send)
		why.grab_focus()
	_offer(verb, ask)


func _turn(back: bool) -> void:
	pressed.emit()
	_studio.changes.turn(_task, back)


func _turn_into_fix() -> void:
	var studio := _studio
	pressed.emit()
	studio.told.emit((await studio.turn_into_fix(_task["id"])).problem)


## `playtest` is chosen at first, if there is one.
func _confirm_trying(playtest: Dictionary) -> void:
	var warning := (
		Words
		. t(
			"Nobody has accepted this change. It will run on this computer with your rights, in no sandbox."
		)
	)
	var ways := {playtest: Words.t("Watch its replay")} if playtest else {}
	ways[{}] = Words.t("Play it myself")
	for case: Dictionary in _task["candidate"]["verdict"]["cases"]:
		if case["check"] == "playtests" and case["file"]:
			ways[{"path": case["file"]}] = Words.t("Watch %s") % case["name"]
	var way := Ui.options(Words.t("Try"), ways)
	var start := func() -> void: _try(way.get_selected_metadata())
	var said := Ui.label(warning, "warn")
	said.custom_minimum_size.x = Ui.px(420)
	var dialog := Ui.confirm(
		self, Words.t("Try"), Ui.column([said, way]), Words.t("Run it here"), start
	)
	dialog.get_cancel_button().grab_focus()


func _try(playtest: Dictionary) -> void:
	var studio := _studio
	var id: int = _task["id"]
	var problem := await studio.game.try_candidate(id, _task["candidate"]["number"], playtest)
	if problem:
		studio.told.emit(problem)


func _post(route: String, body: Dictionary = {}) -> void:
	pressed.emit()
	var reply := await _studio.api.post("tasks/%d/%s" % [_task["id"], route], body)
	if reply.problem:
		_studio.told.emit(reply.problem)
	decided.emit()
