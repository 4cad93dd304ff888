// Knows what the page is waiting for, so that the clock can stand still until it has arrived.
// Loading then takes no game time, on a fast machine or a slow one.

const LONGEST_LOAD = 20000;
const [LONGEST_MEDIA_LOAD, LONGEST_DECODING] = [3000, 250];
const [LONGEST_GREETING, LONGEST_ANSWER] = [500, 2000];
// In one frame. A game may pass messages to itself without end.
const MAX_MESSAGES = 50;

/** Timers that run only when told to. The driver leaves out the time lost to a busy machine. */
function makePatientTimers() {
  const timers = new Set();
  let now = 0;
  return {
    now: () => now,
    setTimeout(callback, delay) {
      const timer = { callback, due: now + delay };
      timers.add(timer);
      return timer;
    },
    clearTimeout: (timer) => timers.delete(timer),
    pass(milliseconds) {
      now += milliseconds;
      for (const timer of timers) if (timer.due <= now && timers.delete(timer)) timer.callback();
    },
  };
}

function watchLoading(onBroken = () => {}, timers = real) {
  const pending = new Set();

  /** Returns the function that ends the wait. */
  function begin(patience = LONGEST_LOAD, onLate = () => {}) {
    let end;
    const ended = new Promise((resolve) => (end = resolve));
    const finish = () => (pending.delete(ended), timers.clearTimeout(timer), end());
    const timer = timers.setTimeout(() => (onLate(), finish()), patience);
    pending.add(ended);
    return finish;
  }

  // The page gets the derived promise, so a rejection that it ignores is still unhandled.
  const until = (promise) => promise.finally(begin());

  const waits = new WeakMap();
  function untilEvent(target, types, patience) {
    waits.get(target)?.();
    const finish = begin(patience);
    waits.set(target, finish);
    for (const type of types) real.listen.call(target, type, finish, { once: true });
  }

  const bodies = ["arrayBuffer", "blob", "bytes", "json", "text"];
  for (const [owner, names] of [
    [window, ["fetch", "createImageBitmap"]],
    [Response.prototype, bodies],
    [Blob.prototype, bodies],
    [ReadableStreamDefaultReader.prototype, ["read"]],
    [HTMLImageElement.prototype, ["decode"]],
    [FontFace.prototype, ["load"]],
    [document.fonts, ["load"]],
    [WebAssembly, ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]],
  ]) {
    for (const name of names) wrap(owner, name, (original, ...args) => until(original(...args)));
  }
  wrap(BaseAudioContext.prototype, "decodeAudioData", (original, ...args) => {
    const decoded = until(original(...args));
    if (args[2]) decoded.catch(() => {});
    return decoded;
  });
  for (const [owner, names, events] of [
    [XMLHttpRequest.prototype, ["send"], ["loadend"]],
    [FileReader.prototype, ["readAsArrayBuffer", "readAsDataURL", "readAsText"], ["loadend"]],
  ]) {
    for (const name of names) {
      wrap(owner, name, function (original, ...args) {
        untilEvent(this, events);
        original(...args);
      });
    }
  }
  for (const [owner, name, events] of [
    [IDBFactory.prototype, "open", ["success", "error", "blocked"]],
    [IDBDatabase.prototype, "transaction", ["complete", "abort"]],
  ]) {
    wrap(owner, name, (original, ...args) => {
      const request = original(...args);
      untilEvent(request, events);
      return request;
    });
  }

  function watchElement(element) {
    if (element instanceof HTMLMediaElement) {
      const wait = (patience) =>
        element.readyState < 4 && untilEvent(element, ["canplaythrough", "error"], patience);
      if (element.preload === "none" || !(element.src || element.querySelector("source"))) return;
      wait(LONGEST_MEDIA_LOAD);
      // Once the browser stops fetching, a short file is still decoded, and a long one never is.
      const soon = () => element.preload === "auto" || wait(LONGEST_DECODING);
      real.listen.call(element, "suspend", soon, { once: true });
    } else if (element instanceof HTMLImageElement) {
      if (!element.getAttribute("src") || element.loading === "lazy") return;
      untilEvent(element, ["load", "error"]);
      real.listen.call(element, "error", () => onBroken(element.src), { once: true });
    }
  }
  for (const kind of [HTMLImageElement, HTMLMediaElement]) {
    const { get, set } = Object.getOwnPropertyDescriptor(kind.prototype, "src");
    redefine(kind.prototype, "src", {
      get,
      set(value) {
        set.call(this, value);
        watchElement(this);
      },
    });
    wrap(kind.prototype, "setAttribute", function (original, ...args) {
      original(...args);
      if (args[0] === "src") watchElement(this);
    });
  }
  wrap(HTMLMediaElement.prototype, "load", function (original) {
    original();
    watchElement(this);
  });
  window.Audio = new Proxy(Audio, {
    construct(...args) {
      const audio = Reflect.construct(...args);
      watchElement(audio);
      return audio;
    },
  });

  // The page's own load event covers what the parser finds; this covers what scripts add later.
  const LOADS = "script[src]:not([nomodule]), link[rel=stylesheet][href], img[src]";
  new MutationObserver((changes) => {
    if (document.readyState === "loading") return;
    for (const node of changes.flatMap((change) => [...change.addedNodes])) {
      if (!(node instanceof Element)) continue;
      for (const added of [node, ...node.querySelectorAll("img[src]")]) {
        if (!added.matches(LOADS) || added.complete || added.sheet) continue;
        if (added instanceof HTMLImageElement) watchElement(added);
        else untilEvent(added, ["load", "error"], LONGEST_MEDIA_LOAD);
      }
    }
  }).observe(document, { childList: true, subtree: true });

  // A browser reports sizes and visibility when it next paints, which no virtual frame makes it do.
  function untilPainted() {
    const finish = begin(1000);
    real.requestAnimationFrame(() => real.setTimeout(finish));
  }
  for (const kind of [ResizeObserver, IntersectionObserver]) {
    wrap(kind.prototype, "observe", (original, ...args) => (untilPainted(), original(...args)));
  }

  // Libraries decode pictures and models in workers. One that fails to answer is not awaited again.
  const awaited = new WeakMap();
  function awaitAnswer(worker) {
    const answers = awaited.get(worker);
    answers?.push(begin(LONGEST_ANSWER, () => awaited.delete(worker)));
  }
  window.Worker = new Proxy(Worker, {
    construct(...args) {
      const [worker, answers] = [Reflect.construct(...args), []];
      const endAll = () => (awaited.delete(worker), answers.splice(0).forEach((end) => end()));
      awaited.set(worker, answers);
      // It may speak first, or wait to be asked.
      const endGreeting = begin(LONGEST_GREETING);
      real.listen.call(worker, "message", () => (endGreeting(), answers.shift()?.()));
      real.listen.call(worker, "error", () => (endGreeting(), endAll()));
      wrap(worker, "terminate", (original) => (endGreeting(), endAll(), original()));
      wrap(worker, "postMessage", (original, ...given) => {
        original(...given);
        endGreeting();
        awaitAnswer(worker);
      });
      return worker;
    },
  });

  // React and others put work off with a message, which would else wait until the frames pause.
  const { port1, port2 } = new MessageChannel();
  const post = port2.postMessage.bind(port2);
  const posted = [];
  port1.onmessage = () => posted.shift()();
  let messagesLeft = MAX_MESSAGES;
  for (const owner of [window, MessagePort.prototype]) {
    wrap(owner, "postMessage", (original, ...args) => {
      original(...args);
      if (messagesLeft-- > 0) (posted.push(begin()), post(0));
    });
  }

  const loaded = begin(60000);
  real.listen.call(window, "load", () => {
    document.querySelectorAll("audio, video").forEach(watchElement);
    until(document.fonts.ready);
    loaded();
  });

  async function settled() {
    // A page that always has something on its way must still be played.
    const deadline = timers.now() + 3 * LONGEST_LOAD;
    while (pending.size && timers.now() < deadline) {
      await Promise.all(pending);
      await nextTask();
    }
    messagesLeft = MAX_MESSAGES;
  }

  return { until, untilPainted, settled, busy: () => pending.size > 0 };
}
