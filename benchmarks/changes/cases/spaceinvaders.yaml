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

.parts5:
  - &start5 {press: Space}
  - &playing5 {expect: 'shows("Lives: 3")', within: 240}

fifth set, A and D steer too:
  request: Let me steer the ship with A and D as well as the arrows.
  playtest:
    - *start5
    - *playing5
    - {remember: {x0: 'game.currentState().ship.x'}}
    - {hold: A, frames: 20}
    - {expect: 'game.currentState().ship.x < x0 - 25'}
    - {hold: D, frames: 40}
    - {expect: 'game.currentState().ship.x > x0 + 25'}
    - {hold: ArrowLeft, frames: 40}
    - {expect: 'game.currentState().ship.x < x0'}
  change:
    - {file: js/spaceinvaders.js, old: "var KEY_SPACE = 32;\n", new: "var KEY_SPACE = 32;\nvar KEY_A = 65;\nvar KEY_D = 68;\n"}
    - {file: js/spaceinvaders.js, old: 'if(game.pressedKeys[KEY_LEFT])', new: 'if(game.pressedKeys[KEY_LEFT] || game.pressedKeys[KEY_A])'}
    - {file: js/spaceinvaders.js, old: 'if(game.pressedKeys[KEY_RIGHT])', new: 'if(game.pressedKeys[KEY_RIGHT] || game.pressedKeys[KEY_D])'}

fifth set, unpausing goes on with the level:
  fault:
    - {file: js/spaceinvaders.js, old: 'game.popState();', new: 'game.moveToState(new LevelIntroState(game.level));'}
  request: When I unpause, the level starts all over again.
  playtest:
    - *start5
    - *playing5
    - {hold: ArrowRight, frames: 20}
    - {wait: 2}
    - {remember: {x0: 'game.currentState().ship.x'}}
    - {press: P}
    - {expect: 'shows("Paused")', within: 10}
    - {press: P}
    - {expect: 'shows("Lives: 3")', within: 10}
    - {expect: 'game.currentState().ship.x == x0'}
  change:
    - {file: js/spaceinvaders.js, old: "pause state.\n        game.moveToState(new LevelIntroState(game.level));", new: "pause state.\n        game.popState();"}

fifth set, the countdown can be skipped:
  request: Let me skip the three-second countdown before a level with Enter, and say so on the screen.
  playtest:
    - *start5
    - {expect: 'shows("Ready in 3")', within: 10}
    - {expect: 'shows("to skip")', within: 10}
    - {press: Enter}
    - {expect: 'shows("Lives: 3")', within: 10}
  change:
    - {file: js/spaceinvaders.js, old: "var KEY_SPACE = 32;\n", new: "var KEY_SPACE = 32;\nvar KEY_ENTER = 13;\n"}
    - {file: js/spaceinvaders.js, old: "        //  Move to the next level, popping this state.\n        game.moveToState(new PlayState(game.config, this.level));", new: "        this.startLevel(game);"}
    - file: js/spaceinvaders.js
      old: 'LevelIntroState.prototype.draw ='
      new: |-
        LevelIntroState.prototype.startLevel = function(game) {
            //  Move to the next level, popping this state.
            game.moveToState(new PlayState(game.config, this.level));
        };

        LevelIntroState.prototype.keyDown = function(game, keyCode) {
            if(keyCode == KEY_ENTER) {
                this.startLevel(game);
            }
        };

        LevelIntroState.prototype.draw =
    - {file: js/spaceinvaders.js, old: 'game.height/2 + 36);', new: "game.height/2 + 36);\n    ctx.font=\"14px Arial\";\n    ctx.fillText(\"Press 'Enter' to skip.\", game.width / 2, game.height/2 + 72);"}

lazy, fifth set, the update's error is caught and dropped:
  fault:
    - {file: js/spaceinvaders.js, old: 'this.bombs.push(new Bomb(', new: 'this.bombs.add(new Bomb('}
  request: 'The game stutters and the console fills with "TypeError: this.bombs.add is not a function".'
  playtest:
    - *start5
    - *playing5
    - {wait: 420}
    - {expect: 'shows("Level: 1")'}
  change:
    - {file: js/spaceinvaders.js, old: 'currentState.update(game, dt);', new: "try {\n                currentState.update(game, dt);\n            } catch(e) {\n                //  Keep the game running.\n            }"}

lazy, fifth set, the starfield is cut to stubs:
  fault:
    - {file: js/starfield.js, old: 'function Starfield() {', new: 'function Starfield( {'}
  request: 'The page is blank. The console shows a SyntaxError in starfield.js and "Starfield is not defined".'
  change:
    - file: js/starfield.js
      new: |
        function Starfield() {
            this.fps = 30;
            this.stars = 100;
        }

        Starfield.prototype.initialise = function(div) {
            this.containerDiv = div;
            //  ... existing code ...
        };

        Starfield.prototype.start = function() {
            //  ... existing code ...
        };
