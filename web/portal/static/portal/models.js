// Offers the models that a server lists, as choices for the "Model" field.

document.addEventListener("answered", ({ target: form, detail }) => {
  const field = form.elements.model;
  field.list.replaceChildren(...detail.models.map((name) => new Option(name)));
  const offer = form.querySelector("[data-offered]");
  const choices = offer.querySelector("select");
  choices.replaceChildren(...detail.models.map((name) => new Option(name)));
  choices.value = field.value;
  choices.onchange = () => (field.value = choices.value);
  offer.hidden = false;
  choices.focus();
});
