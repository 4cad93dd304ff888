// What is on the screen, as pieces: { origin, part: [x, y, width, height] of the picture, box }.
// Each watcher returns a function that lists them. A model's piece has no part.

const FAINTEST = 0.05;
const SMALLEST_PIECE = 2;
const MAX_PIECES = 600;

function overlaps(box, width, height) {
  const across = Math.min(box.x + box.width, width) - Math.max(box.x, 0);
  const down = Math.min(box.y + box.height, height) - Math.max(box.y, 0);
  return across >= SMALLEST_PIECE && down >= SMALLEST_PIECE;
}

function isOnScreen(element) {
  const shown = element.isConnected && element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  return shown && overlaps(element.getBoundingClientRect(), innerWidth, innerHeight);
}

const wholeOf = (picture) => [0, 0, picture.naturalWidth ?? picture.width, picture.naturalHeight ?? picture.height];

function watchFlatCanvases({ originOf }) {
  const held = new WeakMap();
  const drawnOn = new Set();
  const shown = new Map();

  function boxOf(context, x, y, width, height) {
    const matrix = context.getTransform();
    return boxAround(cornersOf({ x, y, width, height }).map((at) => matrix.transformPoint(at)));
  }

  function add(context, piece, ...place) {
    const { canvas } = context;
    const box = boxOf(context, ...place);
    if (context.globalAlpha < FAINTEST || !overlaps(box, canvas.width, canvas.height)) return;
    const pieces = held.get(canvas) ?? [];
    // Tiles would crowd out all else.
    const often = pieces.length >= MAX_PIECES && pieces.some((one) => one.origin === piece.origin);
    if (!often) held.set(canvas, pieces).get(canvas).push({ ...piece, box });
  }

  const patterns = new WeakMap();
  for (const { prototype } of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
    wrap(prototype, "drawImage", function (original, picture, ...numbers) {
      original(picture, ...numbers);
      drawnOn.add(this.canvas);
      const part = numbers.length === 8 ? numbers.slice(0, 4) : wholeOf(picture);
      const [x, y, width = part[2], height = part[3]] = numbers.length === 8 ? numbers.slice(4) : numbers;
      const origin = originOf(picture);
      if (origin) return add(this, { origin, part }, x, y, width, height);
      const [across, down] = [width / part[2], height / part[3]];
      for (const { box, ...piece } of [...(held.get(picture) ?? [])]) {
        const inner = { ...box, x: box.x - part[0], y: box.y - part[1] };
        if (!overlaps(inner, part[2], part[3])) continue;
        add(this, piece, x + inner.x * across, y + inner.y * down, box.width * across, box.height * down);
      }
    });
    wrap(prototype, "createPattern", (original, picture, repeat) => {
      const pattern = original(picture, repeat);
      if (pattern && originOf(picture)) patterns.set(pattern, { origin: originOf(picture), part: wholeOf(picture) });
      return pattern;
    });
    for (const name of ["clearRect", "fillRect"]) {
      wrap(prototype, name, function (original, ...place) {
        original(...place);
        const { canvas, fillStyle } = this;
        drawnOn.add(canvas);
        if (name === "fillRect" && patterns.has(fillStyle)) return add(this, patterns.get(fillStyle), ...place);
        const opaque = this.globalAlpha === 1 && this.globalCompositeOperation === "source-over" && fillStyle[0] === "#";
        if (!held.has(canvas) || (name === "fillRect" && !opaque)) return;
        const box = boxOf(this, ...place);
        const whole = box.x <= 0 && box.y <= 0 && box.x + box.width >= canvas.width && box.y + box.height >= canvas.height;
        if (whole) held.delete(canvas);
      });
    }
  }

  return () => {
    for (const canvas of drawnOn) {
      if (!canvas.isConnected) continue;
      shown.set(canvas, held.get(canvas) ?? []);
      held.delete(canvas);
    }
    drawnOn.clear();
    return [...shown].flatMap(([canvas, pieces]) => (pieces.length && isOnScreen(canvas) ? pieces : []));
  };
}

function watchElements(clock, { originOf, ofAddress }) {
  const backgroundOf = (style) => style.backgroundImage.match(/url\("([^"]+)"\)/)?.[1];
  let styled = [];
  return () => {
    if (clock.frames() % 10 === 1) {
      styled = [...document.querySelectorAll("*")].slice(0, 2000).filter((one) => backgroundOf(getComputedStyle(one)));
    }
    const pictures = [...document.images].filter(isOnScreen).map((image) => {
      return { origin: originOf(image), part: wholeOf(image), box: image.getBoundingClientRect() };
    });
    const backgrounds = styled.filter(isOnScreen).map((element) => {
      const style = getComputedStyle(element);
      const [x, y] = [style.backgroundPositionX, style.backgroundPositionY].map((at) => -parseFloat(at) || 0);
      const unscaled = style.backgroundSize === "auto";
      const part = unscaled ? [x, y, element.clientWidth, element.clientHeight] : [0, 0, 1e5, 1e5];
      return { origin: ofAddress(backgroundOf(style)), part, box: element.getBoundingClientRect() };
    });
    return [...pictures, ...backgrounds];
  };
}

/** Phaser sends WebGL what is off the screen too, so its display list says more. */
function phaserPieces({ originOf }) {
  if (!phaserGame?.renderer?.gl || !isOnScreen(phaserGame.canvas)) return [];
  const pieces = [];

  function visit(object, camera) {
    if (!object.willRender?.(camera) || object.alpha < FAINTEST) return;
    for (const child of object.list ?? []) visit(child, camera);
    for (const tiles of object.culledTiles?.length ? object.tileset : []) {
      const picture = tiles.image?.source[0].image;
      if (picture) pieces.push({ origin: originOf(picture), part: wholeOf(picture), box: camera.worldView });
    }
    const frame = object.displayFrame ?? object.frame;
    if (!frame?.source || !object.getBounds || object.getAliveParticleCount?.() === 0) return;
    const { x, y, width, height } = object.getBounds();
    const [{ zoom }, middle] = [camera, { x: camera.width / 2, y: camera.height / 2 }];
    const box = {
      x: (x - camera.scrollX * object.scrollFactorX - middle.x) * zoom + middle.x,
      y: (y - camera.scrollY * object.scrollFactorY - middle.y) * zoom + middle.y,
      width: width * zoom,
      height: height * zoom,
    };
    const part = [frame.cutX, frame.cutY, frame.cutWidth, frame.cutHeight];
    if (overlaps(box, camera.width, camera.height)) pieces.push({ origin: originOf(frame.source.image), part, box });
  }

  for (const scene of phaserGame.scene.scenes.filter(({ sys }) => sys.settings.visible && sys.cameras)) {
    for (const camera of scene.sys.cameras.cameras.filter((one) => one.visible && one.alpha >= FAINTEST)) {
      scene.sys.displayList.list.forEach((object) => visit(object, camera));
    }
  }
  return pieces;
}

/** For any other library: the textures that are bound when something is drawn. Where is unknown. */
function watchTextures({ originOf }) {
  const origins = new WeakMap();
  const states = new Map();
  const used = new Map();
  const stateOf = (gl) => states.get(gl) ?? states.set(gl, { unit: gl.TEXTURE0, bound: new Map() }).get(gl);

  for (const { prototype } of [WebGLRenderingContext, WebGL2RenderingContext]) {
    const after = (name, note) =>
      wrap(prototype, name, function (original, ...args) {
        original(...args);
        note(stateOf(this), args);
      });
    after("activeTexture", (state, [unit]) => (state.unit = unit));
    after("bindTexture", (state, [, texture]) => state.bound.set(state.unit, texture));
    for (const name of ["texImage2D", "texSubImage2D"]) {
      after(name, ({ unit, bound }, args) => bound.get(unit) && origins.set(bound.get(unit), originOf(args.at(-1))));
    }
  }
  // On the context itself, above the wrapper that leaves draws out.
  wrap(HTMLCanvasElement.prototype, "getContext", function (original, ...args) {
    const gl = original(...args);
    if (!gl?.drawElements || states.has(gl)) return gl;
    const { bound } = stateOf(gl);
    for (const name of ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced"]) {
      wrap(gl, name, (draw, ...given) => {
        bound.forEach((texture) => used.set(origins.get(texture), gl.canvas));
        draw(...given);
      });
    }
    return gl;
  });

  return () => {
    const pieces = [...used].filter(([, canvas]) => isOnScreen(canvas)).map(([origin]) => ({ origin }));
    used.clear();
    return pieces;
  };
}
