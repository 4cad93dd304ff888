# A structural edit of a scene, which a script's node path has to follow.
project: ../../demo/coin_dash
request: >-
  We are about to add a moving camera, and the score would scroll away. In the level, put the score
  label under a new CanvasLayer called Hud and rename it to Points. It has to keep its place on the
  screen, and keep counting.
checks:
  playtests:
    hud:
      scene: res://level.tscn
      steps:
        - expect: 'exists("Hud") and not exists("ScoreLabel")'
        - expect: 'node("Hud") is CanvasLayer and node("Points").get_parent() == node("Hud")'
        - expect: 'node("Points").global_position == Vector2(16, 12)'
        - {hold: move_right, frames: 90}
        - expect: 'node("Points").text == "Score: 1"'
solution:
  - path: level.tscn
    old: '[node name="ScoreLabel" type="Label" parent="."]'
    new: |-
      [node name="Hud" type="CanvasLayer" parent="."]

      [node name="Points" type="Label" parent="Hud"]
  - {path: level.gd, old: $ScoreLabel, new: $Hud/Points}
