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
