// Babylon.js's meshes, and the controls of its GUI.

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
      text: picture
        ? textsOn(picture)
            .map(({ text }) => text)
            .join(" ")
        : "",
      live: mesh.actionManager?.hasPickTriggers,
      kind: mesh.physicsBody || mesh.physicsImpostor ? "body" : "other",
    };
  }

  function describeControls(texture) {
    const [across, down] = [2 / texture.getSize().width, 2 / texture.getSize().height];
    const isHidden = (control) => !control.isVisible || !control.alpha;
    return descendants(texture.rootContainer.children, (control) => control.children, isHidden).map(
      (control) => {
        const { left, top, width, height } = control._currentMeasure;
        const events = [
          control.onPointerClickObservable,
          control.onPointerUpObservable,
          control.onPointerDownObservable,
        ];
        return {
          object: control,
          name: control.name || control.typeName,
          isNamed: Boolean(control.name),
          box: { x: left * across, y: top * down, width: width * across, height: height * down },
          text: textIn(control),
          live: control.isEnabled && events.some((event) => event.hasObservers()),
        };
      },
    );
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
        {
          object: scene.activeCamera,
          name: scene.activeCamera.name,
          position: scene.activeCamera.position.asArray(),
          kind: "camera",
        },
        ...descendants(scene.meshes, () => [], isHidden).map((mesh) => describeMesh(mesh, scene)),
        ...(scene.layers ?? [])
          .filter((layer) => layer.isEnabled && layer.texture?.rootContainer)
          .flatMap((layer) => describeControls(layer.texture)),
      ]),
    };
  };
}
