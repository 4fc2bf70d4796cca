// A chart or table opened: its picture with the overlay, beside its data, to copy, download or correct.

import { call, get, path } from "./api.js";
import { announce, copy, openDialog } from "./dialogs.js";
import { el, fill, icon, withData } from "./dom.js";
import { makeEditable } from "./editing.js";
import { grid } from "./grids.js";
import { openDocument } from "./library.js";
import { pictureOf } from "./pictures.js";
import { plotOf } from "./plot.js";
import { state } from "./state.js";
import { titleOf, valuesOf } from "./values.js";
import { t } from "./words.js";

const TONES = ["sure", "measured", "doubtful", "corrected"];

export function inspect(blockId, valueId) {
  const { id } = state.view.entry;
  const current = () => state.view.blocks.find((block) => block.id === blockId);
  const file = (format) => path`documents/${id}/data/${blockId}?format=${format}`;
  const views = el("div.views");
  const problem = el("p.problem", { role: "alert" });
  const overlay = el("input", { type: "checkbox", checked: "" });

  /** With no text, it undoes the correction. Gives whether the server took it. */
  async function correct(target, text) {
    try {
      await call(text === undefined ? "DELETE" : "PUT", path`documents/${id}/corrections/${target}`, text === undefined ? text : { text });
    } catch (error) {
      problem.textContent = error.message;
      return false;
    }
    await openDocument(id, { corrected: id });
    announce(t("saved"));
    draw(target);
    return true;
  }

  function draw(focusId) {
    const [block, scrolled] = [current(), views.querySelector(".grid")?.scrollTop];
    const values = valuesOf(block);
    const image = pictureOf(state.view, block, true);
    const data = grid(block, state.view.direction, (node) => makeEditable(node, values, correct));
    image?.addEventListener("click", (event) => select(event.target.dataset.id)?.click());
    problem.textContent = "";
    fill(
      views,
      image ? el("div", {}, image, legend(values, overlay)) : block.type === "chart" && plotOf(block),
      el("div", {}, data, problem, el("p.footnote", {}, t("correctHelp")), corrections(values, correct)),
    );
    data.scrollTop = scrolled ?? 0;
    (select(focusId) ?? data.querySelector("[tabindex]"))?.focus();
  }

  function select(target) {
    const data = views.querySelector(".grid");
    if (target && !withData(data, "id", target)) data.dispatchEvent(new Event("unfold"));
    return target ? withData(data, "id", target) : null;
  }

  const point = (event) => {
    const target = (event.target.closest("[data-id]") ?? document.activeElement.closest("[data-id]"))?.dataset.id;
    for (const node of views.querySelectorAll(".box")) node.classList.toggle("pointed", Boolean(target) && node.dataset.id === target);
  };
  views.addEventListener("focusin", point);
  views.addEventListener("mouseover", point);

  const link = (format, text) => el("a.button", { href: file(format), download: "" }, icon("download"), text);
  const actions = [
    el("button", { onclick: async () => copy(await get(file("tsv"))) }, icon("copy"), t("copy")),
    link("csv", "CSV"),
    link("xlsx", "XLSX"),
    state.view.images[blockId.split("-")[0]] && link("overlay", t("overlayPicture")),
  ];
  const dialog = openDialog(titleOf(current()) || blockId, views, actions);
  dialog.classList.add("inspector");
  // A correction draws the document anew, and with it the button that opened this.
  dialog.addEventListener("close", () => document.activeElement === document.body && withData(document, "key", blockId)?.focus());
  draw(valueId);
}

function legend(values, overlay) {
  const present = TONES.filter((tone) => values.some((value) => value.tone === tone));
  return el("div.legend", {}, el("label.overlay-switch", {}, overlay, t("overlay")), present.map((tone) => el("span", { class: tone }, t(tone))));
}

function corrections(values, correct) {
  const row = (value) =>
    el("li.row", {}, el("span.tag.edited", {}, icon("pencil"), t("corrected")), el("span.grow", { dir: "ltr" }, el("bdi", {}, value.was), " → ", el("bdi", {}, value.text)), el("button.small", { onclick: () => correct(value.id) }, t("undo")));
  const rows = values.filter((value) => value.was != null).map(row);
  return rows.length > 0 && [el("h3.eyebrow", {}, t("corrections")), el("ul.corrections", {}, rows)];
}
