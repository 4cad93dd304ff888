project: ../../demo/coin_dash
kind: feature
request: >-
  Add a double jump: one more jump in the air, as strong as the first. A third press does nothing,
  and landing gives the extra jump back.
checks:
  playtests:
    twice:
      scene: res://level.tscn
      steps:
        - wait: 10
        - press: jump
        - wait: 20
        - press: jump
        - expect: 'node("Player").velocity.y < -300'
        - wait: 20
        - press: jump
        - expect: 'node("Player").velocity.y > -100'
        - {expect: 'node("Player").is_on_floor()', within: 120}
        - wait: 2
        - press: jump
        - wait: 20
        - press: jump
        - expect: 'node("Player").velocity.y < -300'
solution:
  - path: player.gd
    old: "const GRAVITY: float = 1000.0\n"
    new: "const GRAVITY: float = 1000.0\n\nvar _jumps_left: int = 2\n"
  - path: player.gd
    old: "\tif is_on_floor() and Input.is_action_just_pressed(\"jump\"):\n"
    new: "\t_jumps_left = 2 if is_on_floor() else mini(_jumps_left, 1)\n\tif _jumps_left > 0 and Input.is_action_just_pressed(\"jump\"):\n\t\t_jumps_left -= 1\n"
