import Phaser from "phaser";
import { showHud } from "./hud.js";
import { steering } from "./input.js";
import { game, HEIGHT, RADIUS, update, WIDTH } from "./rules.js";

class Level extends Phaser.Scene {
  create() {
    this.gems = game.gems.map(() => this.add.star(0, 0, 4, RADIUS.gem / 2, RADIUS.gem, 0xffd166));
    this.drones = game.drones.map(() => this.add.star(0, 0, 6, RADIUS.drone / 2, RADIUS.drone, 0xef5d7a));
    this.player = this.add.circle(0, 0, RADIUS.player, 0x5cd6c0);
  }

  update(_time, milliseconds) {
    update(milliseconds / 1000, steering());
    game.gems.forEach((gem, at) => this.gems[at].copyPosition(gem).setVisible(!gem.taken));
    game.drones.forEach((drone, at) => this.drones[at].copyPosition(drone).setRotation(game.time * 4));
    this.player.copyPosition(game.player);
    showHud();
  }
}

new Phaser.Game({
  parent: "stage",
  width: WIDTH,
  height: HEIGHT,
  backgroundColor: "#18213a",
  // Phaser's smoothing assumes 60 FPS for the first frames, which slows the game at a lower rate.
  fps: { smoothStep: false },
  scene: Level,
});
