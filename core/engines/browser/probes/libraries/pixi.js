// The stage that PixiJS last rendered.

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
