// The images of a request or a message: from a file, the clipboard, the project or this page.

import { mark, paint } from "./marks.js";
import { coalesced, get } from "./regions.js";

const THUMBNAIL = 160;

function setUp(holder) {
  const form = holder.closest("form");
  const [list, chooser, refusal] = ["[data-attached]", "[type=file]", "[data-refusal]"].map((selector) => holder.querySelector(selector));
  const picker = document.getElementById("picker");
  const images = new Map();

  async function attach(file, asset) {
    const bitmap = await createImageBitmap(file).catch(() => null);
    refusal.hidden = Boolean(bitmap);
    refusal.textContent = `${file.name}: ${holder.dataset.unreadable}`;
    if (!bitmap) return;
    const image = { file, asset, bitmap, marks: [] };
    const item = holder.querySelector("template").content.firstElementChild.cloneNode(true);
    const repaint = () => paint(item.querySelector("canvas"), image, THUMBNAIL);
    item.querySelector("[data-mark]").onclick = () => mark(image).then(repaint);
    item.querySelector("[data-remove]").onclick = () => images.delete(item) && item.remove();
    images.set(item, image);
    list.append(item);
    repaint();
  }

  async function attachAll(files) {
    for (const file of [...files]) await attach(file);
  }

  const search = coalesced(async () => {
    const query = new URLSearchParams({ query: picker.querySelector("input").value });
    picker.querySelector("[data-assets]").replaceChildren(...(await get(`${picker.dataset.url}?${query}`)).body.children);
  }, 200);

  function offerFrames() {
    const shown = [...document.querySelectorAll("main img")].filter((image) => !picker.contains(image));
    const choices = [...new Set(shown.map((image) => image.src))].map((src) => {
      const [item, button] = ["li", "button"].map((tag) => document.createElement(tag));
      Object.assign(button, { type: "button", ariaLabel: picker.querySelector("[data-frames] h3").textContent });
      button.dataset.asset = "";
      button.append(Object.assign(new Image(), { src, alt: "" }));
      item.append(button);
      return item;
    });
    picker.querySelector("[data-frames] ul").replaceChildren(...choices);
    picker.querySelector("[data-frames]").hidden = !choices.length;
  }

  holder.querySelector("[data-choose-file]").onclick = () => chooser.click();
  chooser.onchange = () => attachAll(chooser.files).then(() => (chooser.value = ""));
  holder.querySelector("[data-choose-asset]").onclick = () => {
    offerFrames();
    search();
    picker.showModal();
  };
  picker.querySelector("input").oninput = search;
  picker.addEventListener("click", async ({ target }) => {
    const choice = target.closest("[data-asset]");
    if (!choice) return;
    picker.close();
    const response = await fetch(choice.querySelector("img").src);
    attach(new File([await response.blob()], choice.dataset.asset || "frame"), choice.dataset.asset);
  });
  form.addEventListener("paste", (event) => {
    // Office programs put a picture of copied text beside the text.
    if (!event.clipboardData.files.length || event.clipboardData.types.includes("text/rtf")) return;
    event.preventDefault();
    attachAll(event.clipboardData.files);
  });
  form.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
  form.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length || event.target.matches("[type=file]")) return;
    event.preventDefault();
    attachAll(event.dataTransfer.files);
  });
  form.addEventListener("formdata", ({ formData }) => {
    for (const { file, asset } of images.values()) if (!asset) formData.append("images", file);
    formData.set("attached", JSON.stringify([...images.values()], ["asset", "marks", "shape", "start", "end"]));
  });
  form.addEventListener("reset", () => {
    images.clear();
    list.replaceChildren();
    refusal.hidden = true;
  });
}

document.querySelectorAll("[data-images]").forEach(setUp);
for (const button of document.querySelectorAll("dialog [data-close]")) {
  button.onclick = () => button.closest("dialog").close();
}
