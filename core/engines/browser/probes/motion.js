// Where things are, for comparing one frame rate with another.

const MAX_THINGS = 300;
const COORDINATE = /^[xyz]$|[a-z_][XYZ]$|_[xyz]$|^(pos|position|distance|angle|rotation)$/;

/** The first things that the last frame drew: all there is to see of a game that hides its state. */
function watchSprites(clock) {
  let [sprites, frame] = [[], 0];
  for (const name of ["fillRect", "drawImage", "arc"]) {
    wrap(CanvasRenderingContext2D.prototype, name, function (original, ...args) {
      original(...args);
      if (frame !== clock.frames()) [sprites, frame] = [[], clock.frames()];
      if (!this.canvas.isConnected || sprites.length >= MAX_THINGS) return;
      const [x, y] = args.slice(name !== "drawImage" ? 0 : args.length > 5 ? 5 : 1);
      const place = this.getTransform().transformPoint({ x, y });
      const look =
        name === "drawImage" ? args[0].src?.split("/").pop().slice(0, 40) : this.fillStyle;
      sprites.push([`${name} ${look ?? ""}`, place.x, place.y]);
    });
  }
  return () => sprites;
}

function motionOf(names, scope, sprites) {
  const things = {};
  const counts = new Map();
  const seen = new Set([window]);
  let left = 5000;

  function add(name, ...numbers) {
    const count = counts.set(name, (counts.get(name) ?? 0) + 1).get(name);
    numbers = numbers.filter(Number.isFinite);
    if (numbers.length && counts.size <= MAX_THINGS && count <= 20) {
      things[count > 1 ? `${name} #${count}` : name] = numbers;
    }
  }

  function visit(path, value, depth) {
    if (typeof value === "number" && COORDINATE.test(path.split(".").pop())) add(path, value);
    if (!value || typeof value !== "object" || value instanceof Node || seen.has(value)) return;
    seen.add(value);
    const place = typeof value.x === "number" ? value : (value.position ?? value.pos);
    if (typeof place?.x === "number") add(path, place.x, place.y, place.z);
    else if (depth && left-- > 0 && !ArrayBuffer.isView(value)) {
      for (const key of Object.keys(value).slice(0, 40))
        visit(`${path}.${key}`, value[key], depth - 1);
    }
    if (value.isObject3D)
      value.children.forEach((child, n) => visit(`${path}.${child.name || n}`, child, depth));
  }

  const game = phaserGame;
  seen.add(game);
  for (const scene of game?.scene?.getScenes?.(true) ?? []) {
    for (const object of scene.sys.displayList.list) {
      add(
        `${scene.sys.settings.key}/${object.name || object.texture?.key?.slice(0, 20) || object.type}`,
        object.x,
        object.y,
      );
    }
  }
  for (const name of names) {
    try {
      visit(name, scope.compile(name)(), 3);
    } catch {
      // Not declared yet, or in more than one module.
    }
  }
  for (const element of document.querySelectorAll(
    "[style*=left], [style*=top], [style*=translate]",
  )) {
    const { x, y } = element.getBoundingClientRect();
    if (element.localName !== "canvas") add(nameOf(element), x, y);
  }
  if (!Object.keys(things).length) sprites.forEach((sprite) => add(...sprite));
  return things;
}
