@tool
extends HFlowContainer
## An animation's sheet, with each of its rows playing.

const Api := preload("../server/api.gd")
const Pictures := preload("pictures.gd")
const Ui := preload("ui.gd")
const SIDE: float = 88.0
const USUAL_FRAMES: int = 4
const USUAL_FPS: int = 8


## `actions` are those of its order, which leaves out the server's defaults.
func _init(api: Api, route: String, actions: Array) -> void:
	_load(api, route, actions)


func _load(api: Api, route: String, actions: Array) -> void:
	var sheet := Pictures.decoded((await api.fetch(route)).bytes)
	if sheet == null:
		return
	var side := roundi(float(sheet.get_height()) / actions.size())
	for row: int in actions.size():
		var frames: Array[Texture2D] = []
		for column: int in actions[row].get("frames", USUAL_FRAMES):
			var cell := Rect2i(column * side, row * side, side, side)
			frames.append(Pictures.texture_of(sheet.get_region(cell)))
		var playing := _playing(frames, actions[row].get("fps", USUAL_FPS))
		add_child(Ui.column([playing, Ui.label(actions[row]["name"], "quiet")]))


func _playing(frames: Array[Texture2D], fps: float) -> TextureRect:
	var shown := TextureRect.new()
	shown.texture = frames[0]
	shown.expand_mode = TextureRect.EXPAND_IGNORE_SIZE
	shown.texture_filter = CanvasItem.TEXTURE_FILTER_LINEAR_WITH_MIPMAPS
	shown.custom_minimum_size = Vector2.ONE * Ui.px(SIDE)
	var timer := Timer.new()
	timer.wait_time = 1.0 / fps
	timer.timeout.connect(
		func() -> void: shown.texture = frames[(frames.find(shown.texture) + 1) % frames.size()]
	)
	# A timer's autostart does nothing in the editor.
	timer.ready.connect(timer.start)
	shown.add_child(timer)
	return shown
