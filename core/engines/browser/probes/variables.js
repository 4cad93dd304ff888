// Walks from the game's top-level variables to its plain values, and to things that have a place.

const DEEPEST = 4;
const MAX_VISITS = 3000;
const MAX_ITEMS = 30;
const NOT_A_PLACE = /(dir|direction|vel|velocity|speed|accel\w*|size|scale|offset|area|gravity)$/i;

/** No getter is called: it would be the game's own code. */
const fieldOf = (object, key) => Object.getOwnPropertyDescriptor(object, key)?.value;

function positionOf(object) {
  const holders = [object, fieldOf(object, "position"), fieldOf(object, "pos")];
  for (const holder of holders.filter((one) => one && typeof one === "object")) {
    const [x, y, z] = ["x", "y", "z"].map((axis) => fieldOf(holder, axis));
    if (typeof x === "number" && typeof y === "number")
      return typeof z === "number" ? [x, y, z] : [x, y];
  }
}

/**
 * Breadth first, so that the nearest values are kept when there are too many. Only fields among
 * `words`, the names in the game's sources, are followed: that leaves out the insides of libraries.
 */
function walkVariables(roots, words, drawn) {
  const [values, paths, placed] = [[], new Map(), []];
  const drawnObjects = new Set(drawn.objects.map(({ object }) => object));
  const isForeign = (value) =>
    value instanceof Node ||
    value === window ||
    value === phaserGame ||
    value === drawn.context ||
    fieldOf(value, "isWebGLRenderer") ||
    value[Symbol.toStringTag] === "Module";
  const waiting = roots.map((root) => ({ ...root, depth: 0 }));

  for (const { path, value, depth, ignored = [], isPart } of waiting) {
    if (["number", "boolean"].includes(typeof value)) values.push([path, value]);
    else if (typeof value === "string") values.push([path, value.slice(0, 100)]);
    if (!value || typeof value !== "object" || paths.has(value) || isForeign(value)) continue;
    paths.set(value, path);
    const follow = (step, inner, more) =>
      depth < DEEPEST &&
      waiting.length < MAX_VISITS &&
      waiting.push({ path: path + step, value: inner, depth: depth + 1, ...more });
    if (Array.isArray(value)) {
      values.push([`${path}.length`, value.length]);
      value
        .slice(0, MAX_ITEMS)
        .forEach(
          (item, at) => (value.length <= 8 || typeof item === "object") && follow(`[${at}]`, item),
        );
    } else if (value instanceof Map || value instanceof Set) {
      values.push([`${path}.size`, value.size]);
    } else if (!ArrayBuffer.isView(value)) {
      const isScenery = drawnObjects.has(value) || fieldOf(value, "isObject3D");
      const position = !isPart && !isScenery && !NOT_A_PLACE.test(path) && positionOf(value);
      if (position) placed.push({ name: path, position });
      for (const key of Object.keys(value).slice(0, 200)) {
        if (!words.has(key) || ignored.includes(key) || !isName(key)) continue;
        // A vector in a thing is its speed or size, and no thing itself.
        const isVector = Boolean(position) || isScenery || isPart;
        follow(`.${key}`, drawnObjects.has(value) ? value[key] : fieldOf(value, key), {
          isPart: isVector,
        });
      }
    }
  }
  return { values, paths, placed };
}
