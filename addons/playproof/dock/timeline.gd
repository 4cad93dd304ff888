@tool
extends VBoxContainer
## A task's events as they come, from the newest page on. An unknown kind is passed over.

const Api := preload("../server/api.gd")
const Labels := preload("labels.gd")
const Pictures := preload("pictures.gd")
const Texts := preload("texts.gd")
const Ui := preload("ui.gd")
const Words := preload("../locale/words.gd")
const PAGE: int = 150

var _api: Api
var _route: String
var _events: Array = []
## How many events there are before those.
var _earlier: int = 0
## The text that is streaming, by its part. The reply that follows replaces it.
var _streams: Dictionary[String, RichTextLabel] = {}
## By id: [its card, its arguments and result].
var _calls: Dictionary[String, Array] = {}


func _init(api: Api, task: int) -> void:
	_api = api
	_route = "tasks/%d/" % task
	add_theme_constant_override("separation", Ui.px(5))


## Returns the number of the event after which it wants the others.
func start_near(last_event: int) -> int:
	_earlier = maxi(0, last_event - PAGE)
	_rebuild()
	return _earlier


func add(event: Dictionary) -> void:
	_events.append(event)
	_show(event)


func _read_earlier(button: Button) -> void:
	button.disabled = true
	var after := maxi(0, _earlier - PAGE)
	var reply := await _api.fetch("%sevents/?after=%d&limit=%d" % [_route, after, _earlier - after])
	if not reply.problem:
		_events = reply.data["results"] + _events
		_earlier = after
	_rebuild()


## All anew, since a call's result may be on the page after it.
func _rebuild() -> void:
	Ui.clear(self)
	_streams.clear()
	_calls.clear()
	if _earlier:
		var button := Button.new()
		button.text = Words.t("Show earlier steps")
		button.pressed.connect(_read_earlier.bind(button))
		add_child(button)
	for event: Dictionary in _events:
		_show(event)


func _show(event: Dictionary) -> void:
	var data: Dictionary = event["data"]
	if event["kind"] in ["reply", "notice", "state"]:
		for stream: Node in _streams.values():
			stream.free()
		_streams.clear()
	if has_method("_show_" + event["kind"]):
		call("_show_" + event["kind"], data)
	if data.get("pictures"):
		var routes: Array = data["pictures"].map(
			func(id: int) -> String: return "%spictures/%d/" % [_route, id]
		)
		add_child(Pictures.strip(_api, routes))


func _show_request(data: Dictionary) -> void:
	add_child(Ui.card([Ui.heading(data["author"]), Texts.plain(data["text"])], "accent"))


func _show_message(data: Dictionary) -> void:
	_show_request(data)


func _show_delta(data: Dictionary) -> void:
	if not _streams.has(data["part"]):
		_streams[data["part"]] = Texts.plain("", "quiet" if data["part"] == "reasoning" else "")
		add_child(_streams[data["part"]])
	_streams[data["part"]].add_text(data["text"])


func _show_reply(data: Dictionary) -> void:
	if data["reasoning"]:
		add_child(Ui.fold(Words.t("Reasoning"), Texts.plain.bind(data["reasoning"], "quiet")))
	if data["text"]:
		add_child(Texts.markdown(data["text"]))
	for made: Dictionary in data["calls"]:
		var arguments := Api.from_json(made["arguments"])
		var named := ["path", "query", "argv"].filter(
			func(key: String) -> bool: return key in arguments
		)
		var subject := str(arguments[named[0]]).left(200) if named else ""
		var title := "%s  %s" % [Labels.of_tool(made["name"]), subject]
		var details := {"arguments": arguments}
		_calls[made["id"]] = [Ui.fold(title, _details.bind(details)), details]
		add_child(_calls[made["id"]][0])


func _show_tool_result(data: Dictionary) -> void:
	if not _calls.has(data["call_id"]):
		return
	var card: FoldableContainer = _calls[data["call_id"]][0]
	var details: Dictionary = _calls[data["call_id"]][1]
	details["result"] = data
	if card.get_child_count():
		Ui.clear(card)
		card.add_child(_details(details))
	card.add_title_bar_control(
		Ui.picture(Ui.icon("ImportFail" if data["failed"] else "ImportCheck"))
	)


func _show_context(data: Dictionary) -> void:
	add_child(Ui.fold(Words.t("Context given"), Texts.plain.bind(data["text"], "quiet", true)))


func _show_brief(data: Dictionary) -> void:
	add_child(Ui.fold(Words.t("Brief %d") % data["number"], Texts.markdown.bind(data["text"])))


func _show_plan(data: Dictionary) -> void:
	var text := "%s\n\n`%s`" % [data["summary"], "`, `".join(data["files"])]
	add_child(Ui.fold(Words.t("Plan %d") % data["number"], Texts.markdown.bind(text)))


func _show_verdict(data: Dictionary) -> void:
	var status: String = data["status"]
	var text := Words.t("Change %d: %s") % [data["number"], Labels.of(status)]
	_milestone(text, Labels.icon(status))


func _show_review(data: Dictionary) -> void:
	if data["approve"]:
		_milestone(Words.t("The reviewer approved"), "StatusSuccess")
	else:
		_milestone(Words.t("The reviewer asked for changes"), "StatusWarning")
	for finding: String in data["findings"]:
		add_child(Texts.plain(finding, "quiet"))


func _show_approval(data: Dictionary) -> void:
	var who: String = data["by"] if data["by"] else Words.t("The project's policy")
	if data["approved"]:
		_milestone(Words.t("%s approved") % who, "StatusSuccess")
	else:
		_milestone(Words.t("%s sent it back") % who, "StatusWarning")
	if data["comment"]:
		add_child(Texts.plain(data["comment"], "quiet"))


func _show_notice(data: Dictionary) -> void:
	add_child(Texts.plain(data["text"], "quiet"))


func _milestone(text: String, icon: String) -> void:
	add_child(Ui.row([Ui.picture(Ui.icon(icon)), Ui.label(text)]))


func _details(details: Dictionary) -> Control:
	var shown := Ui.column()
	for name: String in details["arguments"]:
		shown.add_child(Ui.label(name, "quiet"))
		shown.add_child(Texts.plain(str(details["arguments"][name]), "", true))
	if details.has("result"):
		shown.add_child(Ui.label(Words.t("Result"), "quiet"))
		var tone := "bad" if details["result"]["failed"] else ""
		shown.add_child(Texts.plain(details["result"]["text"], tone, true))
	return shown
