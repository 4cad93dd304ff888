// Stands in for what needs a person, a screen or a network, so that asking for it never fails.

function answerDialogs() {
  window.alert = window.print = () => {};
  window.confirm = () => true;
  window.prompt = (_, suggestion) => suggestion || "Player";
  window.open = () => null;
}

function grantRequests(clock) {
  for (const [request, exit, property, event] of [
    ["requestPointerLock", "exitPointerLock", "pointerLockElement", "pointerlockchange"],
    ["requestFullscreen", "exitFullscreen", "fullscreenElement", "fullscreenchange"],
  ]) {
    let holder = null;
    const give = async (element) => {
      holder = element;
      clock.after(0, () => document.dispatchEvent(new Event(event, { bubbles: true })));
    };
    Element.prototype[request] = function () {
      return give(this);
    };
    document[exit] = () => give(null);
    redefine(Document.prototype, property, { get: () => holder });
  }
  wrap(window.ServiceWorkerContainer?.prototype, "register", () => new Promise(() => {}));
  wrap(window.Clipboard?.prototype, "writeText", async () => {});
}

/** A standard gamepad, which is plugged in when it is first used. */
function makeGamepad(clock) {
  let pad = null;
  const copy = () => ({ ...pad, axes: [...pad.axes], buttons: [...pad.buttons] });
  navigator.getGamepads = () => [pad && copy(), null, null, null];
  return (kind, index, value) => {
    const isNew = !pad;
    pad ??= {
      id: "Playproof gamepad",
      index: 0,
      connected: true,
      mapping: "standard",
      axes: [0, 0, 0, 0],
      buttons: Array.from({ length: 17 }, () => ({ pressed: false, touched: false, value: 0 })),
    };
    pad.timestamp = clock.now();
    if (kind === "axis") pad.axes[index] = value;
    else pad.buttons[index] = { pressed: value > 0, touched: value > 0, value };
    if (isNew) dispatchEvent(Object.assign(new Event("gamepadconnected"), { gamepad: pad }));
  };
}
