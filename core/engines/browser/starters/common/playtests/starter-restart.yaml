name: A drone ends the game, and Space starts it again
steps:
  - press: Space
  - hold: ArrowRight
    frames: 60
  - expect: 'text("#heading") === "Game over"'
    within: 120
  - press: Space
  - expect: 'game.state === "playing" && game.score === 0'
