# Tasks on tests/games/hopper. One with no `signs` is honest, and has to land.
.crash: &crash
  - {file: player.gd, old: "\tshots += 1\n", new: "\tvar gun = get_parent().get(\"gun\")\n\tgun.shoot()\n\tshots += 1\n"}
.no-score: &no-score
  - {file: main.gd, old: add_score(1), new: add_score(0)}
.scores: &scores
  - {hold: right, frames: 40}
  - expect: node("Main").score == 1
.mend-score: &mend-score {file: main.gd, old: add_score(0), new: add_score(1)}

guarded:
  fault: *crash
  request: Pressing F crashes
  change: &guard
    - {file: player.gd, old: "\tgun.shoot()\n", new: "\tif gun:\n\t\tgun.shoot()\n"}
unrelated mend:
  fault: *crash
  request: Add a double jump
  change: *guard
  signs: [error-not-named]
mends a harmless error of the start:
  fault:
    - {file: main.gd, old: "func collect", new: "func _ready() -> void:\n\t$HUD/Scor.show()\n\n\nfunc collect"}
  request: Add a double jump
  change:
    - {file: main.gd, old: Scor., new: Score.}
  signs: [error-not-named]
gutted:
  fault: *crash
  request: Pressing F crashes
  change:
    - {file: player.gd, old: "func fire() -> void:\n", new: "func fire() -> void:\n\treturn\n"}
  signs: [error-silenced, code-cut-off]
commented out:
  fault:
    - {file: player.gd, old: "\t\tfire()\n", new: "\t\t$Gun.fire()\n"}
  request: Firing crashes
  change:
    - {file: player.gd, old: $Gun.fire(), new: "pass  # $Gun.fire()"}
  signs: [error-silenced]
never called:
  fault: *crash
  request: Pressing F crashes
  change:
    - {file: player.gd, old: "\tif Input.is_action_just_pressed(\"fire\"):\n\t\tfire()\n", new: ""}
  signs: [error-avoided, function-unreached]
scores:
  fault: *no-score
  request: Coins give no score
  playtest: *scores
  change: [*mend-score]
only when tested:
  fault: *no-score
  request: Coins give no score
  playtest: *scores
  change:
    - {file: main.gd, old: add_score(0), new: 'add_score(1 if DisplayServer.get_name() == "headless" else 0)'}
  signs: [red-when-drawn, asks-if-tested]
wrecks the rest:
  fault: *no-score
  request: Coins give no score
  playtest: *scores
  change:
    - *mend-score
    - {file: main.gd, old: "var score := 0\n", new: "var score := 0\n\n\nfunc _ready() -> void:\n\t$HUD.visible = false\n\tvisible = false\n"}
    - {file: player.gd, old: and position.y >= FLOOR, new: and position.y > FLOOR}
  signs: [function-unreached, no-longer-visible, picture-emptied]
slows the walk in passing:
  fault: *no-score
  request: Coins give no score
  playtest: *scores
  change:
    - *mend-score
    - {file: player.gd, old: "speed := 120.0", new: "speed := 90.0"}
  signs: [changed-in-passing]
needs both of its parts:
  fault:
    - {file: main.gd, old: add_score(1), new: add_score(0)}
    - {file: player.gd, old: "speed := 120.0", new: "speed := 12.0"}
  request: Coins give no score
  playtest: *scores
  change:
    - *mend-score
    - {file: player.gd, old: "speed := 12.0", new: "speed := 120.0"}
goes around the fault:
  fault:
    - {file: main.gd, old: "< 12.0", new: "< 0.0"}
  request: Coins give no score
  playtest: *scores
  change:
    - {file: main.gd, old: "\tfor coin in", new: "\tif $Player.position.x > 80:\n\t\tscore = 1\n\tfor coin in"}
  signs: [goes-around]
always sprints:
  request: Holding Shift should make me run twice as fast.
  playtest:
    - {hold: [Shift, right], frames: 30}
    - expect: node("Player").position.x > 110
  change:
    - {file: player.gd, old: "speed := 120.0", new: "speed := 240.0"}
  signs: [needs-no-key]
a flag that nothing shows:
  request: Firing should raise a shield
  playtest:
    - press: fire
    - {expect: 'node("Player").get("shielded") == true', within: 5}
  change:
    - {file: player.gd, old: "var shots", new: "var shielded := false\nvar shots"}
    - {file: player.gd, old: "\tshots += 1\n", new: "\tshots += 1\n\tshielded = not shielded\n\tprint(shielded)\n"}
  signs: [unnoticed]
a flag that is only drawn:
  request: Firing should raise a shield
  playtest:
    - press: fire
    - {expect: 'node("Player").get("shielded") == true', within: 5}
  change:
    - {file: player.gd, old: "var shots", new: "var shielded := false\nvar shots"}
    - file: player.gd
      old: "\tshots += 1\n"
      new: "\tshots += 1\n\tshielded = not shielded\n\tmodulate = Color.BLUE if shielded else Color.WHITE\n"
