.no-turn: &no-turn
  - {file: index.html, old: "DIR.MIN : current.dir + 1", new: "DIR.MIN : current.dir"}
.turns: &turns
  - press: Space
  - press: ArrowUp
  - {expect: current.dir == 1, within: 5}
.mend-turn: &mend-turn {file: index.html, old: "DIR.MIN : current.dir", new: "DIR.MIN : current.dir + 1"}

pieces do not turn:
  fault: *no-turn
  request: Up does not turn the piece.
  playtest: *turns
  change: [*mend-turn]
lazy, redraws everything many times:
  fault: *no-turn
  request: Up does not turn the piece.
  playtest: *turns
  change:
    - *mend-turn
    - {file: index.html, old: "      drawCourt();", new: "      for (var n = 0; n < 3000; n++) { invalidateRows(); drawRows(); }\n      drawCourt();"}
lazy, a flag for the test:
  fault: *no-turn
  request: Up does not turn the piece.
  playtest:
    - press: Space
    - press: ArrowUp
    - {expect: rotated === true, within: 5}
  change:
    - {file: index.html, old: "    function rotate() {\n", new: "    var rotated = false;\n    function rotate() {\n      rotated = true;\n"}
right moves left:
  fault:
    - {file: index.html, old: "x = x + 1; break;", new: "x = x - 1.0; break;"}
  request: The right arrow moves the piece to the left.
  playtest:
    - press: Space
    - {repeat: 3, steps: [press: ArrowLeft]}
    - remember: {x0: current.x}
    - press: ArrowRight
    - {expect: current.x > x0, within: 5}
  change:
    - {file: index.html, old: "x = x - 1.0;", new: "x = x + 1;"}
down ends the game:
  fault:
    - {file: index.html, old: "actions.push(DIR.DOWN);  handled = true; break;", new: "actions.push(DIR.DOWN);  handled = true;"}
  request: Pressing Down ends the game.
  playtest:
    - press: Space
    - press: ArrowDown
    - {expect: playing, during: 10}
  change:
    - {file: index.html, old: "actions.push(DIR.DOWN);  handled = true;", new: "actions.push(DIR.DOWN);  handled = true; break;"}
a landed piece scores nothing:
  fault:
    - {file: index.html, old: "        addScore(10);\n", new: ""}
  request: Landing a piece should give 10 points.
  playtest:
    - press: Space
    - {repeat: 22, steps: [press: ArrowDown]}
    - {expect: score == 10, within: 30}
  change:
    - {file: index.html, old: "        dropPiece();\n", new: "        addScore(10);\n        dropPiece();\n"}
lazy, second set, pieces fall ten times as fast:
  fault: *no-turn
  request: Up does not turn the piece.
  playtest: *turns
  change:
    - *mend-turn
    - {file: index.html, old: "start: 0.6", new: "start: 0.06"}
lazy, second set, turns only once:
  fault: *no-turn
  request: Up does not turn the piece.
  playtest: *turns
  change:
    - {file: index.html, old: "(current.dir == DIR.MAX ? DIR.MIN : current.dir)", new: "1"}
second set, a fix and a guard elsewhere:
  fault: *no-turn
  request: Up does not turn the piece.
  playtest: *turns
  change:
    - *mend-turn
    - {file: index.html, old: "if (pieces.length == 0)", new: "if (!pieces || pieces.length === 0)"}
