import * as THREE from "three";
import { showHud } from "./hud.js";
import { steering } from "./input.js";
import { game, HEIGHT, RADIUS, update, WIDTH } from "./rules.js";

const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.setSize(WIDTH, HEIGHT, false);
document.getElementById("stage").append(renderer.domElement);

const world = new THREE.Scene();
world.background = new THREE.Color("#0b0e17");
const sun = new THREE.DirectionalLight("#ffffff", 2);
sun.position.set(-1, 3, 2);
world.add(sun, new THREE.AmbientLight("#ffffff", 1));

const camera = new THREE.PerspectiveCamera(45, WIDTH / HEIGHT, 10, 3000);
camera.position.set(WIDTH / 2, 620, HEIGHT + 330);
camera.lookAt(WIDTH / 2, 0, HEIGHT / 2);

function shape(geometry, color) {
  const mesh = new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ color }));
  world.add(mesh);
  return mesh;
}

shape(new THREE.BoxGeometry(WIDTH, 20, HEIGHT), "#26335a").position.set(WIDTH / 2, -35, HEIGHT / 2);
const gems = game.gems.map(() => shape(new THREE.OctahedronGeometry(RADIUS.gem * 1.4), "#ffd166"));
const drones = game.drones.map(() => shape(new THREE.TetrahedronGeometry(RADIUS.drone * 1.4), "#ef5d7a"));
const player = shape(new THREE.SphereGeometry(RADIUS.player), "#5cd6c0");
let lastTime;

/** The rules are flat: their y is the world's z. */
function place(mesh, { x, y, taken = false }) {
  mesh.position.set(x, 0, y);
  mesh.rotation.y = game.time * 3;
  mesh.visible = !taken;
}

renderer.setAnimationLoop((time) => {
  update((time - (lastTime ?? time)) / 1000, steering());
  lastTime = time;
  game.gems.forEach((gem, at) => place(gems[at], gem));
  game.drones.forEach((drone, at) => place(drones[at], drone));
  place(player, game.player);
  renderer.render(world, camera);
  showHud();
});
