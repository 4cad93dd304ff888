// Takes the steps from the game's frame, and has the server try them with the expectation.

const MAX_STEPS = 10000;
const ASK_MILLISECONDS = 1000;

const form = document.getElementById("recording");
const { origin } = form.dataset;
const { steps, expectation } = form.elements;
const part = (name) => form.querySelector(`[data-${name}]`);
let asked = false;
let pressed, asking, wanted, sent;

function asYaml(step) {
  const lines = Object.entries(step).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
  return `- ${lines.join("  ")}`;
}

function showStatus(status) {
  for (const name of ["trying", "holds", "fails"]) part(name).hidden = name !== status;
}

function offer(text) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "small", textContent: text });
  button.onclick = () => {
    expectation.value = text;
    form.requestSubmit(part("try"));
  };
  return button;
}

document.getElementById("finish").addEventListener("click", () => {
  asked = true;
  document.querySelector("iframe")?.contentWindow.postMessage("playproof:steps", origin);
});

addEventListener("message", ({ origin: from, data }) => {
  if (from !== origin || !Array.isArray(data?.steps) || !(asked || (data.full && !steps.value))) return;
  asked = false;
  part("full").hidden = !data.full;
  steps.value = data.steps.slice(0, MAX_STEPS).map(asYaml).join("");
  expectation.focus();
  form.requestSubmit(part("try"));
});

const state = () => JSON.stringify([steps.value, expectation.value, pressed.value]);

form.addEventListener("submit", ({ submitter }) => {
  clearTimeout(asking);
  pressed = submitter;
  wanted = state();
});
form.addEventListener("formdata", () => (sent = wanted));

form.addEventListener("answered", ({ detail: { pending, problem, offers } }) => {
  // A press that came while an answer was on its way has not been sent.
  if (pending || sent !== wanted) {
    showStatus("trying");
    // Half-typed text is not worth a replay.
    const askAgain = () => (state() === wanted ? form.requestSubmit(pressed) : showStatus(""));
    asking = setTimeout(askAgain, ASK_MILLISECONDS);
    return;
  }
  showStatus(problem ? "fails" : expectation.value.trim() && "holds");
  part("fails").querySelector("span").textContent = problem;
  part("offers").hidden = !offers.length;
  part("offers").lastElementChild.replaceChildren(...offers.map(offer));
});
