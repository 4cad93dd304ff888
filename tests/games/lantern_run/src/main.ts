import Phaser from "phaser";
import { SPEED, reaches } from "./rules.js";

let lit = 0;

class Menu extends Phaser.Scene {
  create(): void {
    const label = this.add.text(280, 180, "Start", { fontSize: "32px" });
    label.setInteractive().on("pointerup", () => this.scene.start("street"));
  }
}

class Street extends Phaser.Scene {
  runner!: Phaser.GameObjects.Rectangle;
  lantern!: Phaser.GameObjects.Image;
  cursors!: Phaser.Types.Input.Keyboard.CursorKeys;

  preload(): void {
    this.load.image("lantern", "assets/lantern.svg");
  }

  create(): void {
    this.runner = this.add.rectangle(100, 300, 24, 40, 0x44ccff);
    this.lantern = this.add.image(200, 300, "lantern");
    this.cursors = this.input.keyboard!.createCursorKeys();
  }

  update(_time: number, delta: number): void {
    const direction = Number(this.cursors.right.isDown) - Number(this.cursors.left.isDown);
    this.runner.x += (direction * SPEED * delta) / 1000;
    if (reaches(this.runner.x, this.lantern.x)) this.light();
  }

  light(): void {
    lit += 1;
    this.lantern.x = Phaser.Math.Between(400, 600);
  }
}

new Phaser.Game({ width: 640, height: 400, scene: [new Menu("menu"), new Street("street")] });
