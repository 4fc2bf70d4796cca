// The document as it was read. It has one element for each block.

import { el, icon } from "./dom.js";
import { grid } from "./grids.js";
import { inspect } from "./inspector.js";
import { pictureOf } from "./pictures.js";
import { plotOf } from "./plot.js";
import { correctedIn, titleOf } from "./values.js";
import { RIGHT_TO_LEFT, t } from "./words.js";

const DEEPEST_HEADING = 4;

export const hasData = (block) => block?.type === "table" || block?.type === "chart";

export function sheetOf(view) {
  const drawn = view.blocks.map((block) => {
    if (block.type !== "heading" && block.type !== "paragraph") return figureOf(view, block);
    const tag = block.type === "heading" ? `h${Math.min(Math.max(block.level, 1) + 1, DEEPEST_HEADING)}` : "p";
    return el(tag, { "data-block": block.id, "data-prose": "text", dir: directionOf(block.text, view) }, block.text);
  });
  return el("article.sheet", { dir: view.direction, lang: view.entry.language }, drawn);
}

/** An Arabic sentence may open with "GDP", which alone would turn it the wrong way. */
const directionOf = (text, view) => (view.direction === "rtl" && RIGHT_TO_LEFT.test(text) ? "rtl" : "auto");

function figureOf(view, block) {
  const image = pictureOf(view, block);
  if (image && hasData(block)) {
    image.classList.add("opens");
    image.addEventListener("click", (event) => inspect(block.id, event.target.dataset.id));
  }
  const body = image ?? (block.type === "table" ? grid(block, view.direction) : block.type === "chart" && plotOf(block));
  const notes = block.notes.join(" ");
  return el(
    "figure",
    { "data-block": block.id },
    el("figcaption", {}, el("span.grow", {}, el("bdi", { "data-prose": "title" }, titleOf(block))), hasData(block) && dataButton(block)),
    body,
    block.type === "picture" && !block.visual_kind && el("p.footnote", { dir: "auto" }, t("noData")),
    notes && el("p.footnote", { "data-prose": "notes", dir: directionOf(notes, view) }, notes),
  );
}

export function dataButton(block) {
  const label = t("openDataOf", titleOf(block) || t("untitled", block.type));
  return el(
    "button.small",
    { title: label, "aria-label": label, "data-key": block.id, onclick: () => inspect(block.id) },
    icon("expand"),
    el("span", {}, t("openData")),
    correctedIn(block).length > 0 && el("span.tag.edited", {}, t("corrected")),
  );
}
