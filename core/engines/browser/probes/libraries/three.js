// The scenes that three.js last rendered.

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
      text:
        textIn(object) ||
        spelt.get(object.geometry?.parameters?.shapes) ||
        written.map(({ text }) => text).join(" "),
      kind: object.isCamera ? "camera" : "other",
    };
  }

  const isHidden = (object) => !object.visible || object.isLight || object.isBone;
  return () =>
    canvas && {
      canvas,
      size: [2, 2],
      objects: [...scenes].flatMap(([scene, camera]) =>
        [...new Set([camera, ...descendants(scene.children, (one) => one.children, isHidden)])].map(
          (object) => describe(object, camera),
        ),
      ),
    };
}
