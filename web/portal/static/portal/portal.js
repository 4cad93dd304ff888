// What every page does.

import { submit } from "./forms.js";
import { refresh, release, watch } from "./regions.js";

document.addEventListener("submit", submit);

document.addEventListener("click", async ({ target }) => {
  if (target.matches("[data-show-latest]")) {
    release(target.closest("[data-region]"));
    refresh();
  } else if (target.matches("[data-copy]")) {
    const source = document.getElementById(target.dataset.copy);
    getSelection().selectAllChildren(source);
    // Over plain HTTP there is no clipboard, and the selection has to do.
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(source.textContent);
    target.textContent = target.dataset.done;
  }
});

document.addEventListener("keydown", ({ target, key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey) && target.matches("textarea")) {
    target.form.querySelector("button:not([type])").click();
  }
});

// The folders on offer belong to the source that was sent.
document.querySelector("form.import")?.addEventListener("change", ({ target }) => {
  if (["source", "archive"].includes(target.name)) target.form.querySelector("[data-problem]")?.remove();
});

// A list follows its filters as they are typed, and the address keeps them.
document.querySelector("[data-filters]")?.addEventListener("input", ({ currentTarget: form }) => {
  history.replaceState(null, "", `?${new URLSearchParams(new FormData(form))}`);
  refresh();
});

for (const watched of document.querySelectorAll("[data-watch]")) {
  watch(() => watched.dataset.watch, refresh, refresh);
}
