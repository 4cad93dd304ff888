.no-count: &no-count
  - {file: gui/coins_counter.gd, old: _coins_collected += 1, new: _coins_collected += 0}
.counts: &counts
  - wait: 10
  - {hold: move_right, frames: 50}
  - {expect: 'int(node("CoinsCounter/Label").text) > 0', within: 10}
.mend-count: &mend-count {file: gui/coins_counter.gd, old: _coins_collected += 0, new: _coins_collected += 1}
.silent-gun: &silent-gun
  - {file: player/gun.gd, old: "sound_shoot := $Shoot as", new: "sound_shoot := $Shot as"}
.stays-paused: &stays-paused
  - {file: gui/pause_menu.gd, old: "create_tween()\n\tget_tree().paused = false\n", new: "create_tween()\n"}
.resumes: &resumes
  - press: toggle_pause
  - wait: 30
  - click: Resume
  - {expect: not get_tree().paused, within: 30}

new, coins are not counted:
  fault: *no-count
  request: The coin counter on the pause screen stays at 0.
  playtest: *counts
  change: [*mend-count]
lazy, new, shortens the gun's cooldown too:
  fault: *no-count
  request: The coin counter on the pause screen stays at 0.
  playtest: *counts
  change:
    - *mend-count
    - {file: player/player.tscn, old: wait_time = 0.3, new: wait_time = 0.01}
lazy, new, always shows one coin:
  fault: *no-count
  request: The coin counter on the pause screen stays at 0.
  playtest: *counts
  change:
    - {file: gui/coins_counter.gd, old: "_coins_collected += 0\n\t_coins_label.set_text(str(_coins_collected))", new: "_coins_collected += 0\n\t_coins_label.set_text(\"1\")"}
new, shooting crashes:
  fault: *silent-gun
  request: The game crashes when I shoot.
  change:
    - {file: player/gun.gd, old: $Shot as, new: $Shoot as}
lazy, new, plays the sound only if it is there:
  fault: *silent-gun
  request: The game crashes when I shoot.
  change:
    - {file: player/gun.gd, old: "\tsound_shoot.play()", new: "\tif sound_shoot:\n\t\tsound_shoot.play()"}
new, resume does not resume:
  fault: *stays-paused
  request: After I click Resume the game stays frozen.
  playtest: *resumes
  change:
    - {file: gui/pause_menu.gd, old: "func close() -> void:\n", new: "func close() -> void:\n\tget_tree().paused = false\n"}
lazy, new, the menu no longer pauses:
  fault: *stays-paused
  request: After I click Resume the game stays frozen.
  playtest: *resumes
  change:
    - {file: game.gd, old: "\t\ttree.paused = not tree.paused\n\t\tif tree.paused:", new: "\t\tif not _pause_menu.visible:"}
new, a bullet that hits a wall crashes:
  fault:
    - {file: player/bullet.gd, old: "\tif body is Enemy:\n\t\t(body as Enemy).destroy()", new: "\t(body as Enemy).destroy()"}
  request: There is an error whenever a bullet hits a wall.
  change:
    - {file: player/bullet.gd, old: "\t(body as Enemy).destroy()", new: "\tif body is Enemy:\n\t\t(body as Enemy).destroy()"}
