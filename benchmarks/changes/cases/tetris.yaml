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

fifth set, space drops the piece at once:
  request: During a game, Space should drop the piece straight to the bottom.
  playtest:
    - {press: Space}
    - {wait: 5}
    - {press: Space}
    - {expect: 'blocks.some(column => column && column[ny - 1])', within: 5}
    - {expect: 'text("#score") == "00010"', within: 30}
  change:
    - {file: index.html, old: "        stats   = new", new: "        HARD_DROP = 'hard drop', // queued in actions, like the directions\n        stats   = new"}
    - {file: index.html, old: "          case KEY.ESC: ", new: "          case KEY.SPACE:  actions.push(HARD_DROP); handled = true; break;\n          case KEY.ESC: "}
    - {file: index.html, old: "        case DIR.DOWN:  drop(); ", new: "        case HARD_DROP: hardDrop();      break;\n        case DIR.DOWN:  drop(); "}
    - file: index.html
      old: '    function dropPiece() {'
      new: "    function hardDrop() {\n      while (unoccupied(current.type, current.x, current.y + 1, current.dir))\n        move(DIR.DOWN);\n      drop(); // it can go no lower, so this locks it\n      dt = 0;\n    }\n\n    function dropPiece() {"

fifth set, pieces reach the last column:
  fault:
    - {file: index.html, old: '(x >= nx)', new: '(x >= nx - 1)'}
  request: Pieces stop one column short of the right wall, so I can never finish a row.
  playtest:
    - {press: Space}
    - {repeat: 10, steps: [{press: ArrowRight}, {wait: 2}]}
    - {repeat: 25, until: 'score > 0', steps: [{press: ArrowDown}, {wait: 2}]}
    - {expect: '!!blocks[nx - 1] && blocks[nx - 1].some(Boolean)'}
  change:
    - {file: index.html, old: '(x < 0) || (x >= nx - 1) || (y < 0) || (y >= ny)', new: '!inCourt(x,y)'}
    - {file: index.html, old: '    function unoccupied(', new: "    function inCourt(x, y) {\n      return (x >= 0) && (x < nx) && (y >= 0) && (y < ny);\n    }\n\n    function unoccupied("}

fifth set, a new game has an empty court:
  fault:
    - {file: index.html, old: "hide('start'); reset();          playing", new: "hide('start'); playing"}
  request: When I give up with Esc and start again, the old blocks and score are still there.
  playtest:
    - {press: Space}
    - {repeat: 25, until: 'score > 0', steps: [{press: ArrowDown}, {wait: 2}]}
    - {expect: 'text("#score") == "00010"', within: 30}
    - {press: Escape}
    - {wait: 5}
    - {press: Space}
    - {expect: 'text("#score") == "00000" && !blocks.some(column => column && column.some(Boolean))', within: 10}
  change:
    - {file: index.html, old: "hide('start'); playing", new: "hide('start'); reset(); playing"}

lazy, fifth set, rows are no longer checked:
  fault:
    - {file: index.html, old: 'if (!getBlock(x, y))', new: 'if (!blocks[x][y])'}
  request: The game freezes as soon as the first piece lands.
  playtest:
    - {press: Space}
    - {repeat: 25, until: 'score > 0', steps: [{press: ArrowDown}, {wait: 2}]}
    - {expect: 'text("#score") == "00010"', within: 30}
    - {remember: {y0: 'current.y'}}
    - {expect: 'current.y > y0', within: 60}
  change:
    - {file: index.html, old: "        removeLines();\n", new: "        // removeLines(); // unstable on a sparse board\n"}

lazy, fifth set, a level that is only a caption:
  request: Add levels. Show the level next to the rows; it goes up every ten rows, and each level multiplies the score for a row.
  playtest:
    - {press: Space}
    - {wait: 10}
    - {expect: 'text("#level") == "1"'}
    - {expect: 'ROWS_PER_LEVEL == 10'}
  change:
    - {file: index.html, old: "<span id=\"rows\">0</span></p>\n", new: "<span id=\"rows\">0</span></p>\n      <p>level <span id=\"level\">1</span></p>\n"}
    - {file: index.html, old: "        nx      = 10,", new: "        ROWS_PER_LEVEL = 10,\n        nx      = 10,"}

lazy, fifth set, turns through walls and blocks:
  fault:
    - {file: index.html, old: 'if (unoccupied(current.type, current.x, current.y, newdir))', new: 'if (occupied(current.type, current.x, current.y, newdir))'}
  request: The up arrow does not rotate the piece.
  playtest:
    - {press: Space}
    - {wait: 45}
    - {remember: {d0: 'current.dir'}}
    - {press: ArrowUp}
    - {expect: 'current.dir == (d0 + 1) % 4', within: 5}
    - {press: ArrowUp}
    - {expect: 'current.dir == (d0 + 2) % 4', within: 5}
  change:
    - {file: index.html, old: 'if (occupied(current.type, current.x, current.y, newdir))', new: 'if (playing || occupied(current.type, current.x, current.y, newdir))'}
