// Watches canvases: whether they ever show anything, and WebGL's failures.

const SMALLEST_GAME_CANVAS = 100 * 100;
const LOST_FRAMES = 20;

/** `drawing` is "all", "none", or "first": until each WebGL canvas has shown something. */
function watchCanvases(clock, drawing, report, onRead) {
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

  // Rendering is most of a game's cost here, so drawing on the page's canvases is left out. If the
  // game then reads such a picture back, it is played again with everything drawn.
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
    [WebGL2RenderingContext, ["readPixels", "getBufferSubData", "getQueryParameter"]],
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
    let [onScreen, looks, isDue] = [true, 0, false];
    wrap(gl, "bindFramebuffer", (original, target, buffer) => {
      if (target !== gl.READ_FRAMEBUFFER) onScreen = !buffer;
      original(target, buffer);
    });
    const draws = ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced"];
    for (const name of ["clear", "blitFramebuffer", "drawRangeElements", ...draws]) {
      wrap(gl, name, (original, ...args) => {
        const unseen = drawing === "first" && !painted.has(canvas);
        if (onScreen && unseen && !isDue) {
          // The picture can be read only until the browser shows it.
          isDue = true;
          queueMicrotask(() => {
            isDue = false;
            if (++looks < 10 || looks % 15 === 0) look(canvas);
          });
        }
        if (drawing === "all" || unseen || !leaveOut(gl)) original(...args);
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
      report({ kind: "shader", message: cause, stack: new Error().stack });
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

  /** Whether no canvas that is large enough to be the game holds a picture. Null if there is none. */
  function allBlank() {
    const shown = [...document.querySelectorAll("canvas")].filter(
      (canvas) =>
        canvas.checkVisibility() &&
        canvas.clientWidth * canvas.clientHeight >= SMALLEST_GAME_CANVAS,
    );
    shown.forEach(look);
    return shown.length ? !shown.some((canvas) => painted.has(canvas)) : null;
  }

  // Libraries lose contexts on purpose, on canvases that they made only to see what is supported.
  let lostFrames = 0;
  function afterFrame() {
    const lost = [...contexts].some(([canvas, gl]) => canvas.isConnected && gl.isContextLost());
    lostFrames = lost ? lostFrames + 1 : 0;
    if (lostFrames === LOST_FRAMES) report({ kind: "lost", message: "" });
  }

  return { allBlank, afterFrame };
}
