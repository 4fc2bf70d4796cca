// Sends files to the server, and follows their reading. Neither a reload nor a restart of the server loses one.
//
// A reading is { key, name, status } with the server's fields once it has an `id`, and with its `source` if this browser
// has that. Two statuses are notices about several `files`: `duplicates` and `skipped`.

import { call, get, path } from "./api.js";
import { toast } from "./dialogs.js";
import { loadEntries, openDocument } from "./library.js";
import { say } from "./messages/say.js";
import { forget, keep, keepId, pending } from "./pending.js";
import { set, state } from "./state.js";
import { t } from "./words.js";

const POLL_MILLISECONDS = 300;
const RETRY_MILLISECONDS = 1500;
const BUSY = [429, 503];

const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
export const isUnderWay = ({ status }) => ["waiting", "uploading", "reading"].includes(status);
export const isNotice = ({ files }) => Boolean(files);
const isFollowed = (reading) => reading.id && isUnderWay(reading);
const isUnsent = (reading) => !reading.id && isUnderWay(reading);
// No reply, one from a proxy or a server that is stopping, or a new token after a restart.
const isAway = ({ status, detail }) => !status || (status >= 500 && !detail) || status === 401;
const isListed = (reading) => state.readings.includes(reading);
const tab = Math.random().toString(36).slice(2);
let count = 0;
let [isSending, isPolling] = [false, false];

export function startReadings() {
  addEventListener("beforeunload", (event) => {
    if (state.readings.some((reading) => isUnsent(reading) && !reading.isKept)) event.preventDefault();
  });
}

/** Takes up what was being sent or read when the page was loaded. */
export async function resumeReadings() {
  const [own, theirs] = await Promise.all([pending(), get(path`readings`)]);
  const known = new Set(state.readings.flatMap(({ key, id }) => [key, id ?? key]));
  const resumed = own.filter(({ key }) => !known.has(key)).map((each) => ({ ...each, status: "waiting", isKept: true }));
  list([...resumed, ...theirs.filter((each) => isUnderWay(each) && !known.has(each.id) && !own.some(({ id }) => id === each.id))]);
  if (resumed.length) toast(t("resumed", resumed.length));
}

export function upload({ bundles, skipped }) {
  set({ pane: "library", readings: state.readings.filter((reading) => !isNotice(reading)) });
  if (!bundles.length && !skipped.length) toast(t("nothingToAdd"));
  for (const name of skipped) note("skipped", { name });
  const readings = list(bundles.map(({ name, ...source }) => ({ name, source, status: "waiting" })));
  for (const reading of readings) keep(reading).then((isKept) => (reading.isKept = isKept));
}

export async function fetchUrl(url) {
  const [reading] = list([{ ...(await call("POST", path`readings/url`, { url })), source: { url } }]);
  set({ pane: "library" });
  await keep(reading);
  if (isListed(reading)) await keepId(reading);
}

/** Stops readings, and says what became of them: one may have been finished just before. */
export async function stop(readings) {
  drop(readings);
  // Those that wait go first, or each would start as the one before it stops.
  const ends = [];
  for (const reading of readings.toReversed()) ends.push(reading.id ? await cancel(reading) : reading);
  const read = ends.filter(({ status }) => status === "done");
  if (readings.length === 1) toast(t(read.length ? "stoppedTooLate" : "stopped", readings[0].name));
  else toast(t("stoppedSeveral", readings.length - read.length));
  await shelve(read);
}

export function drop(readings) {
  readings.forEach(forget);
  set({ readings: state.readings.filter((other) => !readings.includes(other)) });
}

export const failureOf = ({ reason }) => (typeof reason === "function" ? reason() : say(reason));

function list(readings) {
  for (const reading of readings) reading.key ??= `${Date.now()} ${String(count++).padStart(6, "0")} ${tab}`;
  set({ readings: [...state.readings, ...readings] });
  sendAll();
  poll();
  return readings;
}

function note(status, file) {
  const notice = state.readings.find((each) => each.status === status) ?? list([{ status, files: [] }])[0];
  notice.files.push(file);
  update(notice, {});
}

function update(reading, changes) {
  Object.assign(reading, changes);
  set({ readings: state.readings });
}

/** `reason` is the server's message, or a function that gives the app's own in the language of the moment. */
function fail(reading, reason) {
  forget(reading);
  update(reading, { status: "failed", reason });
  if (isListed(reading)) toast(t("notAdded", reading.name, failureOf(reading)));
}

/** A server that was restarted no longer knows the reading, and so is not reading it either. */
const cancel = (reading) =>
  call("DELETE", path`readings/${reading.id}`).catch((error) => (error.status === 404 || !error.status ? reading : Promise.reject(error)));

/** For a file that was stopped while it was on its way. The user was told that it was not added. */
async function cancelLate(reading) {
  const end = await cancel(reading);
  if (end.status !== "done") return;
  toast(t("stoppedTooLate", end.name));
  await shelve([end]);
}

async function sendAll() {
  if (isSending) return;
  isSending = true;
  for (let reading; (reading = state.readings.find(isUnsent)); ) {
    try {
      await send(reading);
    } catch (error) {
      if (!BUSY.includes(error.status) && !isAway(error)) fail(reading, error.detail ?? error.message);
      else {
        reading.status = "waiting";
        set({ away: isAway(error) ? error : null });
        await pause(RETRY_MILLISECONDS);
      }
    }
  }
  isSending = false;
}

async function send(reading) {
  const { url, file, attachments = [] } = reading.source;
  const files = url ? [] : [file, ...attachments.map((each) => each.file)];
  const limit = state.status.max_upload_bytes;
  update(reading, { status: "uploading" });
  if (files.reduce((sum, { size }) => sum + size, 0) > limit) return fail(reading, () => t("tooLarge", Math.round(limit / 2 ** 20)));
  // To `fetch`, a file that was moved or changed since it was chosen looks like a server that does not answer.
  if (!(await areReadable(files))) return fail(reading, () => t("unreadableFile"));
  const { name: _, ...sent } = await (url ? call("POST", path`readings/url`, { url }) : call("POST", path`readings`, formOf(reading.source)));
  if (!isListed(reading)) return cancelLate(sent);
  // Polling alone reports an end, however soon it comes.
  Object.assign(reading, sent, { status: "waiting" });
  set({ away: null });
  keepId(reading);
  poll();
}

const areReadable = (files) => Promise.all(files.map((file) => file.slice(0, 1).arrayBuffer())).then(Boolean, () => false);

function formOf({ file, attachments }) {
  const form = new FormData();
  form.append("file", file, file.name);
  for (const each of attachments) form.append("attachments", each.file, each.path);
  return form;
}

async function poll() {
  if (isPolling) return;
  isPolling = true;
  while (state.readings.some(isFollowed)) {
    await pause(state.away ? RETRY_MILLISECONDS : POLL_MILLISECONDS);
    const asked = state.readings.filter(isFollowed);
    const news = await get(path`readings`).catch((error) => set({ away: error }));
    if (!news) continue;
    for (const reading of asked.filter(isListed)) follow(reading, news.find(({ id }) => id === reading.id));
    set({ away: null });
    shelve(asked.filter(({ status }) => status === "done"));
  }
  isPolling = false;
}

function follow(reading, news) {
  if (!news) return sendAgain(reading);
  const { name, status, outcome, entry, reason } = Object.assign(reading, news, { name: reading.name });
  if (status === "failed") return fail(reading, reason);
  if (isUnderWay(reading)) return;
  if (outcome === "unchanged") note("duplicates", { name, entry });
  else if (status === "cancelled") toast(t("stopped", name));
  else toast(news.name === entry.name || reading.source?.url ? t("wasRead", entry.name) : t("wasReadAs", name, entry.name));
  drop([reading]);
}

/** The server no longer knows the reading, so it was restarted. */
function sendAgain(reading) {
  if (!reading.source) return fail(reading, () => t("interrupted"));
  update(reading, { id: null, status: "waiting", isSentAgain: true });
  sendAll();
}

/** Lists the new documents. Only the first of an empty library is opened: the user's own stays on show. */
async function shelve(read) {
  if (!read.length) return;
  const isFirst = state.total === 0;
  const changed = read.find(({ outcome, entry }) => outcome === "updated" && entry.id === state.view?.entry.id);
  if (isFirst) set({ total: read.length });
  const loading = loadEntries();
  if (changed) await openDocument(changed.entry.id, { spotlight: null });
  // On a phone the document would cover what the list still has to say.
  else if (isFirst) await openDocument(read[0].entry.id, state.readings.length || state.pane !== "library" ? {} : { pane: "document" });
  await loading;
}
