addEventListener("input", ({ target }) => {
  if (target.type === "range") {
    target.closest(".viewer").style.setProperty("--at", `${target.value}%`);
  }
});
