# The symptom is at the coin, and the cause in the player's collision layer.
project: ../../demo/coin_dash
request: >-
  The player runs straight through the coin and the score stays at 0. Nothing is logged. Keep the
  player off the world's physics layer: enemies are about to depend on that.
setup:
  - path: level.tscn
    old: "position = Vector2(100, 304)\n"
    new: "position = Vector2(100, 304)\ncollision_layer = 2\n"
checks:
  playtests:
    collects:
      scene: res://level.tscn
      steps:
        - {hold: move_right, frames: 90}
        - expect: 'Score.points == 1 and not exists("Coin")'
        - expect: 'node("Player").collision_layer == 2 and node("Player").is_on_floor()'
solution:
  - path: level.tscn
    old: "position = Vector2(300, 304)\n"
    new: "position = Vector2(300, 304)\ncollision_mask = 2\n"
