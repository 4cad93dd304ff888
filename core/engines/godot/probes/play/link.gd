extends "../channel.gd"
## A channel that also brings requests: this process's own connection to monitor.py.

const MSEC_PER_HEARTBEAT: int = 100

var _peer: StreamPeerTCP
var _next_heartbeat: int = 0


func _init() -> void:
	_connect()


## Waits for it, and the whole game with it.
func receive() -> Dictionary:
	var size := _peer.get_data(4)
	if size[0] != OK:
		OS.kill(OS.get_process_id())
	var text: PackedByteArray = _peer.get_data(size[1].decode_u32(0))[1]
	return JSON.parse_string(text.get_string_from_utf8())


## Tells the monitor that frames are passing.
func beat() -> void:
	if Time.get_ticks_msec() > _next_heartbeat:
		_next_heartbeat = Time.get_ticks_msec() + MSEC_PER_HEARTBEAT
		send("heartbeat")


## Makes a copy of this process, which connects by itself. Both then wait for requests.
func fork() -> void:
	var child := OS.get_environment("@fork")  # See fork.c.
	if child == "0":
		_connect()
	else:
		send("answer", {"child": child.to_int()})


func _connect() -> void:
	_peer = StreamPeerTCP.new()
	_peer.connect_to_host("127.0.0.1", OS.get_environment("PROBE_PORT").to_int())
	while _peer.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		_peer.poll()
	_peer.set_no_delay(true)


func _write(line: String) -> void:
	_peer.put_data(line.to_utf8_buffer())
