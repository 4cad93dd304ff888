@tool
extends VBoxContainer
## The pairing page until there is a token, and then the tabs.

const AssetsPage := preload("assets_page.gd")
const Chat := preload("chat.gd")
const CheckPage := preload("check_page.gd")
const GamePage := preload("game_page.gd")
const ModelForm := preload("model_form.gd")
const Notices := preload("notices.gd")
const PairingPage := preload("pairing_page.gd")
const Studio := preload("../studio.gd")
const Ui := preload("ui.gd")
const Words := preload("../locale/words.gd")

var _studio: Studio
var _trouble := Ui.note()
var _news := Ui.note()
var _page: Control
var _chat: Chat


func _init(studio: Studio) -> void:
	_studio = studio
	# People's and models' words must not be looked up in any catalogue.
	auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	custom_minimum_size.x = Ui.px(330)
	var notices := Notices.new(studio)
	notices.model_wanted.connect(_choose_model)
	Ui.holding(self, [_trouble, _news, notices])
	studio.told.connect(_tell)
	studio.changed.connect(_update)
	_update()


func _tell(text: String) -> void:
	Ui.say(_news, text)


func _choose_model() -> void:
	ModelForm.new(_studio).open(self)


func _update() -> void:
	var paired := _studio.pairing.token != ""
	Ui.say(_trouble, _studio.trouble if paired else "", "warn")
	if _page and paired == (_page is TabContainer):
		return
	if _page:
		remove_child(_page)
		_page.queue_free()
	_page = _tabs() if paired else PairingPage.new(_studio)
	add_child(Ui.tall(_page))


func _tabs() -> TabContainer:
	_chat = Chat.new(_studio)
	var game := GamePage.new(_studio)
	var check := CheckPage.new(_studio)
	var pages := {
		Words.t("Agent"): _chat,
		Words.t("Check"): check,
		Words.t("Game"): game,
		Words.t("Assets"): AssetsPage.new(_studio),
	}
	for title: String in pages:
		pages[title].name = title
	var tabs: TabContainer = Ui.holding(TabContainer.new(), pages.values())
	tabs.theme_type_variation = &"TabContainerInner"
	tabs.clip_tabs = false
	_chat.model_wanted.connect(_choose_model)
	check.fix_wanted.connect(_chat.begin_fix)
	_studio.game.watched.connect(game.show)
	game.output_wanted.connect(_chat.show)
	game.output_wanted.connect(_chat.composer.begin_with_output)
	game.frame_wanted.connect(_chat.show)
	game.frame_wanted.connect(_chat.composer.attachments.add_frame)
	return tabs
