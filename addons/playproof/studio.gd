@tool
extends Node
## What the dock works with: the server, the project's tasks, and collecting their changes.

## The pairing, the connection or the list of tasks.
signal changed
## Some task has moved on, or an asset job.
signal project_changed
signal told(text: String)

const Api := preload("server/api.gd")
const Applying := preload("folder/applying.gd")
const Feed := preload("server/feed.gd")
const Game := preload("running/game.gd")
const Journal := preload("folder/journal.gd")
const Pairing := preload("server/pairing.gd")
const Words := preload("locale/words.gd")
const WorkingCopy := preload("folder/working_copy.gd")
const ENDED: Array[String] = ["applied", "answered", "rejected", "discarded"]

var pairing := Pairing.new()
var api := Api.new(pairing)
var copy := WorkingCopy.new(api)
var game := Game.new(api, copy)
## The project's name, and the models and efforts on offer. Empty until the server has answered.
var about: Dictionary = {}
## Why the server cannot be used now, if so.
var trouble: String = ""
## Newest first.
var tasks: Array = []
var has_older: bool = false
## By task, what came of collecting its change.
var collections: Dictionary[int, Applying] = {}
var _feed := Feed.new(api)
var _collecting: bool = false
var _stale: bool = false
var _refreshing: bool = false


## Not in _ready: a dock that is enabled in a running editor asks the server before then.
func _enter_tree() -> void:
	for child: Node in [api, game, _feed]:
		add_child(child)
	Journal.roll_back()
	api.unauthenticated.connect(_on_unauthenticated)
	_feed.received.connect(refresh.unbind(1))
	_feed.online_changed.connect(_greet.unbind(1))
	_follow()


func pair(token: String, project: int) -> void:
	if project != pairing.project:
		pairing.tasks = {}
		pairing.choices = {}
		collections.clear()
	pairing.token = token
	pairing.project = project
	pairing.save()
	_follow()


func unpair() -> void:
	pair("", pairing.project)


## Starts a task from the working copy. `wanted` has the other fields of the request.
func start(wanted: Dictionary) -> Api.Reply:
	var sent := await copy.send(await copy.list())
	if sent.problem:
		return sent
	var place := {"project": pairing.project, "snapshot": sent.data["snapshot"]}
	var reply := await api.post("tasks/", wanted.merged(place))
	if not reply.problem:
		pairing.tasks[reply.data["id"]] = sent.data["snapshot"]
		pairing.save()
		refresh()
	return reply


## Asks for one more round if one is under way, so that a burst of news costs two requests.
func refresh() -> void:
	_stale = true
	if _refreshing:
		return
	_refreshing = true
	while _stale and pairing.token:
		_stale = false
		var reply := await api.fetch("tasks/?limit=50&project=%d" % pairing.project)
		if not reply.problem:
			var newest: Array = reply.data["results"]
			var floor_id: int = newest[-1]["id"] if reply.data["next"] else 0
			var older := tasks.filter(func(task: Dictionary) -> bool: return task["id"] < floor_id)
			has_older = has_older if older else floor_id > 0
			tasks = newest + older
			changed.emit()
			project_changed.emit()
			await _collect_all()
	_refreshing = false


func load_older() -> void:
	var reply := await api.fetch("tasks/?project=%d&before=%d" % [pairing.project, tasks[-1]["id"]])
	if not reply.problem:
		tasks += reply.data["results"]
		has_older = reply.data["next"] != null
		changed.emit()


## With `merging`, edits made since are merged by the server, which verifies the result again.
func collect(task: Dictionary, merging: bool = false) -> void:
	while _collecting:
		await get_tree().process_frame
	_collecting = true
	collections.erase(task["id"])
	var problem := await _collect(task, merging)
	_collecting = false
	if problem:
		told.emit(problem)
	changed.emit()


func _collect(task: Dictionary, merging: bool) -> String:
	var route := "tasks/%d/" % task["id"]
	var reply := await api.fetch(route + "changes/")
	# 409 means that its verdict is stale, which an offer mends, or that it has moved on.
	if reply.problem and reply.status != 409:
		return reply.problem
	var applying := Applying.new(copy, reply.data.get("files", []))
	# An editor that was closed just after writing has only the confirmation left to send.
	applying.done = not (reply.problem or applying.differing("new"))
	if not applying.done:
		applying.conflicts = [] if merging else applying.differing("old")
		if not applying.conflicts:
			var sent := await copy.send(await copy.list())
			if sent.problem:
				return sent.problem
			if reply.problem or sent.data["snapshot"] != pairing.tasks.get(task["id"]):
				return await _offer(task["id"], sent.data["snapshot"])
			await applying.apply(task["title"])
	collections[task["id"]] = applying
	if not applying.done:
		return ""
	reply = await api.post(route + "collected/")
	if reply.problem:
		collections.erase(task["id"])
	return reply.problem


func _offer(id: int, snapshot: String) -> String:
	var reply := await api.post("tasks/%d/offer/" % id, {"snapshot": snapshot})
	if not reply.problem:
		pairing.tasks[id] = snapshot
		pairing.save()
		_stale = true
	return "" if reply.status == 409 else reply.problem


func _collect_all() -> void:
	for task: Dictionary in tasks:
		var id: int = task["id"]
		if pairing.tasks.has(id) and task["state"] == "accepted" and not collections.has(id):
			await collect(task)
		elif task["state"] in ENDED and task["state"] != "answered" and pairing.tasks.erase(id):
			pairing.save()


func _follow() -> void:
	about = {}
	tasks = []
	_feed.follow("projects/%d/" % pairing.project if pairing.token else "")
	changed.emit()


## A socket cannot say why it was refused, so the API is asked.
func _greet() -> void:
	var reply := await api.fetch(api.project("editor/"))
	trouble = reply.problem
	if not trouble and Feed.PROTOCOL not in reply.data.get("protocols", []):
		trouble = Words.t("This plugin does not fit the server. Download it again from the portal.")
	if not trouble:
		about = reply.data
	changed.emit()
	if not trouble and about["empty"]:
		var sent := await copy.send(await copy.list())
		if not sent.problem:
			sent = await api.post(api.project("first-revision/"), sent.data)
		if sent.problem:
			told.emit(sent.problem)


func _on_unauthenticated() -> void:
	if pairing.token:
		unpair()
		told.emit(Words.t("The token was revoked or has expired. Pair again."))
