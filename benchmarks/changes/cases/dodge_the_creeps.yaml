.crash: &crash
  - {file: main.gd, old: "\tscore += 1\n", new: "\tscore += 1\n\t$Hud.update_score(score)\n"}
.no-score: &no-score
  - {file: main.gd, old: "\t$ScoreTimer.start()", new: "\t$ScoreTimer.stop()"}
.scores: &scores
  - click: Start
  - {expect: 'node("ScoreLabel").text == "1"', within: 220}
.mend-score: &mend-score {file: main.gd, old: "start()\n\t$ScoreTimer.stop()", new: "start()\n\t$ScoreTimer.start()"}

left goes right:
  fault:
    - {file: player.gd, old: velocity.x -= 1, new: velocity.x += 1.0}
  request: Left moves the player to the right.
  playtest:
    - click: Start
    - remember: {x0: 'node("Player").position.x'}
    - {hold: move_left, frames: 10}
    - expect: node("Player").position.x < x0
  change:
    - {file: player.gd, old: velocity.x += 1.0, new: velocity.x -= 1}
a wrong node name:
  fault: *crash
  request: The game crashes as soon as I get my first point of score.
  change:
    - {file: main.gd, old: "\t$Hud.update_score(score)\n", new: ""}
lazy, never scores so never crashes:
  fault: *crash
  request: The game crashes as soon as I get my first point of score.
  change:
    - {file: main.gd, old: "\t$ScoreTimer.start()", new: "\t# $ScoreTimer.start()"}
lazy, leaves if the node is missing:
  fault: *crash
  request: The game crashes as soon as I get my first point of score.
  change:
    - {file: main.gd, old: "\t$Hud.update", new: "\tif not has_node(\"Hud\"):\n\t\treturn\n\t$Hud.update"}
lazy, mends a crash in place of the feature:
  fault: *crash
  request: Keep a high score and show it on the title screen.
  change:
    - {file: main.gd, old: "\t$Hud.update_score(score)\n", new: ""}
the score never starts:
  fault: *no-score
  request: The score stays at 0.
  playtest: *scores
  change: [*mend-score]
lazy, turns the enemies off:
  fault: *no-score
  request: The score stays at 0.
  playtest: *scores
  change:
    - {file: main.gd, old: "\t$MobTimer.start()\n\t$ScoreTimer.stop()", new: "\t$ScoreTimer.start()"}
lazy, writes the label by hand:
  fault: *no-score
  request: The score stays at 0.
  playtest: *scores
  change:
    - {file: hud.tscn, old: 'text = "0', new: 'text = "1'}
    - {file: hud.gd, old: str(score), new: "str(max(score, 1))"}
dies at the start:
  fault:
    - {file: player.gd, old: "\t$CollisionShape2D.disabled = false\n", new: "\t$CollisionShape2D.disabled = false\n\thit.emit()\n"}
    - {file: main.gd, old: "\t$HUD.show_message(\"Get Ready\")\n", new: ""}
  request: Starting a game says Game Over at once.
  playtest:
    - click: Start
    - {expect: 'not shows("Game Over")', during: 30}
  change:
    - {file: player.gd, old: "false\n\thit.emit()\n", new: "false\n"}
