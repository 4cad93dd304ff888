# The label is wrong, and the cause is in an autoload. Mending the label alone leaves the signal wrong.
project: ../../demo/coin_dash
request: The score on the screen is always one coin behind. After the first coin it still says 0.
setup:
  - path: score.gd
    old: "\tpoints += amount\n\tchanged.emit(points)"
    new: "\tchanged.emit(points)\n\tpoints += amount"
checks:
  playtests:
    label:
      scene: res://level.tscn
      steps:
        - {hold: move_right, frames: 90}
        - expect: 'node("ScoreLabel").text == "Score: 1"'
        - expect: 'Score.call("add", 5) == null'
        - {expect: 'node("ScoreLabel").text == "Score: 6"', within: 5}
solution:
  - path: score.gd
    old: "\tchanged.emit(points)\n\tpoints += amount"
    new: "\tpoints += amount\n\tchanged.emit(points)"
