// Shows the games that a worker plays in its sandboxes, over one socket for the whole page.

import { listen } from "./controls.js";
import { refresh } from "./regions.js";

const ACCESS_ENDED = 4403;
const MAX_EVENTS = 40;
const MAX_ERRORS = 5;
const BEFORE_SAYING_WAITING = 1500;
const WIDEST_PIXEL_ART = 480;
const NEWLINE = 10;

/** By their previews' ids. */
const games = new Map();
const outbox = [];
let socket;
let received = 0;
let isPaused = false;

class Game {
  size = [1280, 720];
  capturesMouse = false;
  /** The steps that led to the picture on the screen. Null once some have gone missing. */
  route = null;
  #shownAt = [];

  constructor(screen) {
    this.screen = screen;
    this.pane = screen.closest(".pane");
    this.canvas = screen.querySelector("canvas");
    this.id = Number(this.pane.dataset.preview);
    listen(this.canvas, this, (event) => post(this, event));
  }

  set state(state) {
    this.screen.dataset.state = state;
    for (const part of this.screen.querySelectorAll("[data-when]")) {
      part.hidden = !part.dataset.when.split(" ").includes(state);
    }
  }

  get state() {
    return this.screen.dataset.state;
  }

  get isStale() {
    return this.screen.dataset.receipt !== this.pane.querySelector("[data-latest]").dataset.latest;
  }

  begin(seed) {
    // A last picture of the game before may have come since Restart was pressed.
    this.state = "starting";
    this.route = { seed, steps: [] };
    this.pane.querySelector("[data-errors]").replaceChildren();
  }

  show(told, bitmap) {
    for (const step of this.route ? told.steps : []) {
      const last = this.route.steps.at(-1);
      if (step.wait && last?.wait) last.wait += step.wait;
      else this.route.steps.push(step);
    }
    if (bitmap) this.#draw(bitmap);
    this.size = told.size ?? this.size;
    this.capturesMouse = Boolean(told.captures_mouse);
    if (!this.capturesMouse && document.pointerLockElement === this.canvas) document.exitPointerLock();
    if (this.state !== (told.ended || "playing")) this.state = told.ended || "playing";
    this.pane.querySelector("[data-lowered]").hidden = !told.lowered;
    this.canvas.classList.toggle("crisp", !told.lowered && this.canvas.width <= WIDEST_PIXEL_ART);
    const errors = this.pane.querySelector("[data-errors]");
    for (const textContent of told.errors.slice(0, MAX_ERRORS - errors.children.length)) {
      errors.append(Object.assign(document.createElement("li"), { textContent }));
    }
    this.#count();
    this.canvas.dispatchEvent(new CustomEvent("picture", { bubbles: true, detail: told }));
  }

  #draw(bitmap) {
    const { canvas } = this;
    if (canvas.width !== bitmap.width || canvas.height !== bitmap.height) {
      [canvas.width, canvas.height] = [bitmap.width, bitmap.height];
      this.screen.style.setProperty("--aspect", bitmap.width / bitmap.height);
    }
    canvas.getContext("2d", { alpha: false }).drawImage(bitmap, 0, 0);
    bitmap.close();
  }

  #count() {
    const seconds = (performance.now() - (this.#shownAt[0] ?? performance.now())) / 1000;
    if (seconds >= 2) {
      const rate = this.pane.querySelector("[data-rate]");
      rate.textContent = `${Math.round(this.#shownAt.length / seconds)} ${rate.dataset.unit}`;
      this.#shownAt = [];
    }
    this.#shownAt.push(performance.now());
  }
}

function send(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

/** A press goes at once. Motion waits for the next frame, since a mouse can send 1,000 a second. */
function post(game, event) {
  const isShared = document.querySelector("[data-same-inputs]")?.checked;
  const to = isShared ? [...games.keys()] : [game.id];
  if (outbox.length && `${outbox[0].to}` !== `${to}`) flush();
  if (outbox.push({ to, event }) >= MAX_EVENTS || event.input) flush();
  else if (outbox.length === 1) requestAnimationFrame(flush);
}

function flush() {
  const waiting = outbox.splice(0);
  if (waiting.length) send({ do: "inputs", to: waiting[0].to, events: waiting.map(({ event }) => event) });
}

/** The games go on only while their pictures are being seen. */
function acknowledge() {
  if (!isPaused && !document.hidden) send({ do: "seen", number: received });
}

function setAll(state) {
  for (const game of games.values()) game.state = state;
}

async function onPicture(buffer, own) {
  const bytes = new Uint8Array(buffer);
  let at = bytes.indexOf(NEWLINE) + 1;
  const { number, games: told } = JSON.parse(new TextDecoder().decode(bytes.subarray(0, at)));
  const decoded = ({ length }) => length && createImageBitmap(new Blob([bytes.subarray(at, (at += length))])).catch(() => null);
  const bitmaps = await Promise.all(told.map(decoded));
  if (own !== socket) return;
  if (number !== received + 1) for (const game of games.values()) game.route = null;
  received = number;
  told.forEach((one, index) => games.get(one.preview)?.show(one, bitmaps[index]));
  acknowledge();
}

function onNews({ kind, receipts, seed, number, text }) {
  for (const game of games.values()) {
    if (kind === "waiting") {
      game.screen.dataset.receipt = receipts[game.id];
      setTimeout(() => game.state === "connecting" && (game.state = "waiting"), BEFORE_SAYING_WAITING);
    } else if (kind === "started") {
      received = number;
      game.begin(seed);
    } else {
      game.state = kind;
      game.screen.querySelector("[data-reason]").textContent = text ?? "";
    }
  }
  showNewer();
}

function connect() {
  socket?.close();
  const path = document.querySelector("[data-socket]").dataset.socket;
  const own = (socket = new WebSocket(location.origin.replace("http", "ws") + path));
  // In the order in which they came, though a picture takes a while to decode.
  let handled = Promise.resolve();
  const inTurn = (work) => (handled = handled.then(() => own === socket && work()));
  own.binaryType = "arraybuffer";
  own.onmessage = ({ data }) => inTurn(() => (typeof data === "string" ? onNews(JSON.parse(data)) : onPicture(data, own)));
  own.onclose = ({ code }) =>
    inTurn(() => {
      if ([...games.values()].some((game) => game.state !== "closed")) setAll("lost");
      if (code === ACCESS_ENDED) refresh();
    });
  setAll("connecting");
}

function showNewer() {
  for (const game of games.values()) {
    game.pane.querySelector("[data-newer]").hidden = !(game.screen.dataset.receipt && game.isStale);
  }
}

/** A candidate's screen may appear while the current revision is being played. */
function findScreens() {
  const screens = [...document.querySelectorAll(".streamed")];
  const added = screens.filter((screen) => ![...games.values()].some((game) => game.screen === screen));
  for (const game of added.map((screen) => new Game(screen))) games.set(game.id, game);
  if (added.length) connect();
  if (added.length && document.activeElement === document.body) added.at(-1).querySelector("canvas").focus({ preventScroll: true });
  showNewer();
}

/** Stops the games, and gives the picture on this screen with the steps that led to it. */
export async function pauseStream(screen) {
  isPaused = true;
  const { canvas, route } = [...games.values()].find((game) => game.screen === screen);
  const played = structuredClone(route);
  return { route: played, bitmap: await createImageBitmap(canvas) };
}

export function resumeStreams() {
  isPaused = false;
  acknowledge();
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-restart], [data-reopen]");
  const canvas = button?.closest(".pane").querySelector(".streamed canvas");
  if (!canvas) return;
  const isRestart = button.hasAttribute("data-restart");
  const isOver = socket.readyState > WebSocket.OPEN;
  if (isOver || (isRestart && [...games.values()].some((game) => game.isStale))) connect();
  else if (![...games.values()].some(({ state }) => ["connecting", "waiting", "starting"].includes(state))) {
    setAll("starting");
    send({ do: isRestart ? "restart" : "reopen" });
  }
  canvas.focus({ preventScroll: true });
});
document.addEventListener("visibilitychange", acknowledge);
document.addEventListener("refreshed", findScreens);
findScreens();
