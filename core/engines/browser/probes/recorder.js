// Turns a person's play into playtest steps. The game runs on the playtest's clock and seed, paced
// by the screen, so the same steps give the same game.

function installRecorder(fps = 60) {
  const MAX_STEPS = 9000;
  const BUTTONS = ["mouse:left", "mouse:middle", "mouse:right"];
  const HOVERING = ["mousemove", "pointermove", "mouseover", "pointerover"];
  const steps = [];
  const held = new Set();
  let recordedUntil = 0;
  let finished = false;

  // A playtest starts with nothing saved. The person's own saves stay as they are.
  const storage = sessionStorage;
  storage.clear();
  redefine(window, "localStorage", { get: () => storage });

  seedRandomness(1);
  const clock = installClock(fps);
  const loading = watchLoading();
  const listeners = watchListeners();
  const waited = () => Math.round((clock.frames() * 60) / fps) - recordedUntil;

  function record(step) {
    if (finished) return;
    if (waited()) steps.push({ wait: waited() });
    else if (step.move && steps.at(-1)?.move) steps.pop();
    recordedUntil += waited();
    steps.push(step);
    // The game stops with the recording, so that nobody plays on in vain.
    if (steps.length >= MAX_STEPS) {
      finished = true;
      dispatchEvent(new Event("playproof:full"));
    }
  }

  function change(input, down) {
    if (!input || held.has(input) === down) return;
    down ? held.add(input) : held.delete(input);
    record(down ? { hold: input } : { release: input });
  }

  /** Relative to an element, because the window that replays it has another size. */
  function moveTo({ target, clientX, clientY }) {
    const element = target instanceof Element ? target : document.documentElement;
    const { x, y, width, height } = element.getBoundingClientRect();
    const percent = (part, whole) => `${+((100 * part) / (whole || 1)).toFixed(2)}%`;
    record({
      move: `${selectorOf(element)}@${percent(clientX - x, width)},${percent(clientY - y, height)}`,
    });
  }

  const handlers = {
    keydown: (event) => change(event.code, true),
    keyup: (event) => change(event.code, false),
    pointerdown: (event) => (moveTo(event), change(BUTTONS[event.button], true)),
    pointerup: (event) => change(BUTTONS[event.button], false),
    pointermove(event) {
      if (HOVERING.some((type) => listeners.isHeard(type, event.target))) moveTo(event);
    },
  };
  for (const [type, handle] of Object.entries(handlers)) {
    real.listen.call(window, type, (event) => event.isTrusted && handle(event), true);
  }

  (async function run() {
    for (let owed = 0, last = real.now(); ;) {
      await new Promise(real.requestAnimationFrame);
      // After a stall the game slows down; it does not race to catch up.
      owed = Math.min(owed + ((real.now() - last) * fps) / 1000, 4);
      last = real.now();
      for (; owed >= 0.5 && !finished; owed--) {
        await loading.settled();
        await clock.frame();
      }
    }
  })();

  window.__playproofRecorder = {
    steps: () => [...steps, ...(waited() > 0 ? [{ wait: waited() }] : [])],
  };
}
