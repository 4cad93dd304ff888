// Traces pictures, sounds and models back to the bytes that they were made from. A file is then
// known by its SHA-256, whatever name a build gave it.

function traceOrigins() {
  const fetchUnseen = real.fetch;
  const origins = new WeakMap();
  const byAddress = new Map();
  const slice = ArrayBuffer.prototype.slice;
  let count = 0;

  function origin(read) {
    let digest;
    const compute = async () => {
      const bytes = new Uint8Array(await crypto.subtle.digest("SHA-256", await read()));
      return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
    };
    return { id: ++count, digest: () => (digest ??= compute().catch(() => "")) };
  }

  function ofAddress(address) {
    if (!address || !/^(data:|blob:)/.test(address) && !address.startsWith(location.origin)) return undefined;
    if (!byAddress.has(address)) {
      byAddress.set(address, origin(async () => (await fetchUnseen(address)).arrayBuffer()));
    }
    return byAddress.get(address);
  }

  /** Of an element, a bitmap, a blob, a decoded sound, or bytes cut from a GLB. */
  function originOf(thing) {
    if (thing instanceof HTMLImageElement) return thing.naturalWidth ? ofAddress(thing.currentSrc) : undefined;
    if (thing instanceof HTMLMediaElement) return ofAddress(thing.currentSrc || thing.src);
    if (thing instanceof Blob && !origins.has(thing)) origins.set(thing, origin(() => thing.arrayBuffer()));
    return origins.get(thing);
  }

  const handedOn = (from) => (made) => (from && origins.set(made, from), made);
  wrap(URL, "createObjectURL", (original, blob) => {
    const address = original(blob);
    if (blob instanceof Blob) byAddress.set(address, originOf(blob));
    return address;
  });
  wrap(window, "createImageBitmap", (original, ...args) => original(...args).then(handedOn(originOf(args[0]))));
  wrap(BaseAudioContext.prototype, "decodeAudioData", (original, bytes, onDecoded, ...rest) => {
    // Decoding empties the buffer.
    const copy = bytes instanceof ArrayBuffer && bytes.byteLength && slice.call(bytes, 0);
    const keep = handedOn(copy && origin(() => copy));
    return original(bytes, (sound) => (keep(sound), onDecoded?.(sound)), ...rest.slice(0, 1));
  });
  wrap(ArrayBuffer.prototype, "slice", function (original, ...args) {
    const isModel = this.byteLength > 20 && new DataView(this).getUint32(0) === 0x676c5446;
    if (isModel && !origins.has(this)) origins.set(this, origin(() => this));
    return handedOn(origins.get(this))(original(...args));
  });

  return { originOf, ofAddress };
}

/** Returns the function that lists the origins of all that can be heard now. */
function watchSounds({ originOf }) {
  const QUIETEST = 0.001;
  const outputs = new WeakMap();
  const levels = new WeakMap();
  const sources = new Set();
  const elements = new Set();

  wrap(AudioNode.prototype, "connect", function (original, target, ...rest) {
    outputs.set(this, [...(outputs.get(this) ?? []), target]);
    return original(target, ...rest);
  });
  wrap(AudioNode.prototype, "disconnect", function (original, ...args) {
    original(...args);
    outputs.set(this, args[0] instanceof AudioNode ? outputs.get(this)?.filter((one) => one !== args[0]) : []);
  });
  // No sound is really rendered, so a level that was scheduled never shows in `value`.
  for (const name of ["setValueAtTime", "linearRampToValueAtTime", "exponentialRampToValueAtTime", "setTargetAtTime"]) {
    wrap(AudioParam.prototype, name, function (original, level, ...rest) {
      const result = original(level, ...rest);
      const old = name !== "setValueAtTime" || levels.get(this)?.later ? levelOf(this) : 0;
      levels.set(this, { level: Math.max(level, old), later: name !== "setValueAtTime" });
      return result;
    });
  }
  const { get, set } = Object.getOwnPropertyDescriptor(AudioParam.prototype, "value");
  redefine(AudioParam.prototype, "value", { get, set(level) { set.call(this, level); levels.delete(this); } });
  const levelOf = (parameter) => levels.get(parameter)?.level ?? parameter.value;

  function reaches(node, passed = new Set()) {
    if (node instanceof AudioDestinationNode) return true;
    if (passed.has(node) || (node instanceof GainNode && Math.abs(levelOf(node.gain)) < QUIETEST)) return false;
    return (outputs.get(node) ?? []).some((next) => reaches(next, passed.add(node)));
  }

  wrap(AudioBufferSourceNode.prototype, "start", function (original, ...args) {
    original(...args);
    sources.add(this);
    real.listen.call(this, "ended", () => sources.delete(this));
  });
  wrap(AudioScheduledSourceNode.prototype, "stop", function (original, when = 0) {
    original(when);
    if (when <= this.context.currentTime) sources.delete(this);
  });
  wrap(HTMLAudioElement.prototype, "play", function (original) {
    elements.add(this);
    return original();
  });

  return () => [
    ...[...sources].filter((one) => one.context.state === "running" && reaches(one)).map((one) => one.buffer),
    ...[...elements].filter((one) => !one.paused && !one.muted && !one.error && one.volume >= QUIETEST),
  ].map(originOf);
}
