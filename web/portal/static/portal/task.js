// The task page's tabs and keys. A tab is named in the address, as in #/changes.

import "./comments.js";
import "./timeline.js";
import { load } from "./regions.js";
import { scrub } from "./scrubber.js";

const tabs = () => [...document.querySelectorAll("#task-tabs a")];
const firstShown = (selector) => [...document.querySelectorAll(selector)].find((one) => one.checkVisibility());

function showTab() {
  const hash = tabs().some((tab) => tab.hash === location.hash) ? location.hash : "#/summary";
  for (const tab of tabs()) tab.ariaCurrent = tab.hash === hash ? "page" : "false";
  for (const panel of document.querySelectorAll("[data-tab]")) panel.hidden = `#/${panel.dataset.tab}` !== hash;
}

function goToFile(file) {
  if (!file) return;
  file.open = true;
  file.firstElementChild.focus({ preventScroll: true });
  file.scrollIntoView();
}

function move(by) {
  const scrubber = document.activeElement.closest(".scrubber") ?? firstShown(".scrubber");
  if (scrubber) return scrub(scrubber, by);
  const files = [...document.querySelectorAll("[data-path]")].filter((file) => file.checkVisibility());
  goToFile(files[files.findIndex((file) => file.contains(document.activeElement)) + by]);
}

function widen() {
  const button = document.querySelector("[data-widen]");
  button.ariaPressed = String(button.ariaPressed !== "true");
}

function askForChanges() {
  const feedback = firstShown(".feedback");
  if (!feedback) return;
  feedback.open = true;
  feedback.querySelector("textarea").focus();
}

function compareSince(chosen) {
  for (const button of chosen.parentElement.children) button.ariaPressed = String(button === chosen);
  const diff = document.querySelector("#changes [data-load]");
  diff.dataset.load = `${diff.dataset.load.split("&")[0]}&since=${chosen.dataset.since}`;
  load(diff);
}

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  a: () => firstShown(":is(#decision, #acceptance) button.primary")?.focus(),
  r: askForChanges,
  m: () => document.querySelector("#composer textarea")?.focus(),
  w: widen,
  "?": () => document.getElementById("keys").togglePopover(),
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.closest("textarea, select, input:not([type=range]), dialog")) return;
  const act = KEYS[event.key] ?? (/^[1-9]$/.test(event.key) && (() => tabs()[event.key - 1]?.click()));
  if (!act) return;
  event.preventDefault();
  act();
});

document.addEventListener("click", (event) => {
  const { target } = event;
  const file = target.closest(".file-list a");
  if (file) {
    event.preventDefault();
    goToFile(document.querySelector(file.hash));
  } else if (target.closest("[data-widen]")) widen();
  else if (target.matches("button[data-since]")) compareSince(target);
});

// What came of a decision is told on the first tab.
document.getElementById("acceptance").addEventListener("submit", ({ target }) => {
  target.addEventListener("sent", () => (location.hash = "#/summary"), { once: true });
});

addEventListener("hashchange", showTab);
document.addEventListener("refreshed", showTab);
showTab();
