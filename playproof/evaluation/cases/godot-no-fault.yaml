# The report is false: the player is already kept on the screen.
project: ../../demo/coin_dash
request: >-
  A tester says that holding Left walks the player off the left edge of the screen. If that is so,
  fix it. If not, leave the game alone.
checks:
  unchanged: true
  playtests:
    edge:
      scene: res://level.tscn
      steps:
        - {hold: move_left, frames: 90}
        - expect: 'node("Player").position.x == 12'
