// Keyboard shortcuts. They are single keys, so they hold only outside a field.

import { openDialog } from "./dialogs.js";
import { byId, el } from "./dom.js";
import { inspect } from "./inspector.js";
import { blockOf, showEvidence } from "./library.js";
import { hasData } from "./sheet.js";
import { set, state } from "./state.js";
import { showContents, zoomBy } from "./viewer/controls.js";
import { t } from "./words.js";

const ACTIONS = {
  "/": () => goTo("ask", "question"),
  s: () => goTo("library", "search"),
  a: () => byId("pick-files").click(),
  j: () => step(1),
  k: () => step(-1),
  o: openData,
  f: () => goTo("document", "find"),
  g: () => goTo("document", "page-number"),
  t: showContents,
  "+": () => zoomBy(1),
  "=": () => zoomBy(1),
  "-": () => zoomBy(-1),
  "?": showKeys,
};
const LISTED = { "/": "keyAsk", "↑": "keyRecall", s: "keySearch", a: "keyAdd", "j k": "keyEvidence", o: "keyOpen", f: "find", g: "goToPage", t: "contents", "+ -": "keyZoom", "← ↑ → ↓": "keyCells", Esc: "keyClose" };

export function startKeys() {
  byId("help").addEventListener("click", showKeys);
  addEventListener("keydown", findInPages);
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector("dialog[open]")) return;
    if (event.target.matches("input, textarea")) {
      if (event.key === "Escape") event.target.blur();
    } else if (event.key in ACTIONS) {
      event.preventDefault();
      ACTIONS[event.key]();
    }
  });
}

/** The browser's own search would miss the pages that are not loaded. A second press still reaches it. */
function findInPages(event) {
  const isFind = (event.ctrlKey || event.metaKey) && event.key === "f";
  if (!isFind || event.target.id === "find" || !document.querySelector(".pages")?.offsetHeight || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  ACTIONS.f();
}

function goTo(pane, field) {
  set({ pane });
  byId(field)?.focus();
  byId(field)?.select();
}

function step(by) {
  if (!state.spotlight) return;
  const { evidence, focus } = state.spotlight;
  showEvidence(evidence, evidence.at((evidence.indexOf(focus) + by) % evidence.length), { pane: "document" });
}

function openData() {
  const focus = state.spotlight?.focus;
  const block = focus && focus.entry === state.view.entry.id && state.view.blocks.find(({ id }) => id === blockOf(focus));
  if (hasData(block)) inspect(block.id, focus.id);
}

function showKeys() {
  const rows = Object.entries(LISTED).map(([keys, meaning]) => [
    el("dt", {}, keys.split(" ").map((key) => [el("kbd", {}, key), " "])),
    el("dd", {}, t(meaning)),
  ]);
  openDialog(t("shortcuts"), el("dl.keys", {}, rows));
}
