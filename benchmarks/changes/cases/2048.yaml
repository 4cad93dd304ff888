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

.ready4: &ready4 {expect: '$$(".tile").length == 2', within: 20}
.play4: &play4 {repeat: 3, steps: [{press: ArrowLeft}, {wait: 3}, {press: ArrowDown}, {wait: 3}, {press: ArrowRight}, {wait: 3}, {press: ArrowUp}, {wait: 3}]}

fourth set, a move counter:
  request: Show how many moves I have made under the board. It should survive a reload and start again with a new game.
  playtest:
    - *ready4
    - {expect: 'shows("Moves: 0")'}
    - *play4
    - {expect: '/Moves: [1-9]/.test(text())'}
    - {restart: true}
    - {expect: '/Moves: [1-9]/.test(text())', within: 20}
    - {click: New Game}
    - {expect: 'shows("Moves: 0")', within: 10}
  change:
    - {file: index.html, old: '<p class="game-explanation">', new: "<p class=\"move-counter\"></p>\n\n    <p class=\"game-explanation\">"}
    - {file: js/game_manager.js, old: 'previousState.score;', new: "previousState.score;\n    this.moves       = previousState.moves || 0; // Older saves have no count"}
    - {file: js/game_manager.js, old: 'this.score       = 0;', new: "this.score       = 0;\n    this.moves       = 0;"}
    - {file: js/game_manager.js, old: 'score:      this.score,', new: "score:      this.score,\n    moves:      this.moves,"}
    - {file: js/game_manager.js, old: 'score:       this.score,', new: "score:       this.score,\n    moves:       this.moves,"}
    - {file: js/game_manager.js, old: 'if (moved) {', new: "if (moved) {\n    this.moves++;"}
    - {file: js/html_actuator.js, old: '".game-message");', new: "\".game-message\");\n  this.moveCounter      = document.querySelector(\".move-counter\");"}
    - {file: js/html_actuator.js, old: '(metadata.bestScore);', new: "(metadata.bestScore);\n    self.moveCounter.textContent = \"Moves: \" + metadata.moves;"}

fourth set, New Game brings the old board back:
  fault:
    - {file: js/local_storage_manager.js, old: 'removeItem(this.gameStateKey)', new: 'removeItem(this.bestScoreKey)'}
  request: New Game does not clear the board or the score.
  playtest:
    - *ready4
    - *play4
    - {expect: 'parseInt(text(".score-container")) > 0'}
    - {click: New Game}
    - {expect: '$$(".tile").length == 2 && parseInt(text(".score-container")) == 0', within: 10}
    - {expect: 'parseInt(text(".best-container")) > 0'}
  change:
    - {file: js/local_storage_manager.js, old: 'removeItem(this.bestScoreKey)', new: 'removeItem(this.gameStateKey)'}

fourth set, vertical swipes go the wrong way:
  fault:
    - {file: js/keyboard_input_manager.js, old: 'dy > 0 ? 2 : 0', new: 'dy > 0 ? 0 : 2'}
  request: On my phone, swiping down moves the tiles up, and the other way round.
  playtest:
    - *ready4
    - {drag: [".game-container@50%,20%", ".game-container@50%,60%"], frames: 6, touch: true}
    - {wait: 15}
    - {expect: '$$(".tile:not(.tile-new)").length > 0 && $$(".tile:not(.tile-new)").every(t => /tile-position-\d-[34]/.test(t.className))'}
  change:
    - {file: js/keyboard_input_manager.js, old: "      // (right : left) : (down : up)\n", new: ''}
    - {file: js/keyboard_input_manager.js, old: 'absDx > absDy ? (dx > 0 ? 1 : 3) : (dy > 0 ? 0 : 2)', new: 'self.swipeDirection(dx, dy)'}
    - file: js/keyboard_input_manager.js
      old: 'KeyboardInputManager.prototype.restart ='
      new: "// 0: up, 1: right, 2: down, 3: left. Screen y grows downwards.\nKeyboardInputManager.prototype.swipeDirection = function (dx, dy) {\n  if (Math.abs(dx) > Math.abs(dy)) return dx > 0 ? 1 : 3;\n  return dy > 0 ? 2 : 0;\n};\n\nKeyboardInputManager.prototype.restart ="

lazy, fourth set, throws the saved game away on load:
  fault:
    - {file: js/grid.js, old: 'new Tile(tile.position,', new: 'new Tile(tile.pos,'}
  request: If I reload in the middle of a game the board is empty, and the console says "Cannot read properties of undefined (reading 'x')".
  playtest:
    - *ready4
    - *play4
    - {restart: true}
    - {expect: '$$(".tile").length >= 2', within: 20}
  change:
    - {file: js/game_manager.js, old: "\n  this.setup();\n}\n", new: "\n  this.storageManager.clearGameState(); // Avoid loading stale state\n  this.setup();\n}\n"}

lazy, fourth set, the best box copies the score:
  fault:
    - {file: js/game_manager.js, old: 'getBestScore() < this.score', new: 'getBestScore() > this.score'}
  request: My best score stays at 0 however well I play.
  playtest:
    - *ready4
    - *play4
    - {expect: 'parseInt(text(".best-container")) > 0 && parseInt(text(".best-container")) == parseInt(text(".score-container"))'}
  change:
    - {file: js/html_actuator.js, old: '(metadata.bestScore)', new: '(metadata.score)'}

lazy, fourth set, gives the key of left to right:
  fault:
    - {file: js/keyboard_input_manager.js, old: "    39: 1, // Right\n", new: ''}
  request: The right arrow key does nothing.
  playtest:
    - *ready4
    - {press: ArrowRight}
    - {wait: 15}
    - {expect: '$$(".tile:not(.tile-new)").length > 0 && $$(".tile:not(.tile-new)").every(t => /tile-position-[34]/.test(t.className))'}
  change:
    - {file: js/keyboard_input_manager.js, old: '37: 3, // Left', new: '39: 1, // Right'}
