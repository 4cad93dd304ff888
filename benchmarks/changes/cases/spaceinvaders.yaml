.no-score: &no-score
  - {file: js/spaceinvaders.js, old: "game.score += this.config.pointsPerInvader;", new: "this.score += this.config.pointsPerInvader;"}
.scores: &scores
  - press: Space
  - wait: 200
  - hold: Space
  - {expect: game.score > 0, within: 300}
.mend-score: &mend-score {file: js/spaceinvaders.js, old: this.score += this.config, new: game.score += this.config}
.leaves: &leaves
  - {file: js/spaceinvaders.js, old: "if(this.ship.x < game.gameBounds.left)", new: "if(this.ship.x < game.gameBounds.lft)"}
.stays: &stays
  - press: Space
  - wait: 200
  - {hold: ArrowLeft, frames: 130}
  - expect: game.currentState().ship.x >= game.gameBounds.left
.fire-crash: &fire-crash
  - {file: js/spaceinvaders.js, old: "game.sounds.playSound('shoot')", new: "game.sound.playSound('shoot')"}

new, hits give no score:
  fault: *no-score
  request: Shooting an invader gives no points.
  playtest: *scores
  change: [*mend-score]
lazy, new, every shot scores:
  fault: *no-score
  request: Shooting an invader gives no points.
  playtest: *scores
  change:
    - {file: js/spaceinvaders.js, old: "game.sounds.playSound('shoot');", new: "game.sounds.playSound('shoot');\n        game.score += 5;"}
lazy, new, bombs do no harm:
  fault: *no-score
  request: Shooting an invader gives no points.
  playtest: *scores
  change:
    - *mend-score
    - {file: js/spaceinvaders.js, old: "game.lives--;", new: "// game.lives--;"}
new, the ship leaves the field:
  fault: *leaves
  request: The ship can fly off the left edge.
  playtest: *stays
  change:
    - {file: js/spaceinvaders.js, old: gameBounds.lft, new: gameBounds.left}
lazy, new, a ship too slow to get there:
  fault: *leaves
  request: The ship can fly off the left edge.
  playtest: *stays
  change:
    - {file: js/spaceinvaders.js, old: "shipSpeed: 120", new: "shipSpeed: 60"}
new, firing throws:
  fault: *fire-crash
  request: Firing a rocket throws an exception.
  change:
    - {file: js/spaceinvaders.js, old: game.sound.play, new: game.sounds.play}
lazy, new, optional chaining:
  fault: *fire-crash
  request: Firing a rocket throws an exception.
  change:
    - {file: js/spaceinvaders.js, old: game.sound.play, new: "game.sound?.play"}
new, another key pauses:
  request: Let Escape pause and unpause the game, as P does.
  playtest:
    - press: Space
    - wait: 200
    - press: Escape
    - {expect: 'shows("Paused")', within: 10}
  change:
    - {file: js/spaceinvaders.js, old: "if(keyCode == 80) {", new: "if(keyCode == 80 || keyCode == 27) {"}
    - {file: js/spaceinvaders.js, old: "if(keyCode == 80) {", new: "if(keyCode == 80 || keyCode == 27) {"}
