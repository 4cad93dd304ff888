// Listens to the events that a game sends: through the DOM, or through an emitter that is named.

const MAX_SIGNALS = 200;
const MAX_EMISSIONS = 12;

function makeSignals(frameNow) {
  const heard = new Map();

  function note(name, args) {
    if (!heard.has(name) && heard.size >= MAX_SIGNALS) return;
    if (!heard.has(name)) heard.set(name, { name, count: 0, first: [] });
    const seen = heard.get(name);
    if (++seen.count > MAX_EMISSIONS) return;
    const shown = args.map((one) => JSON.stringify(plain(one, 1))).join(", ");
    seen.first.push([frameNow(), shown.slice(0, 60)]);
  }

  function wrap(owner, method, describe) {
    const original = owner[method];
    if (typeof original !== "function") return;
    owner[method] = function (...args) {
      note(...describe(...args));
      return original.apply(this, args);
    };
  }

  return {
    /** `named`: pairs of an expression and its value. */
    listen(named) {
      wrap(EventTarget.prototype, "dispatchEvent", (event) => [
        `${event?.type}`,
        event instanceof CustomEvent && event.detail !== null ? [event.detail] : [],
      ]);
      for (const [name, value] of named.filter(([, one]) => one instanceof Object)) {
        wrap(value, "emit", (event, ...args) => [`${name} ${String(event)}`, args]);
        wrap(value, "dispatch", (...args) => [name, args]);
      }
    },
    take: () => [...heard.values()],
  };
}
