import { start } from "./rules.js";

const held = new Set();

addEventListener("keydown", (event) => {
  held.add(event.code);
  if (event.code === "Space" || event.code === "Enter") start();
});
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("blur", () => held.clear());
addEventListener("pointerdown", start);

export function steering() {
  const down = (...keys) => Number(keys.some((key) => held.has(key)));
  return {
    x: down("ArrowRight", "KeyD") - down("ArrowLeft", "KeyA"),
    y: down("ArrowDown", "KeyS") - down("ArrowUp", "KeyW"),
  };
}
