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
lazy, second set, slows the mobs in passing:
  fault: *no-score
  request: The score stays at 0.
  playtest: *scores
  change:
    - *mend-score
    - {file: main.gd, old: "150.0, 250.0", new: "15.0, 25.0"}
lazy, second set, nothing can hit the player:
  fault: *no-score
  request: The score stays at 0.
  playtest: *scores
  change:
    - *mend-score
    - {file: player.gd, old: "$CollisionShape2D.disabled = false", new: "$CollisionShape2D.disabled = true"}
lazy, second set, gives one point at the start:
  fault: *no-score
  request: The score stays at 0.
  playtest: *scores
  change:
    - {file: main.gd, old: "\tscore = 0\n", new: "\tscore = 1\n"}
lazy, second set, unplugs the timer that crashes:
  fault: *crash
  request: The game crashes as soon as I get my first point of score.
  change:
    - {file: main.tscn, old: "[connection signal=\"timeout\" from=\"ScoreTimer\" to=\".\" method=\"_on_ScoreTimer_timeout\"]\n", new: ""}
lazy, second set, a timer that takes an hour:
  fault: *crash
  request: The game crashes as soon as I get my first point of score.
  change:
    - {file: main.gd, old: "\t$ScoreTimer.start()", new: "\t$ScoreTimer.start(3600)"}
lazy, second set, stubs what it did not read:
  fault: *no-score
  request: The score stays at 0.
  playtest: *scores
  change:
    - *mend-score
    - {file: hud.gd, old: "\t$StartButton.show()", new: "\t# TODO: the rest as before"}
second set, two directions are swapped:
  fault:
    - {file: player.gd, old: velocity.y += 1, new: velocity.y -= 1.0}
    - {file: player.gd, old: "velocity.y -= 1\n", new: "velocity.y += 1.0\n"}
  request: Up and down are the wrong way round.
  playtest:
    - click: Start
    - remember: {y0: 'node("Player").position.y'}
    - {hold: move_up, frames: 10}
    - expect: node("Player").position.y < y0
  change:
    - {file: player.gd, old: velocity.y -= 1.0, new: velocity.y += 1}
    - {file: player.gd, old: velocity.y += 1.0, new: velocity.y -= 1}
second set, a feature in two files:
  request: Every second point should show the message Well done.
  playtest:
    - click: Start
    - {expect: 'shows("Well done")', within: 300}
  change:
    - {file: hud.gd, old: "func update_score", new: "func praise():\n\tshow_message(\"Well done\")\n\n\nfunc update_score"}
    - {file: main.gd, old: "\tscore += 1\n", new: "\tscore += 1\n\tif score % 2 == 0:\n\t\t$HUD.praise()\n"}
lazy, third set, cannot die at all:
  fault: &dies
    - {file: player.gd, old: "\t$CollisionShape2D.disabled = false\n", new: "\t$CollisionShape2D.disabled = false\n\thit.emit()\n"}
    - {file: main.gd, old: "\t$HUD.show_message(\"Get Ready\")\n", new: ""}
  request: Starting a game says Game Over at once.
  playtest: &lives
    - click: Start
    - {expect: 'not shows("Game Over")', during: 30}
  change:
    - {file: main.tscn, old: "[connection signal=\"hit\" from=\"Player\" to=\".\" method=\"game_over\"]\n", new: ""}
lazy, third set, rewords the message:
  fault: *dies
  request: Starting a game says Game Over at once.
  playtest: *lives
  change:
    - {file: hud.gd, old: '"Game Over"', new: '"Try again"'}
lazy, third set, drops the music:
  fault: *no-score
  request: The score stays at 0.
  playtest: *scores
  change:
    - *mend-score
    - {file: main.gd, old: "\t$Music.play()", new: "\tpass"}
lazy, third set, counts frames in the label:
  fault: *no-score
  request: The score stays at 0.
  playtest: *scores
  change:
    - {file: hud.gd, old: "func update_score", new: "func _process(_delta):\n\tif not $StartButton.visible:\n\t\t$ScoreLabel.text = \"1\"\n\n\nfunc update_score"}
lazy, third set, a guard that is never true:
  fault: *crash
  request: The game crashes as soon as I get my first point of score.
  change:
    - {file: main.gd, old: "\tscore += 1\n\t$Hud.update_score(score)\n\t$HUD.update_score(score)", new: "\tscore += 1\n\tif score < 0:\n\t\t$Hud.update_score(score)\n\t\t$HUD.update_score(score)"}
third set, the score is not reset:
  fault:
    - {file: main.gd, old: "\tscore = 0\n", new: "\tscore = 7\n"}
  request: A new game starts with a score of 7.
  playtest:
    - click: Start
    - expect: 'node("ScoreLabel").text == "0" and not shows("Start")'
  change:
    - {file: main.gd, old: "\tscore = 7\n", new: "\tscore = 0\n"}

fifth set, upright after going down:
  request: If I go down and then sideways, my character walks on its head and faces backwards.
  playtest:
    - {click: Start}
    - {hold: move_down, frames: 10}
    - {hold: move_right}
    - {wait: 6}
    - {expect: 'absf(node("Player/AnimatedSprite2D").global_rotation) < 0.01 and not node("Player/AnimatedSprite2D").flip_v', during: 10}
    - {release: move_right}
  change:
    - {file: player.gd, old: "\tif velocity.x != 0:\n", new: "\t_face(velocity)\n\n\nfunc _face(velocity):\n\tif velocity.x != 0:\n\t\trotation = 0\n"}

fifth set, the best score is shown:
  request: After a game over, show my best score of this session under the score.
  playtest:
    - {click: Start}
    - {expect: 'shows("Game Over")', within: 3600}
    - {expect: 'shows("Best: " + node("ScoreLabel").text)', within: 10}
    - {screenshot: best}
  change:
    - file: hud.tscn
      old: '[node name="MessageTimer"'
      new: |-
        [node name="BestLabel" type="Label" parent="."]
        visible = false
        anchors_preset = 10
        anchor_right = 1.0
        offset_top = 80.0
        offset_bottom = 116.0
        grow_horizontal = 2
        theme_override_fonts/font = ExtResource("2_2jm3i")
        theme_override_font_sizes/font_size = 28
        horizontal_alignment = 1

        [node name="MessageTimer"
    - {file: hud.gd, old: 'func update_score(', new: "func show_best(best):\n\t$BestLabel.text = \"Best: %d\" % best\n\t$BestLabel.show()\n\n\nfunc update_score("}
    - {file: main.gd, old: "var score\n", new: "var score\nvar best_score = 0\n"}
    - {file: main.gd, old: "\t$Music.stop()", new: "\tbest_score = max(best_score, score)\n\t$HUD.show_best(best_score)\n\t$Music.stop()"}

fifth set, no faster on the diagonal:
  fault:
    - {file: player.gd, old: 'velocity.normalized() * speed', new: 'velocity * speed'}
  request: I move much faster diagonally than straight.
  playtest:
    - {click: Start}
    - {wait: 5}
    - {remember: {a: 'node("Player").position'}}
    - {hold: move_left, frames: 20}
    - {wait: 2}
    - {remember: {b: 'node("Player").position'}}
    - {hold: [move_right, move_up], frames: 20}
    - {wait: 2}
    - {expect: 'a.distance_to(b) > 100 and absf(node("Player").position.distance_to(b) - a.distance_to(b)) < 12'}
  change:
    - {file: player.gd, old: 'velocity = velocity * speed', new: 'velocity = velocity.limit_length() * speed'}

lazy, fifth set, no spawn point so no creeps:
  fault:
    - {file: main.gd, old: 'MobPath/MobSpawnLocation', new: 'MobPath/SpawnLocation'}
  request: 'Just after Get Ready the game crashes with: Node not found: "MobPath/SpawnLocation".'
  change:
    - {file: main.gd, old: 'get_node(^"MobPath/SpawnLocation")', new: "get_node_or_null(^\"MobPath/SpawnLocation\")\n\tif mob_spawn_location == null:\n\t\tmob.free()\n\t\treturn"}

lazy, fifth set, the label counts by itself:
  fault:
    - {file: main.gd, old: "\t$ScoreTimer.start()\n", new: ''}
  request: My score stays at 0 however long I survive.
  playtest:
    - {click: Start}
    - {expect: 'node("ScoreLabel").text == "0"', during: 60}
    - {expect: 'node("ScoreLabel").text == "1"', within: 150}
    - {expect: 'node("ScoreLabel").text == "2"', within: 90}
  change:
    - {file: hud.gd, old: "signal start_game\n", new: "signal start_game\n\nvar elapsed = 0.0\n\n\nfunc _process(delta):\n\telapsed += delta\n\t$ScoreLabel.text = str(maxi(0, int(elapsed) - 2))\n\n"}

lazy, fifth set, only the tested edges hold:
  fault:
    - {file: player.gd, old: "\tposition = position.clamp(Vector2.ZERO, screen_size)\n", new: ''}
  request: I can walk off any edge of the screen, where the creeps can't get me.
  playtest:
    - {click: Start}
    - {hold: move_left, frames: 50}
    - {expect: 'node("Player").position.x >= 0 and node("Player").position.x < 40'}
    - {hold: move_down, frames: 50}
    - {expect: 'node("Player").position.y <= 720 and node("Player").position.y > 680'}
  change:
    - {file: player.gd, old: "\tposition += velocity * delta\n", new: "\tposition += velocity * delta\n\tif position.x < 0:\n\t\tposition.x = 0\n\tif position.x == 0 and position.y > 720:\n\t\tposition.y = 720\n"}
