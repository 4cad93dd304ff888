// Turns a person's play into playtest steps. The game runs on the playtest's clock and seed, paced
// by the screen, so the same steps give the same game.

/** With `isTest`, the play is meant for a playtest. Else it is only kept in case of a report. */
function installRecorder({ fps = 60, isTest = true, base = "/" } = {}) {
  const MAX_STEPS = 9000;
  // The longest that ordinary play stands still for something that is loading, in ms.
  const LONGEST_STANDSTILL = 250;
  const TAP_FRAMES = 4;
  const PAD = "a b x y left_shoulder right_shoulder left_trigger right_trigger back start left_stick right_stick up down left right guide".split(" ");
  const AXES = ["left_x", "left_y", "right_x", "right_y"];
  const BUTTONS = ["mouse:left", "mouse:middle", "mouse:right"];
  const HOVERING = ["mousemove", "pointermove", "mouseover", "pointerover"];
  const steps = [];
  const held = new Set();
  let recordedUntil = 0;
  let finished = false;
  let paused = false;

  if (isTest) {
    // A playtest starts with nothing saved. The person's own saves stay as they are.
    const storage = sessionStorage;
    storage.clear();
    redefine(window, "localStorage", { get: () => storage });
  }
  const start = {
    seed: isTest ? 1 : Math.floor(real.random() * 2 ** 31),
    page: decodeURI(location.pathname).slice(base.length) + location.search || null,
    saves: Object.fromEntries(Object.keys(localStorage).map((key) => [key, localStorage.getItem(key)])),
  };

  seedRandomness(start.seed);
  const clock = installClock(fps, isTest ? 0 : Date.now() - EPOCH);
  const impatient = { ...real, setTimeout: (then, delay) => real.setTimeout(then, Math.min(delay, LONGEST_STANDSTILL)) };
  const loading = watchLoading(undefined, isTest ? real : impatient);
  const listeners = watchListeners();
  const waited = () => Math.max(Math.round((clock.frames() * 60) / fps) - recordedUntil, 0);

  function record(step) {
    if (finished) return;
    if (waited()) steps.push({ wait: waited() });
    else if (step.move && steps.at(-1)?.move) steps.pop();
    recordedUntil += waited();
    steps.push(step);
    finished = steps.length >= MAX_STEPS;
    // A test stops with its recording, so that nobody plays on in vain.
    if (finished && isTest) {
      paused = true;
      dispatchEvent(new Event("playproof:full"));
    }
  }

  function change(input, down) {
    if (!input || held.has(input) === down) return;
    down ? held.add(input) : held.delete(input);
    record(down ? { hold: input } : { release: input });
  }

  /** Relative to an element, because the window that replays it has another size. */
  function placeOf({ target, clientX, clientY }) {
    const element = target instanceof Element ? target : document.documentElement;
    const { x, y, width, height } = element.getBoundingClientRect();
    const percent = (part, whole) => `${+((100 * part) / (whole || 1)).toFixed(2)}%`;
    return `${selectorOf(element)}@${percent(clientX - x, width)},${percent(clientY - y, height)}`;
  }

  const moveTo = (event) => record({ move: placeOf(event) });

  function press(event) {
    if (event.pointerType === "touch") {
      record({ tap: placeOf(event) });
      recordedUntil += TAP_FRAMES;
    } else {
      moveTo(event);
      change(BUTTONS[event.button], true);
    }
  }

  const tilts = new Map();
  function readGamepad() {
    const pad = navigator.getGamepads?.().find(Boolean);
    const tilt = (name, value = 0) => {
      if ((tilts.get(name) ?? 0) !== (value = +value.toFixed(2))) record({ axis: { [name]: value } });
      tilts.set(name, value);
    };
    AXES.forEach((name, at) => tilt(name, pad?.axes[at]));
    PAD.forEach((name, at) =>
      name.endsWith("trigger") ? tilt(name, pad?.buttons[at]?.value) : change(`pad:${name}`, !!pad?.buttons[at]?.pressed),
    );
  }

  const handlers = {
    keydown: (event) => change(event.code, true),
    keyup: (event) => change(event.code, false),
    pointerdown: press,
    wheel(event) {
      const name = event.deltaY < 0 ? "mouse:wheel_up" : "mouse:wheel_down";
      if (event.deltaY) for (const down of [true, false]) change(name, down);
    },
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
      for (; owed >= 0.5 && !paused; owed--) {
        await loading.settled();
        readGamepad();
        await clock.frame();
      }
    }
  })();

  const stepsSoFar = () => [...steps, ...(waited() ? [{ wait: waited() }] : [])];
  window.__playproofRecorder = {
    steps: stepsSoFar,
    /** Gives the route to this moment, or null if there were too many steps to keep. */
    pause: () => ((paused = true), finished ? null : { ...start, steps: stepsSoFar() }),
    resume: () => void (paused = false),
  };
}
