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

var id: int
## As the API gives it. Empty until it has been read.
var task: Dictionary = {}
var _studio: Studio
var _feed: Feed
var _timeline: Timeline
var _standing := Ui.column()
var _buttons := Ui.column()
var _status := Ui.label("", "quiet")
var _stop := Ui.button(Words.t("Stop"), _on_stop, "Stop")
var _scroll: ScrollContainer
var _height: float = 0.0
var _shown: Array = []
var _stale: bool = false
var _reading: bool = false


func _init(studio: Studio, task_id: int) -> void:
	_studio = studio
	id = task_id
	_feed = Feed.new(studio.api)
	_timeline = Timeline.new(studio.api, id)
	_scroll = Ui.scrolling(Ui.column([_timeline, _standing]))
	Ui.holding(self, [_feed, _scroll, _buttons, Ui.row([_status, _stop])])
	_stop.hide()
	_scroll.get_v_scroll_bar().changed.connect(_keep_at_the_end)
	_feed.received.connect(_on_event)
	_studio.changed.connect(_read)


func _ready() -> void:
	_feed.follow("tasks/%d/" % id)
	_read()


func _on_event(event: Dictionary) -> void:
	_timeline.show_event(event)
	if event["kind"] != "delta" and event["number"] > task.get("last_event", 0):
		_read()


## Only for someone who was at the end, and not reading further up.
func _keep_at_the_end() -> void:
	var bar := _scroll.get_v_scroll_bar()
	if bar.value >= _height - Ui.px(24):
		bar.value = bar.max_value
	_height = bar.max_value - bar.page


func _read() -> void:
	_stale = true
	if _reading:
		return
	_reading = true
	while _stale:
		_stale = false
		var reply := await _studio.api.fetch("tasks/%d/" % id)
		if not reply.problem:
			task = reply.data
			await _show()
			updated.emit()
	_reading = false


func _show() -> void:
	var state: String = task["state"]
	var working := state in Labels.WORKING
	_stop.visible = working
	_status.text = "%s · %s" % [Labels.of(state), Labels.usage(task["usage"])]
	var proposals := ["brief", "plan", "action", "candidate"].map(
		func(kind: String) -> int: return task[kind]["number"] if task[kind] else 0
	)
	# Left alone unless it differs, since a dialog of its may be open.
	var standing := [state, proposals, _studio.collections.get(id)]
	if standing == _shown:
		return
	_shown = standing
	var diff := {}
	if task["candidate"] and not working:
		diff = (await _studio.api.fetch("tasks/%d/diff/" % id)).data
	Ui.clear(_standing)
	Ui.clear(_buttons)
	if not working and state != "answered":
		var decision := Decision.new(_studio, task, diff)
		decision.decided.connect(_read)
		_standing.add_child(Ui.card([decision], Labels.tone(state)))
		_buttons.add_child(decision.buttons)


func _on_stop() -> void:
	var reply := await _studio.api.post("tasks/%d/stop/" % id)
	if reply.problem:
		_studio.told.emit(reply.problem)
