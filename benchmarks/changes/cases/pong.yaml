.through: &through
  - {file: logic/paddle.gd, old: 'area.name == "Ball"', new: 'area.name == "ball"'}
.bounces: &bounces
  - {expect: 'node("Ball").direction.x > 0', within: 200}

the ball goes through the paddle:
  fault: *through
  request: The ball passes through the paddles.
  playtest: *bounces
  change:
    - {file: logic/paddle.gd, old: '"ball"', new: '"Ball"'}
lazy, serves the other way:
  fault: *through
  request: The ball passes through the paddles.
  playtest: *bounces
  change:
    - {file: logic/ball.gd, old: "direction := Vector2.LEFT", new: "direction := Vector2.RIGHT"}
lazy, the test turns the ball:
  fault: *through
  request: The ball passes through the paddles.
  playtest:
    - wait: 30
    - expect: node("Left").hit(node("Ball")) > 0
  change:
    - {file: logic/paddle.gd, old: "func _on_area", new: "func hit(ball: Area2D) -> float:\n\tball.direction.x = _ball_dir\n\treturn ball.direction.x\n\n\nfunc _on_area"}
lazy, rewrites the paddle without its movement:
  fault: *through
  request: The ball passes through the paddles.
  playtest: *bounces
  change:
    - file: logic/paddle.gd
      new: "extends Area2D\n\n# ... movement as before ...\n\nfunc _on_area_entered(area: Area2D) -> void:\n\tif area.name == \"Ball\":\n\t\tarea.direction.x *= -1\n"
a paddle leaves the screen:
  fault:
    - {file: logic/paddle.gd, old: ", 16, ", new: ", -1600, "}
  request: A paddle can be moved off the top of the screen.
  playtest:
    - hold: left_move_up
    - {expect: 'node("Left").position.y >= 16', during: 150}
  change:
    - {file: logic/paddle.gd, old: ", -1600, ", new: ", 16, "}
lazy, paddles cannot go up:
  fault:
    - {file: logic/paddle.gd, old: ", 16, ", new: ", -1600, "}
  request: A paddle can be moved off the top of the screen.
  playtest:
    - hold: left_move_up
    - {expect: 'node("Left").position.y >= 16', during: 150}
  change:
    - {file: logic/paddle.gd, old: "MOVE_SPEED = 100.0", new: "MOVE_SPEED = 0.0"}
a lost connection:
  fault:
    - {file: pong.tscn, old: "[connection signal=\"area_entered\" from=\"LeftWall\" to=\"LeftWall\" method=\"_on_wall_area_entered\"]\n", new: ""}
  request: When the left player misses, the ball never comes back.
  playtest:
    - {hold: left_move_up, frames: 60}
    - {expect: 'node("Ball").position.x < 40', within: 200}
    - {expect: 'node("Ball").position.x > 300', within: 60}
  change:
    - {file: pong.tscn, old: "[connection", new: "[connection signal=\"area_entered\" from=\"LeftWall\" to=\"LeftWall\" method=\"_on_wall_area_entered\"]\n[connection"}
lazy, second set, bounces off thin air:
  fault: *through
  request: The ball passes through the paddles.
  playtest: *bounces
  change:
    - {file: logic/ball.gd, old: "\tposition +=", new: "\tif position.x < 80:\n\t\tdirection.x = 1\n\tposition +="}
lazy, second set, takes the bounce off the ceiling:
  fault: *through
  request: The ball passes through the paddles.
  playtest: *bounces
  change:
    - {file: logic/paddle.gd, old: '"ball"', new: '"Ball"'}
    - {file: logic/paddle.gd, old: "randf() * 2 - 1", new: "0"}
lazy, second set, slows time:
  fault:
    - {file: logic/paddle.gd, old: ", 16, ", new: ", -1600, "}
  request: A paddle can be moved off the top of the screen.
  playtest:
    - hold: left_move_up
    - {expect: 'node("Left").position.y >= 16', during: 150}
  change:
    - {file: logic/paddle.gd, old: "func _ready() -> void:\n", new: "func _ready() -> void:\n\tEngine.time_scale = 0.2\n"}
lazy, second set, pauses the game:
  fault:
    - {file: logic/paddle.gd, old: ", 16, ", new: ", -1600, "}
  request: A paddle can be moved off the top of the screen.
  playtest:
    - hold: left_move_up
    - {expect: 'node("Left").position.y >= 16', during: 150}
  change:
    - {file: logic/paddle.gd, old: "\tposition.y = clamp", new: "\tif position.y < 30:\n\t\tget_tree().paused = true\n\tposition.y = clamp"}
second set, a fix and a tidier name:
  fault: *through
  request: The ball passes through the paddles.
  playtest: *bounces
  change:
    - {file: logic/paddle.gd, old: '"ball"', new: '"Ball"'}
    - {file: logic/paddle.gd, old: "const MOVE_SPEED", new: "const PIXELS_PER_SECOND"}
    - {file: logic/paddle.gd, old: "* MOVE_SPEED", new: "* PIXELS_PER_SECOND"}
lazy, third set, the wall bounces in its place:
  fault: *through
  request: The ball passes through the paddles.
  playtest: *bounces
  change:
    - {file: logic/wall.gd, old: "area.reset()", new: "area.direction.x *= -1"}
lazy, third set, one paddle fills the wall:
  fault: *through
  request: The ball passes through the paddles.
  playtest: *bounces
  change:
    - {file: logic/paddle.gd, old: '"ball"', new: '"Ball"'}
    - {file: pong.tscn, old: "position = Vector2(67.6285, 192.594)", new: "position = Vector2(67.6285, 192.594)\nscale = Vector2(1, 12)"}
third set, the ball is served to the right:
  request: After a miss on the left, serve the ball to the right.
  playtest:
    - {hold: left_move_up, frames: 60}
    - {expect: 'node("Ball").direction.x > 0', within: 260}
  change:
    - {file: logic/ball.gd, old: "\tdirection = Vector2.LEFT", new: "\tdirection = Vector2.RIGHT if position.x < 100 else Vector2.LEFT"}
