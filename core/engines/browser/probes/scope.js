// Evaluates a playtest's expressions, with the top-level names of the game's modules in reach.

let phaserGame;

/** Phaser keeps no list of its games, but each binds a method to itself as it starts. */
function watchForPhaser() {
  const bind = Function.prototype.bind;
  Function.prototype.bind = function (self, ...args) {
    const owns = (name) => Object.hasOwn(self, name);
    if (self && ["isBooted", "scene", "loop", "canvas"].every(owns)) phaserGame = self;
    return Reflect.apply(bind, this, [self, ...args]);
  };
}

function makeScope(remembered, helpers) {
  // Each module hands over a function that, given a name, returns a reader for it or throws.
  const modules = new Map();
  const readers = new Map();

  function readerIn(readerOf, name) {
    try {
      const reader = readerOf(name);
      reader();
      return reader;
    } catch {
      return undefined;
    }
  }

  function find(name) {
    const global = readerIn((wanted) => real.eval(`() => ${wanted}`), name);
    let found = [...modules].map(([file, readerOf]) => [file, readerIn(readerOf, name)]);
    found = found.filter(([, read]) => read && !(global && Object.is(read(), global())));
    if (found.some(([, read]) => !Object.is(read(), found[0][1]()))) {
      const files = found.map(([file]) => file);
      return () => {
        throw new Error(
          `${name} is declared in ${files.join(" and ")}. Write module("${files[0]}").${name}`,
        );
      };
    }
    const helper = Object.hasOwn(helpers, name) && (!global || global() instanceof Node);
    return found[0]?.[1] ?? (helper ? () => helpers[name] : undefined);
  }

  helpers.module = (file) => {
    if (!modules.has(file)) throw new Error(`No module ${file} has run`);
    return new Proxy({}, { get: (_, name) => readerIn(modules.get(file), String(name))?.() });
  };

  const scope = new Proxy(
    {},
    {
      has(_, name) {
        if (remembered.has(name)) return true;
        if (!readers.has(name)) readers.set(name, find(name));
        return Boolean(readers.get(name));
      },
      get: (_, name) => (remembered.has(name) ? remembered.get(name) : readers.get(name)?.()),
    },
  );

  return {
    add(file, readerOf) {
      modules.set(file, readerOf);
      readers.clear();
    },
    /** Throws a SyntaxError at once; any other error when the result is called. */
    compile(expression) {
      const run = real.eval(`(function () { with (arguments[0]) return (${expression}\n); })`);
      readers.clear();
      return () => run(scope);
    },
  };
}

/** The name of every member of everything global, and so of all that the browser offers. */
function memberNames() {
  const names = new Set(["next", "return", "throw"]);
  const owners = new Map([
    [window, 0],
    [Object.getPrototypeOf(Int8Array), 1],
  ]);
  // Three levels reach Intl.DateTimeFormat.prototype. A Map's iterator sees what is added meanwhile.
  for (const [owner, level] of owners) {
    for (const name of Object.getOwnPropertyNames(owner)) {
      const value = level < 3 && Object.getOwnPropertyDescriptor(owner, name)?.value;
      const isLeaf =
        Array.isArray(value) ||
        ArrayBuffer.isView(value) ||
        (level && value?.call && !value.prototype);
      const holdsNames = Object(value) === value && (name === "prototype" || !isLeaf);
      if (holdsNames && !owners.has(value) && owners.size < 20000) owners.set(value, level + 1);
      names.add(name);
    }
  }
  return [...names];
}

/** A copy that JSON can hold, so that a remembered object does not change with the game. */
function plain(value, depth = 4, budget = { left: 5000 }) {
  if (typeof value === "number") return Number.isFinite(value) ? value : `${value}`;
  if (value === undefined || value === null) return null;
  if (typeof value === "boolean" || typeof value === "string") return value;
  if (value instanceof Element) return `<${value.localName}>`;
  if (typeof value === "function") return `[function ${value.name}]`;
  if (typeof value !== "object") return String(value);
  if (!depth || budget.left < 0) return `[${value.constructor?.name ?? "object"}]`;
  const copy = (item) => (budget.left--, plain(item, depth - 1, budget));
  if (value instanceof Map) value = Object.fromEntries(value);
  if (value[Symbol.iterator] && (value.length ?? value.size) >= 0) {
    return Array.from(value).slice(0, 5000).map(copy);
  }
  return Object.fromEntries(
    Object.entries(value)
      .slice(0, 200)
      .map(([key, item]) => [key, copy(item)]),
  );
}
