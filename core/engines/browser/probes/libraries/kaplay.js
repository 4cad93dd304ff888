// KAPLAY's game objects.

/** KAPLAY, and Kaboom before it. Its functions are global, or in a variable of the game's. */
function watchKaplay(variables) {
  const isContext = (value) =>
    ["onKeyPress", "loadSprite", "toScreen"].every((name) => Object.hasOwn(value, name));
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
      const [across, down] = anchor.includes
        ? [side("left", "right"), side("top", "bot")]
        : [anchor.x, anchor.y];
      const local = {
        x: pos.x - ((across + 1) * width) / 2,
        y: pos.y - ((down + 1) * height) / 2,
        width,
        height,
      };
      const move = object.transform.multVec2 ?? object.transform.transform;
      box = boxAround(
        cornersOf(local).map(({ x, y }) => seen(move.call(object.transform, k.vec2(x, y)))),
      );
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
    k ??= [window, ...variables().map(({ value }) => value)].find(
      (value) => value && isContext(value),
    );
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
