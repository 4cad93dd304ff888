// The text that a player can read: in elements, and drawn on canvases.

const MAX_DRAWN_TEXTS = 200;
const MAX_TEXT_NODES = 2000;
// Lines of text are taller than their letters, and often stick out of a tight box.
const LEAST_WHOLE = [0.95, 0.7];
// A library pads the box of its text.
const LEAST_WHOLE_OBJECT = [0.85, 0.6];

/** Each block's text, with a share of 0 along an axis if it is out of sight for good. */
function elementTexts() {
  const blocks = new Map();
  const range = new Range();
  const walker = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
  for (let node, left = MAX_TEXT_NODES; left && (node = walker.nextNode());) {
    let block = node.parentElement;
    const isBlank = !node.data.trim();
    if (!block || (isBlank && !blocks.has(block)) || !isStyledVisible(block)) continue;
    left--;
    while (block.localName !== "a" && getComputedStyle(block).display === "inline") {
      if (!block.parentElement) break;
      block = block.parentElement;
    }
    range.selectNodeContents(node);
    const box = range.getBoundingClientRect();
    if (!blocks.has(block) && !box.width) continue;
    if (!blocks.has(block)) blocks.set(block, { words: "", corners: [] });
    blocks.get(block).words += (node.previousSibling?.localName === "br" ? " " : "") + node.data;
    if (!isBlank && box.width) blocks.get(block).corners.push(...cornersOf(box));
  }
  return [...blocks].map(([element, { words, corners }]) => {
    const [box, style] = [boxAround(corners), getComputedStyle(element)];
    const isTrimmed = style.textOverflow === "ellipsis" || style.webkitLineClamp !== "none";
    return { text: tidy(words), element, box, isTrimmed, shares: shareInReach(box, element) };
  });
}

const isLegible = ({ text, shares }) => text && shares.every((share) => share > 0);
const isClipped = ({ shares, isTrimmed, object }) =>
  !isTrimmed &&
  shares.some((share, axis) => share < (object ? LEAST_WHOLE_OBJECT : LEAST_WHOLE)[axis]);

/** Follows text from canvas to canvas. It stays until it is covered, or a later frame writes more. */
function watchCanvasText(clock) {
  const written = new WeakMap();
  const ruler = new OffscreenCanvas(1, 1).getContext("2d");
  // By hand, since a game may ask for this thousands of times a second, and DOMPoints are slow.
  const placed = ({ x, y, width, height }, { a, b, c, d, e, f }) => ({
    x: a * x + c * y + e + Math.min(0, a * width) + Math.min(0, c * height),
    y: b * x + d * y + f + Math.min(0, b * width) + Math.min(0, d * height),
    width: Math.abs(a * width) + Math.abs(c * height),
    height: Math.abs(b * width) + Math.abs(d * height),
  });

  /** Measuring is left until someone looks. */
  function note(canvas, text, x, y, measure) {
    if (written.get(canvas)?.frame !== clock.frames()) {
      written.set(canvas, { frame: clock.frames(), texts: new Map() });
    }
    const { texts } = written.get(canvas);
    // A shadow or an outline is the same text again, nearly in the same place.
    const twin = texts.get(text);
    const isApart = twin && Math.hypot(twin.x - x, twin.y - y) > 8;
    if (texts.size < MAX_DRAWN_TEXTS)
      texts.set(isApart ? `${text} ${x} ${y}` : text, { text, x, y, measure });
  }

  for (const { prototype } of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
    for (const name of ["fillText", "strokeText"]) {
      wrap(prototype, name, function (original, ...args) {
        original(...args);
        if (!this.globalAlpha) return;
        const [text, x, y, widest = Infinity] = [`${args[0]}`, ...args.slice(1).map(Number)];
        const [{ font, textAlign, textBaseline }, matrix] = [this, this.getTransform()];
        note(this.canvas, text, matrix.a * x + matrix.e, matrix.d * y + matrix.f, () => {
          const size = Object.assign(ruler, { font, textAlign, textBaseline }).measureText(text);
          const squeeze = Math.min(1, widest / size.width || 1);
          const [left, right] = [
            size.actualBoundingBoxLeft * squeeze,
            size.actualBoundingBoxRight * squeeze,
          ];
          const [up, down] = [size.actualBoundingBoxAscent, size.actualBoundingBoxDescent];
          return placed({ x: x - left, y: y - up, width: left + right, height: up + down }, matrix);
        });
      });
    }
    for (const name of ["clearRect", "fillRect"]) {
      const original = prototype[name];
      prototype[name] = function (x, y, width, height) {
        original.apply(this, arguments);
        const old = written.get(this.canvas);
        if (!old?.texts.size) return;
        const isFill = name === "fillRect";
        if (isFill && (old.frame === clock.frames() || this.globalAlpha < 1)) return;
        const area = placed({ x: +x, y: +y, width: +width, height: +height }, this.getTransform());
        old.texts.forEach((text, key) => {
          if (holds(area, text) && (!isFill || this.fillStyle[0] === "#")) old.texts.delete(key);
        });
      };
    }
    const drawImage = prototype.drawImage;
    prototype.drawImage = function (source, ...numbers) {
      drawImage.call(this, source, ...numbers);
      const texts = written.get(source)?.texts;
      if (!texts?.size || source === this.canvas || !this.globalAlpha) return;
      const cut = numbers.length === 8 ? numbers.splice(0, 4) : [0, 0, source.width, source.height];
      const [x, y, width = cut[2], height = cut[3]] = numbers;
      const part = { x: cut[0], y: cut[1], width: cut[2], height: cut[3] };
      const matrix = this.getTransform()
        .translate(x, y)
        .scale(width / part.width, height / part.height)
        .translate(-part.x, -part.y);
      for (const one of texts.values()) {
        if (!holds(part, one)) continue;
        const box = (one.box ??= one.measure());
        const at = matrix.transformPoint(middleOf(box));
        note(this.canvas, one.text, at.x, at.y, () => placed(box, matrix));
      }
    };
  }

  /** Each with its box in the canvas's own pixels. */
  return (canvas) =>
    [...(written.get(canvas)?.texts.values() ?? [])].map((one) => ({
      text: one.text,
      box: (one.box ??= one.measure()),
    }));
}
