export const SPEED = 180;

export function reaches(x, goal) {
  return Math.abs(x - goal) < 20;
}
