name: A drone ends the game, and Space starts it again
steps:
  - press: start
  - hold: move_right
    frames: 60
  - expect: 'shows("Game over")'
    within: 120
  - press: start
  - expect: 'node("Main").state == "playing" and shows("Gems: 0 / 5")'
