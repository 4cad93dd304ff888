// Evaluates a playtest's expressions, with the top-level names of the game's modules in reach.

// Libraries such as KAPLAY and p5.js have global functions with these names.
const RESERVED = ["text", "shows", "visible"];

// A module may export under any name, such as `default`.
const KEYWORD =
  /^(break|case|catch|class|const|continue|debugger|default|delete|do|else|enum|export|extends|finally|for|function|if|import|in|instanceof|new|return|super|switch|throw|try|typeof|var|void|while|with)$/;

/** `declared` has the top-level names of each of the game's own files. */
function makeScope(remembered, helpers, declared) {
  // Each module hands over a function that, given a name, returns an accessor for it or throws.
  // An accessor reads the variable, or sets it if it is given a value.
  const modules = new Map();
  const builtIn = new Set(Object.keys(window));
  const isDeclared = (name) => Object.values(declared).some((names) => names.includes(name));

  function accessorIn(accessorOf, name) {
    try {
      const accessor = accessorOf(name);
      accessor();
      return accessor;
    } catch {
      return undefined;
    }
  }

  const compileGlobal = (name) => real.eval(`() => ${name}`);

  /** A module that only imports the name cannot set it. */
  function setIn(accessors, value) {
    let refusal;
    for (const accessor of accessors) {
      try {
        return accessor(value);
      } catch (error) {
        refusal = error;
      }
    }
    throw refusal;
  }

  /** Nothing for a name that is global or unknown. */
  function find(name) {
    const global = accessorIn(compileGlobal, name);
    const found = [...modules]
      .map(([file, { accessorOf }]) => ({ file, read: accessorIn(accessorOf, name) }))
      .filter(({ read }) => read && !(global && Object.is(read(), global())));
    const other = found[0]?.read ?? global;
    const isLibrarys = () => typeof other() === "function" && !isDeclared(name);
    if (Object.hasOwn(helpers, name)) {
      const yields = !other || (!found.length && other() instanceof Node);
      if (yields || (RESERVED.includes(name) && isLibrarys())) return () => helpers[name];
    }
    if (found.some(({ read }) => !Object.is(read(), other()))) {
      const files = found.map(({ file }) => file);
      return () => {
        throw new Error(
          `${name} is declared in ${files.join(" and ")}. Write module("${files[0]}").${name}`,
        );
      };
    }
    const accessors = found.map(({ read }) => read);
    return found[0] && ((...value) => (value.length ? setIn(accessors, value[0]) : other()));
  }

  helpers.module = (path) => {
    const file = modules.has(path)
      ? path
      : [...modules.keys()].find((one) => one.endsWith(`/${path}`));
    if (!file) throw new Error(`No module ${path} has run`);
    const named = (name) => accessorIn(modules.get(file).accessorOf, String(name));
    return new Proxy(
      {},
      { get: (_, name) => named(name)?.(), set: (_, name, value) => (named(name)(value), true) },
    );
  };

  /** Throws a SyntaxError at once; any other error when the result is called. */
  function compileBody(body) {
    const run = real.eval(`(function (__scope) { with (__scope) { ${body} } })`);
    const accessors = new Map();
    let moduleCount = modules.size;
    function has(_, name) {
      if (remembered.has(name)) return true;
      if (!accessors.has(name)) accessors.set(name, find(name));
      return accessors.get(name) !== undefined;
    }
    const scope = new Proxy(
      {},
      {
        has,
        get: (_, name) => (remembered.has(name) ? remembered.get(name) : accessors.get(name)?.()),
        set(_, name, value) {
          remembered.has(name) ? remembered.set(name, value) : accessors.get(name)(value);
          return true;
        },
      },
    );
    return () => {
      if (moduleCount !== modules.size) ((moduleCount = modules.size), accessors.clear());
      return run(scope);
    };
  }

  // Each is compiled once, even if it cannot be read yet: V8 keeps every script that it has seen.
  const readers = new Map();
  function readerOf(file, name) {
    const module = modules.get(file);
    const key = module ? `${file} ${name}` : name;
    if (!readers.has(key)) readers.set(key, module ? module.accessorOf(name) : compileGlobal(name));
    return readers.get(key);
  }

  // Most names of a large game are not global, and one error thrown for each would be slow.
  const declaredNames = [...new Set(Object.values(declared).flat())].filter(
    (name) => isName(name) && !KEYWORD.test(name),
  );
  let addGlobals;

  /** Those of the declared names that are global, and have been given a value. */
  function globalNames() {
    const ask = (name) => `try { if (typeof ${name} !== "undefined") __set.add("${name}") } catch {}`;
    addGlobals ??= real.eval(`(__set) => { ${declaredNames.map(ask).join("\n")}; return __set }`);
    return addGlobals(new Set());
  }

  /** The game's top-level variables, each as an expression that reads it, with its value. */
  function variables() {
    const found = new Map();
    const add = (name, file, value) => found.set(name, [...(found.get(name) ?? []), [file, value]]);
    const globals = globalNames();
    for (const file of new Set([...Object.keys(declared), ...modules.keys()])) {
      const names = modules.get(file)?.names ?? declared[file] ?? [];
      for (const name of modules.has(file) ? names : names.filter((one) => globals.has(one))) {
        const read = accessorIn((wanted) => readerOf(file, wanted), name);
        if (read) add(name, file, read());
      }
    }
    for (const name of Object.keys(window)) {
      if (builtIn.has(name) || found.has(name) || !isName(name)) continue;
      add(name, "", Object.getOwnPropertyDescriptor(window, name).value);
    }
    return [...found].flatMap(([name, places]) =>
      places.every(([, value]) => Object.is(value, places[0][1]))
        ? [{ path: name, name, value: places[0][1] }]
        : places.map(([file, value]) => ({
            path: `${modules.has(file) ? `module(${JSON.stringify(file)})` : "window"}.${name}`,
            name,
            value,
          })),
    );
  }

  return {
    add: (file, accessorOf, names) => void modules.set(file, { accessorOf, names }),
    compile: (expression) => compileBody(`return (${expression}\n);`),
    execute: (statement) => void compileBody(`${statement}\n`)(),
    variables,
  };
}

const isName = (word) => /^[\p{L}_$][\p{L}\d_$]*$/u.test(word);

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
