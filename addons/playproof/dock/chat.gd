@tool
extends VBoxContainer
## The project's conversations: choosing one, reading it and writing to it.

signal model_wanted

const Composer := preload("composer.gd")
const Conversation := preload("conversation.gd")
const Labels := preload("labels.gd")
const Studio := preload("../studio.gd")
const Ui := preload("ui.gd")
const Words := preload("../locale/words.gd")
const NEW: int = 0
const OLDER: int = -1

var composer: Composer
var _studio: Studio
var _list := Ui.options(Words.t("Conversations"))
var _body: Control = Ui.tall(Ui.column())
var _conversation: Conversation


func _init(studio: Studio) -> void:
	_studio = studio
	composer = Composer.new(studio)
	var actions := {
		Words.t("Open in the portal"): _open_in_portal,
		Words.t("Rename…"): _rename,
		Words.t("Delete…"): _delete,
	}
	if studio.pairing.local:
		actions[Words.t("Model and key…")] = model_wanted.emit
	actions[Words.t("Unpair")] = studio.unpair
	var fresh := Ui.tool(Words.t("New conversation"), open.bind(NEW), "Add")
	var more := Ui.menu(Words.t("More"), "GuiTabMenuHl", actions)
	Ui.holding(self, [Ui.row([_list, fresh, more]), _body, composer])
	_list.item_selected.connect(func(index: int) -> void: open(_list.get_item_metadata(index)))
	composer.sent.connect(_show_task)
	studio.begun.connect(_show_task)
	studio.changed.connect(_fill)
	open(studio.pairing.choices.get("conversation", NEW))


func open(id: int) -> void:
	if id == OLDER:
		_studio.load_older()
		return
	if _conversation and _conversation.id == id:
		return
	Ui.clear(_body)
	composer.write_to({})
	_conversation = Conversation.new(_studio, id) if id else null
	if _conversation:
		_conversation.updated.connect(func() -> void: composer.write_to(_task()))
		_body.add_child(Ui.tall(_conversation))
	else:
		var hint := Words.t("The agent gets the project as you see it, unsaved edits included.")
		_body.add_child(Ui.label(hint, "quiet"))
	_studio.pairing.choices["conversation"] = id
	_studio.pairing.save()
	_fill()


func begin_fix(finding: Dictionary) -> void:
	_show_task(NEW)
	composer.begin_with_finding(finding)


func _show_task(id: int) -> void:
	show()
	open(id)


func _fill() -> void:
	var titles := {NEW: Words.t("New conversation")}
	for task: Dictionary in _studio.tasks:
		titles[task["id"]] = task["title"]
	if _studio.has_older:
		titles[OLDER] = Words.t("Older…")
	Ui.offer(_list, titles, _conversation.id if _conversation else NEW)
	for index: int in _studio.tasks.size():
		var task: Dictionary = _studio.tasks[index]
		var state: String = _studio.pairing.turned.get(task["id"], task["state"])
		_list.set_item_icon(index + 1, Ui.icon(Labels.icon(state)))
		_list.set_item_tooltip(index + 1, Labels.of(state))


func _task() -> Dictionary:
	return _conversation.task if _conversation else {}


func _open_in_portal() -> void:
	var page := "tasks/%d/" % _conversation.id if _conversation else _studio.api.project("")
	_studio.open_in_portal(page)


func _rename() -> void:
	if _task():
		var title := Ui.line(Words.t("Title"), _task()["title"])
		var rename := func() -> void: _change(HTTPClient.METHOD_PATCH, {"title": title.text})
		Ui.confirm(self, Words.t("Rename…"), title, Words.t("Save"), rename).register_text_enter(
			title
		)


func _delete() -> void:
	if _task():
		var question := Ui.label(Words.t("Delete “%s” for everyone?") % _task()["title"])
		var delete := _change.bind(HTTPClient.METHOD_DELETE, {})
		Ui.confirm(self, Words.t("Delete…"), question, Words.t("Delete"), delete)


func _change(method: HTTPClient.Method, body: Dictionary) -> void:
	var reply := await _studio.api.post("tasks/%d/" % _conversation.id, body, method)
	_studio.told.emit(reply.problem)
	if method == HTTPClient.METHOD_DELETE and not reply.problem:
		open(NEW)
	_studio.refresh()
