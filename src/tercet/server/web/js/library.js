// Loads the list of documents, and opens one.

import { get, path } from "./api.js";
import { latestOnly, set, state } from "./state.js";

const PAGE = 50;

const fetchView = latestOnly(async (id) => (id === null ? null : get(path`documents/${id}`)));
const fetchEntries = latestOnly(async (count) => {
  const entries = [];
  for (;;) {
    const { documents, total } = await get(path`documents?limit=${PAGE}&offset=${entries.length}`);
    entries.push(...documents);
    if (!documents.length || entries.length >= Math.min(count, total)) return { entries, total };
  }
});

export async function loadEntries(more = false) {
  set(await fetchEntries(state.entries.length + (more ? PAGE : 1)));
}

export async function openDocument(id, changes = {}) {
  set({ isOpening: true });
  const view = await fetchView(id).catch((error) => {
    set({ isOpening: false });
    throw error;
  });
  set({ view, isOpening: false, ...changes });
}

/** Marks the evidence, and scrolls to `focus`, opening its document if need be. */
export async function showEvidence(evidence, focus = evidence[0], changes = {}) {
  const all = { spotlight: { evidence, focus }, ...changes };
  if (focus.entry === state.view?.entry.id) set(all);
  else await openDocument(focus.entry, all);
}

export const blockOf = (evidence) => evidence.id.split(".")[0];
