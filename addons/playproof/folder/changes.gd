@tool
extends RefCounted
## Brings accepted changes into this editor, one at a time, and takes them out again.

signal changed
signal told(text: String)

const Api := preload("../server/api.gd")
const Applying := preload("applying.gd")
const Words := preload("../locale/words.gd")
const WorkingCopy := preload("working_copy.gd")
const NO_TASK: int = 0

## By task, what came of its latest applying.
var applied: Dictionary[int, Applying] = {}
## After an undo or redo of one scene, the change's other `files`, with its `id` and `title`, and
## whether they are to go `back`.
var rest: Dictionary = {}
## What was accepted in the portal and is not here yet, as the server says it.
var offer: Dictionary = {}
var busy: bool = false
var _api: Api
var _copy: WorkingCopy
## Kept for as long as their scenes can be undone.
var _all: Array[Applying] = []


func _init(api: Api, copy: WorkingCopy) -> void:
	_api = api
	_copy = copy


## If the project was edited meanwhile, the server first merges the two and verifies the result.
func collect(task: Dictionary) -> void:
	await _in_turn(_collect.bind(task))


## Takes an applied change `back`, or else puts it in again. Edits made since are kept.
func turn(task: Dictionary, back: bool) -> void:
	await _in_turn(_turn.bind(task, back))


func turn_the_rest() -> void:
	await _in_turn(_apply_and_mark.bind(rest["files"], rest))


func keep_the_rest() -> void:
	rest = {}
	changed.emit()


func look_for_offer() -> void:
	var reply := await _api.fetch(_api.project("folder/?folder=" + _copy.key))
	var found := reply.data if not reply.problem and reply.data["changes"] else {}
	if found != offer:
		offer = found
		changed.emit()


## One that fails together with the edits made since is applied only `even_if_it_breaks`.
func take_offer(even_if_it_breaks: bool) -> void:
	await _in_turn(_take_offer.bind(even_if_it_breaks))


func note_closed(scene: String) -> void:
	for applying: Applying in _all:
		applying.note_closed(scene.trim_prefix("res://"))


## `work` returns its problem, if any.
func _in_turn(work: Callable) -> void:
	while busy:
		await _api.get_tree().process_frame
	busy = true
	changed.emit()
	var problem: Variant = await work.call()
	busy = false
	told.emit(problem if problem else "")
	changed.emit()


func _collect(task: Dictionary) -> String:
	var id: int = task["id"]
	applied.erase(id)
	var reply := await _api.fetch("tasks/%d/changes/" % id)
	# 409 means that its verdict is stale, which an offer mends, or that it has moved on.
	if reply.problem and reply.status != 409:
		return reply.problem
	var applying := Applying.new(_copy, reply.data.get("files", []))
	# An editor that was closed just after writing has only the confirmation left to send.
	applying.done = not (reply.problem or applying.differing("new"))
	if not applying.done:
		var sent := await _copy.snapshot()
		if sent.problem:
			return sent.problem
		if reply.problem or sent.data["snapshot"] != _api.pairing.tasks.get(id):
			return await _merge(id, sent.data["snapshot"])
		await _apply(applying, {"id": id, "title": task["title"], "back": false})
	applied[id] = applying
	if not applying.done:
		return ""
	reply = await _api.post("tasks/%d/collected/" % id)
	if reply.problem:
		applied.erase(id)
	else:
		await _copy.snapshot()
	return reply.problem


func _merge(id: int, snapshot: String) -> String:
	var reply := await _api.post("tasks/%d/offer/" % id, {"snapshot": snapshot})
	if not reply.problem:
		_api.pairing.tasks[id] = snapshot
		_api.pairing.save()
	return "" if reply.status == 409 else reply.problem


func _turn(task: Dictionary, back: bool) -> String:
	var reply := await _copy.snapshot()
	if not reply.problem:
		var wanted := {"snapshot": reply.data["snapshot"], "back": back}
		reply = await _api.post("tasks/%d/take-back/" % task["id"], wanted)
	if reply.problem:
		return reply.problem
	var about := {"id": task["id"], "title": task["title"], "back": back}
	return await _apply_and_mark(reply.data["files"], about)


func _take_offer(even_if_it_breaks: bool) -> String:
	var sent := await _copy.snapshot()
	if sent.problem:
		return sent.problem
	await look_for_offer()
	while offer.get("state") == "checking":
		await _api.pause()
		await look_for_offer()
	if not offer or (offer["state"] == "breaks" and not even_if_it_breaks):
		return ""
	var taken := offer
	var titles: Array = taken["changes"].map(func(one: Dictionary) -> String: return one["title"])
	var applying := Applying.new(_copy, taken["files"].duplicate(true))
	await _apply(applying, {"id": NO_TASK, "title": "; ".join(titles), "back": false})
	if not applying.done:
		return applying.why_not()
	var receipt := {"revision": taken["revision"], "snapshot": taken["snapshot"]}
	receipt["folder"] = _copy.key
	var reply := await _api.post(_api.project("folder/collected/"), receipt)
	await look_for_offer()
	return reply.problem


func _apply_and_mark(files: Array, about: Dictionary) -> String:
	var applying := Applying.new(_copy, files)
	await _apply(applying, about)
	if not applying.done:
		return applying.why_not()
	applied[about["id"]] = applying
	_mark([], false, about)
	await _copy.snapshot()
	return ""


func _apply(applying: Applying, about: Dictionary) -> void:
	_all.append(applying)
	applying.scene_turned.connect(_mark.bind(about))
	var title: String = about["title"]
	await applying.apply(Words.t("Take back “%s”") % title if about["back"] else title)


func _mark(files: Array, undone: bool, about: Dictionary) -> void:
	var back: bool = undone != about["back"]
	rest = about.merged({"files": files, "back": back}, true) if files else {}
	_api.pairing.turned.erase(about["id"])
	if files or back:
		_api.pairing.turned[about["id"]] = "partly_applied" if files else "taken_back"
	_api.pairing.save()
	changed.emit()
