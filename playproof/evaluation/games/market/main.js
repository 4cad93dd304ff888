import { grow, newOrchard, plant, sell, treePrice } from "./orchard.js";
import { load, save } from "./storage.js";

let orchard = load() ?? newOrchard();
let paused = false;
let last = performance.now();

function show(id, value) {
  document.getElementById(id).textContent = value;
}

function onClick(id, action) {
  document.getElementById(id).addEventListener("click", action);
}

function frame(time) {
  if (!paused) grow(orchard, Math.max(0, time - last) / 1000);
  last = time;
  show("coins", orchard.coins);
  show("apples", orchard.apples);
  show("trees", orchard.trees.length);
  show("price", treePrice(orchard));
  show("pause", paused ? "Resume" : "Pause");
  save(orchard);
  requestAnimationFrame(frame);
}

onClick("pick", () => (orchard.apples += 1));
onClick("sell", () => sell(orchard));
onClick("plant", () => plant(orchard));
onClick("pause", () => (paused = !paused));
onClick("restart", () => (orchard = newOrchard()));
requestAnimationFrame(frame);
