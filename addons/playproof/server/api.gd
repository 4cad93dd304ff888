@tool
extends Node
## Requests to the REST API. GDScript has no exceptions, so each gives a Reply to look at.

signal unauthenticated

const Pairing := preload("pairing.gd")
const Words := preload("../locale/words.gd")
const TIMEOUT_SECONDS: float = 600.0
const POLL_SECONDS: float = 0.3


class Reply:
	var status: int = 0
	var data: Dictionary = {}
	var bytes: PackedByteArray
	## For the person. Empty if all went well.
	var problem: String = ""

	func _init(why: String = "") -> void:
		problem = why


var pairing: Pairing
## Sent in place of the pairing's token.
var own_token: String = ""


func _init(with: Pairing) -> void:
	pairing = with


func project(route: String) -> String:
	return "projects/%d/%s" % [pairing.project, route]


func fetch(route: String) -> Reply:
	return await send(HTTPClient.METHOD_GET, route, PackedByteArray())


func post(route: String, body: Dictionary = {}, method := HTTPClient.METHOD_POST) -> Reply:
	return await send(method, route, to_json(body).to_utf8_buffer())


## For a route that answers 202 until a worker has done the work.
func post_until_done(route: String, body: Dictionary) -> Reply:
	var reply := await post(route, body)
	while reply.status == HTTPClient.RESPONSE_ACCEPTED:
		await pause()
		reply = await post(route, body)
	return reply


func pause() -> void:
	await get_tree().create_timer(POLL_SECONDS).timeout


func send(
	method: HTTPClient.Method, route: String, body: PackedByteArray, type := "application/json"
) -> Reply:
	var request := HTTPRequest.new()
	request.use_threads = true
	request.max_redirects = 0  # A redirect would take the token along.
	request.timeout = TIMEOUT_SECONDS
	add_child(request)
	var all_headers := headers() + PackedStringArray(["Content-Type: " + type])
	var url := "%s/api/v1/%s" % [pairing.url, route]
	var reply := Reply.new()
	if request.request_raw(url, all_headers, method, body) == OK:
		var result: Array = await request.request_completed
		# That signal is a deferred call, in which the editor refuses to save, import or play.
		await (Engine.get_main_loop() as SceneTree).process_frame
		reply.status = result[1] if result[0] == HTTPRequest.RESULT_SUCCESS else 0
		reply.bytes = result[3]
		if "application/json" in "".join(result[2]):
			reply.data = from_json(reply.bytes.get_string_from_utf8())
	request.queue_free()
	if reply.status == 0:
		reply.problem = Words.t("The server at %s does not answer.") % pairing.url
	elif reply.status >= 300:
		var other := Words.t("%s answered with status %d.") % [pairing.url, reply.status]
		reply.problem = reply.data.get("detail", other)
	if reply.status == 401:
		unauthenticated.emit()
	return reply


func headers() -> PackedStringArray:
	var language := EditorInterface.get_editor_language().replace("_", "-")
	var all := PackedStringArray(["Accept-Language: " + language])
	if own_token or pairing.token:
		all.append("Authorization: Bearer " + (own_token if own_token else pairing.token))
	return all


## Godot writes \v, and other control characters bare, which JSON does not allow.
static func to_json(value: Variant) -> String:
	var text := RegEx.create_from_string(r"(?<!\\)((?:\\\\)*)\\v").sub(
		JSON.stringify(value, "", false), "$1 ", true
	)
	return RegEx.create_from_string(r"[\x01-\x1f]").sub(text, " ", true)


static func from_json(text: String) -> Dictionary:
	var json := JSON.new()
	return _whole(json.data) if json.parse(text) == OK and json.data is Dictionary else {}


## Godot reads every number as a float, which would make an id "7.0" in a route.
static func _whole(value: Variant) -> Variant:
	if value is float and value == floorf(value) and absf(value) < 1e15:
		return int(value)
	if value is Array:
		return value.map(_whole)
	if value is Dictionary:
		for key: String in value:
			value[key] = _whole(value[key])
	return value
