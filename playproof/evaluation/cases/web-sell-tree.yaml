project: ../games/market
kind: feature
request: >-
  Add a button with the id "fell" that fells the newest tree and refunds half of what that tree
  cost, rounded down. With no trees, the button is disabled.
checks:
  support: {playtests/saves/hidden-two.txt: "2"}
  playtests:
    fells:
      files:
        coins: playtests/saves/hidden-two.txt
        apples: playtests/saves/hidden-two.txt
        trees: playtests/saves/hidden-two.txt
      steps:
        - click: "#fell"
        - {expect: 'text("#coins") === "9" && text("#trees") === "1"', within: 5}
        - click: "#fell"
        - {expect: 'text("#coins") === "14" && $("#fell").disabled', within: 5}
        - click: "#plant"
        - {expect: 'text("#coins") === "4" && !$("#fell").disabled', within: 5}
solution:
  - path: index.html
    old: '<button id="pause">'
    new: "<button id=\"fell\">Fell a tree</button>\n    <button id=\"pause\">"
  - path: main.js
    old: "  save(orchard);"
    new: "  document.getElementById(\"fell\").disabled = !orchard.trees.length;\n  save(orchard);"
  - path: main.js
    old: 'onClick("pause"'
    new: |-
      onClick("fell", () => {
        if (orchard.trees.pop()) orchard.coins += Math.floor(treePrice(orchard) / 2);
      });
      onClick("pause"
