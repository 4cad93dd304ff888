extends Area2D

const PATROL: float = 210.0

## Radians a second: how quickly it goes down and up again.
@export var pace: float = 1.0

var _time: float = 0.0

@onready var _top: float = position.y


func _physics_process(delta: float) -> void:
	_time += delta
	position.y = _top + (1.0 - cos(_time * pace)) * PATROL
	rotation = _time * 4.0
