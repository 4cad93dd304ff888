name: The player moves and collects a gem
steps:
  - expect: 'node("Main").state == "title"'
  - press: start
  - remember: {x0: 'node("Player").position.x'}
  - hold: move_right
    frames: 30
  - expect: 'node("Player").position.x > x0 + 100 and shows("Gems: 1 / 5")'
