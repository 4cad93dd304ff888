@tool
extends Node
## A WebSocket that comes back by itself, and goes on after the last event that it saw.

signal received(message: Dictionary)
signal online_changed(online: bool)

const Api := preload("api.gd")
const PROTOCOL: String = "playproof.v1"
const BUFFER_BYTES: int = 16 << 20
const FIRST_PAUSE: float = 0.5
const LONGEST_PAUSE: float = 8.0
const HANDSHAKE_SECONDS: float = 20.0

var _api: Api
var _route: String = ""
var _after: int = 0
var _socket: WebSocketPeer
var _online: bool = false
var _pause: float = FIRST_PAUSE
var _waited: float = 0.0


func _init(api: Api) -> void:
	_api = api


func _process(delta: float) -> void:
	_waited += delta
	if _socket == null:
		if _route and _waited >= _pause:
			_pause = minf(_pause * 2.0, LONGEST_PAUSE)
			_open()
		return
	_socket.poll()
	var state := _socket.get_ready_state()
	if state == WebSocketPeer.STATE_OPEN and not _online:
		_online = true
		_pause = FIRST_PAUSE
		online_changed.emit(true)
	var socket := _socket
	while socket == _socket and socket.get_available_packet_count() > 0:
		var message := Api.from_json(socket.get_packet().get_string_from_utf8())
		_after = message.get("number", _after)
		received.emit(message)
	var stuck := state == WebSocketPeer.STATE_CONNECTING and _waited > HANDSHAKE_SECONDS
	if socket == _socket and (stuck or state == WebSocketPeer.STATE_CLOSED):
		_socket = null
		_online = false
		_waited = 0.0
		online_changed.emit(false)


## An empty route follows nothing.
func follow(route: String, after: int = 0) -> void:
	if _socket:
		_socket.close()
	_socket = null
	_online = false
	_route = route
	_after = after
	if route:
		_open()


func _open() -> void:
	_waited = 0.0
	_socket = WebSocketPeer.new()
	_socket.supported_protocols = [PROTOCOL]
	_socket.handshake_headers = _api.headers()
	_socket.inbound_buffer_size = BUFFER_BYTES
	_socket.max_queued_packets = 1 << 16
	_socket.heartbeat_interval = 15.0
	var origin := "ws" + _api.pairing.url.trim_prefix("http")
	_socket.connect_to_url("%s/ws/%s?after=%d" % [origin, _route, _after])
