// The middle pane: the open document, scrolled to its evidence.

import { call, get, path } from "./api.js";
import { allSaved, correct, correctionList, downloadLink } from "./corrections.js";
import { openDialog, openForm, toast } from "./dialogs.js";
import { byId, dotted, el, fill, icon, iconButton, meter, notice, refill } from "./dom.js";
import { identityButton } from "./identity.js";
import { loadEntries, openDocument } from "./library.js";
import { drawMarks, markPage } from "./marking.js";
import { sentence } from "./messages/say.js";
import { sheetOf } from "./sheet.js";
import { countsOf } from "./shelf.js";
import { set, state, watch } from "./state.js";
import { startControls } from "./viewer/controls.js";
import { follow, isFollowed, settle, startNavigation } from "./viewer/navigation.js";
import { pagesOf } from "./viewer/pages.js";
import { t } from "./words.js";

const WARNINGS_SHOWN = 2;
const NO_SEARCH = { matches: [], at: 0 };

const paper = byId("paper");
let drawnId;

export function startViewer() {
  watch(["view", "language", "asRead", "zoom", "spotlight", "search", "pane"], update);
  watch(["isOpening", "view", "language"], drawOpening);
  paper.addEventListener("pagetext", ({ detail: page, target }) => {
    markPage(page);
    if (isFollowed(target)) settle();
  });
  startControls();
  startNavigation();
}

function update(changes) {
  const { view, spotlight } = state;
  const changed = (...keys) => keys.some((key) => key in changes);
  const isOther = view?.entry.id !== drawnId;
  drawnId = view?.entry.id;
  if (changed("view", "language", "asRead")) draw(isOther);
  if (changed("zoom")) drawZoom();
  // The matches are those of the view before, until the search has run again.
  if (view && changed("view", "language", "asRead", "spotlight", "search")) drawMarks(view, spotlight, changed("view") ? NO_SEARCH : state.search);
  const jumps = changes.spotlight && spotlight.focus?.entry === drawnId && !spotlight.stays;
  const startsFinding = changes.search?.scrolls && follow(".current");
  if (jumps || isOther || changes.spotlight === null) follow(jumps ? ".focus" : null);
  const isSeen = paper.clientWidth > 0 || !view;
  settle(!changes.returned && (changed("pane") || (isSeen && (isOther || jumps || startsFinding))));
}

function draw(isOther) {
  const { view } = state;
  document.title = view ? `${view.entry.title || view.entry.name} · tercet` : "tercet";
  refill(byId("toolbar"), view && toolbar(view));
  const isUnfolded = !isOther && paper.querySelector(".warnings")?.open;
  if (view) refill(paper, warnings(view, isUnfolded), !state.asRead && view.pages.length ? pagesOf(view) : sheetOf(view));
}

/** What stands in the middle of the pane stays there. */
function drawZoom() {
  const middle = (paper.scrollLeft + paper.clientWidth / 2) / paper.scrollWidth;
  paper.style.setProperty("--zoom", state.zoom);
  paper.classList.toggle("enlarged", state.zoom > 1);
  paper.scrollLeft = middle * paper.scrollWidth - paper.clientWidth / 2;
}

function drawOpening() {
  const { view, isOpening } = state;
  fill(byId("opening"), isOpening && [meter(), el("span.unseen", {}, t("opening"))]);
  if (!view) fill(paper, el("p.vacant", {}, t(isOpening ? "opening" : "noDocument")));
}

/** A long report may have dozens, which would push its first page out of sight. */
function warnings({ entry, blocks }, isUnfolded) {
  const texts = entry.warnings.map((warning) => sentence(warning, blocks));
  if (texts.length <= WARNINGS_SHOWN) return texts.map(notice);
  return el("details.warnings", { open: isUnfolded && "" }, el("summary.notice", {}, icon("note"), t("warningCount", texts.length)), texts.map(notice));
}

function toolbar({ entry, pages }) {
  const choice = (key, asRead) => el("button", { "aria-pressed": String(state.asRead === asRead), "data-key": key, onclick: () => set({ asRead }) }, t(key));
  const counts = countsOf(entry).filter(Boolean);
  return [
    el("span.grow.clip", {}, el("strong", {}, el("bdi", {}, entry.name)), counts.length > 0 && el("span.soft.counts", {}, " · ", dotted(...counts))),
    identityButton(entry),
    pages.length > 0 && el("div.segments", {}, choice("pages", false), choice("asRead", true)),
    entry.corrections > 0 && iconButton("pencil", t("corrections"), () => showCorrections(entry)),
    iconButton("download", t("download"), () => offerDownloads(entry)),
    iconButton("trash", t("remove"), () => offerRemoval(entry)),
  ];
}

/** This is the only place for one that no longer fits, since no table or chart has it. */
async function showCorrections(entry) {
  const list = el("div");
  const load = async () => {
    const corrections = await get(path`documents/${entry.id}/corrections`);
    if (corrections.length) fill(list, correctionList(corrections, undo));
    else dialog.close();
  };
  const undo = (id) => {
    list.inert = true;
    return correct(entry.id, id).then(load).finally(() => (list.inert = false));
  };
  const dialog = openDialog(t("corrections"), fill(list, meter()));
  await load();
}

function offerDownloads(entry) {
  const link = (format, key) => downloadLink(path`documents/${entry.id}/export?format=${format}`, t(key), allSaved);
  const links = [entry.tables + entry.charts > 0 && link("xlsx", "downloadXlsx"), link("zip", "downloadMarkdown"), link("json", "downloadJson")];
  openDialog(t("download"), links).classList.add("downloads");
}

function offerRemoval(entry) {
  const act = async () => {
    await call("DELETE", path`documents/${entry.id}`);
    toast(t("removed", entry.name));
    await loadEntries();
    await openDocument(state.entries[0]?.id ?? null, { spotlight: null, exchange: null });
  };
  openForm({ title: t("removeTitle"), help: t("removeHelp", entry.name), verb: t("remove"), act });
}
