@tool
extends VBoxContainer
## The project's skills: switching them on and off, and writing one.

const Api := preload("../server/api.gd")
const Ui := preload("ui.gd")
const Words := preload("../locale/words.gd")

var _api: Api
var _rows := Ui.column()
var _problem := Ui.note()


func _init(api: Api) -> void:
	_api = api
	var list := Ui.scrolling(_rows)
	list.custom_minimum_size.y = Ui.px(260)
	_problem.custom_minimum_size.x = Ui.px(420)
	var fresh := Ui.button(Words.t("New skill"), _write.bind(""), "Add")
	Ui.holding(self, [list, Ui.flow([fresh]), _problem])
	_read()


func _read() -> void:
	var reply := await _api.fetch(_api.project("skills/"))
	Ui.clear(_rows)
	for skill: Dictionary in reply.data.get("results", []):
		var switch := CheckBox.new()
		switch.text = skill["name"]
		switch.tooltip_text = skill["problem"] if skill["problem"] else skill["description"]
		switch.button_pressed = skill["enabled"]
		switch.disabled = skill["problem"] != ""
		switch.toggled.connect(_switch.bind(skill["name"]))
		var row := Ui.row([Ui.wide(switch)])
		if skill["origin"] == "project":
			var hint := Words.t("Edit %s") % skill["name"]
			row.add_child(Ui.tool(hint, _write.bind(skill["name"]), "Edit"))
		_rows.add_child(row)
	if reply.problem:
		Ui.say(_problem, reply.problem)


func _switch(enabled: bool, skill: String) -> void:
	var route := _api.project("skills/%s/switch/" % skill)
	Ui.say(_problem, _why(await _api.post(route, {"enabled": enabled}, HTTPClient.METHOD_PUT)))
	_read()


## A new one, or else the one that is named.
func _write(skill: String) -> void:
	var route := _api.project("skills/%s/" % skill if skill else "skills/")
	var title := Ui.line(Words.t("Name, such as enemy-ai"))
	var purpose := Ui.line(Words.t("When the agent should use it"))
	var text := Ui.text_box(Words.t("Instructions"))
	var problem := Ui.note()
	text.custom_minimum_size.y = Ui.px(220)
	problem.custom_minimum_size.x = Ui.px(420)
	if skill:
		text.text = (await _api.fetch(route)).data.get("text", "")
		title.hide()
		purpose.hide()
	var form := Ui.column([title, purpose, text, problem])
	var dialog := Ui.confirm(self, Words.t("Skills"), form, Words.t("Save"), Callable())
	dialog.dialog_hide_on_ok = false
	var save := func() -> void:
		var head := "---\nname: %s\ndescription: %s\n---\n"
		head %= [Api.to_json(title.text.strip_edges()), Api.to_json(purpose.text)]
		var method := HTTPClient.METHOD_PUT if skill else HTTPClient.METHOD_POST
		var reply := await _api.post(route, {"text": ("" if skill else head) + text.text}, method)
		Ui.say(problem, _why(reply))
		if not reply.problem:
			dialog.queue_free()
			_read()
	dialog.confirmed.connect(save)


func _why(reply: Api.Reply) -> String:
	if reply.status == HTTPClient.RESPONSE_FORBIDDEN:
		return Words.t("This takes a maintainer. If you are one, pair again and tick that box.")
	return reply.problem
