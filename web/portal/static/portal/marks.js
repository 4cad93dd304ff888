// Drawing on an image. Marks are only data here: the server draws those that the model sees.

const INK = "#ff2d55";
const MAX_MARKS = 32;
const SHORTEST_DRAG = 0.01;

/** Shows `image.bitmap` with `image.marks`, at most `side` pixels across. */
export function paint(canvas, { bitmap, marks }, side) {
  const scale = side / Math.max(bitmap.width, bitmap.height);
  [canvas.width, canvas.height] = [bitmap.width, bitmap.height].map((length) => Math.max(1, length * scale));
  const pen = canvas.getContext("2d");
  pen.imageSmoothingEnabled = scale < 1;
  pen.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  const width = Math.max(3, side / 250);
  Object.assign(pen, { strokeStyle: INK, fillStyle: "white", lineWidth: width, lineJoin: "round", textBaseline: "top", font: `bold ${6 * width}px sans-serif` });
  marks.forEach(({ shape, start, end }, index) => {
    const [[x0, y0], [x1, y1]] = [start, end].map(([x, y]) => [x * canvas.width, y * canvas.height]);
    pen.beginPath();
    if (shape === "rectangle") pen.rect(x0, y0, x1 - x0, y1 - y0);
    if (shape === "circle") pen.ellipse((x0 + x1) / 2, (y0 + y1) / 2, Math.abs(x1 - x0) / 2, Math.abs(y1 - y0) / 2, 0, 0, 2 * Math.PI);
    if (shape === "arrow") {
      const back = Math.atan2(y0 - y1, x0 - x1);
      const barb = (turn) => [x1 + 6 * width * Math.cos(back + turn), y1 + 6 * width * Math.sin(back + turn)];
      for (const from of [[x0, y0], barb(-0.45), barb(0.45)]) {
        pen.moveTo(...from);
        pen.lineTo(x1, y1);
      }
    }
    pen.stroke();
    const [x, y] = shape === "arrow" ? [x0, y0] : [Math.min(x0, x1), Math.min(y0, y1)];
    pen.strokeText(index + 1, x + width, y + width);
    pen.fillText(index + 1, x + width, y + width);
  });
}

/** Each drag over the canvas adds a mark of the shape that `shape` then gives. */
export function drawOn(canvas, image, shape, repaint) {
  const place = ({ clientX, clientY }) => {
    const box = canvas.getBoundingClientRect();
    return [(clientX - box.left) / box.width, (clientY - box.top) / box.height].map((at) => Math.min(1, Math.max(0, at)));
  };
  let drawing = null;
  canvas.onpointerdown = (event) => {
    if (drawing || event.button || image.marks.length >= MAX_MARKS) return;
    canvas.setPointerCapture(event.pointerId);
    drawing = { shape: shape(), start: place(event), end: place(event) };
    image.marks.push(drawing);
  };
  canvas.onpointermove = (event) => {
    if (!drawing) return;
    drawing.end = place(event);
    repaint();
  };
  canvas.onpointerup = canvas.onpointercancel = () => {
    if (drawing?.start.every((at, axis) => Math.abs(at - drawing.end[axis]) < SHORTEST_DRAG)) image.marks.pop();
    drawing = null;
    repaint();
  };
}

/** Lets a person change `image.marks`, and resolves when they are done. */
export function mark(image) {
  const dialog = document.getElementById("marker");
  const canvas = dialog.querySelector("canvas");
  const repaint = () => paint(canvas, image, 1200);
  drawOn(canvas, image, () => dialog.querySelector(":checked").value, repaint);
  dialog.querySelector("[data-undo]").onclick = () => {
    image.marks.pop();
    repaint();
  };
  repaint();
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
}
