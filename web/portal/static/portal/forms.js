// Sends forms without leaving the page, so that a refusal costs no typed text and no chosen file.

import { fromTemplate, parse, refresh, release } from "./regions.js";

export async function submit(event) {
  const { target: form, submitter: button } = event;
  const question = button?.dataset.confirm;
  if (form.ariaBusy === "true" || (question && !confirm(question))) return event.preventDefault();
  if (form.hasAttribute("data-native")) return;
  event.preventDefault();
  form.ariaBusy = "true";
  button?.classList.add("pending");
  const settle = () => {
    form.ariaBusy = "false";
    button?.classList.remove("pending");
  };
  try {
    // Not form.action: a button named "action" hides it.
    const url = form.getAttribute("action") ?? location.href;
    const body = new FormData(form, button);
    const response = await fetch(url, { method: "POST", body, headers: { "X-Portal-Form": "1" } });
    const next = await follow(form, response);
    if (next) {
      // It stays busy while the next page loads, or a second click would start a second task.
      addEventListener("pageshow", settle, { once: true });
      return location.assign(next);
    }
  } catch (error) {
    console.warn(error);
    showProblem(form, fromTemplate("offline"));
  }
  settle();
}

/** Shows the answer, or else gives the address to go to. */
async function follow(form, response) {
  if (!response.ok) {
    const problem = parse(await response.text()).querySelector("[data-problem]");
    return showProblem(form, problem ?? fromTemplate("offline"));
  }
  form.querySelector("[data-problem]")?.remove();
  form.dispatchEvent(new Event("sent", { bubbles: true }));
  const next = response.headers.get("Location");
  const region = form.closest("[data-region]");
  if (!next) {
    form.dispatchEvent(new CustomEvent("answered", { bubbles: true, detail: await response.json() }));
  } else if (form.matches(".composer") && next === location.pathname) {
    form.reset();
    refresh();
  } else if (region && next === location.pathname) {
    release(region);
    refresh();
  } else {
    return next;
  }
}

function showProblem(form, problem) {
  form.querySelector("[data-problem]")?.remove();
  form.prepend(problem);
  problem.scrollIntoView({ block: "nearest" });
}
