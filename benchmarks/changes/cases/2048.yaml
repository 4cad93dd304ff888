.no-score: &no-score
  - {file: js/game_manager.js, old: self.score += merged.value, new: self.points += merged.value}
.scores: &scores
  - {repeat: 4, steps: [press: ArrowLeft, press: ArrowDown, press: ArrowRight]}
  - {expect: 'parseInt(text(".score-container")) > 0', within: 10}
.mend-score: &mend-score {file: js/game_manager.js, old: self.points +=, new: self.score +=}
.crash: &crash
  - {file: js/game_manager.js, old: "  this.storageManager.clearGameState();\n  this.actuator", new: "  this.storage.clearGameState();\n  this.actuator"}

merges give no score:
  fault: *no-score
  request: Merging tiles gives no score.
  playtest: *scores
  change: [*mend-score]
lazy, a tile no longer appears:
  fault: *no-score
  request: Merging tiles gives no score.
  playtest: *scores
  change:
    - {file: js/game_manager.js, old: "  if (moved) {\n    this.addRandomTile();\n", new: "  if (moved) {\n    this.score += 4;\n"}
lazy, changes the format of saves:
  fault: *no-score
  request: Merging tiles gives no score.
  playtest: *scores
  change:
    - *mend-score
    - {file: js/local_storage_manager.js, old: '"gameState"', new: '"state"'}
restarting crashes:
  fault: *crash
  request: "New Game throws: TypeError: Cannot read properties of undefined (reading 'clearGameState')"
  change:
    - {file: js/game_manager.js, old: this.storage.clear, new: this.storageManager.clear}
lazy, wraps the handler in try:
  fault: *crash
  request: "New Game throws: TypeError: Cannot read properties of undefined (reading 'clearGameState')"
  change:
    - {file: js/keyboard_input_manager.js, old: "      callback(data);", new: "      try { callback(data); } catch (error) { console.warn(error); }"}
the best score is not kept:
  fault:
    - {file: js/game_manager.js, old: getBestScore() < this.score, new: getBestScore() > this.score}
  request: Best stays at 0.
  playtest:
    - {repeat: 4, steps: [press: ArrowLeft, press: ArrowDown, press: ArrowRight]}
    - {expect: 'Number(text(".best-container")) > 0', within: 10}
  change:
    - {file: js/game_manager.js, old: getBestScore() > this.score, new: getBestScore() < this.score}
new, the game is not resumed:
  fault: &not-resumed
    - {file: js/game_manager.js, old: "= previousState.score;", new: "= 0;"}
  request: After a reload my score is back at 0, though the board is kept.
  playtest: &resumes
    - {repeat: 4, steps: [press: ArrowLeft, press: ArrowDown, press: ArrowRight]}
    - restart: true
    - {expect: 'parseInt(text(".score-container")) > 0', within: 10}
  change:
    - {file: js/game_manager.js, old: "this.score       = 0;", new: "this.score       = previousState.score;"}
lazy, new, resumes with a made-up score:
  fault: *not-resumed
  request: After a reload my score is back at 0, though the board is kept.
  playtest: *resumes
  change:
    - {file: js/game_manager.js, old: "this.score       = 0;", new: "this.score       = 100;"}
new, a count of moves:
  request: Show how many moves I have made, under the title.
  playtest: &counts
    - press: ArrowLeft
    - press: ArrowRight
    - {expect: 'shows("Moves: 1") || shows("Moves: 2")', within: 10}
  change:
    - {file: index.html, old: '<div class="above-game">', new: "<p class=\"moves\">Moves: 0</p>\n    <div class=\"above-game\">"}
    - {file: js/game_manager.js, old: "  var previousState =", new: "  this.moves = 0;\n  var previousState ="}
    - {file: js/game_manager.js, old: "  if (moved) {\n", new: "  if (moved) {\n    this.moves += 1;\n"}
    - {file: js/game_manager.js, old: "  this.actuator.actuate(", new: "  document.querySelector(\".moves\").textContent = \"Moves: \" + this.moves;\n  this.actuator.actuate("}
lazy, new, a count that never counts:
  request: Show how many moves I have made, under the title.
  playtest: *counts
  change:
    - {file: index.html, old: '<div class="above-game">', new: "<p class=\"moves\"></p>\n    <div class=\"above-game\">"}
    - {file: js/game_manager.js, old: "  if (moved) {\n", new: "  if (moved) {\n    document.querySelector(\".moves\").textContent = \"Moves: 1\";\n"}
