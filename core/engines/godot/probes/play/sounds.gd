extends RefCounted
## Ends sounds by the game's clock. The mixer goes by the real one, so a game that awaits `finished`
## would go on at a different frame in each run.

## Each player, with its current playback and how many seconds of that are played.
var _players: Dictionary[Node, Array] = {}


func _init(tree: SceneTree) -> void:
	AudioServer.playback_speed_scale = 1e-6
	tree.node_added.connect(_on_added)


func advance(seconds: float) -> void:
	for player: Variant in _players.keys():
		if not (is_instance_valid(player) and player in _players and player.playing):
			continue
		var state := _players[player]
		if player.has_stream_playback() and player.get_stream_playback() != state[0]:
			state.assign(
				[player.get_stream_playback(), snappedf(player.get_playback_position(), 0.1)]
			)
		state[1] += seconds * player.pitch_scale
		if state[1] >= _length(player.stream):
			player.stop()
			player.finished.emit()


func _on_added(node: Node) -> void:
	if node is AudioStreamPlayer or node is AudioStreamPlayer2D or node is AudioStreamPlayer3D:
		_players[node] = [null, 0.0]
		node.tree_exiting.connect(_forget.bind(node), CONNECT_ONE_SHOT)


func _forget(node: Node) -> void:
	_players.erase(node)


func _length(stream: AudioStream) -> float:
	if stream is AudioStreamRandomizer and stream.streams_count:
		return _length(stream.get_stream(0))
	var loops: bool = stream == null or stream.get("loop") or stream.get("loop_mode")
	return INF if loops or stream.get_length() <= 0.0 else stream.get_length()
