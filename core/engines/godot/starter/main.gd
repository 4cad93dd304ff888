extends Node
## Starts the level, keeps the score, and says when the game is won or lost.

const LEVEL := preload("res://level.tscn")

## "title", "playing", "won" or "lost".
var state: String = "title"
var score: int = 0
var _level: Node2D
var _gems: int = 0

@onready var _score: Label = $Hud/Score
@onready var _banner: Control = $Hud/Banner
@onready var _heading: Label = $Hud/Banner/Heading
@onready var _hint: Label = $Hud/Banner/Hint


func _ready() -> void:
	_open_level()
	var title: String = ProjectSettings.get_setting("application/config/name")
	_halt("title", title, "Collect the gems and dodge the drones. Arrows move. Space starts.")


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("start") and state != "playing":
		remove_child(_level)
		_level.queue_free()
		_open_level()
		_banner.hide()
		state = "playing"


func _open_level() -> void:
	_level = LEVEL.instantiate()
	add_child(_level)
	(_level.get_node("Player") as Area2D).area_entered.connect(_on_player_touched)
	_gems = get_tree().get_node_count_in_group("gems")
	_set_score(0)


func _on_player_touched(area: Area2D) -> void:
	if area.is_in_group("drones"):
		_halt("lost", "Game over", "Space tries again.")
	elif area.is_in_group("gems"):
		area.queue_free()
		_set_score(score + 1)
		if score == _gems:
			_halt("won", "You win", "Space plays again.")


func _set_score(value: int) -> void:
	score = value
	_score.text = "Gems: %d / %d" % [score, _gems]


func _halt(new_state: String, heading: String, hint: String) -> void:
	state = new_state
	_level.set_deferred("process_mode", PROCESS_MODE_DISABLED)
	_heading.text = heading
	_hint.text = hint
	_banner.show()
