// Starts the app.

import { startAdding } from "./adding.js";
import { call, get, path } from "./api.js";
import { startAsking } from "./asking.js";
import { startCompare } from "./compare/screen.js";
import { openForm, toast } from "./dialogs.js";
import { byId, el, fill, icon } from "./dom.js";
import { restoreExchange, startHistory } from "./history.js";
import { startDrafts } from "./drafts/screen.js";
import { startKeys } from "./keys.js";
import { loadEntries, openDocument } from "./library.js";
import { startPreferences } from "./preferences.js";
import { startReadingList } from "./reading-list.js";
import { resumeReadings, startReadings } from "./readings.js";
import { startShelf } from "./shelf.js";
import { set, state, watch } from "./state.js";
import { startViewer } from "./viewer.js";
import { t } from "./words.js";

const named = () => new URLSearchParams(location.hash.slice(1));

function startFrame() {
  for (const node of document.querySelectorAll("[data-icon]")) node.prepend(icon(node.dataset.icon));
  const tabs = [...document.querySelectorAll(".tabs button")];
  for (const tab of tabs) tab.addEventListener("click", () => set({ pane: tab.dataset.pane }));
  watch(["pane", "language"], () => {
    document.body.dataset.pane = state.pane;
    for (const tab of tabs) tab.ariaPressed = tab.dataset.pane === state.pane;
  });
  watch(["total", "readings"], () => (byId("welcome").hidden = state.total !== 0 || state.readings.length > 0));
  watch(["status", "language"], () => {
    if (!state.status) return;
    const { engine, max_upload_bytes: limit } = state.status;
    const isLocal = engine === "local";
    fill(byId("engine"), icon(isLocal ? "lock" : "upload"), el("span.clip", {}, isLocal ? t("localEngine") : t("modelEngine", engine)));
    byId("formats").textContent = t("formats", Math.round(limit / 2 ** 20));
  });
}

const signIn = (token) => call("POST", path`session`, undefined, { Authorization: `Bearer ${token}` });

async function load() {
  set({ status: await get(path`status`) });
  await Promise.all([loadEntries(), resumeReadings()]);
  const first = state.entries[0]?.id ?? null;
  await openDocument(named().get("document") ?? first).catch(() => openDocument(first));
  await restoreExchange();
}

async function enter() {
  const token = named().get("token");
  try {
    if (token) {
      history.replaceState(null, "", location.pathname);
      await signIn(token);
    }
    await load();
  } catch (error) {
    if (error.status !== 401) throw error;
    const input = { type: "password", "aria-label": t("token") };
    openForm({ title: t("tokenTitle"), help: t("tokenHelp"), input, verb: t("signIn"), act: (given) => signIn(given).then(load) });
  }
}

addEventListener("unhandledrejection", (event) => toast(event.reason.message));
addEventListener("hashchange", () => named().has("token") && enter());
// The order is that of drawing: a pane must be on show before the viewer scrolls in it.
for (const start of [startFrame, startShelf, startReadings, startReadingList, startAdding, startViewer, startAsking, startHistory, startCompare, startDrafts, startKeys, startPreferences]) start();
enter();
