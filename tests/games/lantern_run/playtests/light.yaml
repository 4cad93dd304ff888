name: Running into a lantern lights it
steps:
  - click: Start
  - hold: ArrowRight
  - expect: 'lit === 1 && scene().runner.x > 170'
    within: 60
