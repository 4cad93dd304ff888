const FLOOR = 140;
const screen = document.querySelector("canvas").getContext("2d");
const player = { x: 40, y: FLOOR, rise: 0, speed: 2, shots: 0 };
const held = new Set();
let coins = [{ x: 90, y: FLOOR }];
let score = 0;

function jump() {
  player.rise = 5;
}

function fire() {
  player.shots += 1;
  player.angry = !player.angry;
}

function collect(coin) {
  coins = coins.filter((other) => other !== coin);
  score += 1;
  document.querySelector("#score").textContent = `Score: ${score}`;
}

function update() {
  const way = held.has("ArrowRight") - held.has("ArrowLeft");
  player.x = Math.max(0, Math.min(300, player.x + way * player.speed));
  player.rise -= 0.2;
  player.y = Math.min(player.y - player.rise, FLOOR);
  for (const coin of coins) {
    if (Math.hypot(coin.x - player.x, coin.y - player.y) < 12) {
      collect(coin);
    }
  }
}

function draw() {
  screen.clearRect(0, 0, 320, 180);
  screen.fillStyle = player.angry ? "red" : "green";
  screen.fillRect(player.x, player.y, 20, 20);
  screen.fillStyle = "gold";
  for (const coin of coins) {
    screen.fillRect(coin.x, coin.y, 10, 10);
  }
}

function frame() {
  requestAnimationFrame(frame);
  update();
  draw();
}

addEventListener("keydown", (event) => {
  held.add(event.code);
  if (event.code === "Space" && player.y >= FLOOR) {
    jump();
  }
  if (event.code === "KeyF") {
    fire();
  }
});
addEventListener("keyup", (event) => held.delete(event.code));
frame();
