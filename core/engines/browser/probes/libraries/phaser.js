// Phaser 3's scenes and game objects.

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
    const along = (at, scroll, factor = 1, size) =>
      (at - scroll * factor - size / 2) * camera.zoom + size / 2;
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
      grounded:
        body?.blocked && body.world?.gravity.y + body.gravity?.y > 0
          ? body.blocked.down || body.touching.down
          : null,
    };
  }

  return () => {
    const all = phaserGame?.scene?.scenes?.filter(
      ({ sys }) => sys.settings.visible && sys.cameras?.main,
    );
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
