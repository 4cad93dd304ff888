// Runs in the game's page, and hands what the recorder has to the portal's page around it.
(() => {
  // In a tab of its own, or in a frame of its own making, the game runs as it does anywhere else.
  try {
    void parent.location.href;
    return void delete window.__playproofRecording;
  } catch {}

  const recorder = () => window.__playproofRecorder;
  const sendSteps = (full) => parent.postMessage({ steps: recorder().steps(), full }, PORTAL);
  const answers = new Map([
    ["playproof:steps", () => sendSteps(false)],
    ["playproof:pause", () => parent.postMessage({ route: recorder().pause() }, PORTAL)],
    ["playproof:resume", () => recorder().resume()],
  ]);
  addEventListener("playproof:full", () => sendSteps(true));
  addEventListener("message", (event) => {
    if (event.origin !== PORTAL || !answers.has(event.data)) return;
    event.stopImmediatePropagation();
    answers.get(event.data)();
  });
})();
