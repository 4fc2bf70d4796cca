// The document as it was read, and a PDF as its own pages.

import { path } from "./api.js";
import { el, icon } from "./dom.js";
import { grid } from "./grids.js";
import { inspect } from "./inspector.js";
import { box, picture, pictureOf } from "./pictures.js";
import { plotOf } from "./plot.js";
import { titleOf, valuesOf } from "./values.js";
import { RIGHT_TO_LEFT, t } from "./words.js";

const DEEPEST_HEADING = 4;

export const hasData = (block) => block?.type === "table" || block?.type === "chart";

export function sheetOf(view) {
  const drawn = view.blocks.map((block) => {
    if (block.type !== "heading" && block.type !== "paragraph") return figureOf(view, block);
    const tag = block.type === "heading" ? `h${Math.min(Math.max(block.level, 1) + 1, DEEPEST_HEADING)}` : "p";
    return el(tag, { "data-block": block.id, "data-prose": block.id, dir: directionOf(block.text, view) }, block.text);
  });
  return el("article.sheet", { dir: view.direction, lang: view.entry.language }, drawn);
}

export function pagesOf(view) {
  return view.pages.map((size, at) => {
    const regions = view.blocks
      .filter((block) => hasData(block) && block.location.page === at + 1 && block.location.box)
      .map((block) => box(block.location.box, size, { class: "region" }, dataButton(block)));
    const page = picture(path`documents/${view.entry.id}/pages/${at + 1}?version=${view.entry.added}`, size, t("page", at + 1), regions);
    page.classList.add("page");
    page.dataset.page = at + 1;
    return page;
  });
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
    el("figcaption", {}, el("span.grow", {}, el("bdi", {}, titleOf(block))), hasData(block) && dataButton(block)),
    body,
    block.type === "picture" && !block.visual_kind && el("p.footnote", { dir: "auto" }, t("noData")),
    notes && el("p.footnote", { "data-prose": block.id, dir: directionOf(notes, view) }, notes),
  );
}

function dataButton(block) {
  const isCorrected = valuesOf(block).some((value) => value.tone === "corrected");
  return el(
    "button.small",
    { "aria-label": t("openDataOf", titleOf(block) || block.id), "data-key": block.id, onclick: () => inspect(block.id) },
    icon("expand"),
    t("openData"),
    isCorrected && el("span.tag.edited", {}, t("corrected")),
  );
}
