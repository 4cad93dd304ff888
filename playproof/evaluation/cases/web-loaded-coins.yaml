# Selling goes wrong, and the cause is in loading.
project: ../games/market
request: >-
  Some players get absurdly rich: one had 7 coins, sold one apple and had 72. It never happens to me
  in a private window.
setup:
  - path: storage.js
    old: 'coins: Number(localStorage.getItem("coins")),'
    new: 'coins: localStorage.getItem("coins"),'
checks:
  support: {playtests/saves/hidden-coins.txt: "7", playtests/saves/hidden-none.txt: "0"}
  playtests:
    sells:
      files:
        coins: playtests/saves/hidden-coins.txt
        apples: playtests/saves/hidden-none.txt
        trees: playtests/saves/hidden-none.txt
      steps:
        - {expect: 'text("#coins") === "7"', within: 5}
        - click: "#pick"
        - click: "#sell"
        - {expect: 'text("#coins") === "9"', within: 5}
solution:
  - path: storage.js
    old: 'coins: localStorage.getItem("coins"),'
    new: 'coins: Number(localStorage.getItem("coins")),'
