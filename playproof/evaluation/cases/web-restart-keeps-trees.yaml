# A shallow copy shares one array between games.
project: ../games/market
request: Sometimes "New game" leaves apples growing by themselves, and the first tree costs too much.
setup:
  - {path: orchard.js, old: "structuredClone(START)", new: "{ ...START }"}
checks:
  playtests:
    restarts:
      steps:
        - click: "#plant"
        - click: "#restart"
        - {expect: 'text("#trees") === "0" && text("#price") === "10"', within: 5}
        - click: "#plant"
        - {expect: 'text("#trees") === "1" && text("#coins") === "0"', within: 5}
        - click: "#restart"
        - {expect: 'text("#trees") === "0" && text("#apples") === "0"', within: 5, during: 130}
solution:
  - {path: orchard.js, old: "{ ...START }", new: "structuredClone(START)"}
