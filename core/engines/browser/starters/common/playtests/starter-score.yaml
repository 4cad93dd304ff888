name: The player moves and collects a gem
steps:
  - expect: 'game.state === "title"'
  - press: Space
  - remember: {x0: game.player.x}
  - hold: ArrowRight
    frames: 30
  - expect: 'game.player.x > x0 + 100 && text("#score") === "Gems: 1 / 5"'
