// The studio's pages: files dropped anywhere are imported, and a model gets its viewer.

const form = document.querySelector("[data-drop]");
if (form) {
  const input = form.elements.files;
  form.querySelector("[data-choose]").onclick = () => {
    input.value = "";
    input.click();
  };
  input.onchange = () => input.files.length && form.requestSubmit();
  for (const kind of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(kind, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      form.classList.toggle("over", kind === "dragover");
      if (kind !== "drop") return;
      input.files = event.dataTransfer.files;
      form.requestSubmit();
    });
  }
}

for (const old of document.querySelectorAll("[data-old]")) {
  const [picture, caption] = old.children;
  const target = old.closest("li").querySelector("[name=target]");
  picture.onload = () => {
    caption.textContent = `${picture.naturalWidth}×${picture.naturalHeight}`;
    old.hidden = false;
  };
  target.oninput = () => {
    old.hidden = true;
    if (!/\.(png|jpe?g|webp|svg)$/i.test(target.value)) return;
    picture.src = `${old.dataset.old}?${new URLSearchParams({ path: target.value })}`;
  };
  target.oninput();
}

const holder = document.querySelector("[data-model]");
// Without WebGL, the picture that the server drew stays.
if (holder) import("./viewer.js").then(({ show }) => show(holder)).catch(console.warn);
