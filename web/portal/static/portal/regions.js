// Keeps a page current. The server renders it again, and each [data-region] that differs is swapped.

const served = new Map();
const failing = new Set();
const ACCESS_ENDED = 4403;
const RETRY_MILLISECONDS = 2000;
const LONGEST_PRESS_MILLISECONDS = 2000;

function signature(region) {
  // A CSRF token is masked afresh in every response.
  return region.innerHTML.replace(/name="csrfmiddlewaretoken" value="[^"]*"/g, "");
}

export function fromTemplate(id) {
  return document.getElementById(id).content.firstElementChild.cloneNode(true);
}

export function parse(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

/** A page's HTML. If the person was signed out or may no longer see it, the page says so itself. */
export async function get(url, headers = {}) {
  const response = await fetch(url, { headers });
  const gone = response.redirected || [403, 404].includes(response.status);
  // A form that is on its way may be the one that deletes this page, and it knows where to go next.
  if (gone && document.querySelector("form[aria-busy=true]")) {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    return get(url, headers);
  }
  if (gone && !holdsTyping(document.body)) location.reload();
  else if (gone || response.ok) document.getElementById("access-ended").hidden = !gone;
  if (response.redirected || !response.ok) throw new Error(`${url}: ${response.status}`);
  return parse(await response.text());
}

/**
 * Runs `work` for every call, but one at a time, and once for a burst. If it fails it is run again,
 * and until then the page says that it is out of date.
 */
export function coalesced(work, pause) {
  let wanted = false;
  let running = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      let wait = pause;
      try {
        await work();
        failing.delete(work);
      } catch (error) {
        console.warn(error);
        failing.add(work);
        [wanted, wait] = [true, RETRY_MILLISECONDS];
      }
      document.getElementById("stale").hidden = !failing.size;
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
    running = false;
  };
}

/** Finishes HTML that has come from the server: local times, and parts that load on their own. */
export function prepare(root) {
  for (const time of root.querySelectorAll("time[data-style]")) {
    time.textContent = timeFormats[time.dataset.style].format(new Date(time.dateTime));
  }
  root.querySelectorAll("[data-load]").forEach(load);
}

export function load(holder) {
  coalesced(async () => {
    if (!holder.isConnected) return;
    const address = holder.dataset.load;
    const { children } = (await get(address)).body;
    if (address !== holder.dataset.load) return;
    holder.replaceChildren(...children);
    document.dispatchEvent(new Event("loaded"));
  }, 0)();
}

const language = document.documentElement.lang;
const locale = navigator.languages.find((tag) => tag.startsWith(language)) ?? language;
const timeFormats = {
  time: new Intl.DateTimeFormat(locale, { timeStyle: "short" }),
  date: new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" }),
};

function holdsTyping(region) {
  const fields = region.querySelectorAll("textarea, input[type=text]");
  return [...fields].some((field) => field.value !== field.defaultValue);
}

function swap(region, fresh) {
  const hadFocus = region.contains(document.activeElement);
  served.set(region.id, signature(fresh));
  region.replaceChildren(...fresh.childNodes);
  prepare(region);
  if (hadFocus) {
    region.tabIndex = -1;
    region.focus({ preventScroll: true });
  }
}

// A button that is swapped between press and release gets no click.
let released;
addEventListener("pointerdown", () => {
  released = new Promise((resolve) => {
    addEventListener("pointerup", () => setTimeout(resolve), { once: true });
    setTimeout(resolve, LONGEST_PRESS_MILLISECONDS);
  });
});
addEventListener("toggle", ({ target }) => target.popover && refresh(), { capture: true });

export const refresh = coalesced(async () => {
  const page = await get(location.href, { "X-Portal-Refresh": "1" });
  await released;
  document.title = page.title;
  for (const fresh of page.querySelectorAll("[data-region]")) {
    const region = document.getElementById(fresh.id);
    if (!region || served.get(fresh.id) === signature(fresh)) continue;
    if (region.querySelector(":popover-open")) continue;
    if (!holdsTyping(region)) swap(region, fresh);
    else if (!region.querySelector("[data-outdated]")) region.prepend(fromTemplate("outdated"));
  }
  document.dispatchEvent(new Event("refreshed"));
}, 250);

/** Empties and closes a region's forms, so that the next refresh may replace it whatever it holds. */
export function release(region) {
  for (const form of region.querySelectorAll("form")) form.reset();
  region.querySelector(":popover-open")?.hidePopover();
  served.delete(region.id);
}

/** Opens the socket at `path()`, and opens it again whenever it drops. */
export function watch(path, onMessage, onStatus) {
  let failures = 0;
  const connect = () => {
    const socket = new WebSocket(location.origin.replace("http", "ws") + path());
    socket.onopen = () => {
      failures = 0;
      onStatus("open");
    };
    socket.onmessage = (message) => onMessage(JSON.parse(message.data));
    socket.onclose = ({ code }) => {
      onStatus("closed");
      refresh();
      if (code === ACCESS_ENDED) return;
      setTimeout(connect, Math.min(250 * 2 ** failures++, 10000) * (1 + Math.random()));
    };
  };
  connect();
}

for (const region of document.querySelectorAll("[data-region]")) {
  served.set(region.id, signature(region));
}
prepare(document);
