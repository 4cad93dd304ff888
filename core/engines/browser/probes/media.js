// Puts sound and CSS animations on the virtual clock. Nothing is really played.

function virtualizeWebAudio(clock) {
  const contexts = new WeakMap();
  const suspend = AudioContext.prototype.suspend;
  const timeOf = ({ before, since, state }) =>
    before + (state === "running" ? clock.now() - since : 0) / 1000;

  window.AudioContext = new Proxy(AudioContext, {
    construct(...args) {
      const context = Reflect.construct(...args);
      suspend.call(context);
      real.listen.call(context, "statechange", (event) => {
        if (event.isTrusted) event.stopImmediatePropagation();
      });
      contexts.set(context, { before: 0, since: clock.now(), state: "running" });
      return context;
    },
  });
  redefine(AudioContext.prototype, "currentTime", {
    get() {
      return timeOf(contexts.get(this));
    },
  });
  redefine(AudioContext.prototype, "state", {
    get() {
      return contexts.get(this).state;
    },
  });
  for (const [name, state] of [
    ["resume", "running"],
    ["suspend", "suspended"],
    ["close", "closed"],
  ]) {
    wrap(AudioContext.prototype, name, async function () {
      const old = contexts.get(this);
      contexts.set(this, { before: timeOf(old), since: clock.now(), state });
      if (old.state !== state) clock.after(0, () => this.dispatchEvent(new Event("statechange")));
    });
  }

  const endings = new WeakMap();
  function endAt(source, time) {
    const old = endings.get(source);
    if (!contexts.has(source.context) || old?.time <= time) return;
    clock.cancel(old?.timer);
    const delay = Math.max(0, time - source.context.currentTime) * 1000;
    const timer = clock.after(delay, () => source.dispatchEvent(new Event("ended")));
    endings.set(source, { time, timer });
  }
  wrap(AudioBufferSourceNode.prototype, "start", function (original, ...args) {
    original(...args);
    const [when = 0, offset = 0, duration] = args;
    if (!this.buffer || (this.loop && duration === undefined)) return;
    const length = (duration ?? this.buffer.duration - offset) / (this.playbackRate.value || 1);
    endAt(this, Math.max(when, this.context.currentTime) + length);
  });
  wrap(AudioScheduledSourceNode.prototype, "stop", function (original, when = 0) {
    original(when);
    endAt(this, when);
  });
}

function virtualizeAudioElements(clock) {
  const states = new WeakMap();
  const stateOf = (audio) => states.get(audio) ?? { at: 0, playing: false };
  const timeOf = (audio) => {
    const { at, since, playing } = stateOf(audio);
    return at + (playing ? (clock.now() - since) / 1000 : 0);
  };
  const tell = (audio, type) => clock.after(0, () => audio.dispatchEvent(new Event(type)));

  function set(audio, at, playing) {
    clock.cancel(stateOf(audio).timer);
    const left = (audio.duration || at + 0.1) - at;
    const timer = playing && clock.after(Math.max(left * 1000, 1), () => finish(audio));
    states.set(audio, { at, playing, timer, since: clock.now() });
  }

  function finish(audio) {
    // Its length was not known yet when it began.
    if (timeOf(audio) < audio.duration - 0.01) return set(audio, timeOf(audio), true);
    set(audio, audio.loop ? 0 : audio.duration || 0, audio.loop);
    if (!audio.loop) audio.dispatchEvent(new Event("ended"));
  }

  const prototype = HTMLAudioElement.prototype;
  prototype.play = async function () {
    if (this.error)
      throw new DOMException("The element has no supported sources.", "NotSupportedError");
    if (!this.paused) return;
    set(this, this.ended ? 0 : timeOf(this), true);
    ["play", "playing"].forEach((type) => tell(this, type));
  };
  prototype.pause = function () {
    if (!this.paused) tell(this, "pause");
    set(this, timeOf(this), false);
  };
  redefine(prototype, "paused", {
    get() {
      return !stateOf(this).playing;
    },
  });
  redefine(prototype, "ended", {
    get() {
      return this.paused && timeOf(this) >= this.duration;
    },
  });
  redefine(prototype, "currentTime", {
    get() {
      return timeOf(this);
    },
    set(time) {
      set(this, Number(time), !this.paused);
    },
  });
}

/** The driver has stopped the document's timeline. Returns the function that moves it on. */
function virtualizeAnimations(loading, isHeard) {
  const running = document.getAnimations.bind(document);
  const EVENTS = ["animationend", "animationiteration", "transitionend", "webkitAnimationEnd"];
  const progress = (animation) =>
    `${animation.playState} ${animation.effect?.getComputedTiming().currentIteration}`;

  return (milliseconds) => {
    for (const animation of running()) {
      if (animation.playState !== "running") continue;
      const scripted = !(animation instanceof CSSAnimation || animation instanceof CSSTransition);
      const heard = scripted || EVENTS.some((type) => isHeard(type, animation.effect?.target));
      const before = heard && progress(animation);
      animation.currentTime += milliseconds * animation.playbackRate;
      // Their events are sent when the browser next paints.
      if (heard && progress(animation) !== before) loading.untilPainted();
    }
  };
}
