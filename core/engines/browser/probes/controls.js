// What a player could read and click: elements, and what is drawn on canvases.

const POINTER_EVENTS = ["click", "mousedown", "mouseup", "pointerdown", "pointerup", "touchstart"];
const OTHER_USES = ["dblclick", "contextmenu", "touchend", "change", "input", "submit", "focus"];
const CONTROLS =
  "button, a[href], input:not([type=hidden]), textarea, select, summary, [role=button]";
const TEXT_FIELDS =
  "textarea, input:is(:not([type]), [type=text], [type=search], [type=email], [type=password], [type=number])";
const OTHER_FIELDS = "select, input:is([type=checkbox], [type=radio], [type=range], [type=color])";
const DISABLED = ":disabled, .disabled, [aria-disabled=true]";
// The browser itself does something when one of these is used.
const SELF_HANDLED =
  "a[href], a[href] *, :has(a[href], iframe), summary, summary *, label, label *, select, textarea, form *, [form], [popovertarget], [commandfor], input:not([type=button])";
const LONGEST_LABEL = 60;

function makeControls(listeners, drawn) {
  const isInView = ({ x, y }) => x >= 0 && y >= 0 && x < innerWidth && y < innerHeight;
  const placeOf = ({ element, box = element.getBoundingClientRect() }) => ({
    element,
    ...middleOf(box),
  });

  /** The element that would get the click instead, if any. */
  function coverOf({ element, x, y }) {
    const top = document.elementFromPoint(x, y);
    const reaches = element.contains(top) || top?.closest("label")?.control === element;
    const isLabel = top?.contains(element) && !element.matches(CONTROLS);
    return reaches || isLabel ? null : top;
  }

  function selected(selector) {
    try {
      return [...document.querySelectorAll(selector)];
    } catch {
      return [];
    }
  }

  function candidates(target) {
    const [, selector, across, down] = target.match(/^(.+)@(-?[\d.]+)%, ?(-?[\d.]+)%$/) ?? [];
    if (selector) {
      const places = selected(selector)
        .filter(isShown)
        .map((element) => element.getBoundingClientRect())
        .map((box) => ({
          x: box.x + (box.width * across) / 100,
          y: box.y + (box.height * down) / 100,
        }));
      return { places, hidden: selected(selector).length > 0, exact: true };
    }
    const wanted = tidy(target).toLowerCase();
    const says = (text) => tidy(text).toLowerCase() === wanted;
    // Asking every element for its rendered text would be slow.
    const maySay = (element) =>
      element.matches("input, [aria-label], [alt], [title]") ||
      element.textContent.toLowerCase().includes(wanted.split(" ")[0]);
    const labelled = allElements().filter(
      (one) => maySay(one) && isShown(one) && says(labelOf(one)),
    );
    const innermost = labelled.filter((a) => !labelled.some((b) => a !== b && a.contains(b)));
    innermost.sort((a, b) => !a.closest(CONTROLS) - !b.closest(CONTROLS));
    const named = [...selected(target), ...selected(`#${CSS.escape(target)}`)];
    const isMeant = (one) => one.box && (says(one.text) || (one.isNamed && one.name === target));
    const places = [
      ...innermost.map((element) => ({ element })),
      ...drawn().objects.filter(isMeant),
      ...named.filter(isShown).map((element) => ({ element })),
    ];
    return { places: places.map(placeOf), hidden: named.length > 0 };
  }

  /** Where to click for a selector, an id, visible text or an object's name; or why not. */
  function locate(target) {
    const { places, hidden, exact } = candidates(target);
    if (exact && places.length) return places[0];
    let problem = hidden ? "is not visible" : "";
    for (let place of places) {
      const { element } = place;
      const isHiddenByScrolling = () =>
        !isInView(place) || (coverOf(place) && isScrolledAway(element));
      if (element.localName !== "canvas" && isHiddenByScrolling() && isVisible(element)) {
        element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
        place = placeOf({ element });
      }
      const cover = isInView(place) && coverOf(place);
      if (cover === false) problem = "is outside the window";
      else if (cover) problem = `is covered by ${nameOf(cover)}`;
      else if (element.closest(":disabled")) problem = "is disabled";
      else return { x: place.x, y: place.y };
    }
    return { problem };
  }

  /** Whether its middle is outside a box around it that scrolls. */
  function isScrolledAway(element) {
    const middle = placeOf({ element });
    for (let at = element.parentElement; at && at !== document.body; at = at.parentElement) {
      const scrolls = /auto|scroll/.test(getComputedStyle(at).overflow);
      if (scrolls && !holds(at.getBoundingClientRect(), middle)) return true;
    }
    return false;
  }

  /** To another site, or to a file that is no page, from which play could not go on. */
  const leadsAway = ({ host, pathname }) =>
    host && (host !== location.host || /\.(?!html?$)\w+$/i.test(pathname));

  function isControl(element) {
    if (element.matches("canvas, [type=file]")) return false;
    if (leadsAway(element.closest("a[href]") ?? {})) return false;
    if (element.matches(CONTROLS)) return true;
    if (POINTER_EVENTS.some((type) => listeners.listensOn(element, type))) return true;
    const points = (one) => getComputedStyle(one).cursor === "pointer";
    return points(element) && !points(element.parentElement);
  }

  function isHandled(element) {
    const around = [window, document, ...element.querySelectorAll("*")];
    for (let at = element; at; at = at.parentElement) around.push(at);
    const hears = (target) =>
      [...POINTER_EVENTS, ...OTHER_USES].some((type) => listeners.listensOn(target, type));
    return element.matches(SELF_HANDLED) || around.some(hears);
  }

  /** It takes clicks, though it shows nothing and does nothing with them. */
  function isUnseen(element) {
    const { backgroundColor, backgroundImage, opacity } = getComputedStyle(element);
    const isClear = backgroundColor === "rgba(0, 0, 0, 0)" && backgroundImage === "none";
    const isBare = isClear && element.localName === "div";
    return (isBare || opacity === "0") && !isControl(element);
  }

  function elementWidget(element) {
    const box = element.getBoundingClientRect();
    const [place, isField] = [placeOf({ element, box }), element.matches(TEXT_FIELDS)];
    const isOther = element.matches(OTHER_FIELDS);
    let obstacle = element.closest(DISABLED) ? "disabled" : "";
    if (!isInReach({ ...place, width: 0, height: 0 }, element)) obstacle ||= "off-screen";
    else if (isInView(place) && coverOf(place) && !isScrolledAway(element)) obstacle ||= "covered";
    const cover = obstacle === "covered" && coverOf(place);
    const caption = tidy(
      element.labels?.[0]?.innerText || element.placeholder || element.ariaLabel,
    );
    const name = selectorOf(element);
    const isPlayfield =
      !element.matches(CONTROLS) && box.width * box.height > (innerWidth * innerHeight) / 8;
    return {
      name,
      target: name,
      unseen_cover: cover && isUnseen(cover) ? nameOf(cover) : "",
      kind: isField ? "field" : isOther || isPlayfield ? "other" : "button",
      label: isField || isOther ? caption : labelOf(element),
      value: element.matches("[type=checkbox], [type=radio]")
        ? `${element.checked}`
        : isField || isOther
          ? element.value
          : "",
      box,
      obstacle,
      focused: document.activeElement === element,
      handled: isHandled(element),
    };
  }

  /** On a plain canvas, any words may be a button. Numbers are more likely scores. */
  function drawnWidgets(objects) {
    const hearsPointer = ({ element }) =>
      POINTER_EVENTS.some((type) => listeners.isHeard(type, element));
    const texts = objects.filter((one) => one.text && one.box);
    const labelIn = (one) =>
      tidy(one.text || texts.find(({ box }) => holds(one.box, middleOf(box)))?.text);
    const isWidget = (one) =>
      one.live || (one.mayBeLive && /^\D+$/.test(labelIn(one)) && hearsPointer(one));
    return objects
      .filter((one) => one.box && isWidget(one))
      .map((one) => {
        const place = placeOf(one);
        const isThere = isInView(place) && holds(one.frame, place);
        return {
          name: one.isNamed ? one.name : labelIn(one) || one.name,
          target: [Math.round(place.x), Math.round(place.y)],
          kind: one.live ? "button" : "other",
          label: labelIn(one),
          box: one.box,
          obstacle: !isThere ? "off-screen" : coverOf(place) ? "covered" : "",
        };
      });
  }

  /** All text that is not hidden. Some of it may be out of sight. */
  function texts(objects) {
    const written = objects.filter((one) => one.text && one.box);
    return [
      ...elementTexts(),
      ...written.map((one) => ({ ...one, text: tidy(one.text), shares: shareOnCanvas(one) })),
    ];
  }

  /** Everything that looks clickable, each with a `target` that a click finds again. */
  function widgets(objects, allTexts) {
    const elements = allElements().filter((element) => isControl(element) && isShown(element));
    const all = [
      ...elements.slice(0, MAX_WIDGETS + 1).map(elementWidget),
      ...drawnWidgets(objects),
    ];
    const [labels, said] = [all.map(({ label }) => label), allTexts.map(({ text }) => text)].map(
      (words) => Map.groupBy(words, (one) => one.toLowerCase()),
    );
    // A route reads better with a button's words, and outlasts a new layout.
    return all.map((widget) => {
      const words = widget.label.toLowerCase();
      const isPlain = /^\D+$/.test(words) && words.length <= LONGEST_LABEL;
      const isOnly = labels.get(words).length === 1 && said.get(words)?.length === 1;
      const isButton = widget.kind === "button" || typeof widget.target !== "string";
      const label = widget.label.slice(0, LONGEST_LABEL);
      return { ...widget, label, target: isPlain && isOnly && isButton ? label : widget.target };
    });
  }

  /** All that a player can read, on one line. */
  function text() {
    const [onCanvas, inElements] = [[], []];
    for (const one of texts(drawn().objects)) (one.frame ? onCanvas : inElements).push(one);
    let page = tidy(document.body?.innerText);
    for (const { element } of inElements.filter((one) => !isLegible(one))) {
      page = page.replace(tidy(element.innerText ?? element.textContent), "");
    }
    return tidy([page, ...onCanvas.filter(isLegible).map((one) => one.text)].join(" "));
  }

  return { locate, texts, widgets, text };
}
