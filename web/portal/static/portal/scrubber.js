// Moves through a filmed playtest. The server has rendered every step; one is shown at a time.

const stepsOf = (scrubber) => [...scrubber.querySelectorAll(".steps button")];
const current = (scrubber) => stepsOf(scrubber).findIndex((step) => step.ariaCurrent === "step");

function show(scrubber, index) {
  const steps = stepsOf(scrubber);
  if (!steps[index]) return;
  steps.forEach((step, at) => (step.ariaCurrent = at === index ? "step" : "false"));
  scrubber.querySelectorAll("[data-stop]").forEach((stop, at) => (stop.hidden = at !== index));
  scrubber.querySelector("[type=range]").value = index + 1;
  const list = scrubber.querySelector(".steps");
  list.scrollTop = steps[index].offsetTop - list.clientHeight / 2;
}

export function scrub(scrubber, by) {
  show(scrubber, current(scrubber) + by);
}

document.addEventListener("click", ({ target }) => {
  const [step, scrubber] = [target.closest(".steps button"), target.closest(".scrubber")];
  if (step) show(scrubber, stepsOf(scrubber).indexOf(step));
});

document.addEventListener("input", ({ target }) => {
  if (target.matches(".scrubber input")) show(target.closest(".scrubber"), target.value - 1);
});

const opening = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    opening.unobserve(target);
    // Loaded ahead, so that dragging does not flicker.
    for (const picture of target.querySelectorAll("img")) picture.loading = "eager";
    scrub(target, 0);
  }
});
const watchAll = () => document.querySelectorAll(".scrubber:has([loading=lazy])").forEach((one) => opening.observe(one));
document.addEventListener("refreshed", watchAll);
watchAll();
