// Runs before the page's own scripts, and gives the driver its handle on the game.

// The driver takes a long silence for a hang, so long waits come back in pieces.
const LONGEST_CALL = 500;

function installProbe({
  key,
  seed,
  fps,
  elapsed,
  drawing,
  look,
  watch,
  storage,
  remembered: earlier,
}) {
  let [leaving, readsPicture] = [false, false];
  let reports = [];
  const handled = [];
  const report = (message, stack) => reports.push({ message, stack });

  for (const item of Object.entries(storage)) localStorage.setItem(...item);
  seedRandomness(seed);
  const clock = installClock(fps, elapsed);
  const loading = watchLoading((address) => reports.push({ broken: address }));
  const listeners = watchListeners();
  const animate = virtualizeAnimations(loading, listeners.isHeard);
  const canvases = watchCanvases(clock, { drawing, look }, report, () => (readsPicture = true));
  const sprites = watch ? watchSprites(clock) : () => [];
  const controls = makeControls(listeners, canvases);
  const remembered = new Map(Object.entries(earlier));
  const scope = makeScope(remembered, {
    $: (selector) => document.querySelector(selector),
    $$: (selector) => [...document.querySelectorAll(selector)],
    text: (selector) =>
      selector ? tidy(document.querySelector(selector).innerText) : controls.text(),
    visible: (selector) => [...document.querySelectorAll(selector)].some(isShown),
    phaser: () => phaserGame,
    scene: (name) => (name ? phaserGame.scene.getScene(name) : phaserGame.scene.getScenes(true)[0]),
  });
  virtualizeWebAudio(clock);
  virtualizeAudioElements(clock);
  const witness = watch && makeWitness(clock);
  watchForPhaser();
  answerDialogs();
  grantRequests(clock);
  window.WebSocket = new Proxy(WebSocket, {
    construct: (...args) => (
      reports.push({ blocked: `${args[1][0]}` }),
      Reflect.construct(...args)
    ),
  });

  for (const type of ["error", "unhandledrejection"]) {
    real.listen.call(window, type, (event) => event.isTrusted && handled.push(event));
  }
  real.listen.call(navigation, "navigate", (event) => {
    if (event.destination.sameDocument || event.downloadRequest !== null) return;
    if (new URL(event.destination.url).origin === location.origin) leaving = true;
    else event.preventDefault();
  });

  function news(more = {}) {
    // The browser says nothing of an error that the page's own handler marks as dealt with.
    for (const event of handled.splice(0).filter((one) => one.defaultPrevented)) {
      const error = event.error ?? event.reason;
      report(`${error ?? event.message}`, error?.stack);
    }
    const all = { frames: clock.frames(), leaving, readsPicture, reports, ...more };
    [reports, leaving] = [[], false];
    return all;
  }

  function attempt(evaluate) {
    try {
      const value = evaluate();
      if (value instanceof Promise) throw new TypeError("A promise is neither true nor false");
      return { value, holds: !!value };
    } catch (error) {
      return { error: `${error}`, holds: false };
    }
  }

  const commands = {
    /** Plays up to `frames`; stops early once `expression` is `stopWhen`. */
    async advance(frames, expression, stopWhen) {
      const started = real.now();
      const evaluate = expression && attempt(() => scope.compile(expression)).value;
      await loading.settled();
      for (let played = 0; played < frames && !leaving; played++) {
        if (played && real.now() - started > LONGEST_CALL) break;
        await clock.frame();
        animate(1000 / fps);
        if (witness) witness.look();
        if (loading.busy()) await loading.settled();
        if (evaluate && attempt(evaluate).holds === stopWhen) return news({ stopped: true });
      }
      return news();
    },
    evaluate(expression, name) {
      const { value, ...result } = attempt(() => scope.compile(expression)());
      if (name) remembered.set(name, plain(value));
      return { ...result, value: plain(value), missing: value === undefined };
    },
    locate: controls.locate,
    motion: (names) => motionOf(names, scope, sprites()),
    shown: () => witness.take(),
    gamepad: makeGamepad(clock),
    survey: () => ({
      controls: controls.list(),
      stage: controls.stage(),
      text: controls.text(),
      heard: [
        "keydown",
        "keyup",
        "keypress",
        "mousemove",
        "pointermove",
        "touchmove",
        "touchend",
        ...POINTER_EVENTS,
      ].filter((type) => listeners.isHeard(type, document.querySelector("canvas"))),
    }),
    look: (names) => ({
      blankCanvas: canvases.allBlank(),
      members: attempt(memberNames).value ?? null,
      elements: controls.countShown(),
      undefined: names.filter((name) =>
        attempt(() => real.eval(name)).error?.endsWith("is not defined"),
      ),
    }),
    lostContext: canvases.anyLost,
  };

  // The page can see this object, but can neither replace it nor, without the key, give commands.
  Object.defineProperty(window, "__playproof", {
    value: Object.freeze({
      module: scope.add,
      until: loading.until,
      command: (given, name, args) => (given === key ? commands[name](...args) : undefined),
    }),
  });
}
