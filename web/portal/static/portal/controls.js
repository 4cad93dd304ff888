// Keys, mouse, fingers and gamepad over a streamed game, as the events of core/play/hands.py.

const MOUSE_BUTTONS = ["mouse:left", "mouse:middle", "mouse:right"];
// In the order of the standard gamepad mapping. Its triggers are buttons there, and axes here.
const PAD_BUTTONS = "a b x y left_shoulder right_shoulder left_trigger right_trigger back start left_stick right_stick up down left right guide".split(" ");
const PAD_AXES = ["left_x", "left_y", "right_x", "right_y"];
const AXIS_STEPS = 20;
const DEAD_ZONE = 0.1;
const MAX_FINGERS = 10;

/** `game` has the `size` that points are given in, and says whether it `capturesMouse`. */
export function listen(canvas, game, send) {
  const held = new Set();
  const axes = new Map();
  const fingers = [];

  function set(input, down) {
    if (!input || held.has(input) === down) return;
    down ? held.add(input) : held.delete(input);
    send({ input, down });
  }

  function tilt(name, value) {
    const stepped = Math.abs(value) < DEAD_ZONE ? 0 : Math.round(value * AXIS_STEPS) / AXIS_STEPS;
    if ((axes.get(name) ?? 0) === stepped) return;
    axes.set(name, stepped);
    send({ axis: { [name]: stepped } });
  }

  function place({ clientX, clientY }) {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    return [((clientX - left) / width) * game.size[0], ((clientY - top) / height) * game.size[1]].map(Math.round);
  }

  function point(event) {
    const [x, y] = game.capturesMouse ? [event.movementX, event.movementY].map(Math.round) : place(event);
    // A game that has captured the mouse looks around only once the page has captured it too.
    if (!game.capturesMouse) send({ pointer: "move", x, y });
    else if (document.pointerLockElement === canvas && (x || y)) send({ pointer: "look", x, y });
  }

  function touch(event) {
    let index = fingers.findIndex((finger) => finger?.id === event.pointerId);
    if (event.type === "pointerdown") index = [...fingers, null].indexOf(null);
    if (index < 0 || index >= MAX_FINGERS) return;
    const isDown = ["pointerdown", "pointermove"].includes(event.type);
    fingers[index] = isDown ? { id: event.pointerId, at: place(event) } : null;
    while (fingers.at(-1) === null) fingers.pop();
    send({ fingers: fingers.map((finger) => finger?.at ?? null) });
  }

  function onPointer(event) {
    if (event.type === "pointerdown") {
      canvas.focus({ preventScroll: true });
      if (!document.pointerLockElement) canvas.setPointerCapture(event.pointerId);
      if (game.capturesMouse && event.pointerType === "mouse") canvas.requestPointerLock()?.catch(() => {});
    }
    if (event.pointerType === "touch") return touch(event);
    if (event.type !== "pointercancel") point(event);
    // A second button makes no pointerdown of its own.
    [1, 4, 2].forEach((bit, index) => set(MOUSE_BUTTONS[index], Boolean(event.buttons & bit)));
  }

  function onKey(event) {
    const down = event.type === "keydown";
    if (event.code === "Escape" && event.shiftKey) return canvas.blur();
    const isForBrowser = event.metaKey || ["F5", "F11", "F12"].includes(event.code);
    if (!isForBrowser) event.preventDefault();
    if (!(isForBrowser && down)) set(event.code, down);
  }

  function readGamepad() {
    const pad = [...(navigator.getGamepads?.() ?? [])].find(Boolean);
    if (pad && document.activeElement === canvas) {
      PAD_AXES.forEach((name, index) => tilt(name, pad.axes[index] ?? 0));
      PAD_BUTTONS.forEach((name, index) => {
        const { pressed = false, value = 0 } = pad.buttons[index] ?? {};
        name.endsWith("trigger") ? tilt(name, value) : set(`pad:${name}`, pressed);
      });
    }
    if (canvas.isConnected) requestAnimationFrame(readGamepad);
  }

  function letGo() {
    for (const input of held) set(input, false);
    for (const name of axes.keys()) tilt(name, 0);
  }

  for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel"]) canvas.addEventListener(type, onPointer);
  for (const type of ["keydown", "keyup"]) canvas.addEventListener(type, onKey);
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("blur", letGo);
  canvas.addEventListener("wheel", (event) => {
    if (document.activeElement !== canvas || !event.deltaY) return;
    event.preventDefault();
    for (const down of [true, false]) set(event.deltaY < 0 ? "mouse:wheel_up" : "mouse:wheel_down", down);
  });
  readGamepad();
}
