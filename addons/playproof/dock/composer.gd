@tool
extends VBoxContainer
## Writes a request, or a message to the task that is shown.

signal sent(task: int)

const Attachments := preload("attachments.gd")
const Sight := preload("../scenes/sight.gd")
const SkillsList := preload("skills_list.gd")
const Studio := preload("../studio.gd")
const Ui := preload("ui.gd")
const Words := preload("../locale/words.gd")
const OUTPUT_IN_A_MESSAGE: int = 8000

var attachments: Attachments
var _studio: Studio
var _task: Dictionary = {}
var _text := Ui.text_box(Words.t("Ask, or describe a change. Ctrl+Enter sends."))
var _output := CheckBox.new()
var _replay := CheckBox.new()
var _replay_text: String = ""
var _send := Ui.button(Words.t("Send"), _on_send, "ArrowUp")
var _skills := Ui.menu(Words.t("Skills"), "Tools", {})
var _choices: Dictionary[String, OptionButton] = {
	"kind": Ui.options(Words.t("Kind of task")),
	"approval": Ui.options(Words.t("Approval")),
	"model": Ui.options(Words.t("Model")),
	"effort": Ui.options(Words.t("Reasoning effort")),
}
var _offered: Dictionary = {}


func _init(studio: Studio) -> void:
	_studio = studio
	attachments = Attachments.new(studio)
	_output.text = Words.t("With the game's output")
	_output.hide()
	_replay.text = Words.t("With its replay, as a playtest")
	_replay.hide()
	_text.gui_input.connect(_on_key)
	_skills.about_to_popup.connect(_list_skills)
	_skills.get_popup().index_pressed.connect(_use_skill)
	for key: String in _choices:
		_choices[key].item_selected.connect(_remember.bind(key).unbind(1))
	var first := Ui.row([attachments.menu(), _skills, _choices["kind"], _send])
	var second := Ui.row([_choices["approval"], _choices["model"], _choices["effort"]])
	Ui.holding(self, [attachments, _output, _replay, _text, first, second])
	studio.changed.connect(_offer)
	studio.game.printed.connect(_output.show.unbind(1))
	_offer()


## What is chosen for a task holds until it ends.
func write_to(task: Dictionary) -> void:
	_task = task
	for choice: OptionButton in _choices.values():
		choice.disabled = _is_under_way()


func begin_with_output() -> void:
	_output.button_pressed = true
	_begin_fix(_text.text if _text.text else Words.t("Fix the errors in the output."))


func begin_with_finding(finding: Dictionary) -> void:
	var lines := [_text.text, Words.t("Fix: %s") % finding["message"]]
	if finding["file"]:
		lines.append(finding["file"] + (":%d" % finding["line"] if finding["line"] else ""))
	_replay_text = finding.get("replay", "")
	_replay.visible = _replay_text != ""
	_replay.button_pressed = true
	_begin_fix("\n".join(lines).strip_edges())


func _begin_fix(text: String) -> void:
	var kinds := _choices["kind"]
	for index: int in kinds.item_count:
		if kinds.get_item_metadata(index) == "fix":
			kinds.select(index)
	_text.text = text
	_text.grab_focus()


func _is_under_way() -> bool:
	return not _task.is_empty() and _task["state"] not in Studio.ENDED


func _offer() -> void:
	if not _studio.about or _offered == _studio.about:
		return
	_offered = _studio.about
	var all := {
		"kind":
		{
			"edit": Words.t("Small edit"),
			"fix": Words.t("Fix"),
			"feature": Words.t("Feature"),
			"ask": Words.t("Ask"),
		},
		"approval": {"manual": Words.t("Ask me")},
		"model": {"": Words.t("Model")},
		"effort": {"": Words.t("Effort")},
	}
	if _offered["allow_auto_approval"]:
		all["approval"]["auto"] = Words.t("If proven")
		all["approval"]["checked"] = Words.t("If it passes")
	for key: String in ["model", "effort"]:
		for value: String in _offered[key + "s"]:
			all[key][value] = value
	for key: String in all:
		Ui.offer(_choices[key], all[key], _studio.pairing.choices.get(key))


func _remember(key: String) -> void:
	_studio.pairing.choices[key] = _choices[key].get_selected_metadata()
	_studio.pairing.save()


func _list_skills() -> void:
	var reply := await _studio.api.fetch(_studio.api.project("skills/"))
	var popup := _skills.get_popup()
	popup.clear()
	for skill: Dictionary in reply.data.get("results", []):
		if skill["enabled"] and not skill["problem"]:
			popup.add_item("$" + skill["name"])
			popup.set_item_tooltip(-1, skill["description"])
	popup.add_separator(reply.problem)
	popup.add_item(Words.t("Manage skills…"))
	if popup.visible:
		# It was placed before it had its items, and would now run off the screen.
		popup.popup(Rect2i(popup.position, popup.get_contents_minimum_size()))


func _use_skill(index: int) -> void:
	if index == _skills.get_popup().item_count - 1:
		Ui.inform(self, Words.t("Skills"), SkillsList.new(_studio.api))
		return
	_text.insert_text_at_caret(_skills.get_popup().get_item_text(index) + " ")
	_text.grab_focus()


func _on_key(event: InputEvent) -> void:
	if event is not InputEventKey or not event.pressed:
		return
	if event.keycode in [KEY_ENTER, KEY_KP_ENTER] and event.is_command_or_control_pressed():
		accept_event()
		_on_send()
	elif event.is_action("ui_paste", true) and not DisplayServer.clipboard_has():
		accept_event()
		attachments.add_clipboard()


func _on_send() -> void:
	if _send.disabled or not (_text.text.strip_edges() or attachments.images):
		return
	_send.disabled = true
	_text.editable = false
	var reply: Studio.Api.Reply = await call(&"_steer" if _is_under_way() else &"_start")
	_send.disabled = false
	_text.editable = true
	_studio.told.emit(reply.problem)
	if not reply.problem:
		_text.clear()
		_output.button_pressed = false
		_replay.hide()
		attachments.clear()
		sent.emit(reply.data["id"])


func _steer() -> Studio.Api.Reply:
	var text := _text.text
	if _output.button_pressed:
		text += "\n\nThe game's output:\n" + _studio.game.log_text().right(OUTPUT_IN_A_MESSAGE)
	var message := {"text": text, "images": attachments.images}
	return await _studio.api.post("tasks/%d/messages/" % _task["id"], message)


## After a task has ended, the next one follows it, and starts from the project as it is now.
func _start() -> Studio.Api.Reply:
	var wanted := {"request": _text.text, "images": attachments.images, "follows": _task.get("id")}
	for key: String in _choices:
		if _choices[key].item_count:
			wanted[key] = _choices[key].get_selected_metadata()
	if wanted.get("approval") == "checked":
		wanted.merge({"approval": "auto", "accept": "checked"}, true)
	var texts := {"editor.txt": Sight.described()}
	if _replay.visible and _replay.button_pressed:
		texts["playtests/bug-%s.yaml" % _replay_text.sha256_text().left(6)] = _replay_text
	if _output.button_pressed:
		texts["game-output.log"] = _studio.game.log_text()
	wanted["attachments"] = []
	for title: String in texts:
		if texts[title]:
			wanted["attachments"].append({"name": title, "text": texts[title]})
	return await _studio.start(wanted)
