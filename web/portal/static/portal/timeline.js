// A task's timeline. Streamed text comes straight from the socket; any other event is rendered by
// the server, and asked for by number, so a dropped connection can neither lose nor repeat one.

import { coalesced, get, prepare, refresh, watch } from "./regions.js";

const MAX_ENTRIES = 400;

const panel = document.getElementById("timeline");
const [scroller, entries, streaming, earlier, latest] = [
  ".scroller", ".entries", ".streaming", "[data-earlier]", "[data-latest]",
].map((selector) => panel.querySelector(selector));

const numberOf = (entry) => Number(entry?.dataset.number ?? 0);
let heard = numberOf(entries.lastElementChild);
let owed = heard;
let deltas = [];
let following = true;
let lastTop = 0;

/** Moves each tool's result into the card of its call. Calls are answered in order. */
function pairResults() {
  let unanswered = [];
  for (const card of entries.querySelectorAll("[data-call], [data-answers]")) {
    const entry = card.closest(".entry");
    if (card.matches("[data-call]")) {
      if (unanswered[0]?.closest(".entry") !== entry) unanswered = [];
      if (!card.querySelector(".result")) unanswered.push(card);
    } else if (unanswered[0]?.dataset.call === card.dataset.answers) {
      unanswered.shift().append(card.querySelector(".result"));
      card.remove();
      if (!entry.firstElementChild) entry.replaceChildren();
    }
  }
}

function track() {
  const atBottom = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 24;
  // Content that grows below is not the reader leaving: only a move upwards is.
  following = atBottom || (following && scroller.scrollTop >= lastTop);
  lastTop = scroller.scrollTop;
  latest.hidden = following;
}

function settle() {
  // The event for a move that the reader has just made may still be on its way.
  if (scroller.scrollTop < lastTop) track();
  while (following && entries.childElementCount > MAX_ENTRIES) entries.firstElementChild.remove();
  earlier.hidden = numberOf(entries.firstElementChild) <= 1;
  latest.hidden = following;
  if (following) {
    scroller.scrollTop = scroller.scrollHeight;
    lastTop = scroller.scrollTop;
  }
}

function stream({ data }) {
  streaming.querySelector(`[data-part="${data.part}"]`)?.append(data.text);
  streaming.hidden = false;
}

async function fetchEntries(query) {
  const page = await get(`${panel.dataset.url}?${query}`);
  prepare(page);
  return [...page.body.children];
}

const catchUp = coalesced(async () => {
  while (numberOf(entries.lastElementChild) < owed) {
    const fresh = await fetchEntries(`after=${numberOf(entries.lastElementChild)}`);
    if (!fresh.length) return;
    entries.append(...fresh);
    // Whatever follows streamed text either repeats it or voids it.
    deltas = deltas.filter((delta) => delta.number > numberOf(entries.lastElementChild));
    for (const part of streaming.children) part.replaceChildren();
    streaming.hidden = true;
    deltas.forEach(stream);
    pairResults();
    settle();
  }
}, 50);

const settleSoon = coalesced(settle, 30);

function receive(event) {
  if (!(event.number > heard)) return;
  heard = event.number;
  if (event.kind !== "delta") {
    owed = event.number;
    catchUp();
    refresh();
  } else if (event.number > numberOf(entries.lastElementChild)) {
    deltas.push(event);
    stream(event);
    settleSoon();
  }
}

function showConnection(status) {
  for (const badge of panel.querySelectorAll("[data-connection]")) {
    badge.hidden = badge.dataset.connection !== status;
  }
}

scroller.addEventListener("scroll", track);

latest.addEventListener("click", () => {
  [following, lastTop] = [true, 0];
  settle();
});

earlier.addEventListener("click", coalesced(async () => {
  following = false;
  const first = numberOf(entries.firstElementChild);
  const older = await fetchEntries(`before=${first}`);
  if (numberOf(entries.firstElementChild) !== first) return;
  const fromBottom = scroller.scrollHeight - scroller.scrollTop;
  entries.prepend(...older);
  pairResults();
  settle();
  scroller.scrollTop = scroller.scrollHeight - fromBottom;
}, 0));

document.addEventListener("refreshed", settle);
panel.addEventListener("sent", () => latest.click());
new ResizeObserver(settleSoon).observe(scroller);
pairResults();
settle();
watch(() => `${panel.dataset.socket}?after=${heard}`, receive, showConnection);
