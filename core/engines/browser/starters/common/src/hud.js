import { game } from "./rules.js";

const BANNERS = {
  title: [document.title, "Collect the gems and dodge the drones. Arrows move. Space starts."],
  won: ["You win", "Space plays again."],
  lost: ["Game over", "Space tries again."],
};

export function showHud() {
  const [heading = "", hint = ""] = BANNERS[game.state] ?? [];
  document.getElementById("banner").hidden = !heading;
  write("heading", heading);
  write("hint", hint);
  write("score", `Gems: ${game.score} / ${game.gems.length}`);
}

function write(id, text) {
  const element = document.getElementById(id);
  if (element.textContent !== text) element.textContent = text;
}
