extends Node2D

@onready var score_label: Label = $ScoreLabel


func _ready() -> void:
	Score.changed.connect(_show_score)
	_show_score(Score.points)


func _show_score(points: int) -> void:
	score_label.text = "Score: %d" % points
