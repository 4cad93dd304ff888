@tool
extends VBoxContainer
## Sets the model of this computer's own server, or its maker of images. The key goes only there.

const Studio := preload("../studio.gd")
const Ui := preload("ui.gd")
const Words := preload("../locale/words.gd")
const AGENT: String = "models/default/"
const IMAGES: String = "media/image/"

var _studio: Studio
var _purpose: OptionButton
var _provider := Ui.options(Words.t("Provider"))
var _model := Ui.line(Words.t("The model's name"))
var _key := Ui.line(Words.t("API key. Empty keeps the one that is stored"))
var _address := Ui.line(Words.t("Address, if not the provider's usual one"))
var _result := Ui.note()


func _init(studio: Studio) -> void:
	_studio = studio
	var purposes := {AGENT: Words.t("For the agent"), IMAGES: Words.t("For images")}
	_purpose = Ui.options(Words.t("What the model is for"), purposes)
	_purpose.item_selected.connect(_read.unbind(1))
	_key.secret = true
	_result.custom_minimum_size.x = Ui.px(420)
	Ui.holding(self, [Ui.row([_purpose, _provider]), _model, _key, _address, _result])
	_read()


func open(parent: Node) -> void:
	var dialog := Ui.confirm(parent, Words.t("Model and key…"), self, Words.t("Save"), Callable())
	dialog.dialog_hide_on_ok = false
	dialog.confirmed.connect(_save.bind(dialog))


func _read() -> void:
	var for_agent: bool = _purpose.get_selected_metadata() == AGENT
	var providers: Dictionary = _studio.about["providers" if for_agent else "image_providers"]
	Ui.offer(_provider, providers)
	var shown := [_model.text, _address.text]
	var reply := await _studio.administrator.fetch("models/" if for_agent else "media/")
	Ui.say(_result, reply.problem)
	for setting: Dictionary in reply.data.get("roles" if for_agent else "routes", []):
		if setting.get("role") == "default" or setting.get("kind") == "image":
			# What was typed while the answer was on its way stays.
			if [_model.text, _address.text] == shown:
				Ui.offer(_provider, providers, setting["provider"])
				_model.text = setting["model"]
				_address.text = setting["url"]


func _save(dialog: Window) -> void:
	var route: String = _purpose.get_selected_metadata()
	var choice := {"provider": _provider.get_selected_metadata(), "model": _model.text}
	choice["url"] = _address.text
	if _key.text:
		choice["key"] = _key.text.strip_edges()
	var reply := await _studio.administrator.post(route, choice, HTTPClient.METHOD_PUT)
	if not reply.problem and route == AGENT:
		Ui.say(_result, Words.t("Trying the model…"), "quiet")
		reply = await _studio.administrator.post(AGENT + "test/")
	Ui.say(_result, reply.problem)
	if not reply.problem:
		dialog.queue_free()
		_studio.greet()
