// Runs in the game's page, and hands the recorded steps to the portal's page: when that asks, or
// when no more fit.
(() => {
  const send = (full) => parent.postMessage({ steps: window.__playproofRecorder.steps(), full }, PORTAL);
  addEventListener("playproof:full", () => send(true));
  addEventListener("message", (event) => {
    if (event.origin !== PORTAL || event.data !== "playproof:steps") return;
    event.stopImmediatePropagation();
    send(false);
  });
})();
