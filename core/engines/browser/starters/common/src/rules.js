// The game itself. It knows nothing of keys or drawing. Speeds are in pixels a second.

export const WIDTH = 960;
export const HEIGHT = 540;
export const RADIUS = { player: 18, gem: 12, drone: 22 };
const PLAYER_SPEED = 240;
const PATROL = 210;
// A tab that was in the background must not make everything jump.
const LONGEST_STEP = 0.1;

/** `state` is "title", "playing", "won" or "lost". */
export const game = { state: "title", ...level() };

function level() {
  const places = [[220, 270], [480, 110], [480, 430], [800, 150], [840, 400]];
  return {
    time: 0,
    score: 0,
    player: { x: 100, y: 270 },
    gems: places.map(([x, y]) => ({ x, y, taken: false })),
    drones: [
      { x: 340, y: HEIGHT / 2 - PATROL, pace: 1 },
      { x: 640, y: HEIGHT / 2 - PATROL, pace: 2.2 },
    ],
  };
}

export function start() {
  if (game.state !== "playing") Object.assign(game, level(), { state: "playing" });
}

/** `steer` has an x and a y, each from -1 to 1. */
export function update(seconds, steer) {
  if (game.state !== "playing") return;
  const step = Math.min(seconds, LONGEST_STEP);
  const { player } = game;
  const stride = (PLAYER_SPEED * step) / (Math.hypot(steer.x, steer.y) || 1);
  player.x = within(player.x + steer.x * stride, WIDTH);
  player.y = within(player.y + steer.y * stride, HEIGHT);
  game.time += step;

  for (const gem of game.gems) {
    if (gem.taken || !touches(gem, RADIUS.gem)) continue;
    gem.taken = true;
    if (++game.score === game.gems.length) game.state = "won";
  }
  for (const drone of game.drones) {
    drone.y = HEIGHT / 2 - Math.cos(game.time * drone.pace) * PATROL;
    if (touches(drone, RADIUS.drone)) game.state = "lost";
  }
}

function within(value, size) {
  return Math.min(Math.max(value, RADIUS.player), size - RADIUS.player);
}

function touches(thing, radius) {
  return Math.hypot(thing.x - game.player.x, thing.y - game.player.y) < radius + RADIUS.player;
}
