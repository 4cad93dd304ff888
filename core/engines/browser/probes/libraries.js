// What the well-known libraries know of a game. Each watcher returns a function that gives their
// `view`, or nothing if the game does not use that library:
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

const textIn = (holder) => (typeof holder?.text === "string" ? holder.text : "");

let phaserGame;

function watchPhaser() {
  // Each game binds a method to itself as it starts.
  const bind = Function.prototype.bind;
  Function.prototype.bind = function (self, ...args) {
    const owns = (name) => Object.hasOwn(self, name);
    if (self && ["isBooted", "scene", "loop", "canvas"].every(owns)) phaserGame = self;
    return Reflect.apply(bind, this, [self, ...args]);
  };

  function describe(object, camera) {
    const along = (at, scroll, factor = 1, size) => (at - scroll * factor - size / 2) * camera.zoom + size / 2;
    const seen = ({ x, y }) => ({
      x: camera.x + along(x, camera.scrollX, object.scrollFactorX, camera.width),
      y: camera.y + along(y, camera.scrollY, object.scrollFactorY, camera.height),
    });
    const { body, texture } = object;
    const picture = !textIn(object) && texture?.key?.length < 30 && texture.key;
    return {
      object,
      name: object.name || picture || object.type,
      isNamed: Boolean(object.name),
      position: [object.x, object.y],
      box: object.getBounds && boxAround(cornersOf(object.getBounds()).map(seen)),
      text: textIn(object),
      live: object.input?.enabled,
      kind: body && body.moves !== false && !body.isStatic && !body.physicsType ? "body" : "other",
      grounded: body?.blocked && body.world?.gravity.y + body.gravity?.y > 0 ? body.blocked.down || body.touching.down : null,
    };
  }

  return () => {
    const all = phaserGame?.scene?.scenes?.filter(({ sys }) => sys.settings.visible && sys.cameras?.main);
    if (!all) return;
    const keyOf = (scene) => scene.sys.settings.key;
    const running = all.filter(({ sys }) => sys.settings.active);
    const isHidden = (object) => !object.visible || object.alpha === 0;
    return {
      canvas: phaserGame.canvas,
      scene: running.map(keyOf).join(" + "),
      paused: phaserGame.isPaused || all.some(({ sys }) => sys.isPaused?.()),
      roots: all.map((scene) => ({
        path: `scene(${JSON.stringify(keyOf(scene))})`,
        value: scene,
        ignored: Object.values(scene.sys.settings.map),
      })),
      objects: all.flatMap(({ sys }) =>
        descendants(sys.displayList.list, (object) => object.list, isHidden)
          .map((object) => describe(object, sys.cameras.main))
          .map((one) => ({ ...one, live: one.live && sys.settings.active })),
      ),
    };
  };
}

function watchPixi() {
  let renderer;
  onFirstSet("_lastObjectRendered", (found) => (renderer = found));
  onFirstSet("lastObjectRendered", (system) => (renderer = system.renderer));
  const isLive = (object) => object.interactive || ["static", "dynamic"].includes(object.eventMode);

  return () => {
    const stage = renderer?.lastObjectRendered ?? renderer?._lastObjectRendered;
    if (!stage?.children) return;
    const isHidden = (object) => !object.visible || object.renderable === false || !object.alpha;
    return {
      canvas: renderer.canvas ?? renderer.view,
      size: [renderer.screen.width, renderer.screen.height],
      objects: descendants(stage.children, (object) => object.children, isHidden).map((object) => {
        const name = "label" in object ? object.label : object.name;
        const { x, y, width, height } = object.getBounds(true);
        return {
          object,
          name: typeof name === "string" && name ? name : object.constructor.name,
          isNamed: typeof name === "string",
          position: [object.x, object.y],
          box: { x, y, width, height },
          text: textIn(object),
          live: isLive(object),
        };
      }),
    };
  };
}

/** KAPLAY, and Kaboom before it. Its functions are global, or in a variable of the game's. */
function watchKaplay(variables) {
  const isContext = (value) => ["onKeyPress", "loadSprite", "toScreen"].every((name) => Object.hasOwn(value, name));
  let k;

  function describe(object) {
    const isFixed = (one) => one && (one.fixed || isFixed(one.parent));
    const seen = (point) => (isFixed(object) ? point : k.toScreen(point));
    const tags = object.tags?.filter((tag) => tag !== "*" && !object.c(tag)) ?? [];
    let box;
    if (object.renderArea && object.transform) {
      const { pos, width, height } = object.renderArea().bbox();
      const anchor = object.anchor ?? "topleft";
      const side = (low, high) => (anchor.includes(low) ? -1 : anchor.includes(high) ? 1 : 0);
      const [across, down] = anchor.includes ? [side("left", "right"), side("top", "bot")] : [anchor.x, anchor.y];
      const local = { x: pos.x - ((across + 1) * width) / 2, y: pos.y - ((down + 1) * height) / 2, width, height };
      const move = object.transform.multVec2 ?? object.transform.transform;
      box = boxAround(cornersOf(local).map(({ x, y }) => seen(move.call(object.transform, k.vec2(x, y)))));
    }
    const hasBody = object.isGrounded && !object.isStatic;
    return {
      object,
      name: tags[0] ?? (typeof object.sprite === "string" ? object.sprite : "object"),
      isNamed: tags.length > 0,
      position: object.pos && [object.pos.x, object.pos.y],
      box,
      // Styles are written as [name]text[/name].
      text: textIn(object).replace(/\[(\w+)\](.*?)\[\/\1\]/gs, "$2"),
      // Its listeners are kept out of reach, so anything with an area may have one.
      mayBeLive: Boolean(object.area) && !object.isGrounded,
      kind: hasBody ? "body" : object.area && !object.isGrounded ? "trigger" : "other",
      grounded: hasBody && k.getGravity() ? object.isGrounded() : null,
    };
  }

  return () => {
    if (!document.querySelector("canvas")) return;
    k ??= [window, ...variables().map(({ value }) => value)].find((value) => value && isContext(value));
    if (!k) return;
    const isHidden = (object) => object.hidden || object.opacity === 0;
    return {
      canvas: k.canvas,
      size: [k.width(), k.height()],
      scene: k.getSceneName?.() ?? "",
      paused: k.debug.paused,
      context: k,
      objects: descendants(k.get("*"), (object) => object.children, isHidden).map(describe),
    };
  };
}

function watchExcalibur() {
  const textOf = (graphic) => textIn(graphic) || (graphic?.members ?? []).map((one) => textOf(one.graphic ?? one)).join(" ").trim();

  function describe(actor, { screen }) {
    const { graphics, transform, body } = actor;
    const isOnScreen = (one) => one && (one.transform?.coordPlane === "screen" || isOnScreen(one.parent));
    const seen = (point) => {
      const at = transform.get().apply(Object.assign(actor.pos.clone(), point));
      const page = isOnScreen(actor) ? screen.screenToPageCoordinates(at.add(screen.contentArea.topLeft)) : screen.worldToPageCoordinates(at);
      return { x: page.x - scrollX, y: page.y - scrollY };
    };
    const { left, top, width, height } = graphics.localBounds;
    const heard = (type) => actor.events?._listeners?.[type]?.length;
    const isNamed = !/^(anonymous|Entity#\d+|Actor#\d+)?$/.test(actor.name ?? "");
    return {
      object: actor,
      name: isNamed ? actor.name : actor.constructor.name,
      isNamed,
      position: [actor.pos.x, actor.pos.y],
      box: boxAround(cornersOf({ x: left, y: top, width, height }).map(seen)),
      text: textOf(graphics.current),
      live: ["pointerdown", "pointerup"].some(heard),
      kind: actor.collider?.get() && { Active: "body", Passive: "trigger" }[body?.collisionType],
    };
  }

  return () => {
    // It offers itself to its browser extension.
    const engine = window.___EXCALIBUR_DEVTOOL;
    if (!engine?.currentScene) return;
    const isHidden = ({ graphics, transform, pos }) =>
      !(graphics && transform && pos) || !(graphics.isVisible ?? graphics.visible) || !graphics.opacity;
    const actors = engine.currentScene.entities.filter((entity) => !entity.parent);
    return {
      canvas: engine.canvas,
      inWindow: true,
      scene: engine.currentSceneName,
      paused: !engine.isRunning(),
      roots: [{ path: "scene()", value: engine.currentScene, ignored: ["engine", "input", "world", "camera"] }],
      objects: descendants(actors, (actor) => actor.children, isHidden).map((actor) => describe(actor, engine)),
    };
  };
}

/** three.js announces its renderers to this name, for browser extensions. */
function onThreeRender(notice) {
  window.__THREE_DEVTOOLS__ ??= new EventTarget();
  real.listen.call(window.__THREE_DEVTOOLS__, "observe", ({ detail: renderer }) => {
    if (!renderer?.domElement) return;
    wrap(renderer, "render", (original, scene, camera) => {
      const result = original(scene, camera);
      notice(renderer, scene, camera);
      return result;
    });
  });
}

/** The box of a point in clip space, in a canvas of size [2, 2]. */
const projected = ({ x, y, z }) => ({ x: Math.abs(z) > 1 ? -9 : x + 1, y: 1 - y, width: 0, height: 0 });

function watchThree(clock, textsOn) {
  let [scenes, frame, canvas] = [new Map(), 0, null];
  onThreeRender((renderer, scene, camera) => {
    if (!scene.isScene) return;
    if (frame !== clock.frames()) [scenes, frame] = [new Map(), clock.frames()];
    scenes.set(scene, camera);
    canvas = renderer.domElement;
  });

  // A TextGeometry keeps only the shapes that a font made of its text.
  const spelt = new WeakMap();
  onFirstSet("isFont", (font) =>
    wrap(font, "generateShapes", (original, text, ...rest) => {
      const shapes = original(text, ...rest);
      spelt.set(shapes, `${text}`);
      return shapes;
    }),
  );

  function describe(object, camera) {
    const place = camera.position.clone().setFromMatrixPosition(object.matrixWorld);
    const pictures = [object.material ?? []].flat().map((material) => material.map?.image);
    const written = pictures.flatMap((picture) => (picture ? textsOn(picture) : []));
    return {
      object,
      name: object.name || object.type,
      isNamed: Boolean(object.name),
      position: place.toArray(),
      box: object.isCamera ? undefined : projected(place.project(camera)),
      text: textIn(object) || spelt.get(object.geometry?.parameters?.shapes) || written.map(({ text }) => text).join(" "),
      kind: object.isCamera ? "camera" : "other",
    };
  }

  const isHidden = (object) => !object.visible || object.isLight || object.isBone;
  return () =>
    canvas && {
      canvas,
      size: [2, 2],
      objects: [...scenes].flatMap(([scene, camera]) =>
        [...new Set([camera, ...descendants(scene.children, (one) => one.children, isHidden)])].map((object) => describe(object, camera)),
      ),
    };
}

function watchBabylon(textsOn) {
  const engines = [];
  onFirstSet("_activeRenderLoops", (engine) => engines.push(engine));

  function describeMesh(mesh, scene) {
    const place = mesh._worldMatrix.getTranslation();
    const picture = (mesh.material?.diffuseTexture ?? mesh.material?.emissiveTexture)?._canvas;
    const view = scene._transformMatrix;
    return {
      object: mesh,
      name: mesh.name,
      isNamed: true,
      position: place.asArray(),
      box: projected(place.constructor.TransformCoordinates(place, view)),
      text: picture ? textsOn(picture).map(({ text }) => text).join(" ") : "",
      live: mesh.actionManager?.hasPickTriggers,
      kind: mesh.physicsBody || mesh.physicsImpostor ? "body" : "other",
    };
  }

  function describeControls(texture) {
    const [across, down] = [2 / texture.getSize().width, 2 / texture.getSize().height];
    const isHidden = (control) => !control.isVisible || !control.alpha;
    return descendants(texture.rootContainer.children, (control) => control.children, isHidden).map((control) => {
      const { left, top, width, height } = control._currentMeasure;
      const events = [control.onPointerClickObservable, control.onPointerUpObservable, control.onPointerDownObservable];
      return {
        object: control,
        name: control.name || control.typeName,
        isNamed: Boolean(control.name),
        box: { x: left * across, y: top * down, width: width * across, height: height * down },
        text: textIn(control),
        live: control.isEnabled && events.some((event) => event.hasObservers()),
      };
    });
  }

  return () => {
    const engine = engines.findLast((one) => one.getRenderingCanvas?.()?.isConnected);
    // Of several scenes, the game renders those that it wants seen.
    const scenes = engine?.scenes.filter((scene) => scene.activeCamera && scene.getFrameId());
    if (!scenes) return;
    const isHidden = (mesh) => !mesh.isVisible || !mesh.isEnabled() || mesh.visibility === 0;
    return {
      canvas: engine.getRenderingCanvas(),
      size: [2, 2],
      objects: scenes.flatMap((scene) => [
        { object: scene.activeCamera, name: scene.activeCamera.name, position: scene.activeCamera.position.asArray(), kind: "camera" },
        ...descendants(scene.meshes, () => [], isHidden).map((mesh) => describeMesh(mesh, scene)),
        ...(scene.layers ?? []).filter((layer) => layer.isEnabled && layer.texture?.rootContainer).flatMap((layer) => describeControls(layer.texture)),
      ]),
    };
  };
}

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
    return objects.map((one) => ({ ...one, element: canvas, frame, box: inWindow ? one.box : one.box && moved(one.box) }));
  }

  function viewOf(watcher) {
    try {
      return watcher();
    } catch {
      return undefined; // A version of the library that keeps things elsewhere.
    }
  }

  return () => {
    const views = watchers.map(viewOf).filter((view) => view?.canvas?.isConnected && isShown(view.canvas));
    const others = [...document.querySelectorAll("canvas")]
      .filter((canvas) => isShown(canvas) && !views.some((view) => view.canvas === canvas))
      .map((canvas) => ({ canvas, objects: textsOn(canvas).map((one) => ({ ...one, mayBeLive: true })) }));
    return { ...views[0], objects: [...views, ...others].flatMap(inWindow) };
  };
}

/** Like `shareInReach`, for a box on a canvas. */
function shareOnCanvas({ box, frame, element }) {
  const inReach = shareInReach(box, element);
  return AXES.map(([start, size], axis) => {
    const inside = Math.min(box[start] + box[size], frame[start] + frame[size]) - Math.max(box[start], frame[start]);
    return Math.min(inReach[axis], inside < 0 ? 0 : box[size] ? inside / box[size] : 1);
  });
}
