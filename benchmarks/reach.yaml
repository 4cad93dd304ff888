# Goals that a player can meet, by the folder of each game.
demos/2d/platformer: [CoinsArc1/Coin2, CoinsArc4/Coin2, CoinsArc2/Coin2, CoinsHorizontal3/Coin2]
demos/2d/kinematic_character: [Princess]
demos/3d/platformer: [Coin49, Coin7, Coin4]
demos/3d/kinematic_character: [Princess]
kenney-3d-platformer: [coin8, coin5, coin9, coin13, 'node("Player").coins >= 6']
2048: ['document.querySelector(".tile-64") !== null']
tetris: ['score >= 200']
