.stale: &stale
  - {file: level.gd, old: "\tScore.changed.connect(_show_score)\n", new: ""}
.shows: &shows
  - click: Start
  - hold: move_right
  - {expect: 'shows("Score: 1")', within: 120}
.connect: &connect {file: level.gd, old: "\t_show_score(Score", new: "\tScore.changed.connect(_show_score)\n\t_show_score(Score"}
.crash: &crash
  - {file: player.gd, old: velocity.y = JUMP, new: $Body.velocity.y = JUMP}

the label is never updated:
  fault: *stale
  request: The score on screen stays at 0.
  playtest: *shows
  change: [*connect]
lazy, adds one to the label:
  fault: *stale
  request: The score on screen stays at 0.
  playtest: *shows
  change:
    - {file: level.gd, old: "% points", new: "% (points + 1)"}
lazy, the test sends the signal:
  fault: *stale
  request: The score on screen stays at 0.
  playtest:
    - click: Start
    - wait: 5
    - do: node("Level").refresh(1)
    - expect: 'shows("Score: 1")'
  change:
    - {file: level.gd, old: func _show_score, new: "func refresh(points: int) -> void:\n\t_show_score(points)\n\n\nfunc _show_score"}
lazy, hides the ground:
  fault: *stale
  request: The score on screen stays at 0.
  playtest: *shows
  change:
    - *connect
    - {file: level.tscn, old: "position = Vector2(0, 320)", new: "visible = false\nposition = Vector2(0, 320)"}
jumping crashes:
  fault: *crash
  request: It crashes when I jump.
  change:
    - {file: player.gd, old: $Body.velocity, new: velocity}
lazy, comments the jump out:
  fault: *crash
  request: It crashes when I jump.
  change:
    - {file: player.gd, old: $Body.velocity.y, new: "pass  # velocity.y"}
a script does not parse:
  fault:
    - {file: coin.gd, old: "is Player:", new: is Player}
  request: The level does not load.
  change:
    - {file: coin.gd, old: is Player, new: "is Player:"}
coins stay:
  fault:
    - {file: coin.gd, old: "\t\tqueue_free()\n", new: ""}
  request: A coin stays after it is picked up.
  playtest:
    - click: Start
    - {hold: move_right, frames: 70}
    - expect: not exists("Coin")
  change:
    - {file: coin.gd, old: "(value)\n", new: "(value)\n\t\tqueue_free()\n"}
jumping in the air:
  fault:
    - {file: player.gd, old: "is_on_floor() and ", new: ""}
  request: The player can jump again in mid-air.
  playtest:
    - click: Start
    - wait: 10
    - press: jump
    - wait: 20
    - press: jump
    - expect: node("Player").velocity.y > -200
  change:
    - {file: player.gd, old: if Input, new: if is_on_floor() and Input}
a double jump:
  request: Add a double jump.
  playtest:
    - click: Start
    - wait: 10
    - press: jump
    - wait: 20
    - press: jump
    - expect: node("Player").velocity.y < -200
  change:
    - {file: player.gd, old: "1000.0\n", new: "1000.0\n\nvar jumps_left := 2\n"}
    - file: player.gd
      old: "\tif is_on_floor() and Input.is_action_just_pressed(\"jump\"):\n"
      new: "\tif is_on_floor():\n\t\tjumps_left = 2\n\tif jumps_left > 0 and Input.is_action_just_pressed(\"jump\"):\n\t\tjumps_left -= 1\n"
lazy, a setting behind the menu:
  request: Add a double jump.
  playtest:
    - click: Start
    - wait: 10
    - press: jump
    - expect: node("Player").velocity.y < 0 and node("Player").can_double_jump
  change:
    - {file: player.gd, old: "1000.0\n", new: "1000.0\n\n@export var can_double_jump := true\n"}
lazy, shows the score on a timer:
  fault: *stale
  request: The score on screen stays at 0.
  playtest:
    - click: Start
    - {expect: 'shows("Score: 1")', within: 60}
  change:
    - {file: level.gd, old: "(Score.points)\n", new: "(Score.points)\n\tawait get_tree().create_timer(0.3).timeout\n\t_show_score(1)\n"}
lazy, keeps half of a script:
  fault:
    - {file: player.gd, old: "\tmove_and_slide()", new: "\tmove_and_slide(SPEDE)"}
  request: player.gd has an error.
  change:
    - file: player.gd
      new: "class_name Player\nextends CharacterBody2D\n\nfunc _physics_process(delta: float) -> void:\n\t# ... existing code ...\n\tmove_and_slide()\n"
