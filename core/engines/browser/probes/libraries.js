// What the well-known libraries know of a game. Each watcher in libraries/ returns a function that
// gives their `view`, or nothing if the game does not use that library:
//   { canvas, size, scene, paused, roots, objects }
// `objects` are those that are not hidden, each { object, name, position, box, text, live, kind }.
// A box is measured in `size`, which stands for the whole canvas. `live` ones hear the pointer.
// `roots` hold the game's own variables, where no top-level name may lead to them.

const MAX_OBJECTS = 1000;

/** Few libraries announce their objects, but each sets some field that no other code has. */
function onFirstSet(field, notice) {
  redefine(Object.prototype, field, {
    set(value) {
      redefine(this, field, { value, writable: true, enumerable: true });
      notice(this);
    },
  });
}

/** Depth first, leaving out what is hidden with all that is in it. */
function descendants(objects, childrenOf, isHidden, found = []) {
  for (const object of objects ?? []) {
    if (found.length >= MAX_OBJECTS || isHidden(object)) continue;
    found.push(object);
    descendants(childrenOf(object), childrenOf, isHidden, found);
  }
  return found;
}

/** The box of a point in clip space, in a canvas of size [2, 2]. */
const projected = ({ x, y, z }) => ({
  x: Math.abs(z) > 1 ? -9 : x + 1,
  y: 1 - y,
  width: 0,
  height: 0,
});

const textIn = (holder) => (typeof holder?.text === "string" ? holder.text : "");

/** Returns the function that tells of all that is on canvases, with boxes in the window. */
function watchLibraries(clock, variables) {
  const textsOn = watchCanvasText(clock);
  const watchers = [
    watchPhaser(),
    watchPixi(),
    watchExcalibur(),
    watchThree(clock, textsOn),
    watchBabylon(textsOn),
    watchKaplay(variables),
  ];

  function inWindow({ canvas, size = [canvas.width, canvas.height], inWindow, objects }) {
    const frame = canvas.getBoundingClientRect();
    const [across, down] = [frame.width / size[0], frame.height / size[1]];
    const moved = ({ x, y, width, height }) => ({
      x: frame.x + x * across,
      y: frame.y + y * down,
      width: width * across,
      height: height * down,
    });
    return objects.map((one) => ({
      ...one,
      element: canvas,
      frame,
      box: inWindow ? one.box : one.box && moved(one.box),
    }));
  }

  function viewOf(watcher) {
    try {
      return watcher();
    } catch {
      return undefined; // A version of the library that keeps things elsewhere.
    }
  }

  return () => {
    const views = watchers
      .map(viewOf)
      .filter((view) => view?.canvas?.isConnected && isShown(view.canvas));
    const others = [...document.querySelectorAll("canvas")]
      .filter((canvas) => isShown(canvas) && !views.some((view) => view.canvas === canvas))
      .map((canvas) => ({
        canvas,
        objects: textsOn(canvas).map((one) => ({ ...one, mayBeLive: true })),
      }));
    return { ...views[0], objects: [...views, ...others].flatMap(inWindow) };
  };
}

/** Like `shareInReach`, for a box on a canvas. */
function shareOnCanvas({ box, frame, element }) {
  const inReach = shareInReach(box, element);
  return AXES.map(([start, size], axis) => {
    const inside =
      Math.min(box[start] + box[size], frame[start] + frame[size]) -
      Math.max(box[start], frame[start]);
    return Math.min(inReach[axis], inside < 0 ? 0 : box[size] ? inside / box[size] : 1);
  });
}
