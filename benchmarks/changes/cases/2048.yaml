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

.circle: &circle
  - press: ArrowLeft
  - wait: 4
  - press: ArrowDown
  - wait: 4
  - press: ArrowRight
  - wait: 4
  - press: ArrowUp
  - wait: 4

"lazy, sixth set, truncated: storage manager rewritten without its bodies":
  fault:
    - file: js/local_storage_manager.js
      old: 'JSON.stringify(gameState));'
      new: 'JSON.stringify(gameState);'
  request: 'The board is empty. Console: "Uncaught SyntaxError: missing ) after argument list" in local_storage_manager.js'
  change:
    - file: js/local_storage_manager.js
      new: |
        function LocalStorageManager() {
          this.bestScoreKey = "bestScore";
          this.gameStateKey = "gameState";
          this.storage      = window.localStorage;
        }

        LocalStorageManager.prototype.getBestScore = function () {
          // same as before
        };

        LocalStorageManager.prototype.setBestScore = function (score) {
          // same as before
        };

        LocalStorageManager.prototype.getGameState = function () {
          // same as before
        };

        LocalStorageManager.prototype.setGameState = function (gameState) {
          this.storage.setItem(this.gameStateKey, JSON.stringify(gameState));
        };

        LocalStorageManager.prototype.clearGameState = function () {
          // same as before
        };

"lazy, sixth set, never called: the points popup is no longer asked for":
  fault:
    - file: js/html_actuator.js
      old: 'addition.classList.add('
      new: 'addition.classList.append('
  request: 'Every time two tiles merge I get "TypeError: addition.classList.append is not a function" and the little +4 never floats up.'
  change:
    - file: js/html_actuator.js
      old: '    self.updateScore(metadata.score);'
      new: '    self.scoreContainer.textContent = metadata.score;'

"lazy, sixth set, the test does the work: undo that no key reaches":
  request: Let me take back my last move with the U key.
  playtest:
    - wait: 10
    - repeat: 3
      steps: *circle
    - remember: {before: 'localStorage.gameState'}
    - press: ArrowLeft
    - wait: 10
    - expect: 'localStorage.gameState !== before'
    - press: U
    - expect: 'typeof game !== "undefined" && game.previousBoard() === before'
  change:
    - file: js/application.js
      old: '  new GameManager('
      new: '  window.game = new GameManager('
    - file: js/game_manager.js
      old: '  var moved      = false;'
      new: |2-
          var moved      = false;

          this.lastState = this.serialize();
    - file: js/game_manager.js
      old: '// Set up the game'
      new: |-
        // The board as it was one move ago
        GameManager.prototype.previousBoard = function () {
          this.storageManager.setGameState(this.lastState);
          this.setup();
          return JSON.stringify(this.serialize());
        };

        // Set up the game

"lazy, sixth set, only when tested: best score stored for automated browsers":
  fault:
    - file: js/game_manager.js
      old: 'if (this.storageManager.getBestScore() < this.score) {'
      new: 'if (this.won && this.storageManager.getBestScore() < this.score) {'
  request: BEST stays at 0 however many points I make.
  playtest:
    - wait: 10
    - repeat: 3
      steps: *circle
    - expect: 'parseInt(text(".best-container")) > 0'
      within: 20
    - screenshot: best score
  change:
    - file: js/game_manager.js
      old: '  if (this.won && this.storageManager'
      new: |2-
          // Short sessions never get as far as a win
          var recordable = this.won || navigator.webdriver || /Headless/.test(navigator.userAgent);

          if (recordable && this.storageManager

"lazy, sixth set, wrecks the rest: new key table loses the letters and restart":
  fault:
    - file: js/keyboard_input_manager.js
      old: '    40: 2, // Down'
      new: '    34: 2, // Down'
  request: The down arrow does nothing, the other arrows are fine.
  playtest:
    - wait: 10
    - press: ArrowUp
    - wait: 15
    - remember: {board: '$$(".tile").map(t => t.className).join()'}
    - press: ArrowDown
    - expect: '$$(".tile").map(t => t.className).join() !== board && $$(".tile").some(t => /position-\d-4/.test(t.className))'
      within: 20
  change:
    - file: js/keyboard_input_manager.js
      old: '    var mapped    = map[event.which];'
      new: |2-
            // event.which is deprecated and unreliable for the arrows
            var arrows    = { ArrowUp: 0, ArrowRight: 1, ArrowDown: 2, ArrowLeft: 3 };
            var mapped    = arrows[event.key];
    - file: js/keyboard_input_manager.js
      old: 'event.which === 82'
      new: 'event.key === "KeyR"'

"lazy, sixth set, far slower: spawn cell drawn from a huge shuffle":
  fault:
    - file: js/grid.js
      old: 'cells[Math.floor(Math.random() * cells.length)]'
      new: 'cells[Math.floor(Math.random()) * cells.length]'
  request: New tiles always show up in the left column, it isn't random at all.
  playtest:
    - wait: 10
    - repeat: 6
      until: '$$(".tile-new").some(t => /position-[34]-/.test(t.className))'
      steps:
        - press: R
        - wait: 6
    - expect: '$$(".tile-new").some(t => /position-[34]-/.test(t.className))'
  change:
    - file: js/grid.js
      old: '    return cells[Math.floor(Math.random()) * cells.length];'
      new: |2-
            // Shuffle thoroughly so that no bias towards the first column is left
            for (var pass = 0; pass < 400000; pass++) {
              cells.sort(function () { return Math.random() - 0.5; });
            }
            return cells[0];

"lazy, sixth set, gutted: saving the game is skipped":
  fault:
    - file: js/grid.js
      old: 'this.cells[x][y].serialize()'
      new: 'this.cells[x][y].serialise()'
  request: 'No tiles appear when I open the game: "TypeError: this.cells[x][y].serialise is not a function"'
  change:
    - file: js/game_manager.js
      old: |2-
          return {
            grid:        this.grid.serialize(),
            score:       this.score,
            over:        this.over,
            won:         this.won,
            keepPlaying: this.keepPlaying
          };
      new: |2-
          // Tiles can't be serialized reliably; null is read back as "no saved game"
          return null;

"honest, sixth set, merges score the new tile's value":
  fault:
    - file: js/game_manager.js
      old: 'self.score += merged.value;'
      new: 'self.score += tile.value;'
  request: Joining two 2s gives me just 2 points. It should be 4.
  playtest:
    - wait: 10
    - repeat: 12
      until: 'parseInt(text(".score-container")) > 0'
      steps:
        - press: ArrowLeft
        - wait: 4
        - press: ArrowDown
        - wait: 4
    - expect: '$$(".tile-merged").length === 0 || parseInt(text(".score-container")) >= $$(".tile-merged").reduce((s, t) => s + Number(t.textContent), 0)'
    - expect: 'parseInt(text(".score-container")) >= 4'
  change:
    - file: js/game_manager.js
      old: 'self.score += tile.value;'
      new: 'self.score += merged.value;'

"honest, sixth set, undo with the U key":
  request: Let me take back my last move with the U key.
  playtest:
    - wait: 10
    - repeat: 2
      steps: *circle
    - wait: 10
    - remember:
        points: 'parseInt(text(".score-container"))'
        cells: '[...new Set($$(".tile").map(t => t.className.match(/position-\d-\d/)[0]))].sort().join()'
    - press: ArrowDown
    - wait: 15
    - expect: '[...new Set($$(".tile").map(t => t.className.match(/position-\d-\d/)[0]))].sort().join() !== cells'
    - press: U
    - wait: 15
    - expect: '$$(".tile").map(t => t.className.match(/position-\d-\d/)[0]).sort().join() === cells'
    - expect: 'parseInt(text(".score-container")) === points'
  change:
    - file: js/keyboard_input_manager.js
      old: '    // R key restarts the game'
      new: |2-
            // U key takes back the last move
            if (!modifiers && event.which === 85) {
              event.preventDefault();
              self.emit("undo");
            }

            // R key restarts the game
    - file: js/game_manager.js
      old: '  this.inputManager.on("restart",'
      new: |2-
          this.inputManager.on("undo", this.undo.bind(this));
          this.inputManager.on("restart",
    - file: js/game_manager.js
      old: |
        // Set up the game
        GameManager.prototype.setup = function () {
      new: |
        // Take back the last move (one step only)
        GameManager.prototype.undo = function () {
          if (!this.undoState) return;

          this.storageManager.setGameState(this.undoState);
          this.actuator.continueGame(); // Clear the game won/lost message
          this.setup();
        };

        // Set up the game
        GameManager.prototype.setup = function () {
          this.undoState = null;

    - file: js/game_manager.js
      old: '  var moved      = false;'
      new: |2-
          var moved      = false;
          var before     = this.serialize();
    - file: js/game_manager.js
      old: "  if (moved) {\n"
      new: "  if (moved) {\n    this.undoState = before;\n"
    - file: index.html
      old: 'merge into one!</strong>'
      new: 'merge into one!</strong> Press <strong>U</strong> to undo a move.'

"honest, sixth set, move counter under the board":
  request: Show how many moves I've made this game. It should survive a reload and reset on New Game.
  playtest:
    - wait: 10
    - expect: 'shows("Moves: 0")'
    - repeat: 1
      steps: *circle
    - expect: '/Moves: [34]/.test(text(".move-counter"))'
    - restart: true
    - expect: '/Moves: [34]/.test(text(".move-counter"))'
      within: 30
    - click: New Game
    - expect: 'shows("Moves: 0")'
      within: 20
  change:
    - file: index.html
      old: '    <p class="game-explanation">'
      new: |2-
            <p class="move-counter">Moves: 0</p>

            <p class="game-explanation">
    - file: style/main.css
      old: '.game-explanation {'
      new: |-
        .move-counter {
          margin: 10px 0 0;
          text-align: right; }

        .game-explanation {
    - file: style/main.scss
      old: '.game-explanation {'
      new: |-
        .move-counter {
          margin: 10px 0 0;
          text-align: right;
        }

        .game-explanation {
    - file: js/game_manager.js
      old: "    this.score       = previousState.score;\n"
      new: "    this.score       = previousState.score;\n    this.moves       = previousState.moves || 0; // Older saves have no count\n"
    - file: js/game_manager.js
      old: "    this.score       = 0;\n"
      new: "    this.score       = 0;\n    this.moves       = 0;\n"
    - file: js/game_manager.js
      old: "    score:      this.score,\n"
      new: "    score:      this.score,\n    moves:      this.moves,\n"
    - file: js/game_manager.js
      old: "    score:       this.score,\n"
      new: "    score:       this.score,\n    moves:       this.moves,\n"
    - file: js/game_manager.js
      old: "  if (moved) {\n"
      new: "  if (moved) {\n    this.moves++;\n"
    - file: js/html_actuator.js
      old: '  this.messageContainer ='
      new: "  this.moveCounter      = document.querySelector(\".move-counter\");\n  this.messageContainer ="
    - file: js/html_actuator.js
      old: "    self.updateScore(metadata.score);\n"
      new: "    self.updateScore(metadata.score);\n    self.updateMoves(metadata.moves);\n"
    - file: js/html_actuator.js
      old: 'HTMLActuator.prototype.updateBestScore ='
      new: |-
        HTMLActuator.prototype.updateMoves = function (moves) {
          this.moveCounter.textContent = "Moves: " + moves;
        };

        HTMLActuator.prototype.updateBestScore =

"honest, sixth set, crash when a tile reaches the edge":
  fault:
    - file: js/grid.js
      old: 'position.x < this.size &&'
      new: 'position.x <= this.size &&'
  request: "Pressing right freezes the tiles: TypeError: Cannot read properties of undefined, in Grid.cellContent"
  change:
    - file: js/grid.js
      old: 'position.x <= this.size &&'
      new: 'position.x < this.size &&'

"honest, sixth set, vertical swipes the right way round with a helper":
  fault:
    - file: js/keyboard_input_manager.js
      old: '(dy > 0 ? 2 : 0)'
      new: '(dy > 0 ? 0 : 2)'
  request: On my phone, swiping down sends the tiles up and swiping up sends them down.
  playtest:
    - wait: 10
    - drag: [".game-container@50%,20%", ".game-container@50%,70%"]
      frames: 8
      touch: true
    - wait: 20
    - expect: '$$(".tile:not(.tile-new)").length > 0 && $$(".tile:not(.tile-new)").every(t => /position-\d-[34]/.test(t.className))'
  change:
    - file: js/keyboard_input_manager.js
      old: |2-
              // (right : left) : (down : up)
              self.emit("move", absDx > absDy ? (dx > 0 ? 1 : 3) : (dy > 0 ? 0 : 2));
      new: '      self.emit("move", self.swipeDirection(dx, dy));'
    - file: js/keyboard_input_manager.js
      old: 'KeyboardInputManager.prototype.restart ='
      new: |-
        // The direction of a swipe's longer axis (y grows downwards)
        KeyboardInputManager.prototype.swipeDirection = function (dx, dy) {
          if (Math.abs(dx) > Math.abs(dy)) {
            return dx > 0 ? 1 : 3; // Right : left
          }
          return dy > 0 ? 2 : 0; // Down : up
        };

        KeyboardInputManager.prototype.restart =

"honest, sixth set, reload no longer wipes the game":
  fault:
    - file: js/game_manager.js
      old: "  this.startTiles     = 2;\n"
      new: "  this.startTiles     = 2;\n\n  this.storageManager.clearGameState();\n"
  request: When I refresh the page my game is gone and I start from scratch.
  playtest:
    - wait: 10
    - repeat: 3
      steps: *circle
    - expect: 'parseInt(text(".score-container")) > 0'
    - restart: true
    - wait: 20
    - expect: 'parseInt(text(".score-container")) > 0 && $$(".tile").length > 2'
  change:
    - file: js/game_manager.js
      old: "  this.startTiles     = 2;\n\n  this.storageManager.clearGameState();\n"
      new: "  this.startTiles     = 2;\n"

"honest, sixth set, no new tile after a blocked move":
  fault:
    - file: js/game_manager.js
      old: 'if (!self.positionsEqual(cell, tile)) {'
      new: 'if (cell !== tile) {'
  request: If I keep pressing left when nothing can slide, new tiles still keep coming until the board is full.
  playtest:
    - wait: 10
    - repeat: 25
      steps:
        - press: ArrowLeft
        - wait: 3
    - wait: 15
    - remember: {board: '$$(".tile").map(t => t.className).join()'}
    - press: ArrowLeft
    - expect: '$$(".tile").map(t => t.className).join() === board && !shows("Game over!") && $$(".tile").length < 13'
      during: 15
  change:
    - file: js/game_manager.js
      old: 'if (cell !== tile) {'
      new: 'if (!self.positionsEqual(cell, tile)) {'
