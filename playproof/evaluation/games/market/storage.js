export function save(orchard) {
  localStorage.setItem("coins", orchard.coins);
  localStorage.setItem("apples", orchard.apples);
  localStorage.setItem("trees", orchard.trees.length);
}

export function load() {
  if (localStorage.getItem("coins") === null) return null;
  return {
    coins: Number(localStorage.getItem("coins")),
    apples: Number(localStorage.getItem("apples")),
    trees: Array.from({ length: localStorage.getItem("trees") }, () => ({ growth: 0 })),
  };
}
