// The actors of Excalibur's current scene.

function watchExcalibur() {
  const textOf = (graphic) =>
    textIn(graphic) ||
    (graphic?.members ?? [])
      .map((one) => textOf(one.graphic ?? one))
      .join(" ")
      .trim();

  function describe(actor, { screen }) {
    const { graphics, transform, body } = actor;
    const isOnScreen = (one) =>
      one && (one.transform?.coordPlane === "screen" || isOnScreen(one.parent));
    const seen = (point) => {
      const at = transform.get().apply(Object.assign(actor.pos.clone(), point));
      const page = isOnScreen(actor)
        ? screen.screenToPageCoordinates(at.add(screen.contentArea.topLeft))
        : screen.worldToPageCoordinates(at);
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
      !(graphics && transform && pos) ||
      !(graphics.isVisible ?? graphics.visible) ||
      !graphics.opacity;
    const actors = engine.currentScene.entities.filter((entity) => !entity.parent);
    return {
      canvas: engine.canvas,
      inWindow: true,
      scene: engine.currentSceneName,
      paused: !engine.isRunning(),
      roots: [
        {
          path: "scene()",
          value: engine.currentScene,
          ignored: ["engine", "input", "world", "camera"],
        },
      ],
      objects: descendants(actors, (actor) => actor.children, isHidden).map((actor) =>
        describe(actor, engine),
      ),
    };
  };
}
