// What a player could click: elements, text drawn on a canvas, and Phaser's game objects.

const POINTER_EVENTS = ["click", "mousedown", "mouseup", "pointerdown", "pointerup", "touchstart"];
const CONTROLS =
  "button, a[href], input:not([type=hidden]), textarea, select, summary, [role=button]";
const TEXT_FIELDS =
  "textarea, input:is(:not([type]), [type=text], [type=search], [type=email], [type=password], [type=number])";
const OUT_OF_USE = "canvas, :disabled, .disabled, [aria-disabled=true], [type=file]";
const MAX_ELEMENTS = 3000;

function watchListeners() {
  const types = new Set();
  const byTarget = new WeakMap();
  wrap(EventTarget.prototype, "addEventListener", function (original, type, listener, options) {
    const target = this ?? window;
    original(type, listener, options);
    types.add(type);
    byTarget.set(target, (byTarget.get(target) ?? new Set()).add(type));
  });
  const listensOn = (target, type) =>
    byTarget.get(target)?.has(type) || Boolean(target[`on${type}`]);
  const isHeard = (type, target) =>
    types.has(type) || [window, document, document.body, target].some((on) => on?.[`on${type}`]);
  return { listensOn, isHeard };
}

const isShown = (element) =>
  element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
  element.getBoundingClientRect().width > 0;
const tidy = (text) => `${text ?? ""}`.replace(/\s+/g, " ").trim();
const labelOf = (element) =>
  tidy(element.matches("input") ? element.value || element.placeholder : element.innerText) ||
  tidy(element.ariaLabel ?? element.alt ?? element.title);
const nameOf = (element) =>
  element.localName +
  (element.id ? `#${element.id}` : [...element.classList].map((name) => `.${name}`).join(""));

/** The shortest selector found that matches this element first. */
function selectorOf(element) {
  if (element === document.documentElement) return "html";
  const own = element.id ? `#${CSS.escape(element.id)}` : "";
  const classes = [...element.classList].map((name) => `.${CSS.escape(name)}`);
  const unique = [own, ...classes].find((selector) => {
    return selector && document.querySelectorAll(selector).length === 1;
  });
  const parent = element.parentElement;
  const place = `:nth-child(${[...parent.children].indexOf(element) + 1})`;
  return unique ?? `${parent === document.body ? "body" : selectorOf(parent)} > ${place}`;
}

function onCanvas({ canvas, x, y, ...rest }) {
  const box = canvas.getBoundingClientRect();
  const [across, down] = [box.width / canvas.width, box.height / canvas.height];
  return { ...rest, element: canvas, x: box.x + x * across, y: box.y + y * down };
}

function phaserObjects() {
  const game = phaserGame;
  const found = [];
  function visit(object, camera) {
    if (!object.visible || object.alpha === 0) return;
    object.list?.forEach((child) => visit(child, camera));
    const text = typeof object.text === "string" ? object.text : "";
    if (!object.getBounds || !(text || object.name || object.input?.enabled)) return;
    const { centerX, centerY } = object.getBounds();
    const along = (at, scroll, factor, size) =>
      (at - scroll * factor - size / 2) * camera.zoom + size / 2;
    const x = camera.x + along(centerX, camera.scrollX, object.scrollFactorX ?? 1, camera.width);
    const y = camera.y + along(centerY, camera.scrollY, object.scrollFactorY ?? 1, camera.height);
    found.push({ text, name: object.name, live: object.input?.enabled, canvas: game.canvas, x, y });
  }
  for (const scene of game?.scene?.getScenes?.(true) ?? []) {
    scene.sys.displayList.list.forEach((object) => visit(object, scene.sys.cameras.main));
  }
  return found;
}

function makeControls(listeners, canvases) {
  const drawn = () => [...phaserObjects(), ...canvases.drawnTexts()].map(onCanvas);
  const everything = () =>
    [...(document.body?.querySelectorAll("*") ?? [])].slice(0, MAX_ELEMENTS);

  function pointIn(element, across, down) {
    const { x, y, width, height } = element.getBoundingClientRect();
    return { element, x: x + (width * across) / 100, y: y + (height * down) / 100 };
  }

  const middleOf = (element) => pointIn(element, 50, 50);

  const isInView = ({ x, y }) => x >= 0 && y >= 0 && x < innerWidth && y < innerHeight;

  /** The element that would get the click instead, if any. */
  function coverOf({ element, x, y }) {
    const top = document.elementFromPoint(x, y);
    const reaches = element.contains(top) || top?.closest("label")?.control === element;
    const isLabel = top?.contains(element) && !element.matches(CONTROLS);
    return reaches || isLabel ? null : top;
  }

  function selected(selector) {
    try {
      return [...document.querySelectorAll(selector)];
    } catch {
      return [];
    }
  }

  function candidates(target) {
    const [, selector, across, down] = target.match(/^(.+)@(-?[\d.]+)%, ?(-?[\d.]+)%$/) ?? [];
    if (selector) {
      const places = selected(selector)
        .filter(isShown)
        .map((one) => pointIn(one, across, down));
      return { places, hidden: selected(selector).length > 0, exact: true };
    }
    const wanted = tidy(target).toLowerCase();
    const says = (text) => tidy(text).toLowerCase() === wanted;
    const labelled = everything().filter((element) => isShown(element) && says(labelOf(element)));
    const innermost = labelled.filter((a) => !labelled.some((b) => a !== b && a.contains(b)));
    innermost.sort((a, b) => !a.closest(CONTROLS) - !b.closest(CONTROLS));
    const named = [...selected(target), ...selected(`#${CSS.escape(target)}`)];
    const places = [
      ...innermost.map(middleOf),
      ...drawn().filter((item) => says(item.text) || item.name === target),
      ...named.filter(isShown).map(middleOf),
    ];
    return { places, hidden: named.length > 0 };
  }

  /** Where to click for a selector, an id, visible text or a Phaser name; or why not. */
  function locate(target) {
    const { places, hidden, exact } = candidates(target);
    if (exact && places.length) return { x: places[0].x, y: places[0].y };
    let problem = hidden ? "is not visible" : "";
    for (let place of places) {
      if (!isInView(place) && place.element.localName !== "canvas") {
        place.element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
        place = middleOf(place.element);
      }
      const cover = isInView(place) && coverOf(place);
      if (cover === false) problem = "is outside the window";
      else if (cover) problem = `is covered by ${nameOf(cover)}`;
      else if (place.element.closest(":disabled")) problem = "is disabled";
      else return { x: place.x, y: place.y };
    }
    return {
      problem,
      labels: list()
        .map((control) => control.label)
        .filter(Boolean),
    };
  }

  /** To another site, or to a file that is no page, from which play could not go on. */
  const leadsAway = ({ host, pathname }) =>
    host && (host !== location.host || /\.(?!html?$)\w+$/i.test(pathname));

  function isControl(element) {
    if (element.matches(OUT_OF_USE)) return false;
    if (element.matches("a[href]") && leadsAway(element)) return false;
    if (element.matches(CONTROLS)) return true;
    if (POINTER_EVENTS.some((type) => listeners.listensOn(element, type))) return true;
    const points = (one) => getComputedStyle(one).cursor === "pointer";
    return points(element) && !points(element.parentElement);
  }

  /** Links to one page are likely to do much the same, and so are other controls side by side. */
  const groupOf = (element) =>
    (element.matches("a:not([href^='#'])") && element.pathname) ||
    selectorOf(element.parentElement);

  /** Everything that looks clickable now, each with a `target` that `locate` finds again. */
  function list() {
    const elements = everything().filter((element) => isControl(element) && isShown(element));
    const places = elements.map(middleOf).filter((place) => !isInView(place) || !coverOf(place));
    const controls = places.map(({ element }) => ({
      target: selectorOf(element),
      group: groupOf(element),
      label: labelOf(element).slice(0, 40),
      field: element.matches(TEXT_FIELDS),
      number: element.type === "number",
    }));
    for (const item of drawn().filter((place) => isInView(place) && !coverOf(place))) {
      const label = tidy(item.text || item.name).slice(0, 40);
      // Numbers are scores, and a new one in each frame would look like a new button.
      if (item.live || /^\D+$/.test(label)) {
        const target = [Math.round(item.x), Math.round(item.y)];
        controls.push({ target, group: label, label, drawn: true });
      }
    }
    return controls;
  }

  /** The part of the window in which the game is. */
  function stage() {
    const boxes = selected("canvas")
      .filter(isShown)
      .map((canvas) => canvas.getBoundingClientRect());
    const [box] = boxes.sort((a, b) => b.width * b.height - a.width * a.height);
    const { left, top, right, bottom } = box ?? document.documentElement.getBoundingClientRect();
    const limits = [innerWidth - 1, innerHeight - 1];
    return [left, top, right, bottom].map((at, n) =>
      Math.round(Math.min(Math.max(at, 0), limits[n % 2])),
    );
  }

  const text = () =>
    [document.body?.innerText, ...drawn().map((item) => item.text)].map(tidy).join(" ").trim();
  const countShown = () => everything().filter(isShown).length;

  return { locate, list, stage, text, countShown };
}
