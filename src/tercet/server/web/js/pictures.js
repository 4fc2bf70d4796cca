// An image or a page, with boxes laid over it in its own coordinates.

import { path } from "./api.js";
import { el } from "./dom.js";
import { titleOf, valueOfCell, valuesOf } from "./values.js";
import { framesOf, locationsOf } from "./viewer/locating.js";
import { t } from "./words.js";

const TINY = 0.04; // Of the picture's width: a value would hide such a mark, so it is set below it.
const SURROUNDINGS = [-8, -30, 8, 8]; // Points around a printed table. Its caption and unit stand above it.

export function box([left, top, right, bottom], { width, height }, attributes, ...children) {
  const share = (length, whole) => `${(100 * length) / whole}%`;
  const style = { left: share(left, width), top: share(top, height), width: share(right - left, width), height: share(bottom - top, height) };
  const shape = Math.max(right - left, bottom - top) < TINY * width ? ".tiny" : bottom - top > right - left ? ".tall" : "";
  return el(`span.box${shape}`, { ...attributes, style }, children);
}

/** A frame around the mark alone would run through its printed value. */
const withLabel = ({ box: own, label }) => own.map((side, at) => (label ? (at < 2 ? Math.min : Math.max)(side, label[at]) : side));

function picture(source, size, alt, ...boxes) {
  const image = el("img", { loading: "lazy", width: Math.round(size.width), height: Math.round(size.height), alt, src: source });
  return el("div.picture", { style: { "--width": `${size.width}px` } }, image, boxes);
}

/** Null for a block that came from no image. With `overlay`, every mark shows the value that was read. */
export function pictureOf(view, block, overlay = false) {
  const name = block.id.split("-")[0];
  const size = view.images[name];
  if (!size) return null;
  const tag = ({ text, tone }) => (tone === "corrected" || (overlay && block.type === "chart")) && el("span.value", {}, text);
  const boxes = valuesOf(block)
    .filter((value) => value.box)
    .map((value) => box(overlay ? value.box : withLabel(value), size, { "data-id": value.id, class: `${value.tone} as-${value.shape ?? "cell"}` }, tag(value)));
  const axes = (overlay ? (block.axes ?? []) : []).filter((axis) => axis.image_box).map((axis) => box(axis.image_box, size, { class: "axis" }));
  return picture(path`documents/${view.entry.id}/images/${name}?version=${view.entry.added}`, size, titleOf(block) || t("untitled", block.type === "table" ? "table" : "chart"), axes, boxes);
}

export const pageUrl = (entry, number, size = 2000) => path`documents/${entry.id}/pages/${number}?size=${size}&version=${entry.added}`;

/** A PDF's table as it is printed: a cutting from each of its pages, with a box on each cell. */
export function cuttingsOf(view, table) {
  const frames = framesOf(locationsOf(table)).filter(({ page }) => view.pages[page - 1]);
  return frames.map(({ page, box: frame }) => {
    const [left, top, right, bottom] = frame.map((side, at) => side + SURROUNDINGS[at]);
    const [size, whole] = [{ width: right - left, height: bottom - top }, view.pages[page - 1]];
    const placed = (sides, attributes, child) => box(sides.map((side, at) => side - (at % 2 ? top : left)), size, attributes, child);
    const status = el("p.status", {}, t("pageLoading", page));
    const [onload, onerror] = [() => status.remove(), () => (status.textContent = t("pageFailed", page))];
    const image = el("img", { loading: "lazy", alt: "", src: pageUrl(view.entry, page), onload, onerror });
    const cells = table.cells.filter(({ location }) => location?.page === page && location.box);
    const boxes = cells.map((cell) => placed(cell.location.box, { "data-id": valueOfCell(table, cell).id }));
    const style = { "--width": `${2 * size.width}px`, "aspect-ratio": `${size.width} / ${size.height}` };
    return el("div.picture.cutting", { style, role: "img", "aria-label": t("page", page) }, status, placed([0, 0, whole.width, whole.height], { class: "whole" }, image), boxes);
  });
}
