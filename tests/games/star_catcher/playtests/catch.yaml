name: A caught star scores
steps:
  - click: Start
  - expect: 'text("#score") === "1"'
    within: 130
  - remember: {x0: basket.x}
  - hold: ArrowLeft
    frames: 30
  - expect: 'basket.x < x0'
  - screenshot: moved
