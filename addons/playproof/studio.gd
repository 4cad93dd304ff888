@tool
extends Node
## What the dock works with: the server, the project's tasks and the game.

## The pairing, the connection or the list of tasks.
signal changed
## Some task has moved on, or an asset job.
signal project_changed
signal told(text: String)
## A task was started here.
signal begun(id: int)

const Api := preload("server/api.gd")
const Changes := preload("folder/changes.gd")
const Feed := preload("server/feed.gd")
const Game := preload("running/game.gd")
const Journal := preload("folder/journal.gd")
const Local := preload("server/local.gd")
const Pairing := preload("server/pairing.gd")
const Words := preload("locale/words.gd")
const WorkingCopy := preload("folder/working_copy.gd")
const ENDED: Array[String] = ["applied", "answered", "rejected", "discarded"]

var pairing := Pairing.new()
var api := Api.new(pairing)
## Has a token only with this computer's own server, and only to set its models.
var administrator := Api.new(pairing)
var local := Local.new()
var copy := WorkingCopy.new(api)
var changes := Changes.new(api, copy)
var game := Game.new(api, copy)
## The project's name, and the models and efforts on offer. Empty until the server has answered.
var about: Dictionary = {}
## Why the server cannot be used now, if so.
var trouble: String = ""
## Newest first.
var tasks: Array = []
var has_older: bool = false
var _feed := Feed.new(api)
var _stale: bool = false
var _refreshing: bool = false


## Not in _ready: a dock that is enabled in a running editor asks the server before then.
func _enter_tree() -> void:
	for child: Node in [api, administrator, local, game, _feed]:
		add_child(child)
	Journal.roll_back()
	api.unauthenticated.connect(_on_unauthenticated)
	_feed.received.connect(refresh.unbind(1))
	_feed.online_changed.connect(greet.unbind(1))
	changes.changed.connect(changed.emit)
	changes.told.connect(told.emit)
	local.announced.connect(_on_announced)
	local.ended.connect(_on_local_ended)
	if pairing.local:
		local.start()
	_follow()


func pair(token: String, project: int) -> void:
	if project != pairing.project:
		pairing.tasks = {}
		pairing.choices = {}
		pairing.turned = {}
		changes.applied.clear()
	pairing.token = token
	pairing.project = project
	pairing.save()
	_follow()


func unpair() -> void:
	local.stop()
	if pairing.local:
		pairing.turn_to(Pairing.LOCAL_SERVER)
	pair("", pairing.project)


## Finds this computer's server or starts it, and pairs with it.
func use_this_computer() -> void:
	pairing.token = ""
	told.emit("")
	local.start()
	_follow()


## Starts a task from the working copy. `wanted` has the other fields of the request.
func start(wanted: Dictionary, route: String = "tasks/") -> Api.Reply:
	var sent := await copy.snapshot()
	if sent.problem:
		return sent
	var place := {"project": pairing.project, "snapshot": sent.data["snapshot"]}
	return _begin(await api.post(route, wanted.merged(place)), sent.data["snapshot"])


func turn_into_fix(edit: int) -> Api.Reply:
	var snapshot: String = pairing.tasks.get(edit, "")
	return _begin(await api.post("tasks/%d/messages/" % edit, {"kind": "fix"}), snapshot)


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
			await changes.look_for_offer()
	_refreshing = false


func load_older() -> void:
	var reply := await api.fetch("tasks/?project=%d&before=%d" % [pairing.project, tasks[-1]["id"]])
	if not reply.problem:
		tasks += reply.data["results"]
		has_older = reply.data["next"] != null
		changed.emit()


func open_in_portal(page: String) -> void:
	if local.is_started():
		local.open_page("/" + page)
	else:
		OS.shell_open("%s/%s" % [pairing.url, page])


## A socket cannot say why it was refused, so the API is asked.
func greet() -> void:
	var reply := await api.fetch(api.project("editor/"))
	if reply.status == 0 and pairing.local and pairing.token:
		use_this_computer()
		return
	trouble = reply.problem
	if not trouble and Feed.PROTOCOL not in reply.data.get("protocols", []):
		trouble = Words.t("This plugin does not fit the server. Download it again from the portal.")
	if not trouble:
		about = reply.data
	changed.emit()
	if not trouble and about["empty"]:
		var sent := await copy.snapshot()
		if not sent.problem:
			sent.data["folder"] = copy.key
			sent = await api.post(api.project("first-revision/"), sent.data)
		if sent.problem:
			told.emit(sent.problem)
		else:
			greet()


func _begin(reply: Api.Reply, snapshot: String) -> Api.Reply:
	if not reply.problem:
		if reply.data["for_folder"]:
			pairing.tasks[reply.data["id"]] = snapshot
			pairing.save()
		refresh()
		begun.emit(reply.data["id"])
	return reply


func _collect_all() -> void:
	for task: Dictionary in tasks:
		var id: int = task["id"]
		if pairing.tasks.has(id) and task["state"] == "accepted" and not changes.applied.has(id):
			await changes.collect(task)
		elif task["state"] in ENDED and task["state"] != "answered" and pairing.tasks.erase(id):
			pairing.save()


func _follow() -> void:
	about = {}
	tasks = []
	changes.offer = {}
	_feed.follow("projects/%d/" % pairing.project if pairing.token else "")
	changed.emit()


func _on_announced(server: Dictionary) -> void:
	if not pairing.local:
		pairing.project = 0  # Its numbers meant other things on another server.
	pairing.local = true
	pairing.url = server["url"]
	administrator.own_token = server["administrator"]
	pair(server["token"], server["project"])


func _on_local_ended(why: String) -> void:
	pairing.token = ""
	_follow()
	told.emit(why)


func _on_unauthenticated() -> void:
	if pairing.token and pairing.local:
		use_this_computer()
	elif pairing.token:
		unpair()
		told.emit(Words.t("The token was revoked or has expired. Pair again."))
