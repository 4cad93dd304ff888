// Runs before the page's own scripts, and gives the driver its handle on the game.

// The driver takes a long silence for a hang, so long waits come back in pieces.
const LONGEST_CALL = 250;

const stringify = JSON.stringify;

/** Chromium copies one string out of the page far sooner than the objects that it stands for. */
function asJson(value) {
  // Old libraries give lists a `toJSON` that turns them into strings.
  if (!("toJSON" in [])) return stringify(value);
  return stringify(value, function (name) {
    return this[name];
  });
}

function installProbe(settings) {
  const { key, fps, watch, declared } = settings;
  let [leaving, readsPicture] = [false, false];
  let reports = [];
  const handled = [];
  const report = (fault) => reports.push(fault);

  for (const item of Object.entries(settings.storage)) localStorage.setItem(...item);
  const storage = localStorage;
  seedRandomness(settings.seed);
  const clock = installClock(fps, settings.elapsed);
  const patience = makePatientTimers();
  const loading = watchLoading((address) => report({ kind: "broken", message: address }), patience);
  const listeners = watchListeners();
  const animate = virtualizeAnimations(loading, listeners.isHeard);
  const canvases = watchCanvases(clock, settings.drawing, report, () => (readsPicture = true));
  const sprites = watch ? watchSprites(clock) : () => [];
  const drawn = watchLibraries(clock, () => scope.variables());
  const controls = makeControls(listeners, drawn);
  const remembered = new Map(Object.entries(settings.remembered));
  const helpers = {
    $: (selector) => document.querySelector(selector),
    $$: (selector) => [...document.querySelectorAll(selector)],
    text: (selector) =>
      selector ? tidy(document.querySelector(selector).innerText) : controls.text(),
    shows: (words) => controls.text().includes(tidy(words)),
    visible: (selector) => [...document.querySelectorAll(selector)].some(isVisible),
    phaser: () => phaserGame,
    scene(name) {
      if (!phaserGame) return window.___EXCALIBUR_DEVTOOL.currentScene;
      return name ? phaserGame.scene.getScene(name) : phaserGame.scene.getScenes(true)[0];
    },
  };
  virtualizeWebAudio(clock);
  virtualizeAudioElements(clock);
  const witness = watch && makeWitness(clock);
  answerDialogs();
  grantRequests(clock);
  window.WebSocket = new Proxy(WebSocket, {
    construct(...args) {
      report({ kind: "blocked", message: `${args[1][0]}`, resource: "WebSocket" });
      return Reflect.construct(...args);
    },
  });
  const scope = makeScope(remembered, helpers, declared);
  const observe = makeObserver(clock, listeners, controls, drawn, scope.variables, {
    words: new Set(settings.words),
    constants: new Set(settings.constants),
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
      report({ kind: "error", message: `${error ?? event.message}`, stack: error?.stack });
    }
    for (const message of ownErrors.splice(0)) report({ kind: "probe", message });
    const spun = clock.takeSpun();
    const all = { frames: clock.frames(), spun, leaving, readsPicture, reports, ...more };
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

  function evaluate(expression) {
    const { value, ...result } = attempt(() => scope.compile(expression)());
    const copy = attempt(() => plain(value));
    return { ...result, value: copy.value ?? null, missing: value === undefined };
  }

  const invariants = settings.always.map((expression) => {
    const { value: check, error } = attempt(() => scope.compile(expression));
    if (error) report({ kind: "unreadable", message: expression, detail: error });
    return { expression, check };
  });

  function checkInvariants() {
    for (const { expression, check } of invariants) {
      const result = check && looking(() => attempt(check));
      if (result && !result.error && !result.holds) report({ kind: "always", message: expression });
    }
  }

  const signals = makeSignals(() => ((settings.elapsed / 1000) + clock.frames() / fps) * 60);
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
        canvases.afterFrame();
        if (witness) witness.look();
        if (loading.busy()) await loading.settled();
        checkInvariants();
        if (evaluate && attempt(evaluate).holds === stopWhen) return news({ stopped: true });
      }
      return news();
    },
    evaluate(expression, name) {
      const result = evaluate(expression);
      if (name && !result.error && !result.missing) remembered.set(name, result.value);
      return result;
    },
    look: (expressions) => looking(() => expressions.map(evaluate)),
    execute: (statement) => attempt(() => scope.execute(statement)).error ?? "",
    locate: (target) => looking(() => controls.locate(target)),
    observe: () => looking(observe),
    motion: () =>
      looking(() =>
        motionOf([...new Set(Object.values(declared).flat())].slice(0, 200), scope, sprites()),
      ),
    listen: (expressions) =>
      signals.listen(expressions.map((one) => [one, attempt(() => scope.compile(one)()).value])),
    signals: signals.take,
    shown: () => witness.take(),
    gamepad: makeGamepad(clock),
    storage: () =>
      Object.keys(storage)
        .sort()
        .map((name) => [name, storage.getItem(name)]),
    inspect: (names) => ({
      blankCanvas: canvases.allBlank(),
      members: attempt(memberNames).value ?? null,
      elements: allElements().filter(isShown).length,
      undefined: names.filter((name) =>
        attempt(() => real.eval(name)).error?.endsWith("is not defined"),
      ),
    }),
    waited: patience.pass,
  };

  function command([given, name, ...args]) {
    if (given !== key) return undefined;
    const result = commands[name](...args);
    return result instanceof Promise ? result.then(asJson) : asJson(result);
  }

  // The page can see this object, but can neither replace it nor, without the key, give commands.
  Object.defineProperty(window, "__playproof", {
    value: Object.freeze({
      module: scope.add,
      until: loading.until,
      command,
    }),
  });
}
