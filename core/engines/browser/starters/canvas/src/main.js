import { showHud } from "./hud.js";
import { steering } from "./input.js";
import { game, HEIGHT, RADIUS, update, WIDTH } from "./rules.js";

const canvas = Object.assign(document.createElement("canvas"), { width: WIDTH, height: HEIGHT });
const context = canvas.getContext("2d");
document.getElementById("stage").append(canvas);
let lastTime;

function polygon({ x, y }, radius, corners, turn, colour) {
  context.beginPath();
  for (let corner = 0; corner < corners; corner++) {
    const angle = turn + (corner * 2 * Math.PI) / corners;
    context.lineTo(x + Math.cos(angle) * radius, y + Math.sin(angle) * radius);
  }
  context.fillStyle = colour;
  context.fill();
}

function draw() {
  context.fillStyle = "#18213a";
  context.fillRect(0, 0, WIDTH, HEIGHT);
  for (const gem of game.gems) if (!gem.taken) polygon(gem, RADIUS.gem, 4, 0, "#ffd166");
  for (const drone of game.drones) polygon(drone, RADIUS.drone, 3, game.time * 4, "#ef5d7a");
  polygon(game.player, RADIUS.player, 24, 0, "#5cd6c0");
}

function frame(time) {
  update((time - (lastTime ?? time)) / 1000, steering());
  lastTime = time;
  draw();
  showHud();
  requestAnimationFrame(frame);
}

requestAnimationFrame(frame);
