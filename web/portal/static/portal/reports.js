// "Report a bug here": stops the game, lets the player mark it, and sends that with their inputs.

import { drawOn, paint } from "./marks.js";
import { pauseStream, resumeStreams } from "./streams.js";

// As in services/previews/reports.py.
const [MAX_STEPS, LONGEST_ROUTE, MAX_SAVES, LARGEST_SAVE] = [9999, 55 * 60 * 60, 8, 100000];
const LONGEST_ANSWER = 2000;
const SIDE = 1280;

/** What the open form is about. */
let moment = null;

/** The game's page is at another origin, so its picture is taken when the route is replayed. */
async function pauseFrame(screen) {
  const game = screen.querySelector("iframe").contentWindow;
  const route = await new Promise((resolve) => {
    const hear = ({ source, data }) => source === game && data?.route !== undefined && resolve(data.route);
    addEventListener("message", hear, { signal: AbortSignal.timeout(LONGEST_ANSWER) });
    setTimeout(resolve, screen.hasAttribute("data-records") ? LONGEST_ANSWER : 0, null);
    game.postMessage("playproof:pause", "*");
  });
  return { route };
}

function fits(route) {
  const saves = Object.values(route?.saves ?? {});
  const isSmall = saves.length <= MAX_SAVES && saves.every((text) => text?.length <= LARGEST_SAVE);
  const steps = Array.isArray(route?.steps) ? route.steps : [];
  const frames = steps.reduce((sum, step) => sum + (step?.wait ?? step?.frames ?? 0), 0);
  return isSmall && steps.length > 0 && steps.length <= MAX_STEPS && frames <= LONGEST_ROUTE;
}

async function open(pane) {
  close();
  const screen = pane.querySelector(".screen");
  const form = pane.querySelector("[data-report-form]");
  const { route, bitmap } = await (screen.matches(".streamed") ? pauseStream(screen) : pauseFrame(screen));
  const sheet = Object.assign(document.createElement("canvas"), { className: "sheet" });
  const clear = Object.assign(document.createElement("canvas"), { width: screen.clientWidth, height: screen.clientHeight });
  const image = { bitmap: bitmap ?? clear, marks: [] };
  const repaint = () => paint(sheet, image, SIDE);
  moment = { pane, screen, form, sheet, image, receipt: screen.dataset.receipt, route: fits(route) ? route : null };
  if (bitmap) moment.picture = await jpegOf(bitmap);
  drawOn(sheet, image, () => "rectangle", repaint);
  form.querySelector("[data-undo]").onclick = () => (image.marks.pop(), repaint());
  form.querySelector("[data-replays]").hidden = !moment.route;
  form.querySelector("[data-no-replay]").hidden = Boolean(moment.route);
  repaint();
  if (bitmap || moment.route) screen.append(sheet);
  pane.querySelector("[data-reported]").hidden = true;
  form.hidden = false;
  form.elements.text.focus();
}

function jpegOf(bitmap) {
  const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  return canvas.convertToBlob({ type: "image/jpeg", quality: 0.9 });
}

function close() {
  if (!moment) return;
  const { form, sheet, screen } = moment;
  moment = null;
  form.hidden = true;
  sheet.remove();
  resumeStreams();
  screen.querySelector("iframe")?.contentWindow?.postMessage("playproof:resume", "*");
  screen.querySelector("iframe, canvas").focus({ preventScroll: true });
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-report]")) open(target.closest(".pane"));
  else if (target.closest("[data-report-form] [data-cancel], [data-restart], [data-reopen]")) close();
});

document.addEventListener("formdata", ({ target, formData }) => {
  if (target !== moment?.form) return;
  formData.set("receipt", moment.receipt);
  formData.set("marks", JSON.stringify(moment.image.marks));
  if (moment.route) formData.set("route", JSON.stringify(moment.route));
  if (moment.picture) formData.set("picture", moment.picture, "frame.jpg");
});

document.addEventListener("answered", ({ target, detail }) => {
  if (!target.matches("[data-report-form]")) return;
  const done = target.closest(".pane").querySelector("[data-reported]");
  done.querySelector("a")?.setAttribute("href", detail.report);
  done.hidden = false;
  target.reset();
  close();
});
