const SPEED = 240;

export const basket = { x: 320, y: 370, width: 90 };

export function steer(direction, seconds) {
  basket.x = Math.max(0, Math.min(640, basket.x + direction * SPEED * seconds));
}

export function catches(star) {
  return star.y >= basket.y && Math.abs(star.x - basket.x) <= basket.width / 2;
}
