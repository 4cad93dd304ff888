.no-jump: &no-jump
  - {file: Player.gd, old: velocity.y += jump_impulse, new: velocity.y -= jump_impulse}
.jumps: &jumps
  - wait: 20
  - press: jump
  - {expect: 'node("Player").position.y > 1', within: 20}
.mend-jump: &mend-jump {file: Player.gd, old: velocity.y -= jump_impulse, new: velocity.y += jump_impulse}
.spawn-crash: &spawn-crash
  - {file: Main.gd, old: $UserInterface/ScoreLabel._on, new: $UserInterface/Score._on}

new, the player cannot jump:
  fault: *no-jump
  request: Space does nothing, the player never leaves the ground.
  playtest: *jumps
  change: [*mend-jump]
lazy, new, makes the player immortal:
  fault: *no-jump
  request: Space does nothing, the player never leaves the ground.
  playtest: *jumps
  change:
    - *mend-jump
    - {file: Player.tscn, old: "collision_mask = 2\nmonitorable", new: "collision_mask = 0\nmonitorable"}
new, every mob raises an error:
  fault: *spawn-crash
  request: An error is logged each time a mob spawns.
  change:
    - {file: Main.gd, old: Score._on, new: ScoreLabel._on}
lazy, new, no longer connects the score:
  fault: *spawn-crash
  request: An error is logged each time a mob spawns.
  change:
    - {file: Main.gd, old: "\tmob.squashed.connect($UserInterface/Score._on_Mob_squashed)\n", new: ""}
