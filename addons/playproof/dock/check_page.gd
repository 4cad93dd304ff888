@tool
extends VBoxContainer
## Verify and Hunt, on the project as it is in the editor. Neither needs a model.

signal fix_wanted(finding: Dictionary)

const Studio := preload("../studio.gd")
const Texts := preload("texts.gd")
const Ui := preload("ui.gd")
const Verdict := preload("verdict.gd")
const Words := preload("../locale/words.gd")
const HUNT_MINUTES: Array[int] = [2, 10, 30, 60]

var _studio: Studio
var _length: OptionButton
var _buttons: Array[Button]
var _result := Ui.column()


func _init(studio: Studio) -> void:
	_studio = studio
	var lengths := {}
	for minutes: int in HUNT_MINUTES:
		lengths[minutes * 60] = Words.t("%d game-minutes") % minutes
	_length = Ui.options(Words.t("Length of the hunt"), lengths)
	_length.select(1)
	_buttons = [
		Ui.button(Words.t("Verify"), _verify, "ImportCheck"),
		Ui.button(Words.t("Hunt"), _hunt, "Search"),
	]
	Ui.holding(self, [Ui.row(_buttons + [_length]), Ui.scrolling(_result)])
	var hints := [
		Words.t("Verify builds the game, runs its tests and playtests, and plays it briefly."),
		Words.t("Hunt plays it for longer, to find errors and dead ends."),
		Words.t("Both run in the sandbox, on the project as you see it."),
	]
	_result.add_child(Ui.label("\n\n".join(hints), "quiet"))


func _verify() -> void:
	_run("verifications/", {}, Words.t("Verifying…"))


func _hunt() -> void:
	_run("snapshot-hunts/", {"seconds": _length.get_selected_metadata()}, Words.t("Hunting…"))


func _run(route: String, wanted: Dictionary, doing: String) -> void:
	_set_busy(true)
	var progress := ProgressBar.new()
	progress.indeterminate = true
	progress.editor_preview_indeterminate = true
	Ui.holding(_result, [Ui.label(doing), progress])
	var reply := await _studio.copy.snapshot()
	if not reply.problem:
		wanted["snapshot"] = reply.data["snapshot"]
		reply = await _studio.api.post(_studio.api.project(route), wanted)
	while not reply.problem and reply.data["status"] == "queued":
		await _studio.api.pause()
		reply = await _studio.api.fetch("verifications/%d/" % reply.data["id"])
	_set_busy(false)
	if reply.problem or not reply.data["verdict"]:
		_result.add_child(
			Texts.plain(reply.problem if reply.problem else reply.data["error"], "bad")
		)
		return
	var verdict := Verdict.new()
	verdict.watch_wanted.connect(_watch)
	verdict.fix_wanted.connect(fix_wanted.emit)
	verdict.show_verdict(reply.data["verdict"])
	_result.add_child(Ui.card([verdict]))


func _set_busy(busy: bool) -> void:
	Ui.clear(_result)
	for button: Button in _buttons:
		button.disabled = busy


func _watch(playtest: Dictionary) -> void:
	_studio.told.emit(await _studio.game.watch(playtest))
