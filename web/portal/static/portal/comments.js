// Comments on a diff's lines. The browser keeps them until they are sent, so a reload loses none.

import { fromTemplate } from "./regions.js";

const holder = () => document.getElementById("comments");
const storageKey = () => `comments ${holder().dataset.candidate}`;
const drafts = () => JSON.parse(localStorage.getItem(storageKey()) ?? "{}");
const rescued = new Set();
let sender;

function placeOf(row) {
  const side = row.matches(".removed") ? "before" : "after";
  const cell = row.cells[side === "before" ? 0 : 1];
  const place = { path: row.closest("[data-path]").dataset.path, side, line: Number(cell.textContent) };
  return { cell, place, key: JSON.stringify(place) };
}

function store(row, text) {
  const [all, { key, place }] = [drafts(), placeOf(row)];
  if (text.trim()) all[key] = { ...place, text };
  else delete all[key];
  localStorage.setItem(storageKey(), JSON.stringify(all));
  count();
}

function count() {
  const [badge, total] = [holder().querySelector("[data-count]"), Object.keys(drafts()).length];
  badge.textContent = total;
  badge.parentElement.hidden = !total;
  const accept = document.querySelector("[data-if-comments]");
  if (accept) accept.dataset.confirm = total ? accept.dataset.ifComments : "";
}

function open(row, text = "") {
  if (!row.nextElementSibling?.matches(".comment")) row.after(fromTemplate("comment"));
  const field = row.nextElementSibling.querySelector("textarea");
  field.ariaLabel = `${holder().dataset.label} ${placeOf(row).place.line}`;
  field.defaultValue ||= text;
  return field;
}

/** Comments on a change that no longer waits cannot go on its lines. They become a message. */
function rescue() {
  const composer = document.getElementById("composer");
  if (!composer || sender?.ariaBusy === "true") return;
  for (const key of Object.keys(localStorage)) {
    if (!key.startsWith(`comments ${composer.dataset.task}/`) || (holder() && key === storageKey())) continue;
    if (rescued.has(key)) continue;
    rescued.add(key);
    const comments = Object.values(JSON.parse(localStorage.getItem(key)));
    const { text } = composer.elements;
    text.value = [text.value, ...comments.map((one) => `${one.path}:${one.line}: ${one.text}`)].join("\n").trim();
    // From here on they are the message's, to be sent, reworded or deleted.
    for (const type of ["sent", "input"]) composer.addEventListener(type, () => localStorage.removeItem(key));
  }
}

function equip() {
  rescue();
  if (!holder()) return;
  const all = drafts();
  for (const row of document.querySelectorAll(".diff :is(.added, .removed, .context):not(:has(button))")) {
    // Its number is a line of an earlier change, not of the base.
    if (row.matches("[data-since] .removed")) continue;
    const { cell, place, key } = placeOf(row);
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: place.line });
    button.ariaLabel = `${holder().dataset.label} ${place.line}`;
    // One stop for each changed line is enough for the Tab key.
    if (row.matches(".context")) button.tabIndex = -1;
    cell.replaceChildren(button);
    if (all[key]) open(row, all[key].text);
  }
  count();
}

document.addEventListener("click", ({ target }) => {
  const row = target.closest(".diff tr");
  if (!row || !holder() || !target.matches("button")) return;
  if (!target.matches("[data-remove]")) return open(row).focus();
  const line = row.previousElementSibling;
  store(line, "");
  row.remove();
  line.querySelector("button").focus();
});

document.addEventListener("input", ({ target }) => {
  const row = target.closest(".diff .comment");
  if (!row) return;
  store(row.previousElementSibling, target.value);
  // It is stored, so it need not hold back a live update as other typing does.
  target.defaultValue = target.value;
});

// Whatever answers the change takes the comments along: feedback, a message, or a confirmed yes.
document.addEventListener("formdata", ({ target, formData }) => {
  const answers = target.matches("#comments, #composer, #acceptance form");
  if (!holder() || !answers) return;
  const key = storageKey();
  formData.set("comments", JSON.stringify(Object.values(drafts())));
  formData.set("candidate", holder().dataset.candidate.split("/")[1]);
  sender = target;
  target.addEventListener("sent", () => localStorage.removeItem(key), { once: true });
});

document.addEventListener("loaded", equip);
document.addEventListener("refreshed", equip);
equip();
