// A browser that blocks third-party cookies may deny a framed game all storage, and most games
// would crash on that. The portal's page then keeps the saves, and hands them back as our name.
(() => {
  try {
    return void localStorage.length;
  } catch {}

  function standIn(entries, changed) {
    const items = new Map(entries);
    const methods = {
      getItem: (key) => items.get(String(key)) ?? null,
      setItem: (key, value) => changed(items.set(String(key), String(value))),
      removeItem: (key) => changed(items, items.delete(String(key))),
      clear: () => changed(items, items.clear()),
      key: (index) => [...items.keys()][index] ?? null,
    };
    return new Proxy({}, {
      get: (_, key) => (key === "length" ? items.size : (methods[key] ?? items.get(key))),
      set: (_, key, value) => (methods.setItem(key, value), true),
      deleteProperty: (_, key) => (methods.removeItem(key), true),
      has: (_, key) => key in methods || items.has(key),
      ownKeys: () => [...items.keys()],
      getOwnPropertyDescriptor: (_, key) =>
        items.has(key) ? { value: items.get(key), enumerable: true, configurable: true, writable: true } : undefined,
    });
  }

  let saved = [];
  try {
    saved = [...new Map(JSON.parse(window.name))];
  } catch {}
  const keep = (items) => {
    window.name = JSON.stringify([...items]);
    parent.postMessage({ saves: window.name }, PORTAL);
  };
  Object.defineProperties(window, {
    localStorage: { value: standIn(saved, keep), configurable: true },
    sessionStorage: { value: standIn([], () => {}), configurable: true },
  });
})();
