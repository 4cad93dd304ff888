@tool
extends VBoxContainer
## What needs the person's attention, whichever tab and conversation is open.

signal model_wanted

const Studio := preload("../studio.gd")
const Texts := preload("texts.gd")
const Ui := preload("ui.gd")
const Words := preload("../locale/words.gd")
const MAX_LISTED: int = 4

var _studio: Studio
var _shown: Array = []


func _init(studio: Studio) -> void:
	_studio = studio
	studio.changed.connect(_update)
	_update()


func _update() -> void:
	var changes := _studio.changes
	var lacks_model: bool = _studio.pairing.local and _studio.about.get("model_problem", "") != ""
	var now := [
		changes.rest, changes.offer, lacks_model, changes.busy and not changes.offer.is_empty()
	]
	if now == _shown:
		return
	_shown = now
	Ui.clear(self)
	if lacks_model:
		var choose := Ui.button(Words.t("Choose a model"), model_wanted.emit)
		_add(Words.t("The agent needs a model. Verify and Hunt work without one."), [], [choose])
	if changes.rest:
		_offer_the_rest(changes.rest)
	if changes.offer:
		_offer_from_portal(changes.offer)
	visible = get_child_count() > 0


func _offer_the_rest(rest: Dictionary) -> void:
	var text := Words.t("Its scene has “%s” again, and these files do not:")
	var verb := Words.t("Apply the rest")
	if rest["back"]:
		text = Words.t("You undid the scene's part of “%s”. These files still have the rest:")
		verb = Words.t("Take back the rest")
	var buttons := [
		Ui.button(verb, _studio.changes.turn_the_rest, "UndoRedo"),
		Ui.button(Words.t("Leave them"), _studio.changes.keep_the_rest),
	]
	var paths: Array = rest["files"].map(func(file: Dictionary) -> String: return file["path"])
	_add(text % rest["title"], paths, buttons)


func _offer_from_portal(offer: Dictionary) -> void:
	var breaks: bool = offer["state"] == "breaks"
	var text := Words.t("Accepted in the portal, and not here yet:")
	if breaks:
		text = Words.t("Accepted in the portal, but it fails together with your edits since:")
	var verb := Words.t("Apply it anyway") if breaks else Words.t("Apply it here")
	var apply := Ui.button(verb, _studio.changes.take_offer.bind(breaks), "ImportCheck")
	if _studio.changes.busy:
		apply.disabled = true
		apply.text = Words.t("Verifying…")
	var titles: Array = offer["changes"].map(
		func(one: Dictionary) -> String: return "%s (%s)" % [one["title"], one["author"]]
	)
	_add(text, titles, [apply])


func _add(text: String, items: Array, buttons: Array) -> void:
	var lines := (
		[text] + items.slice(0, MAX_LISTED).map(func(one: String) -> String: return "• " + one)
	)
	if items.size() > MAX_LISTED:
		lines.append(Words.t("And %d more.") % (items.size() - MAX_LISTED))
	add_child(Ui.card([Texts.plain("\n".join(lines)), Ui.flow(buttons)], "warn"))
