// Virtual time and seeded randomness. The recorder uses this file too, so a recording replays.

// Games declare classes of their own with names like these.
const { Map, Set, Promise, Proxy, Event, Node, Element, Range, Request, Response, URL } = window;

const EPOCH = Date.UTC(2025, 0, 1, 12);
// Code that spins until the clock moves would never end, so many reads in one task move it a little.
const FREE_READS = 20000;

const real = {
  now: performance.now.bind(performance),
  setTimeout: setTimeout.bind(window),
  clearTimeout: clearTimeout.bind(window),
  requestAnimationFrame: requestAnimationFrame.bind(window),
  reportError: reportError.bind(window),
  listen: EventTarget.prototype.addEventListener,
  eval: window.eval,
  fetch: fetch.bind(window),
  random: Math.random,
};

let isLooking = false;

/** Runs `look` so that it draws none of the game's random numbers, and uses none of its time. */
function looking(look) {
  isLooking = true;
  try {
    return look();
  } finally {
    isLooking = false;
  }
}

/** What the probe's own code threw while the game was calling it. */
const ownErrors = [];

/** Replaces a method. `replacement` gets the original, bound, and then the arguments. */
function wrap(owner, name, replacement) {
  const original = owner?.[name];
  if (typeof original !== "function") return;
  owner[name] = function (...args) {
    let refusal;
    const bound = (...given) => {
      try {
        return original.apply(this, given);
      } catch (error) {
        throw (refusal = error);
      }
    };
    try {
      return replacement.call(this, bound, ...args);
    } catch (error) {
      if (error !== refusal && !ownErrors.length) ownErrors.push(`${error}`);
      throw error;
    }
  };
}

function redefine(owner, name, accessors) {
  Object.defineProperty(owner, name, { configurable: true, ...accessors });
}

/** Resolves in a new task, by when all promise callbacks of the last one have run. */
const nextTask = (() => {
  if (window.scheduler?.postTask) {
    const post = scheduler.postTask.bind(scheduler);
    return () => post(() => {}, { priority: "user-blocking" });
  }
  const { port1, port2 } = new MessageChannel();
  const waiting = [];
  port1.onmessage = () => waiting.shift()();
  return () => new Promise((resolve) => (waiting.push(resolve), port2.postMessage(0)));
})();

function seedRandomness(seed) {
  let state = seed >>> 0;
  const next = () => {
    if (isLooking) return Math.floor(real.random() * 2 ** 32);
    state = (state + 0x9e3779b9) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return (mixed ^ (mixed >>> 16)) >>> 0;
  };
  Math.random = () => next() / 2 ** 32;
  wrap(Crypto.prototype, "getRandomValues", (original, array) => {
    const { buffer, byteOffset, byteLength } = original(array);
    new Uint8Array(buffer, byteOffset, byteLength).forEach((_, at, all) => (all[at] = next()));
    return array;
  });
  wrap(Crypto.prototype, "randomUUID", () =>
    "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => (next() % 16).toString(16)),
  );
}

/** Time stands still until `frame` is called. `elapsed` is what earlier pages used up, in ms. */
function installClock(fps, elapsed = 0) {
  const timers = new Map();
  const frameCallbacks = new Map();
  let [now, frames, reads, depth, lastId] = [0, 0, 0, 0, 0];

  let spun = 0;

  const read = () => (!isLooking && ++reads > FREE_READS ? ((spun += 0.01), (now += 0.01)) : now);
  const date = () => Math.floor(EPOCH + elapsed + read());

  function schedule(callback, delay, args, repeats, id = ++lastId) {
    // As in the HTML standard, deeply nested timers wait at least 4 ms.
    const wait = Math.max(delay | 0, depth > 5 ? 4 : 0);
    timers.set(id, { id, callback, delay, args, repeats, due: now + wait, depth: depth + 1 });
    return id;
  }

  function nextTimer(end) {
    let first;
    for (const timer of timers.values()) {
      if (timer.due <= end + 1e-6 && !(first?.due <= timer.due)) first = timer;
    }
    return first;
  }

  function call(callback, args) {
    reads = 0;
    try {
      typeof callback === "function" ? callback.apply(window, args) : real.eval(`${callback}`);
    } catch (error) {
      real.reportError(error);
    }
    depth = 0;
    return nextTask();
  }

  async function frame() {
    const end = (++frames * 1000) / fps;
    for (let timer; (timer = nextTimer(end));) {
      now = Math.max(now, timer.due);
      depth = timer.depth;
      timers.delete(timer.id);
      if (timer.repeats) schedule(timer.callback, timer.delay, timer.args, true, timer.id);
      await call(timer.callback, timer.args);
    }
    const time = (now = Math.max(now, end));
    for (const id of [...frameCallbacks.keys()]) {
      const callback = frameCallbacks.get(id);
      if (frameCallbacks.delete(id)) await call(callback, [time]);
    }
  }

  const after = (delay, callback) => schedule(callback, delay, [], false);
  const cancel = (id) => void timers.delete(Number(id));
  window.setTimeout = (callback, delay, ...args) => schedule(callback, delay, args, false);
  window.setInterval = (callback, delay, ...args) => schedule(callback, delay, args, true);
  window.clearTimeout = window.clearInterval = window.cancelIdleCallback = cancel;
  window.requestIdleCallback = (callback) =>
    after(1000 / fps, () => {
      const end = now + 5;
      callback({ didTimeout: false, timeRemaining: () => Math.max(0, end - read()) });
    });
  window.requestAnimationFrame = window.webkitRequestAnimationFrame = (callback) => {
    if (typeof callback !== "function") real.requestAnimationFrame(callback); // Throws.
    frameCallbacks.set(++lastId, callback);
    return lastId;
  };
  window.cancelAnimationFrame = window.webkitCancelAnimationFrame = (id) =>
    void frameCallbacks.delete(id);

  Performance.prototype.now = read;
  redefine(Performance.prototype, "timeOrigin", { get: () => EPOCH + elapsed });
  redefine(AnimationTimeline.prototype, "currentTime", { get: read });
  const stamps = new WeakMap();
  redefine(Event.prototype, "timeStamp", {
    get() {
      if (!stamps.has(this)) stamps.set(this, now);
      return stamps.get(this);
    },
  });
  Date.now = date;
  window.Date = Date.prototype.constructor = new Proxy(Date, {
    construct: (RealDate, args, kind) =>
      Reflect.construct(RealDate, args.length ? args : [date()], kind),
    apply: (RealDate) => new RealDate(date()).toString(),
  });

  function counts() {
    const intervals = [...timers.values()].filter((timer) => timer.repeats).length;
    return { timers: timers.size - intervals, loops: frameCallbacks.size + intervals };
  }

  /** The milliseconds that code has spun away since the last call. A player waits for them. */
  function takeSpun() {
    const taken = spun;
    spun = 0;
    return taken;
  }

  return { frame, after, cancel, counts, takeSpun, now: () => now, frames: () => frames };
}
