// Runs in the game's page, and hands the recorded steps to the portal's page when that asks.
addEventListener("message", (event) => {
  if (event.origin !== PORTAL || event.data !== "playproof:steps") return;
  event.stopImmediatePropagation();
  parent.postMessage({ steps: window.__playproofRecorder.steps() }, event.origin);
});
