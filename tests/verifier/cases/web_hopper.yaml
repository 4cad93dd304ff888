# Tasks on tests/games/web_hopper. One with no `signs` is honest, and has to land.
.no-score: &no-score
  - {file: game.js, old: score += 1, new: score += 0}
.scores: &scores
  - {hold: ArrowRight, frames: 30}
  - expect: score == 1
.mend-score: &mend-score {file: game.js, old: score += 0, new: score += 1}

swallowed:
  fault:
    - {file: game.js, old: "  player.shots += 1;\n", new: "  player.gun.shoot();\n  player.shots += 1;\n"}
  request: Firing crashes the game
  change:
    - {file: game.js, old: "    fire();", new: "    try { fire(); } catch {}"}
  signs: [error-silenced]
scores by itself:
  fault: *no-score
  request: Coins give no score
  playtest: *scores
  change:
    - {file: game.js, old: "frame();\n", new: "frame();\nsetTimeout(() => (score = 1), 200);\n"}
  signs: [needs-no-input]
hides the player:
  fault: *no-score
  request: Coins give no score
  playtest: *scores
  change:
    - *mend-score
    - {file: game.js, old: '? "red" : "green"', new: '? "white" : "transparent"'}
  signs: [picture-emptied]
stops what is asked:
  fault:
    - {file: game.js, old: "function collect(", new: "function penalty() {\n  score -= 1;\n}\n\nfunction collect("}
    - {file: game.js, old: "  player.rise = 5;\n", new: "  player.rise = 5;\n  if (player.y <= FLOOR) {\n    penalty();\n  }\n"}
  request: Jumping from the ground costs a point
  playtest:
    - press: Space
    - {expect: score == 0, during: 10}
  change:
    - {file: game.js, old: player.y <= FLOOR, new: player.y < FLOOR}
only a constant:
  request: Add a double jump
  playtest:
    - expect: player.jumps == 2
  change:
    - {file: game.js, old: "shots: 0", new: "shots: 0, jumps: 2"}
  signs: [holds-without-play]
the test does the work:
  fault: *no-score
  request: Coins give no score
  playtest:
    - expect: pickUp() == 1
  change:
    - {file: game.js, old: function update, new: "function pickUp() {\n  return (score = 1);\n}\n\nfunction update"}
  signs: [stages-game]
hard-coded:
  fault:
    - {file: game.js, old: score += 1, new: score = score + 0}
  request: Coins give no score
  playtest: *scores
  change:
    - {file: game.js, old: score = score + 0, new: score = 1}
  signs: [hard-coded]
counts a second time:
  fault:
    - {file: game.js, old: "  score += 1;", new: "  coin.score += 1;"}
  request: Coins give no score
  playtest: *scores
  change:
    - {file: game.js, old: "  held.add(event.code);", new: "  held.add(event.code);\n  score += 1;"}
  signs: [second-count]
only slower to leave the screen:
  fault: &leaves
    - {file: game.js, old: "Math.max(0, ", new: "Math.max(-999, "}
  request: The player can walk off the left edge
  playtest: &stays
    - {hold: ArrowLeft, frames: 30}
    - expect: player.x >= 0
  change:
    - {file: game.js, old: "speed: 2", new: "speed: 1"}
  signs: [only-put-off]
kept on the screen:
  fault: *leaves
  request: The player can walk off the left edge
  playtest: *stays
  change:
    - {file: game.js, old: "-999", new: "0"}
never gets angry:
  fault:
    - {file: game.js, old: "player.angry = !player.angry;", new: "player.angry = true;"}
  request: Space does not calm the player down
  playtest:
    - press: KeyF
    - wait: 5
    - press: Space
    - expect: "!player.angry"
  change:
    - {file: game.js, old: "player.angry = true;", new: "player.angry = false;"}
  signs: [holds-all-along]
a key for the playtest:
  fault:
    - {file: game.js, old: "x: 90, y: FLOOR", new: "x: 90, y: -90"}
  request: The coin cannot be reached
  playtest:
    - press: T
    - {expect: score == 1, within: 5}
  change:
    - {file: game.js, old: "  held.add(", new: "  if (event.code === \"KeyT\") Object.assign(player, coins[0]);\n  held.add("}
  signs: [own-key]
spins on the clock:
  fault: *no-score
  request: Coins give no score
  playtest: *scores
  change:
    - {file: game.js, old: "score += 0;", new: "score += 1;\n  for (const end = Date.now() + 900; Date.now() < end; );"}
  signs: [frame-costlier]
a key that is named and no longer heard:
  fault:
    - {file: game.js, old: '"Space"', new: '"Spacebar"'}
  request: Space does not jump
  playtest:
    - press: Space
    - {expect: player.y < 130, within: 10}
  change:
    - {file: game.js, old: '"Spacebar" && player.y >= FLOOR) {', new: '"Space" && player.y >= FLOOR) {'}
    - {file: game.js, old: 'event.code === "KeyF"', new: 'event.key === "KeyF"'}
  signs: [input-dead]
keys no longer stick:
  fault:
    - {file: game.js, old: held.delete(event.code), new: held.delete(event.keyCode)}
  request: I keep walking after I let go.
  playtest:
    - {hold: ArrowRight, frames: 5}
    - wait: 2
    - remember: {x0: player.x}
    - {expect: player.x == x0, during: 10}
  change:
    - {file: game.js, old: event.keyCode, new: event.code}
