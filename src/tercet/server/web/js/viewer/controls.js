// The row above the document: its contents, finding text, the page number and the zoom.

import { byId, el, fill, icon, iconButton } from "../dom.js";
import { set, state, watch } from "../state.js";
import { t } from "../words.js";
import { isListed, openContents } from "./contents.js";
import { matchesIn } from "./finding.js";
import { blockOnShow, goTo } from "./navigation.js";

const ZOOMS = [0.5, 0.75, 1, 1.25, 1.5, 2, 3, 4];
const TYPING_MILLISECONDS = 200;

const query = el("input", { id: "find", type: "search", dir: "auto", maxlength: 200, autocomplete: "off", enterkeyhint: "search" });
const page = el("input", { id: "page-number", inputmode: "numeric", autocomplete: "off", enterkeyhint: "go" });
const count = el("span.count", { "aria-live": "polite" });
const zoom = el("button.quiet.small.zoom", { onclick: () => set({ zoom: 1 }) });
let searched = { view: null, text: "" };
let timer;

export function startControls() {
  query.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_MILLISECONDS);
  });
  query.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && nextMatch(event.shiftKey ? -1 : 1));
  page.addEventListener("focus", () => page.select());
  page.addEventListener("keydown", (event) => event.key === "Enter" && goToTypedPage());
  page.addEventListener("change", goToTypedPage);
  watch(["view", "language"], draw);
  watch(["view"], searchAgain);
  watch(["search", "language"], drawCount);
  watch(["zoom", "language"], () => (zoom.textContent = `${Math.round(100 * state.zoom)}%`));
  watch(["page", "language"], () => (page.value = state.page));
}

function draw() {
  const { view } = state;
  byId("controls").hidden = !view;
  if (!view) return;
  const focused = byId("controls").contains(document.activeElement) && document.activeElement;
  query.placeholder = query.ariaLabel = t("find");
  page.title = page.ariaLabel = t("goToPage");
  zoom.title = t("fitWidth");
  fill(
    byId("controls"),
    view.blocks.some(isListed) && el("button.quiet.small", { "aria-label": t("contents"), onclick: showContents }, icon("list"), el("span", {}, t("contents"))),
    el("div.find", {}, el("label.field", {}, icon("search"), query, count), iconButton("up", t("previousMatch"), () => nextMatch(-1)), iconButton("down", t("nextMatch"), () => nextMatch(1))),
    view.pages.length > 0 && el("label.page-number", {}, el("span.field", {}, page), el("span.soft", {}, `/ ${view.pages.length}`)),
    el("div.zooming", {}, iconButton("minus", t("zoomOut"), () => zoomBy(-1)), zoom, iconButton("plus", t("zoomIn"), () => zoomBy(1))),
  );
  if (focused) focused.focus();
}

export function showContents() {
  if (state.view?.blocks.some(isListed)) openContents(state.view, blockOnShow(), goTo);
}

export function zoomBy(steps) {
  const next = steps > 0 ? ZOOMS.find((each) => each > state.zoom) : ZOOMS.findLast((each) => each < state.zoom);
  if (next) set({ zoom: next });
}

function goToTypedPage() {
  const number = Number.parseInt(page.value.normalize("NFKC"), 10);
  if (!Number.isNaN(number)) goTo({ page: Math.min(Math.max(number, 1), state.view.pages.length), down: 0 });
  page.value = state.page;
}

/** It starts at the first match from the place on show. */
function search() {
  clearTimeout(timer);
  const { view } = state;
  searched = { view, text: query.value };
  const [matches, ahead] = [matchesIn(view, query.value), new Set(view.blocks.slice(blockOnShow()))];
  set({ search: { matches, at: Math.max(0, matches.findIndex(({ block }) => ahead.has(block))), scrolls: true } });
}

/** A correction may change the matches, and another document starts with an empty field. */
function searchAgain() {
  const { view } = state;
  if (view?.entry.id !== searched.view?.entry.id) query.value = "";
  clearTimeout(timer);
  searched = { view, text: query.value };
  if (!query.value && !state.search.matches.length) return drawCount();
  const matches = view ? matchesIn(view, query.value) : [];
  set({ search: { matches, at: Math.max(0, Math.min(state.search.at, matches.length - 1)) } });
}

function nextMatch(by) {
  if (query.value !== searched.text) return search();
  const { matches, at } = state.search;
  if (matches.length) set({ search: { matches, at: (at + by + matches.length) % matches.length, scrolls: true } });
}

function drawCount() {
  const { matches, at } = state.search;
  count.textContent = !searched.text.trim() ? "" : matches.length ? `${at + 1} / ${matches.length}` : t("noMatch");
}
