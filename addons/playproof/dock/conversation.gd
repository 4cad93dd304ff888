@tool
extends VBoxContainer
## One task, live.

## `task` has been read again.
signal updated

const Decision := preload("decision.gd")
const Feed := preload("../server/feed.gd")
const Labels := preload("labels.gd")
const Studio := preload("../studio.gd")
const Timeline := preload("timeline.gd")
const Ui := preload("ui.gd")
const Words := preload("../locale/words.gd")
## A second click must not land on whichever button comes next.
const REST_SECONDS: float = 1.0

var id: int
## As the API gives it. Empty until it has been read.
var task: Dictionary = {}
var _studio: Studio
var _feed: Feed
var _timeline: Timeline
var _standing := Ui.column()
var _buttons := Ui.column()
var _status := Ui.label("", "quiet")
var _stop := Ui.button(Words.t("Stop"), _post.bind("stop/"), "Stop")
var _discard := Ui.tool(Words.t("Discard"), _confirm_discarding, "Remove")
var _resting := Timer.new()
var _scroll: ScrollContainer
var _end: float = 0.0
var _shown: Array = []
var _stale: bool = false
var _reading: bool = false


func _init(studio: Studio, task_id: int) -> void:
	_studio = studio
	id = task_id
	_feed = Feed.new(studio.api)
	_timeline = Timeline.new(studio.api, id)
	_scroll = Ui.scrolling(Ui.column([_timeline, _standing]))
	Ui.holding(self, [_feed, _resting, _scroll, _buttons, Ui.row([_status, _stop, _discard])])
	_stop.hide()
	_discard.hide()
	_resting.one_shot = true
	_resting.timeout.connect(_enable_buttons)
	_scroll.get_v_scroll_bar().changed.connect(_keep_at_the_end)
	_standing.item_rect_changed.connect(_keep_at_the_end, CONNECT_DEFERRED)
	_feed.received.connect(_on_event)
	_studio.changed.connect(_read)


func _ready() -> void:
	_read()


func _on_event(event: Dictionary) -> void:
	_timeline.add(event)
	if event["kind"] != "delta" and event["number"] > task.get("last_event", 0):
		_read()


## Only for someone who was there, and not reading further up. A card is read from its top.
func _keep_at_the_end() -> void:
	var bar := _scroll.get_v_scroll_bar()
	var end := minf(bar.max_value - bar.page, _standing.position.y)
	if absf(bar.value - _end) <= Ui.px(24):
		bar.value = end
	_end = maxf(end, 0.0)


func _read() -> void:
	_stale = true
	if _reading:
		return
	_reading = true
	while _stale:
		_stale = false
		var reply := await _studio.api.fetch("tasks/%d/" % id)
		if not reply.problem:
			if not task:
				_feed.follow("tasks/%d/" % id, _timeline.start_near(reply.data["last_event"]))
			task = reply.data
			await _show()
			updated.emit()
	_reading = false


func _show() -> void:
	var state: String = task["state"]
	var working := state in Labels.WORKING
	_stop.visible = working
	_discard.visible = not working and state not in Studio.ENDED
	var standing: String = _studio.pairing.turned.get(id, state)
	_status.text = "%s · %s" % [Labels.of(standing), Labels.usage(task["usage"])]
	var proposals := ["brief", "plan", "action", "candidate"].map(
		func(kind: String) -> int: return task[kind]["number"] if task[kind] else 0
	)
	# Left alone unless it differs, since a dialog of its may be open.
	var changes := _studio.changes
	var now := [standing, proposals, changes.applied.get(id), state == "accepted" and changes.busy]
	if now == _shown:
		return
	_shown = now
	var diff := {}
	if task["candidate"] and not working:
		diff = (await _studio.api.fetch("tasks/%d/diff/" % id)).data
	Ui.clear(_standing)
	Ui.clear(_buttons)
	if not working and (state != "answered" or task["kind"] == "edit"):
		var decision := Decision.new(_studio, task, diff)
		decision.decided.connect(_read)
		_standing.add_child(Ui.card([decision], Labels.tone(state)))
		decision.pressed.connect(_rest)
		_buttons.add_child(decision.buttons)
		_enable_buttons()


func _rest() -> void:
	_resting.start(REST_SECONDS)
	_enable_buttons()


func _enable_buttons() -> void:
	for button: Button in _buttons.find_children("*", "Button", true, false) + [_stop, _discard]:
		button.disabled = not _resting.is_stopped()


func _confirm_discarding() -> void:
	var question := Ui.label(Words.t("End this task and drop its change?"))
	Ui.confirm(self, Words.t("Discard"), question, Words.t("Discard"), _post.bind("discard/"))


func _post(route: String) -> void:
	var reply := await _studio.api.post("tasks/%d/%s" % [id, route])
	if reply.problem:
		_studio.told.emit(reply.problem)
