// The middle pane: the open document, scrolled to its evidence.

import { call, path } from "./api.js";
import { openDialog, openForm, toast } from "./dialogs.js";
import { byId, dotted, el, icon, iconButton, notice, refill } from "./dom.js";
import { loadEntries, openDocument } from "./library.js";
import { mark } from "./marking.js";
import { sentence } from "./messages/say.js";
import { pagesOf, sheetOf } from "./sheet.js";
import { countsOf } from "./shelf.js";
import { state, watch } from "./state.js";
import { t } from "./words.js";

const paper = byId("paper");
let showsPages = true;
let drawnId = null;

export function startViewer() {
  watch(["view", "language"], draw);
  watch(["view", "language", "spotlight", "pane"], (changes) => spot(!("view" in changes) || "spotlight" in changes));
}

function draw() {
  const { view } = state;
  document.title = view ? `${view.entry.title || view.entry.name} · tercet` : "tercet";
  refill(byId("toolbar"), view && toolbar(view));
  const top = view?.entry.id === drawnId ? paper.scrollTop : 0;
  drawnId = view?.entry.id;
  if (view) refill(paper, view.entry.warnings.map((warning) => notice(sentence(warning, view.blocks))), showsPages && view.pages.length ? pagesOf(view) : sheetOf(view));
  else refill(paper, el("p.vacant", {}, t("noDocument")));
  paper.scrollTop = top;
}

function spot(scrolls) {
  const node = state.view && mark(paper, state.view, state.spotlight);
  if (!node || !scrolls) return;
  // A bar means little without its axes, or a cell without its headers.
  const figure = node.closest("figure");
  const whole = figure && figure.offsetHeight < paper.clientHeight ? figure : node;
  const [own, seen] = [whole.getBoundingClientRect(), paper.getBoundingClientRect()];
  if (own.top < seen.top || own.bottom > seen.bottom) whole.scrollIntoView({ block: "center" });
  node.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function toolbar({ entry, pages }) {
  const choice = (key, wanted) => {
    const onclick = () => {
      showsPages = wanted;
      draw();
      spot(true);
    };
    return el("button", { "aria-pressed": String(showsPages === wanted), "data-key": key, onclick }, t(key));
  };
  const counts = countsOf(entry).filter(Boolean);
  return [
    el("span.grow.clip", {}, el("strong", {}, el("bdi", {}, entry.name)), counts.length > 0 && el("span.soft.counts", {}, " · ", dotted(...counts))),
    pages.length > 0 && el("div.segments", {}, choice("pages", true), choice("asRead", false)),
    iconButton("download", t("download"), () => offerDownloads(entry)),
    iconButton("trash", t("remove"), () => offerRemoval(entry)),
  ];
}

function offerDownloads(entry) {
  const link = (format, key) =>
    el("a.button", { href: path`documents/${entry.id}/export?format=${format}`, download: "" }, icon("download"), t(key));
  const links = [entry.tables + entry.charts > 0 && link("xlsx", "downloadXlsx"), link("markdown", "downloadMarkdown"), link("json", "downloadJson")];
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
