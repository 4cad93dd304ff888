@tool
extends VBoxContainer
## Starts this computer's Playproof, or asks a server for a code to confirm in its portal.

const Studio := preload("../studio.gd")
const Ui := preload("ui.gd")
const Words := preload("../locale/words.gd")
const POLL_SECONDS: float = 1.0

var _studio: Studio
var _address: LineEdit
var _local := Ui.column()
var _waiting := Ui.column()
var _secret: String = ""


func _init(studio: Studio) -> void:
	_studio = studio
	_address = Ui.line(Words.t("The server's address"), studio.pairing.url)
	_address.text_submitted.connect(_begin.unbind(1))
	Ui.holding(self, [Ui.heading(Words.t("On this computer")), _local, HSeparator.new()])
	var hint := Words.t("Give its address. Someone then confirms a code in its portal.")
	Ui.holding(self, [Ui.heading(Words.t("On your team's server")), Ui.label(hint, "quiet")])
	Ui.holding(self, [Ui.row([_address, Ui.button(Words.t("Pair"), _begin)]), _waiting])
	studio.changed.connect(_offer_local)
	_offer_local()


func _offer_local() -> void:
	Ui.clear(_local)
	if _studio.local.is_started():
		_local.add_child(Ui.label(Words.t("Starting Playproof…"), "quiet"))
	elif Studio.Local.program():
		var start := Ui.button(Words.t("Use this computer"), _studio.use_this_computer, "MainPlay")
		var hint := Words.t("Playproof is installed here, and runs for as long as the editor does.")
		Ui.holding(_local, [Ui.label(hint, "quiet"), Ui.flow([start])])
	else:
		var choose := Ui.button(Words.t("Choose the program…"), Ui.choose_file.bind(self, [], _use))
		var hint := Words.t("Playproof was not found on this computer.")
		Ui.holding(_local, [Ui.label(hint, "quiet"), Ui.flow([choose])])


func _use(program: String) -> void:
	Studio.Local.choose_program(program)
	_studio.use_this_computer()


func _begin() -> void:
	_secret = ""
	Ui.clear(_waiting)
	_studio.local.stop()
	_studio.pairing.turn_to(_address.text)
	var game: String = ProjectSettings.get_setting("application/config/name")
	var reply := await _studio.api.post("pairings/", {"name": game.left(100) if game else "Game"})
	if not reply.problem and not reply.data.has("secret"):
		reply.problem = Words.t("What answers there is not Playproof.")
	_studio.told.emit(reply.problem)
	if not reply.problem:
		_secret = reply.data["secret"]
		_show(reply.data["code"], reply.data["url"])
		_wait(_secret)


func _show(code: String, url: String) -> void:
	var shown := Ui.heading(code, "", "accent")
	shown.add_theme_font_size_override("font_size", Ui.px(28))
	var open := func() -> void:
		DisplayServer.clipboard_set(code)
		if url.begins_with("http://") or url.begins_with("https://"):
			OS.shell_open(url)
	var button := Ui.button(Words.t("Copy it and open the portal"), open, "ExternalLink")
	var told := Ui.label(Words.t("Type this code at %s") % url)
	_waiting.add_child(Ui.card([told, shown, button], "accent"))


func _wait(secret: String) -> void:
	while secret == _secret:
		var reply := await _studio.api.post("pairings/token/", {"secret": secret})
		if secret != _secret:
			return
		if reply.data.get("token"):
			_studio.pair(reply.data["token"], reply.data["project"])
			return
		if reply.status == 404:
			Ui.clear(_waiting)
			_studio.told.emit(reply.problem)
			return
		await _studio.get_tree().create_timer(POLL_SECONDS).timeout
