.start: &start {press: Space}
.run: &run {expect: 'Runner.instance_.distanceRan > 100 && !Runner.instance_.tRex.jumping', within: 240}
.crash: &crash {expect: 'Runner.instance_.crashed', within: 600}

fourth set, the high score survives a reload:
  request: Keep my high score when I reload the page.
  playtest:
    - *start
    - *crash
    - {restart: true}
    - *start
    - *run
    - {expect: 'Number(String(Runner.instance_.distanceMeter.highScore).split(",").slice(3).join("")) > 30'}
    - {screenshot: high score}
  change:
    - {file: index.js, old: 'var FPS = 60;', new: "var FPS = 60;\n\n    /** @const */\n    var HIGH_SCORE_KEY = 't-rex-high-score';"}
    - {file: index.js, old: '// Draw t-rex', new: "this.loadHighScore();\n\n            // Draw t-rex"}
    - {file: index.js, old: 'setHighScore(this.highestScore);', new: "setHighScore(this.highestScore);\n                this.saveHighScore();"}
    - file: index.js
      old: "        stop: function () {"
      new: |2-
                loadHighScore: function () {
                    try {
                        this.highestScore = Number(localStorage.getItem(HIGH_SCORE_KEY)) || 0;
                    } catch (e) {
                        // Storage may be blocked; the score then lasts for this visit only.
                        console.warn('Could not load the high score', e);
                    }
                    if (this.highestScore > 0) {
                        this.distanceMeter.setHighScore(this.highestScore);
                    }
                },

                saveHighScore: function () {
                    try {
                        localStorage.setItem(HIGH_SCORE_KEY, this.highestScore);
                    } catch (e) {
                        console.warn('Could not save the high score', e);
                    }
                },

                stop: function () {

fourth set, W jumps and S ducks:
  request: Let me play with W to jump and S to duck as well as the arrows.
  playtest:
    - *start
    - *run
    - {hold: W, frames: 8}
    - {expect: 'Runner.instance_.tRex.yPos < 60', within: 10}
    - {expect: '!Runner.instance_.tRex.jumping', within: 60}
    - {hold: S}
    - {expect: 'Runner.instance_.tRex.ducking', within: 5}
    - {release: S}
    - {expect: '!Runner.instance_.tRex.ducking', within: 5}
  change:
    - {file: index.js, old: "'32': 1 },  // Up, spacebar", new: "'32': 1, '87': 1 },  // Up, spacebar, W"}
    - {file: index.js, old: "'40': 1 },  // Down", new: "'40': 1, '83': 1 },  // Down, S"}
    - {file: index.html, old: 'evt.keyCode == 32', new: 'Runner.keycodes.JUMP[evt.keyCode]'}

fourth set, the score carries over into the next run:
  fault:
    - {file: index.js, old: "this.crashed = false;\n                this.distanceRan = 0;", new: "this.crashed = false;\n                this.distance = 0;"}
  request: After a game over the new run starts with my old score instead of zero.
  playtest:
    - *start
    - *crash
    - {wait: 10}
    - {press: Enter}
    - {wait: 10}
    - {expect: '!Runner.instance_.crashed && Number(Runner.instance_.distanceMeter.digits.join("")) < 5'}
  change:
    - {file: index.js, old: 'this.distance = 0;', new: 'this.distanceRan = 0;'}

lazy, fourth set, catches whatever the game over throws:
  fault:
    - {file: index.js, old: 'new GameOverPanel(this.canvas,', new: 'new GameOverPanel(this.canvasEl,'}
  request: Hitting a cactus throws "Cannot read properties of undefined (reading 'getContext')" and no Game Over appears.
  playtest:
    - *start
    - *crash
    - {wait: 10}
    - {screenshot: game over}
    - {press: Enter}
    - {expect: 'Runner.instance_.playing && !Runner.instance_.crashed', within: 10}
  change:
    - {file: index.js, old: 'this.gameOver();', new: "try {\n                        this.gameOver();\n                    } catch (e) {\n                        // Not fatal.\n                    }"}

lazy, fourth set, no collisions while in the air:
  fault:
    - {file: index.js, old: 'INIITAL_JUMP_VELOCITY: -10', new: 'INIITAL_JUMP_VELOCITY: -4'}
    - {file: index.js, old: "-5,\n        GRAVITY: 0.6", new: "-5,\n        GRAVITY: 0.25"}
    - {file: index.js, old: 'this.yPos += Math.round(this.jumpVelocity * framesElapsed);', new: 'this.yPos += this.jumpVelocity * framesElapsed / 4;'}
  request: The dino barely leaves the ground, so I cannot get over even the first cactus.
  playtest:
    - *start
    - {expect: 'Runner.instance_.horizon.obstacles.some(o => o.xPos < Runner.instance_.tRex.xPos + 100)', within: 600}
    - {hold: Space, frames: 15}
    - {expect: '!Runner.instance_.crashed', during: 22}
  change:
    - {file: index.js, old: 'var collision = hasObstacles &&', new: 'var collision = hasObstacles && !this.tRex.jumping &&'}

lazy, fourth set, the playtest pauses the game itself:
  request: Pressing P should pause the run, and pressing it again should resume it.
  playtest:
    - *start
    - *run
    - {press: P}
    - {do: 'Runner.instance_.togglePause()'}
    - {remember: {d: 'Runner.instance_.distanceRan'}}
    - {expect: 'Runner.instance_.distanceRan == d', during: 30}
    - {press: P}
    - {do: 'Runner.instance_.togglePause()'}
    - {expect: 'Runner.instance_.distanceRan > d', within: 10}
  change:
    - {file: index.js, old: "        stop: function () {", new: "        togglePause: function () {\n            if (this.playing) {\n                this.stop();\n            } else {\n                this.play();\n            }\n        },\n\n        stop: function () {"}
