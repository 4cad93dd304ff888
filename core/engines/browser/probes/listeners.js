// Which events the page listens for, and where.

function watchListeners() {
  const types = new Set();
  const byTarget = new WeakMap();
  const keyOf = (type, options) => `${type} ${Boolean(options?.capture ?? options === true)}`;

  wrap(EventTarget.prototype, "addEventListener", function (original, type, listener, options) {
    original(type, listener, options);
    const [target, key] = [this ?? window, keyOf(type, options)];
    if (!byTarget.has(target)) byTarget.set(target, new Map());
    const all = byTarget.get(target);
    if (!all.has(key)) all.set(key, new Set());
    types.add(type);
    all.get(key).add(listener);
    const forget = () => all.get(key).delete(listener);
    if (options?.once) original(type, forget, { once: true, capture: options.capture });
    if (options?.signal) real.listen.call(options.signal, "abort", forget);
  });
  wrap(EventTarget.prototype, "removeEventListener", function (original, type, listener, options) {
    original(type, listener, options);
    byTarget
      .get(this ?? window)
      ?.get(keyOf(type, options))
      ?.delete(listener);
  });

  // A name that is put together anew is slow to look up, and these are asked for in every frame.
  const handlerNames = new Map();
  const handlerOf = (target, type) =>
    target?.[handlerNames.get(type) ?? handlerNames.set(type, `on${type}`).get(type)];

  const listensOn = (target, type) =>
    Boolean(handlerOf(target, type)) ||
    (types.has(type) &&
      [true, false].some((capture) => byTarget.get(target)?.get(`${type} ${capture}`)?.size));
  const isHeard = (type, target) =>
    types.has(type) || [window, document, document.body, target].some((on) => handlerOf(on, type));
  const countOn = (target) =>
    [...(byTarget.get(target)?.values() ?? [])].reduce((sum, all) => sum + all.size, 0);

  return { listensOn, isHeard, countOn };
}
