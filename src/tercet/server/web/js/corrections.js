// Sends corrections to the server, one after another in the order in which they were made.

import { call, get, path } from "./api.js";
import { announce } from "./dialogs.js";
import { dotted, el, icon } from "./dom.js";
import { latestOnly, set, state } from "./state.js";
import { t } from "./words.js";

const OF_VALUE = /\.[rs]\d+c\d/; // The id of a cell or a mark, whose labels are its headers.

const fetchView = latestOnly((id) => get(path`documents/${id}`));
const unsaved = new Set();

addEventListener("beforeunload", (event) => unsaved.size > 0 && event.preventDefault());

/** Waits for those that are under way, and gives whether the server took them all. */
export const allSaved = async () => (await Promise.allSettled(unsaved)).every(({ status }) => status === "fulfilled");

/** With no text, it undoes the correction. Afterwards `corrected` is set, with the document as `correctedView`. */
export async function correct(id, target, text) {
  const url = path`documents/${id}/corrections/${target}`;
  const saving = allSaved().then(() => (text === undefined ? call("DELETE", url) : call("PUT", url, { text })));
  unsaved.add(saving);
  try {
    await saving;
  } finally {
    unsaved.delete(saving);
  }
  announce(t("saved"));
  fetchView(id).then((view) => set({ corrected: id, correctedView: view, ...(state.view?.entry.id === id && { view }) }));
}

/** The download starts once `isReady` gives true, so that it holds what was typed just before. */
export function downloadLink(href, text, isReady) {
  const onclick = async (event) => {
    event.preventDefault();
    if (await isReady()) el("a", { href, download: "" }).click();
  };
  return el("a.button", { href, download: "", onclick }, icon("download"), text);
}

/** Each correction is { id, was, text }, and may have `labels` and `in_use`. */
export function correctionList(corrections, undo) {
  const row = ({ id, was, text, labels = [], in_use: isInUse = true }) =>
    el(
      "li.row",
      {},
      el("span.tag", { class: isInUse && "edited" }, icon("pencil"), t(!isInUse ? "notInUse" : was ? "corrected" : "added")),
      el("span.grow", {}, el("span", { dir: "ltr" }, was && [el("bdi", {}, was), " → "], el("bdi", {}, text)), OF_VALUE.test(id) && el("span.soft.clip", {}, dotted(...labels))),
      el("button.small", { onclick: () => undo(id) }, t("undo")),
    );
  return el("ul.corrections", {}, corrections.map(row));
}
