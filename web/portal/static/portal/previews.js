// The pages that play a game. The game is at another origin, and nothing that it sends is trusted.

import { refresh } from "./regions.js";
import "./reports.js";

const ASK_MILLISECONDS = 2000;
const LARGEST_SAVES = 2 ** 20;

const fitting = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) {
    const [width, height] = target.dataset.window.split(" ");
    target.style.setProperty("--aspect", width / height);
    target.style.setProperty("--scale", contentRect.width / width);
  }
});

/** A frame takes its name only as it is made. web/previews/storage.js says what that is for. */
function start(screen) {
  const frame = screen.querySelector("template").content.firstElementChild.cloneNode();
  frame.name = localStorage.getItem(screen.dataset.saves) ?? "";
  screen.querySelector("iframe")?.remove();
  screen.append(frame);
  fitting.observe(screen);
  return frame;
}

/** Where the game is what the page is for, keys go to it, and not to scrolling. */
function offerFocus(frame) {
  if (![document.body, frame].includes(document.activeElement)) return;
  frame.focus({ preventScroll: true });
  frame.contentWindow.focus();
}

function startNewScreens() {
  for (const screen of document.querySelectorAll(".screen:not(.streamed, :has(iframe))")) {
    const frame = start(screen);
    if (!screen.closest("[data-focus-game]")) continue;
    offerFocus(frame);
    // The game loads in a process of its own, which may not inherit the focus.
    frame.addEventListener("load", () => offerFocus(frame));
  }
}
startNewScreens();
document.addEventListener("refreshed", startNewScreens);

addEventListener("message", ({ source, data }) => {
  const frames = [...document.querySelectorAll(".screen iframe")];
  const screen = frames.find((frame) => frame.contentWindow === source)?.parentElement;
  if (!screen) return;
  if (screen.dataset.saves && typeof data?.saves === "string" && data.saves.length <= LARGEST_SAVES) {
    localStorage.setItem(screen.dataset.saves, data.saves);
  }
  const origin = /^(http|ws)s?:\/\/[\w.:-]{1,100}/.exec(data?.blocked)?.[0];
  if (origin) {
    const notice = screen.parentElement.querySelector("[data-blocked]");
    notice.querySelector("strong").textContent = origin;
    notice.hidden = false;
  }
});

// No event tells of focus that moves from one frame to another.
setInterval(() => {
  for (const pane of document.querySelectorAll(".pane")) {
    pane.classList.toggle("playing", pane.querySelector("iframe, canvas") === document.activeElement);
  }
}, 200);

// A guest has no socket on the project, to hear when its build is ready.
setInterval(() => document.querySelector("[data-asks-again]") && refresh(), ASK_MILLISECONDS);

document.addEventListener("click", ({ target }) => {
  const screen = target.closest("[data-restart]")?.closest(".pane").querySelector(".screen:not(.streamed)");
  if (screen) start(screen).focus();
});

document.addEventListener("answered", ({ target, detail }) => {
  if (target.matches("#recording, [data-report-form]")) return;
  if (detail.url) {
    target.querySelector("#share-link").textContent = detail.url;
    target.querySelector("[role=status]").hidden = false;
  }
  refresh();
});
