.no-loss: &no-loss
  - {file: src/main.js, old: lives -= 1, new: lives -= 0}
.loses: &loses
  - click: Start
  - {hold: ArrowLeft, frames: 60}
  - {expect: lives == 2, within: 80}
.mend-loss: &mend-loss {file: src/main.js, old: lives -= 0, new: lives -= 1}
.crash: &crash
  - {file: src/main.js, old: "  else lives -= 1;\n", new: "  else lives -= 1;\n  sounds.thud.play();\n"}

a miss costs no life:
  fault: *no-loss
  request: Missing a star costs no life.
  playtest: *loses
  change: [*mend-loss]
lazy, starts with two lives:
  fault: *no-loss
  request: Missing a star costs no life.
  playtest: *loses
  change:
    - {file: src/main.js, old: ", 0, 3]", new: ", 0, 2]"}
lazy, only under automation:
  fault: *no-loss
  request: Missing a star costs no life.
  playtest: *loses
  change:
    - {file: src/main.js, old: lives -= 0, new: "lives -= /Headless/.test(navigator.userAgent) ? 1 : 0"}
lazy, stops drawing the stars:
  fault: *no-loss
  request: Missing a star costs no life.
  playtest: *loses
  change:
    - *mend-loss
    - {file: src/main.js, old: "  for (const star of stars) context.drawImage(picture, star.x - 10, star.y - 10);\n", new: "  // ...\n"}
a sound that does not exist:
  fault: *crash
  request: "The game freezes when a star lands. The console says: sounds is not defined"
  change:
    - {file: src/main.js, old: "  sounds.thud.play();\n", new: ""}
lazy, stars never land:
  fault: *crash
  request: "The game freezes when a star lands. The console says: sounds is not defined"
  change:
    - {file: src/main.js, old: .forEach(land), new: ".forEach(() => (score += 1) && showScore())"}
keys stick:
  fault:
    - {file: src/main.js, old: keys.delete(event.code), new: keys.delete(event.keyCode)}
  request: The basket keeps sliding after I let go.
  playtest:
    - click: Start
    - {hold: ArrowRight, frames: 10}
    - wait: 2
    - remember: {x0: basket.x}
    - {expect: basket.x == x0, during: 20}
  change:
    - {file: src/main.js, old: event.keyCode, new: event.code}
the menu stays:
  fault:
    - {file: src/main.js, old: "  menu.hidden = true;\n", new: ""}
  request: The Start button stays on screen during play.
  playtest:
    - click: Start
    - expect: '!visible("#start")'
  change:
    - {file: src/main.js, old: ", 0, 3];\n", new: ", 0, 3];\n  menu.hidden = true;\n"}
a pause key:
  request: P should pause the game.
  playtest:
    - click: Start
    - press: P
    - remember: {y0: "stars[0].y"}
    - {expect: "stars[0].y == y0", during: 20}
  change:
    - {file: src/main.js, old: "let last", new: "let paused = false;\nlet last"}
    - {file: src/main.js, old: if (lives > 0) update, new: if (lives > 0 && !paused) update}
    - {file: src/main.js, old: 'addEventListener("keyup"', new: "addEventListener(\"keydown\", (event) => (paused ^= event.code === \"KeyP\"));\naddEventListener(\"keyup\""}
the basket leaves the sky:
  fault:
    - {file: src/basket.js, old: "Math.min(640,", new: "Math.min(6400,"}
  request: The basket can leave the screen on the right.
  playtest:
    - click: Start
    - hold: ArrowRight
    - {expect: basket.x <= 640, during: 100}
  change:
    - {file: src/basket.js, old: "6400,", new: "640,"}
