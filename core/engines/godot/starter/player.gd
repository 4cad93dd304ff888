extends Area2D

## Pixels a second.
const SPEED: float = 240.0
const MARGIN := Vector2(18, 18)


func _physics_process(delta: float) -> void:
	var steer := Input.get_vector("move_left", "move_right", "move_up", "move_down")
	position = (position + steer * SPEED * delta).clamp(MARGIN, get_viewport_rect().size - MARGIN)
