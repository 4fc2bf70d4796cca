// The list of documents, and the search among them.

import { get, path } from "./api.js";
import { byId, dotted, el, refill } from "./dom.js";
import { periodOf } from "./identity.js";
import { loadEntries, openDocument, showEvidence } from "./library.js";
import { latestOnly, state, watch } from "./state.js";
import { t } from "./words.js";

const TYPING_MILLISECONDS = 200;
const FORMATS = { markdown: "MD", image: "IMG", text: "TXT" };

const find = latestOnly(async (query) => (query ? get(path`search?query=${query}`) : null));
let hits = null;

export function startShelf() {
  let timer;
  byId("search").addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_MILLISECONDS);
  });
  byId("more").addEventListener("click", () => loadEntries(true));
  watch(["entries"], search);
  watch(["view", "language"], draw);
}

export const countsOf = (entry) => [entry.tables && t("tables", entry.tables), entry.charts && t("charts", entry.charts)];

async function search() {
  const query = byId("search").value.trim();
  hits = await find(/[\p{L}\p{N}]/u.test(query) ? query : "");
  draw();
}

function draw() {
  const rows = (hits ?? state.entries.map((entry) => ({ entry, passages: [] }))).map(row);
  byId("shelf-title").textContent = hits ? t("matches", hits.length) : t("documents", state.total ?? 0);
  byId("shelf-title").hidden = !state.total;
  byId("more").hidden = Boolean(hits) || state.entries.length >= state.total;
  refill(byId("entries"), rows, hits?.length === 0 && el("li.none", {}, t("noMatches")));
}

export function chooseDocument({ id }, changes = {}) {
  // An answer from one document must not stand beside another.
  const isOwn = !state.exchange?.documents.length || state.exchange.documents.includes(id);
  return openDocument(id, { pane: "document", spotlight: null, ...(isOwn ? {} : { exchange: null }), ...changes });
}

function row({ entry, passages }) {
  const title = entry.title || entry.name;
  return el(
    "li",
    {},
    el(
      "button.item.entry",
      { "aria-current": String(entry.id === state.view?.entry.id), "data-key": entry.id, title: entry.name, onclick: () => chooseDocument(entry) },
      el("span.format", {}, FORMATS[entry.format] ?? entry.format.toUpperCase()),
      el(
        "span.grow",
        {},
        el("span.name", { dir: "auto" }, title),
        el("span.soft.clip", {}, dotted(!title.includes(entry.place) && entry.place, periodOf(entry), title !== entry.name && entry.name)),
      ),
    ),
    passages.map((passage) =>
      el(
        "button.item.passage",
        { "data-key": `${entry.id} ${passage.id}`, onclick: () => showEvidence(passages, passage, { pane: "document" }) },
        el("span", { dir: "auto" }, passage.text),
      ),
    ),
  );
}
