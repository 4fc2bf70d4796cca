// A PDF as its own pages. Each is fetched when it comes near, and says so while it loads or if it fails.

import { get, path } from "../api.js";
import { byId, el, fill, icon, meter } from "../dom.js";
import { box, pageUrl } from "../pictures.js";
import { dataButton, hasData } from "../sheet.js";
import { t } from "../words.js";
import { framesOf, locationsOf } from "./locating.js";
import { textLayer } from "./text-layer.js";

const SIZES = [2000, 4000]; // Pixels along a picture's longer side.
const TOLERATED_STRETCH = 1.3;
const LINGER_MILLISECONDS = 120; // A page that is only scrolled past is not fetched.

const paper = byId("paper");
const near = new Set();
const observer = new IntersectionObserver(noteNear, { root: paper, rootMargin: "70% 0px" });
let shown = { version: null, node: null, pages: [] };
let timer;

/** The pages of a document stay while it is open, so that a correction or a change of view fetches none again. */
export function pagesOf(view) {
  const version = `${view.entry.id} ${view.entry.added}`;
  if (version !== shown.version) {
    observer.disconnect();
    near.clear();
    const pages = view.pages.map((size, at) => newPage(view.entry, size, at + 1));
    shown = { version, pages, node: el("div.pages", {}, pages.map(({ node, margin }) => el("div.leaf", {}, node, margin))) };
    for (const { node } of pages) observer.observe(node);
  }
  const figures = view.blocks.filter(hasData).flatMap((block) => framesOf(locationsOf(block)).map((frame) => ({ block, ...frame })));
  const byPage = Map.groupBy(figures, ({ page }) => page);
  for (const page of shown.pages) {
    drawStatus(page);
    drawMargin(page, byPage.get(page.number) ?? []);
  }
  return shown.node;
}

/** Gives { node, size, marks, words }. The words are there once the pane has had a `pagetext` event for it. */
export const pageAt = (number) => shown.pages[number - 1];

function newPage(entry, size, number) {
  const [image, marks, status] = [el("img", { draggable: "false" }), el("div.marks"), el("div.status")];
  const style = { "aspect-ratio": `${size.width} / ${size.height}` };
  const node = el("div.picture.page", { "data-page": number, "data-status": "loading", style }, image, marks, status);
  return { entry, number, size, node, image, marks, status, margin: el("div.margin"), pixels: 0, words: null };
}

function noteNear(changes) {
  for (const { target, isIntersecting } of changes) near[isIntersecting ? "add" : "delete"](Number(target.dataset.page));
  clearTimeout(timer);
  timer = setTimeout(loadNearPages, LINGER_MILLISECONDS);
}

/** Those in sight come first. A page that has been enlarged gets a finer picture. */
export function loadNearPages() {
  const middle = paper.getBoundingClientRect().top + paper.clientHeight / 2;
  const distance = ({ node }) => Math.abs(node.getBoundingClientRect().top + node.offsetHeight / 2 - middle);
  for (const page of [...near].map(pageAt).filter(Boolean).sort((a, b) => distance(a) - distance(b))) {
    const needed = (Math.max(page.node.offsetWidth, page.node.offsetHeight) * devicePixelRatio) / TOLERATED_STRETCH;
    const pixels = SIZES.find((size) => size >= needed) ?? SIZES.at(-1);
    if (pixels > page.pixels) load(page, pixels);
  }
}

async function load(page, pixels) {
  const { entry, number } = page;
  page.pixels = pixels;
  if (!page.image.src) drawStatus(page, "loading");
  const image = el("img", { draggable: "false", src: pageUrl(entry, number, pixels) });
  const loading = new Promise((onload, onerror) => Object.assign(image, { onload, onerror }));
  const [picture] = await Promise.allSettled([loading, page.words ?? loadWords(page)]);
  if (picture.status === "fulfilled") page.image.replaceWith((page.image = image));
  drawStatus(page, !page.image.src ? "failed" : page.words ? "ready" : "textless");
}

async function loadWords(page) {
  const words = await get(path`documents/${page.entry.id}/pages/${page.number}/words`);
  if (page.words) return;
  page.words = words;
  page.marks.after(textLayer(words, page.size));
  page.node.dispatchEvent(new CustomEvent("pagetext", { bubbles: true, detail: page.number }));
}

function drawStatus(page, status = page.node.dataset.status) {
  const retry = () => el("button.small", { onclick: () => load(page, page.pixels) }, t("tryAgain"));
  const messages = {
    // Hundreds of moving bars would keep the browser busy, so only a page that is being fetched has one.
    loading: () => el("p", {}, t("pageLoading", page.number), page.pixels > 0 && meter()),
    failed: () => el("p", { role: "alert" }, icon("note"), t("pageFailed", page.number), retry()),
    textless: () => el("p", {}, t("pageTextFailed"), retry()),
  };
  page.node.dataset.status = status;
  page.image.alt = t("page", page.number);
  fill(page.status, messages[status]?.());
}

/** Each button stands beside its table or chart, outside the page, and outlines it when it is pointed at. */
function drawMargin(page, figures) {
  let above = 0;
  const drawn = (figure) => {
    const [button, outline] = [dataButton(figure.block), box(figure.box, page.size, { class: "region" })];
    for (const type of ["pointerenter", "focus"]) button.addEventListener(type, () => page.node.append(outline));
    for (const type of ["pointerleave", "blur", "click"]) button.addEventListener(type, () => outline.remove());
    const top = (100 * figure.box[1]) / page.size.height;
    const space = el("span", { style: { "--drop": `${top - above}%` } });
    above = top;
    return [space, button];
  };
  page.node.querySelector(".region")?.remove();
  fill(page.margin, figures.toSorted((a, b) => a.box[1] - b.box[1]).map(drawn));
}
