import { basket, catches, steer } from "./basket.js";

const context = document.querySelector("#sky").getContext("2d");
const menu = document.querySelector("#menu");
const picture = new Image();
picture.src = "assets/star.svg";

const keys = new Set();
let stars = [];
let score = 0;
let lives = 0;
let last = 0;

function start() {
  [stars, score, lives] = [[{ x: basket.x, y: 0 }], 0, 3];
  menu.hidden = true;
  showScore();
}

function showScore() {
  const best = Math.max(score, Number(localStorage.getItem("best")));
  localStorage.setItem("best", best);
  document.querySelector("#score").textContent = score;
  document.querySelector("#best").textContent = best;
}

function land(star) {
  if (catches(star)) score += 1;
  else lives -= 1;
  menu.hidden = lives > 0;
  showScore();
}

function update(seconds) {
  steer(keys.has("ArrowRight") - keys.has("ArrowLeft"), seconds);
  for (const star of stars) star.y += 200 * seconds;
  stars.filter((star) => star.y >= basket.y).forEach(land);
  stars = stars.filter((star) => star.y < basket.y);
}

function draw() {
  context.fillStyle = "#16204a";
  context.fillRect(0, 0, 640, 400);
  context.fillStyle = "#e8833a";
  context.fillRect(basket.x - basket.width / 2, basket.y, basket.width, 14);
  for (const star of stars) context.drawImage(picture, star.x - 10, star.y - 10);
}

function frame(time) {
  if (lives > 0) update((time - last) / 1000);
  last = time;
  draw();
  requestAnimationFrame(frame);
}

addEventListener("keydown", (event) => keys.add(event.code));
addEventListener("keyup", (event) => keys.delete(event.code));
document.querySelector("#start").addEventListener("click", start);
setInterval(() => lives > 0 && stars.push({ x: Math.random() * 640, y: 0 }), 1500);
showScore();
requestAnimationFrame(frame);
