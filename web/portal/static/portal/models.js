// Shows what "Test connection" and "List models" answer.

document.addEventListener("submit", ({ target: form }) => {
  for (const answer of form.querySelectorAll("[data-said], [data-offered]")) answer.hidden = true;
});

document.addEventListener("answered", ({ target: form, detail: { said, models } }) => {
  const answer = form.querySelector(said ? "[data-said]" : "[data-offered]");
  answer.hidden = false;
  if (said) {
    answer.textContent = said;
    return;
  }
  const choices = answer.querySelector("select");
  choices.replaceChildren(...models.map((name) => new Option(name)));
  choices.value = form.elements.model.value;
  choices.onchange = () => (form.elements.model.value = choices.value);
  choices.focus();
});
