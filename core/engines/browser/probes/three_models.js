// What a three.js game renders, and the clips that it plays.

function watchThreeModels({ originOf }) {
  const mixers = new Set();
  const times = new WeakMap();
  let [pieces, rendered, used] = [[], [], false];

  onThreeRender((renderer, scene, camera) => {
    used = true;
    if (!isOnScreen(renderer.domElement)) return;
    addPicture(scene.background, { x: 0, y: 0, width: 1, height: 1 });
    scene.traverseVisible((object) => look(object, camera));
  });
  onFirstSet("_nActiveActions", (mixer) => mixers.add(mixer));

  function addPicture(texture, box) {
    const origin = texture?.isTexture && originOf(texture.image);
    if (!origin) return;
    const [, , width, height] = wholeOf(texture.image);
    const { offset, repeat } = texture;
    const top = texture.flipY ? 1 - offset.y - repeat.y : offset.y;
    rendered.push({ origin, box, part: [offset.x * width, top * height, repeat.x * width, repeat.y * height] });
  }

  function look(object, camera) {
    const { geometry } = object;
    const materials = [object.material ?? []].flat().filter((one) => one.visible && one.opacity >= FAINTEST);
    if (!geometry?.attributes.position || !materials.length || !object.layers.test(camera.layers)) return;
    if (!geometry.boundingSphere) geometry.computeBoundingSphere();
    const sphere = (object.boundingSphere ?? geometry.boundingSphere).clone().applyMatrix4(object.matrixWorld);
    if (sphere.radius < 1e-4 || !isInFrustum(sphere, camera)) return;
    const { x, y } = sphere.center.clone().project(camera);
    for (const { map } of materials) addPicture(map, { x: x * 500, y: y * 500, width: 50, height: 50 });
    const { position } = geometry.attributes;
    rendered.push({ origin: originOf((position.data ?? position).array.buffer) });
  }

  function isInFrustum({ center, radius }, camera) {
    const { elements } = camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse);
    return [0, 1, 2].every((axis) =>
      [1, -1].every((side) => {
        const [a, b, c, d] = [0, 4, 8, 12].map((column) => elements[column + 3] + side * elements[column + axis]);
        return a * center.x + b * center.y + c * center.z + d >= -radius * Math.hypot(a, b, c);
      }),
    );
  }

  return {
    isUsed: () => used,
    pieces() {
      [pieces, rendered] = [rendered, []];
      return pieces;
    },
    /** How far each clip has advanced since the last call, if its model is among the pieces. */
    clips() {
      const actions = [...mixers].flatMap((mixer) => mixer._actions.slice(0, mixer._nActiveActions));
      return actions.flatMap((action) => {
        const seconds = Math.abs(action.time - (times.get(action) ?? action.time));
        times.set(action, action.time);
        const clip = action.getClip();
        const origin = clip.tracks.map((track) => originOf(track.times.buffer) ?? originOf(track.values.buffer)).find(Boolean);
        const seen = origin && action.getEffectiveWeight() > 0 && pieces.some((piece) => piece.origin === origin);
        return seen && seconds ? [{ origin, name: clip.name, seconds }] : [];
      });
    },
  };
}
