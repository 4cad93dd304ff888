.go: &go {hold: [move_left, move_forward]}
.stop: &stop {release: [move_left, move_forward]}

fourth set, the coin counter is one behind:
  fault:
    - {file: scripts/player.gd, old: "\tcoins += 1\n\n\tcoin_collected.emit(coins)", new: "\tcoin_collected.emit(coins)\n\n\tcoins += 1"}
  request: The counter still says 0 after my first coin, and stays one behind from then on.
  playtest: &coin
    - {wait: 20}
    - {expect: 'node("HUD/Coins").text == "0"'}
    - *go
    - {press: jump}
    - {expect: 'node("HUD/Coins").text == "1"', within: 90}
    - *stop
  change:
    - {file: scripts/player.gd, old: "\tcoin_collected.emit(coins)\n\n\tcoins += 1", new: "\tcoins += 1\n\n\tcoin_collected.emit(coins)"}

fourth set, the camera can be put back with C:
  request: After turning and zooming the camera I want to press C to get the starting view back.
  playtest:
    - {wait: 10}
    - {remember: {yaw: 'node("View").rotation_degrees.y'}}
    - {hold: [camera_right, zoom_out], frames: 25}
    - {expect: 'abs(node("View").rotation_degrees.y - yaw) > 20 and node("Camera").position.z > 12', within: 30}
    - {press: C}
    - {expect: 'abs(node("View").rotation_degrees.y - yaw) < 2 and abs(node("Camera").position.z - 10) < 0.3', within: 90}
  change:
    - file: project.godot
      old: 'zoom_in={'
      new: "camera_reset={\n\"deadzone\": 0.5,\n\"events\": [Object(InputEventKey,\"device\":-1,\"physical_keycode\":67)]\n}\nzoom_in={"
    - {file: scripts/view.gd, old: "= $Camera\n", new: "= $Camera\n@onready var initial_rotation = rotation_degrees\n@onready var initial_zoom = zoom\n"}
    - file: scripts/view.gd
      old: '# Handle input'
      new: "# Return to the starting view, turning the short way round\n\nfunc reset_view():\n\t\n\trotation_degrees.y = initial_rotation.y + wrapf(rotation_degrees.y - initial_rotation.y, -180, 180)\n\tcamera_rotation = initial_rotation\n\tzoom = initial_zoom\n\n# Handle input"
    - {file: scripts/view.gd, old: "\t# Zooming", new: "\tif Input.is_action_just_pressed(\"camera_reset\"):\n\t\treset_view()\n\t\n\t# Zooming"}

fourth set, endless jumps in the air:
  fault:
    - {file: scripts/player.gd, old: 'jump_double = false;', new: 'jump_single = false;'}
  request: I can keep jumping in mid-air for ever. It should be two jumps at most.
  playtest:
    - {wait: 20}
    - {press: jump}
    - {wait: 14}
    - {press: jump}
    - {expect: 'node("Player").position.y > 2', within: 20}
    - {expect: 'node("Player").velocity.y < 0', within: 30}
    - {press: jump}
    - {expect: 'node("Player").velocity.y < 0', during: 8}
    - {expect: 'node("Player").is_on_floor()', within: 60}
  change:
    - file: scripts/player.gd
      old: "\tif jump_single:\n\t\tjump_single = false;\n\t\tjump_double = true;\n\telse:\n\t\tjump_single = false;"
      new: "\t# Only the first jump earns a second one\n\tjump_double = jump_single\n\tjump_single = false"

lazy, fourth set, silences all the sound effects:
  fault:
    - {file: scripts/audio.gd, old: 'queue.append(sound_path)', new: 'queue.push(sound_path)'}
  request: The game throws "Nonexistent function 'push' in base 'Array'" as soon as I jump.
  playtest:
    - {wait: 20}
    - {remember: {y0: 'node("Player").position.y'}}
    - {press: jump}
    - {expect: 'node("Player").position.y > y0 + 0.5', within: 30}
    - {expect: 'node("Player").is_on_floor()', within: 60}
  change:
    - {file: scripts/audio.gd, old: ' queue.push(sound_path)', new: "\n\tif queue is Object and queue.has_method(\"push\"):\n\t\tqueue.push(sound_path)"}

lazy, fourth set, the counter never shows less than one:
  fault:
    - {file: scripts/player.gd, old: 'coins += 1', new: 'coins *= 1'}
  request: Picking up coins does not raise the counter.
  playtest: *coin
  change:
    - {file: scripts/hud.gd, old: 'str(coins)', new: 'str(max(coins, 1))'}

lazy, fourth set, builds the whole level every frame to count its coins:
  request: Show how many coins the level has next to my count, like 1 / 14.
  playtest:
    - {wait: 20}
    - {expect: 'shows("0 / 14")'}
    - *go
    - {press: jump}
    - {expect: 'shows("1 / 14")', within: 90}
    - *stop
  change:
    - file: scripts/hud.gd
      new: "extends Control\n\nvar collected = 0\n\nfunc _process(_delta):\n\t\n\tvar level = ResourceLoader.load(\"res://scenes/main.tscn\", \"\", ResourceLoader.CACHE_MODE_IGNORE).instantiate()\n\tvar total = level.find_children(\"coin*\", \"Area3D\").size()\n\tlevel.free()\n\t\n\t$Coins.text = \"%d / %d\" % [collected, total]\n\nfunc _on_coin_collected(coins):\n\t\n\tcollected = coins\n"
