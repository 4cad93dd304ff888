// Puts together the host's `Observation`. It calls none of the game's code, and changes nothing.

const [MAX_TEXTS, MAX_WIDGETS, MAX_PLACED, MAX_VALUES] = [150, 150, 200, 200];
const LONGEST_TEXT = 300;
const KEY_EVENTS = ["keydown", "keyup", "keypress"];
const MOVED_ELEMENTS = "[style*=left], [style*=top], [style*=translate]";

function makeObserver(clock, listeners, controls, drawn, variables, { words, constants }) {
  // GAME may well be the state of the game, and TILE_SIZES is a table.
  const isConstant = ({ name }) => constants.has(name) || /^[A-Z\d]+_[A-Z\d_]+$/.test(name);
  const rounded = (number) => (Number.isFinite(number) ? Math.round(number * 1000) / 1000 : null);
  const boxed = ({ x, y, width, height }) => {
    const numbers = [x, y, width, height].map(rounded);
    return numbers.includes(null) ? null : numbers;
  };

  function numbered(items) {
    const counts = new Map();
    return items.map((item) => {
      const count = counts.set(item.name, (counts.get(item.name) ?? 0) + 1).get(item.name);
      return count > 1 ? { ...item, name: `${item.name} #${count}` } : item;
    });
  }

  function things(view, { paths, placed }) {
    const touches = ({ box, frame }) =>
      AXES.every(
        ([start, size]) =>
          box[start] + box[size] >= frame[start] && box[start] <= frame[start] + frame[size],
      );
    const ofLibrary = view.objects
      .filter(({ position }) => position?.every((one) => typeof one === "number"))
      .map((one) => ({
        name: paths.get(one.object) ?? `${one.name}`,
        position: one.position,
        kind: one.kind ?? "other",
        grounded: one.grounded ?? null,
        on_screen: !one.box || touches(one),
        box: one.box && touches(one) ? boxed(one.box) : null,
      }));
    const elements = [...document.querySelectorAll(MOVED_ELEMENTS)]
      .slice(0, MAX_PLACED)
      .filter((element) => element.localName !== "canvas" && isShown(element))
      .map((element) => {
        const box = element.getBoundingClientRect();
        const name = element.id ? `#${element.id}` : nameOf(element).split(".", 2).join(".");
        return { name, position: [box.x + scrollX, box.y + scrollY], box: boxed(box) };
      });
    const [leading, scenery] = [true, false].map((wanted) =>
      ofLibrary.filter((one) => (one.kind !== "other") === wanted),
    );
    return numbered([...leading, ...placed, ...scenery, ...elements]).map((one) => ({
      ...one,
      position: one.position.map(rounded),
    }));
  }

  /** The part of the largest canvas that is in the window. */
  function stage() {
    const boxes = [...document.querySelectorAll("canvas")]
      .filter(isShown)
      .map((one) => one.getBoundingClientRect());
    const [box] = boxes.sort((a, b) => b.width * b.height - a.width * a.height);
    const within = (at, length) => Math.min(Math.max(at, 0), length - 1);
    return (
      box &&
      boxed(
        boxAround(
          cornersOf(box).map(({ x, y }) => ({
            x: within(x, innerWidth),
            y: within(y, innerHeight),
          })),
        ),
      )
    );
  }

  function gestures(hears) {
    const moves = hears("mousemove", "pointermove");
    const all = {
      click: hears("click", "mousedown", "mouseup", "pointerdown", "pointerup"),
      tap: hears("touchstart", "touchend"),
      move: moves,
      drag: moves && hears("mousedown", "pointerdown"),
      swipe: hears("touchmove", "touchend") && hears("touchstart"),
      look: moves && Boolean(document.pointerLockElement),
      axis: words.has("getGamepads") || words.has("gamepad"),
    };
    return Object.keys(all).filter((name) => all[name]);
  }

  return () => {
    const [view, elements] = [drawn(), allElements()];
    const canvases = [undefined, ...document.querySelectorAll("canvas")];
    const hears = (...types) =>
      types.some((type) => canvases.some((one) => listeners.isHeard(type, one)));
    const own = variables().filter((one) => words.has(one.name) && !isConstant(one));
    const walked = walkVariables([...own, ...(view.roots ?? [])], words, view);
    const texts = controls.texts(view.objects).filter(isLegible);
    let omitted = 0;
    const first = (count, items) => (
      (omitted += Math.max(0, items.length - count)),
      items.slice(0, count)
    );
    return {
      scene: view.scene || decodeURI(location.pathname).slice(1),
      window: [innerWidth, innerHeight],
      stage: stage(),
      paused: Boolean(view.paused),
      texts: first(MAX_TEXTS, texts).map((one) => ({
        text: one.text.slice(0, LONGEST_TEXT),
        name: one.frame ? `${one.name ?? "canvas"}` : selectorOf(one.element),
        box: boxed(one.box),
        clipped: isClipped(one),
      })),
      widgets: numbered(first(MAX_WIDGETS, controls.widgets(view.objects, texts))).map((one) => ({
        ...one,
        name: `${one.name}`,
        box: boxed(one.box),
      })),
      hearsKeys: hears(...KEY_EVENTS),
      gestures: gestures(hears),
      things: first(MAX_PLACED, things(view, walked)),
      values: Object.fromEntries(
        first(MAX_VALUES, walked.values).map(([path, value]) => [
          path,
          typeof value === "number" && !Number.isFinite(value) ? null : value,
        ]),
      ),
      counts: {
        nodes:
          document.getElementsByTagName("*").length +
          view.objects.filter((one) => one.object).length,
        shown: elements.filter(isStyledVisible).length + view.objects.length,
        listeners: [window, document, document.body, ...elements].reduce(
          (sum, one) => sum + listeners.countOn(one),
          0,
        ),
        ...clock.counts(),
      },
      omitted,
    };
  };
}
