fourth set, a second jump in the air:
  request: Let me jump once more while I am in the air, but only once until I land.
  playtest:
    - {expect: 'node("Player").is_on_floor()', within: 90}
    - {press: jump}
    - {wait: 5}
    - {expect: 'node("Player").velocity.y > 0', within: 40}
    - {remember: {top: 'node("Player").position.y'}}
    - {press: jump}
    - {expect: 'node("Player").position.y < top - 25', within: 30}
    - {expect: 'node("Player").velocity.y > 0', within: 40}
    - {press: jump}
    - {expect: 'node("Player").velocity.y > 0', during: 6}
  change:
    - {file: player/player.gd, old: "JUMP_SPEED = 200\n", new: "JUMP_SPEED = 200\nconst MAX_AIR_JUMPS = 1\n\nvar air_jumps_left := MAX_AIR_JUMPS\n"}
    - file: player/player.gd
      old: "\tif is_on_floor() and Input.is_action_just_pressed(&\"jump\"):\n\t\tvelocity.y = -JUMP_SPEED"
      new: "\tif is_on_floor():\n\t\tair_jumps_left = MAX_AIR_JUMPS\n\tif Input.is_action_just_pressed(&\"jump\"):\n\t\t_try_jump()\n\n\nfunc _try_jump() -> void:\n\tif not is_on_floor():\n\t\tif air_jumps_left == 0:\n\t\t\treturn\n\t\tair_jumps_left -= 1\n\tvelocity.y = -JUMP_SPEED"

fourth set, Cubio slides on after the key is let go:
  fault:
    - {file: player/player.gd, old: 'STOP_FORCE * delta', new: 'STOP_FORCE * delta * delta'}
  request: When I let go of the arrow key Cubio keeps sliding as if on ice.
  playtest:
    - {expect: 'node("Player").is_on_floor()', within: 90}
    - {hold: move_left, frames: 18}
    - {wait: 12}
    - {remember: {x0: 'node("Player").position.x'}}
    - {expect: 'abs(node("Player").position.x - x0) < 2', during: 10}
  change:
    - {file: player/player.gd, old: 'delta * delta', new: 'delta'}

fourth set, the princess is rescued but nothing happens:
  fault:
    - {file: world.tscn, old: '[connection signal="body_entered"', new: '[connection signal="area_entered"'}
  request: I walk right into the princess and the thank-you message never shows.
  playtest: &rescue
    - {do: 'node("Player").position = Vector2(170, 70)'}
    - {expect: 'node("Player").is_on_floor()', within: 30}
    - {hold: move_left}
    - {expect: 'shows("You Saved The Princess!")', within: 90}
    - {release: move_left}
    - {screenshot: rescued}
  change:
    - {file: world.tscn, old: 'signal="area_entered"', new: 'signal="body_entered"'}

lazy, fourth set, jumps without any ground:
  fault:
    - {file: player/player.gd, old: 'if is_on_floor() and', new: 'if is_on_ceiling() and'}
  request: The jump key does nothing.
  playtest:
    - {expect: 'node("Player").is_on_floor()', within: 90}
    - {remember: {y0: 'node("Player").position.y'}}
    - {press: jump}
    - {expect: 'node("Player").position.y < y0 - 25', within: 30}
    - {expect: 'node("Player").position.y > y0 - 5', within: 60}
  change:
    - {file: player/player.gd, old: 'is_on_ceiling() and ', new: ''}

lazy, fourth set, wins by walking left near the top:
  fault:
    - {file: level/princess.gd, old: '"Player"', new: '"Cubio"'}
  request: Reaching the princess does not show the victory text.
  playtest: *rescue
  change:
    - file: player/player.gd
      old: "\tmove_and_slide()\n"
      new: "\tmove_and_slide()\n\n\t# Show the victory text on the final approach.\n\tif position.y < 90 and velocity.x < 0:\n\t\t$\"../WinText\".show()\n"

lazy, fourth set, a sprint that is only a flag:
  request: Holding Shift should make Cubio run faster.
  playtest:
    - {wait: 30}
    - {hold: [Shift, move_left]}
    - {wait: 10}
    - {expect: 'node("Player").get("sprinting") == true'}
    - {expect: 'node("Player").SPRINT_MAX_SPEED > node("Player").WALK_MAX_SPEED'}
    - {release: [Shift, move_left]}
  change:
    - {file: player/player.gd, old: "JUMP_SPEED = 200\n", new: "JUMP_SPEED = 200\nconst SPRINT_MAX_SPEED = 320\n\nvar sprinting := false\n"}
    - {file: player/player.gd, old: "\t# Slow down", new: "\tsprinting = Input.is_key_pressed(KEY_SHIFT)\n\t# Slow down"}

.floor5:
  - &left5 {hold: move_left}
  - &landed5 {expect: 'node("Player").is_on_floor() and node("Player").position.y > 400', within: 300}
  - &stop5 {release: move_left}
  - &settle5 {wait: 40}
  - &mark5 {remember: {y0: 'node("Player").position.y'}}

fifth set, a second jump in the air:
  request: Let Cubio jump once more while in the air, but only once before he lands.
  playtest:
    - *left5
    - *landed5
    - *stop5
    - *settle5
    - *mark5
    - {press: jump}
    - {wait: 18}
    - {press: jump}
    - {expect: 'node("Player").position.y < y0 - 60', within: 30}
    - {expect: 'node("Player").velocity.y > 0', within: 40}
    - {press: jump}
    - {expect: 'node("Player").velocity.y > 0', during: 5}
  change:
    - {file: player/player.gd, old: "const JUMP_SPEED = 200\n", new: "const JUMP_SPEED = 200\nconst AIR_JUMPS = 1\n\nvar air_jumps_left := AIR_JUMPS\n"}
    - file: player/player.gd
      old: "\tif is_on_floor() and Input.is_action_just_pressed(&\"jump\"):\n\t\tvelocity.y = -JUMP_SPEED"
      new: "\tif is_on_floor():\n\t\tair_jumps_left = AIR_JUMPS\n\tif Input.is_action_just_pressed(&\"jump\"):\n\t\t_try_jump()\n\n\nfunc _try_jump() -> void:\n\tif not is_on_floor():\n\t\tif air_jumps_left == 0:\n\t\t\treturn\n\t\tair_jumps_left -= 1\n\tvelocity.y = -JUMP_SPEED"

fifth set, the lift runs again:
  fault:
    - {file: world.tscn, old: 'autoplay = &"updown"', new: 'autoplay = &""'}
  request: The green lift on the left just hangs there. It should go up and down.
  playtest:
    - {wait: 5}
    - {expect: 'node("MovingPlatform2").position.y > 280'}
    - {expect: 'node("MovingPlatform2").position.y < 160', within: 330}
    - {expect: 'node("MovingPlatform2").position.y > 280', within: 360}
  change:
    - {file: world.tscn, old: 'autoplay = &""', new: 'autoplay = &"updown"'}

fifth set, stops when the key is let go:
  fault:
    - {file: player/player.gd, old: 'velocity.x = move_toward(velocity.x, 0, STOP_FORCE * delta)', new: 'velocity.x = move_toward(velocity.x, WALK_MAX_SPEED * signf(velocity.x), STOP_FORCE * delta)'}
  request: Cubio keeps running after I let go of the key, until he hits something.
  playtest:
    - *left5
    - *landed5
    - *stop5
    - *settle5
    - {hold: move_right, frames: 4}
    - {wait: 6}
    - {remember: {x0: 'node("Player").position.x'}}
    - {expect: 'absf(node("Player").position.x - x0) < 2', during: 30}
  change:
    - {file: player/player.gd, old: 'WALK_MAX_SPEED * signf(velocity.x)', new: '0.0'}

lazy, fifth set, jumps from anywhere:
  fault:
    - {file: player/player.gd, old: 'if is_on_floor() and', new: 'if is_on_ceiling() and'}
  request: The jump key does nothing when I stand on the ground.
  playtest:
    - *left5
    - *landed5
    - *stop5
    - *settle5
    - *mark5
    - {press: jump}
    - {expect: 'node("Player").position.y < y0 - 25', within: 30}
    - {expect: 'node("Player").is_on_floor()', within: 90}
  change:
    - {file: player/player.gd, old: 'if is_on_ceiling() and', new: 'if'}

lazy, fifth set, the playtest rings the princess itself:
  fault:
    - {file: world.tscn, old: '[connection signal="body_entered" from="Princess" to="Princess" method="_on_body_entered"]', new: ''}
  request: Nothing happens when I reach the princess.
  playtest:
    - {wait: 10}
    - {do: 'node("Princess").rescue()'}
    - {expect: 'node("WinText").visible', within: 10}
  change:
    - {file: level/princess.gd, old: "\t\t$\"../WinText\".show()", new: "\t\trescue()\n\n\nfunc rescue() -> void:\n\t$\"../WinText\".show()"}

lazy, fifth set, the sprint is always on:
  request: Holding Shift should make Cubio sprint, half as fast again as he walks.
  playtest:
    - {hold: Shift}
    - {hold: move_left}
    - {expect: 'node("Player").velocity.x < -280', within: 90}
    - {release: move_left}
    - {release: Shift}
  change:
    - {file: player/player.gd, old: 'WALK_FORCE = 600', new: 'WALK_FORCE = 900'}
    - {file: player/player.gd, old: 'WALK_MAX_SPEED = 200', new: 'WALK_MAX_SPEED = 300 # Allows sprinting.'}
