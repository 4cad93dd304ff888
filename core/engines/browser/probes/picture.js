// Watches canvases: whether they ever show anything, what text is on them, and WebGL's failures.

const SMALLEST_GAME_CANVAS = 100 * 100;
const MAX_TEXTS = 200;

/** `drawing` is "all", "none", or "first": until each WebGL canvas has shown something. */
function watchCanvases(clock, { drawing, look: looksWanted }, report, onRead) {
  const contexts = new Map();
  const painted = new WeakSet();
  const getContext = HTMLCanvasElement.prototype.getContext;

  function isUniform(canvas) {
    const { width, height } = canvas;
    if (!width || !height) return true;
    const copy = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
    copy.drawImage(canvas, 0, 0);
    const pixels = new Uint32Array(copy.getImageData(0, 0, width, height).data.buffer);
    return pixels.every((pixel) => pixel === pixels[0]);
  }

  function look(canvas) {
    if (!painted.has(canvas) && !isUniform(canvas)) painted.add(canvas);
  }

  // Rendering is most of a game's cost here, so what would only go to the screen is left out. If the
  // game then reads such a picture back, the driver starts again and draws everything.
  const incomplete = new WeakSet();
  let [lastLeftOut, lastFrame] = [null, 0];
  function leaveOut(context) {
    // A frame draws thousands of shapes on one canvas, and asking the canvas costs more than they do.
    if (context === lastLeftOut && lastFrame === clock.frames()) return true;
    const { canvas } = context;
    if (!canvas.isConnected || canvas.width * canvas.height < SMALLEST_GAME_CANVAS) return false;
    [lastLeftOut, lastFrame] = [context, clock.frames()];
    return incomplete.add(canvas);
  }
  for (const [owner, names] of [
    [HTMLCanvasElement, ["toDataURL", "toBlob"]],
    [CanvasRenderingContext2D, ["getImageData"]],
    [WebGLRenderingContext, ["readPixels"]],
    [WebGL2RenderingContext, ["readPixels"]],
  ]) {
    for (const name of names) {
      wrap(owner.prototype, name, function (original, ...args) {
        if (incomplete.has(this.canvas ?? this)) onRead();
        return original(...args);
      });
    }
  }

  if (drawing === "none") {
    const flat = CanvasRenderingContext2D.prototype;
    const shapes = { clearRect: 4, fillRect: 4, strokeRect: 4, fillText: 3, strokeText: 3 };
    for (const [name, fewest] of Object.entries({ ...shapes, fill: 0, stroke: 0 })) {
      const original = flat[name];
      flat[name] = function () {
        if (arguments.length < fewest || !leaveOut(this)) original.apply(this, arguments);
      };
    }
    wrap(flat, "drawImage", function (original, ...args) {
      if (incomplete.has(args[0])) incomplete.add(this.canvas);
      // With no size nothing is drawn, but a picture that is missing or broken still throws.
      if ([3, 5, 9].includes(args.length) && leaveOut(this)) original(args[0], 0, 0, 0, 0);
      else original(...args);
    });
  }

  function watchWebGl(gl, canvas) {
    let [onScreen, looks, looking] = [true, 0, false];
    wrap(gl, "bindFramebuffer", (original, target, buffer) => {
      if (target !== gl.READ_FRAMEBUFFER) onScreen = !buffer;
      original(target, buffer);
    });
    const draws = ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced"];
    for (const name of ["clear", "drawRangeElements", ...draws]) {
      wrap(gl, name, (original, ...args) => {
        const unseen = looksWanted && !painted.has(canvas);
        if (onScreen && unseen && !looking) {
          // The picture can be read only until the browser shows it.
          looking = true;
          queueMicrotask(() => {
            looking = false;
            if (++looks < 10 || looks % 15 === 0) look(canvas);
          });
        }
        if (drawing === "all" || unseen || !onScreen || !leaveOut(gl)) original(...args);
      });
    }
    const checked = new WeakSet();
    wrap(gl, "useProgram", (original, program) => {
      original(program);
      if (!program || checked.has(program) || gl.isContextLost()) return;
      checked.add(program);
      if (gl.getProgramParameter(program, gl.LINK_STATUS)) return;
      const logs = gl.getAttachedShaders(program).map((shader) => gl.getShaderInfoLog(shader));
      const [cause] = (logs.join("") || gl.getProgramInfoLog(program)).trim().split("\n");
      report(`A WebGL shader does not compile: ${cause}`, new Error().stack);
    });
  }

  HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
    const context = getContext.call(this, kind, ...rest);
    if (context && /webgl/.test(kind) && !contexts.has(this)) {
      contexts.set(this, context);
      watchWebGl(context, this);
    }
    return context;
  };

  let texts = new Map();
  let textFrame = 0;
  wrap(CanvasRenderingContext2D.prototype, "fillText", function (original, ...args) {
    original(...args);
    if (!this.canvas.isConnected) return;
    if (textFrame !== clock.frames()) [texts, textFrame] = [new Map(), clock.frames()];
    if (texts.size >= MAX_TEXTS) return;
    const { font, textAlign, textBaseline, canvas } = this;
    const style = { font, textAlign, textBaseline };
    texts.set(`${args[0]}`, { canvas, style, x: args[1], y: args[2], matrix: this.getTransform() });
  });

  /** The text of the last frame that drew any, each with its middle in the canvas's own pixels. */
  function drawnTexts() {
    const ruler = new OffscreenCanvas(1, 1).getContext("2d");
    return [...texts].map(([text, { canvas, style, x, y, matrix }]) => {
      const box = Object.assign(ruler, style).measureText(text);
      const middle = matrix.transformPoint({
        x: +x + (box.actualBoundingBoxRight - box.actualBoundingBoxLeft) / 2,
        y: +y + (box.actualBoundingBoxDescent - box.actualBoundingBoxAscent) / 2,
      });
      return { text, canvas, x: middle.x, y: middle.y };
    });
  }

  /** True when the page shows a canvas large enough to be the game, and none holds a picture. */
  function allBlank() {
    const shown = [...document.querySelectorAll("canvas")].filter(
      (canvas) =>
        canvas.checkVisibility() &&
        canvas.clientWidth * canvas.clientHeight >= SMALLEST_GAME_CANVAS,
    );
    shown.forEach(look);
    return shown.length > 0 && !shown.some((canvas) => painted.has(canvas));
  }

  // Libraries lose contexts on purpose, on canvases that they made only to see what is supported.
  const anyLost = () =>
    [...contexts].some(([canvas, gl]) => canvas.isConnected && gl.isContextLost());

  return { drawnTexts, allBlank, anyLost };
}
