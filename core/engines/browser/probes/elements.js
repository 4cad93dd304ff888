// Small questions about the page's elements.

const MAX_ELEMENTS = 3000;

const allElements = () => [...(document.body?.querySelectorAll("*") ?? [])].slice(0, MAX_ELEMENTS);
const isStyledVisible = (element) =>
  element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
const isShown = (element) => isStyledVisible(element) && element.getBoundingClientRect().width > 0;
const tidy = (text) => `${text ?? ""}`.replace(/\s+/g, " ").trim();
const labelOf = (element) =>
  tidy(element.matches("input") ? element.value || element.placeholder : element.innerText) ||
  tidy(element.ariaLabel ?? element.alt ?? element.title);
const nameOf = (element) =>
  element.localName +
  (element.id ? `#${element.id}` : [...element.classList].map((name) => `.${name}`).join(""));

/** The shortest selector found that matches this element first. */
function selectorOf(element) {
  if (element === document.documentElement) return "html";
  const own = element.id ? `#${CSS.escape(element.id)}` : "";
  const classes = [...element.classList].map((name) => `.${CSS.escape(name)}`);
  const unique = [own, ...classes, CSS.escape(element.localName)].find((selector) => {
    return selector && document.querySelectorAll(selector).length === 1;
  });
  const parent = element.parentElement;
  // Counted among its own kind, so that other elements can come and go around it.
  const alike = [...parent.children].filter(({ localName }) => localName === element.localName);
  const place = `${CSS.escape(element.localName)}:nth-of-type(${alike.indexOf(element) + 1})`;
  return unique ?? `${parent === document.body ? "body" : selectorOf(parent)} > ${place}`;
}

const middleOf = ({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 });
const holds = (box, { x, y }) =>
  x >= box.x && y >= box.y && x <= box.x + box.width && y <= box.y + box.height;

function boxAround(points) {
  const [xs, ys] = [points.map((point) => point.x), points.map((point) => point.y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

const cornersOf = ({ x, y, width, height }) => [
  { x, y },
  { x, y: y + height },
  { x: x + width, y },
  { x: x + width, y: y + height },
];

const AXES = [
  ["x", "width", "overflowX", "scrollLeft", "scrollWidth"],
  ["y", "height", "overflowY", "scrollTop", "scrollHeight"],
];

/** How much of a box in this element a player can bring into view, along each axis, from 0 to 1. */
function shareInReach(box, element) {
  const root = document.documentElement;
  const frames = [];
  let position = "static";
  for (let at = element; at && at !== root; at = at.parentElement) {
    const style = getComputedStyle(at);
    const catches =
      style.transform !== "none" || (position !== "fixed" && style.position !== "static");
    if (["fixed", "absolute"].includes(position) && !catches) continue;
    position = style.position;
    if (at !== document.body && style.overflow !== "visible" && style.display !== "inline") {
      frames.push([at, style]);
    }
  }
  return AXES.map(([start, size, overflow, scrolled, scrollable]) => {
    let [from, to] = [box[start], box[start] + box[size]];
    const keep = (low, high) => ([from, to] = [Math.max(from, low), Math.min(to, high)]);
    const share = () => (to < from ? 0 : box[size] ? (to - from) / box[size] : 1);
    for (const [frame, style] of frames) {
      const edges = frame.getBoundingClientRect();
      if (["auto", "scroll"].includes(style[overflow])) return share();
      if (style[overflow] !== "visible") keep(edges[start], edges[start] + edges[size]);
    }
    // The window takes its overflow from the root or the body.
    const styles = [root, document.body].map((one) => getComputedStyle(one)[overflow]);
    const scrolls = position !== "fixed" && !styles.some((one) => ["hidden", "clip"].includes(one));
    const [page, length] = [
      document.scrollingElement ?? root,
      start === "x" ? innerWidth : innerHeight,
    ];
    if (scrolls) keep(-page[scrolled], Math.max(page[scrollable] - page[scrolled], length));
    else keep(0, length);
    return share();
  });
}

const isInReach = (box, element) => shareInReach(box, element).every((share) => share > 0);
const isVisible = (element) =>
  isShown(element) && isInReach(element.getBoundingClientRect(), element);
