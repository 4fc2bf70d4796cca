// A chart or table opened: its picture with the overlay, beside its data, to copy, download or correct.

import { get, path } from "./api.js";
import { correct, correctionList, downloadLink } from "./corrections.js";
import { copy, openDialog, openForm, toast } from "./dialogs.js";
import { el, fill, icon, withData } from "./dom.js";
import { makeEditable } from "./editing.js";
import { grid, rowCountOf } from "./grids.js";
import { cuttingsOf, pictureOf } from "./pictures.js";
import { plotOf } from "./plot.js";
import { state, watch } from "./state.js";
import { correctedIn, labelsOf, titleOf, valuesOf } from "./values.js";
import { t } from "./words.js";

const TONES = ["sure", "measured", "doubtful", "corrected"];

let onCorrected = null;
let isPressed = false;
let waiting = null;

// To draw while the pointer is down would move what it is about to click.
watch(["correctedView"], () => (isPressed ? (waiting = onCorrected) : onCorrected?.()));
addEventListener("pointerdown", () => (isPressed = true), true);
for (const type of ["pointerup", "pointercancel", "contextmenu"]) {
  const release = () => {
    isPressed = false;
    if (waiting) setTimeout(waiting);
    waiting = null;
  };
  addEventListener(type, release, true);
}

export function inspect(blockId, valueId) {
  let { view } = state;
  const { id } = view.entry;
  const current = () => view.blocks.find((block) => block.id === blockId);
  const file = (format) => path`documents/${id}/data/${blockId}?format=${format}`;
  const hasImage = Boolean(view.images[blockId.split("-")[0]]);
  const cuttings = hasImage || current().type !== "table" ? [] : cuttingsOf(view, current());
  const [figure, list, problem] = [el("div", { class: cuttings.length > 0 && "cuttings" }, cuttings), el("div"), el("p.problem", { role: "alert" })];
  const overlay = el("input", { type: "checkbox", checked: "" });
  const data = grid(current(), view.direction, { hasTitle: true, onDrawn: () => editor.refresh() });
  const textOf = (target) => [...labelsOf(current()), ...valuesOf(current())].find((value) => value.id === target)?.text ?? "";
  const editor = makeEditable(data, textOf, save);
  let focusNext = null;

  /** With no text, it undoes the correction. Gives whether the server took it. */
  async function save(target, text) {
    try {
      await correct(id, target, text);
    } catch (error) {
      if (dialog.open) problem.textContent = error.message;
      else toast(t("notSaved", error.message));
      return false;
    }
    if (!data.querySelector('[aria-invalid="true"]')) problem.textContent = "";
    return true;
  }

  async function undo(target) {
    // The rows under an added one move up when it goes, so no cell may be opened meanwhile.
    data.inert = list.inert = true;
    focusNext = target;
    if (!(await save(target))) data.inert = list.inert = false;
  }

  function addRow() {
    const [block, at] = [current(), rowCountOf(current())];
    const [label, first] = block.type === "table" ? [`r${at}c0`, `r${at}c1`] : [`category${at}`, `s0c${at}`];
    const act = async (text) => {
      await correct(id, `${blockId}.${label}`, text);
      focusNext = `${blockId}.${first}`;
    };
    openForm({ title: t("addRow"), help: t("addRowHelp"), input: { "aria-label": t("rowLabel"), dir: "auto", maxlength: 200 }, verb: t("add"), act });
  }

  function draw() {
    const block = current();
    const [image, corrections] = [pictureOf(view, block, true), correctedIn(block)];
    data.show(block);
    editor.refresh();
    data.inert = list.inert = false;
    dialog.querySelector("h2 bdi").textContent = dialog.ariaLabel = titleOf(block) || t("untitled", block.type);
    if (image) fill(figure, image, legend(valuesOf(block), overlay));
    else if (block.type === "chart") fill(figure, plotOf(block));
    fill(list, corrections.length > 0 && [el("h3.eyebrow", {}, t("corrections")), correctionList(corrections, undo)]);
    if (focusNext && !data.querySelector("input:focus")) focus(focusNext);
    focusNext = null;
  }

  function select(target) {
    if (target && !withData(data, "id", target)) data.dispatchEvent(new Event("unfold"));
    return target ? withData(data, "id", target) : null;
  }

  const focus = (target) => (select(target) ?? data.querySelector('[tabindex="0"]'))?.focus();
  const point = (event) => {
    const target = (event.target.closest("[data-id]") ?? document.activeElement.closest("[data-id]"))?.dataset.id;
    for (const node of figure.querySelectorAll(".box")) node.classList.toggle("pointed", Boolean(target) && node.dataset.id === target);
    // A long table's print keeps up with the cell in focus.
    const pointed = event.type === "focusin" && figure.querySelector(".cutting .pointed");
    if (pointed) figure.scrollTop += pointed.getBoundingClientRect().top - figure.getBoundingClientRect().top - figure.clientHeight / 2;
  };
  figure.addEventListener("click", (event) => select(event.target.dataset.id)?.click());

  const help = el("div.row.adding", {}, el("p.footnote.grow", {}, t("correctHelp")), el("button.small", { onclick: addRow }, icon("plus"), t("addRow")));
  const views = el("div.views", { onfocusin: point, onmouseover: point }, (hasImage || cuttings.length > 0 || current().type === "chart") && figure, el("div", {}, data, problem, help, list));
  const link = (format, text) => downloadLink(file(format), text, editor.finish);
  const dialog = openDialog("", views, [
    el("button", { onclick: async () => (await editor.finish()) && copy(await get(file("tsv"))) }, icon("copy"), t("copy")),
    link("csv", "CSV"),
    link("xlsx", "XLSX"),
    hasImage && link("overlay", t("overlayPicture")),
  ]);
  dialog.classList.add("inspector");
  // On a touch screen, a tap on a button does not leave the field.
  dialog.querySelector("header button").addEventListener("click", editor.finish, true);
  onCorrected = () => {
    if (!dialog.open || state.correctedView.entry.id !== id) return;
    view = state.correctedView;
    draw();
  };
  // A correction draws the document anew, and with it the button that opened this.
  dialog.addEventListener("close", () => document.activeElement === document.body && withData(document, "key", blockId)?.focus({ preventScroll: true }));
  draw();
  focus(valueId);
}

function legend(values, overlay) {
  const present = TONES.filter((tone) => values.some((value) => value.tone === tone));
  return el("div.legend", {}, el("label.overlay-switch", {}, overlay, t("overlay")), present.map((tone) => el("span", { class: tone }, t(tone))));
}
