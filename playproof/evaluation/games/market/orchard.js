const APPLE_PRICE = 2;
const SECONDS_PER_APPLE = 2;
const START = { coins: 10, apples: 0, trees: [] };

export function newOrchard() {
  return structuredClone(START);
}

export function treePrice(orchard) {
  return 10 + 5 * orchard.trees.length;
}

export function plant(orchard) {
  const price = treePrice(orchard);
  if (orchard.coins < price) return;
  orchard.coins -= price;
  orchard.trees.push({ growth: 0 });
}

export function sell(orchard) {
  orchard.coins += orchard.apples * APPLE_PRICE;
  orchard.apples = 0;
}

export function grow(orchard, seconds) {
  for (const tree of orchard.trees) {
    tree.growth += seconds;
    orchard.apples += Math.floor(tree.growth / SECONDS_PER_APPLE);
    tree.growth %= SECONDS_PER_APPLE;
  }
}
