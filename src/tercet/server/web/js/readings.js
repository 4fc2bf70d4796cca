// Sends files to the server, and shows how far each has been read.

import { call, get, path } from "./api.js";
import { announce, toast } from "./dialogs.js";
import { byId, el, iconButton, meter, refill } from "./dom.js";
import { loadEntries, openDocument } from "./library.js";
import { set, state, watch } from "./state.js";
import { t } from "./words.js";

const POLL_MILLISECONDS = 300;
const RETRY_MILLISECONDS = 2000;
const BUSY = [429, 503];
const SHOWN = 6;
const TASKS = { "Reading figures": "readingFigures", "Reading pages": "readingPages" };

const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
const isUnderWay = (reading) => reading.id && ["waiting", "reading"].includes(reading.status);
const isListed = (reading) => state.readings.includes(reading);
const drop = (reading) => set({ readings: state.readings.filter((other) => other !== reading) });
let keys = 0;
let isPolling = false;

export function startReadings() {
  watch(["readings", "language"], draw);
}

/** Takes up what was being read when the page was loaded. */
export async function resumeReadings() {
  list((await get(path`readings`)).filter(isUnderWay));
  poll();
}

export async function upload(bundles) {
  const readings = list(bundles.map(({ file }, at) => ({ name: file.name, status: "waiting", opens: at === 0 })));
  set({ pane: "library" });
  for (const [at, reading] of readings.entries()) {
    try {
      await send(reading, bundles[at]);
    } catch (error) {
      update(reading, { status: "failed", reason: error.message });
    }
  }
}

export async function fetchUrl(url) {
  list([{ ...(await call("POST", path`readings/url`, { url })), opens: true }]);
  poll();
}

function list(readings) {
  for (const reading of readings) reading.key = `reading${keys++}`;
  set({ readings: [...state.readings, ...readings] });
  return readings;
}

function update(reading, changes) {
  Object.assign(reading, changes);
  set({ readings: state.readings });
}

async function send(reading, { file, attachments }) {
  const limit = state.status.max_upload_bytes;
  const size = attachments.reduce((sum, each) => sum + each.file.size, file.size);
  if (size > limit) throw new Error(t("tooLarge", Math.round(limit / 2 ** 20)));
  const form = new FormData();
  form.append("file", file, file.name);
  for (const each of attachments) form.append("attachments", each.file, each.path);
  while (isListed(reading)) {
    try {
      update(reading, { status: "uploading" });
      update(reading, await call("POST", path`readings`, form));
      return void (isListed(reading) ? poll() : stop(reading));
    } catch (error) {
      if (!BUSY.includes(error.status)) throw error;
      update(reading, { status: "waiting" });
      await pause(RETRY_MILLISECONDS);
    }
  }
}

async function poll() {
  if (isPolling) return;
  isPolling = true;
  while (state.readings.some(isUnderWay)) {
    await pause(POLL_MILLISECONDS);
    const asked = state.readings.filter(isUnderWay);
    try {
      const news = new Map((await get(path`readings`)).map((each) => [each.id, each]));
      const lost = { status: "failed", reason: t("unreachable") };
      for (const reading of asked) Object.assign(reading, news.get(reading.id) ?? lost);
      set({ readings: state.readings });
      finish(asked.filter((reading) => reading.status === "done" || reading.status === "cancelled"));
    } catch (error) {
      toast(error.message);
      await pause(RETRY_MILLISECONDS);
    }
  }
  isPolling = false;
}

function finish(readings) {
  if (!readings.length) return;
  const read = readings.filter((reading) => reading.entry);
  for (const { name, outcome } of read) (outcome === "unchanged" ? toast : announce)(t(outcome === "unchanged" ? outcome : "wasRead", name));
  const shown = read.find(({ opens, entry }) => opens || !state.view || entry.id === state.view.entry.id);
  if (shown) openDocument(shown.entry.id, { spotlight: null, pane: "document" });
  set({ total: Math.max(state.total, read.length), readings: state.readings.filter((each) => !readings.includes(each)) });
  loadEntries();
}

async function stop(reading) {
  drop(reading);
  if (isUnderWay(reading)) await call("DELETE", path`readings/${reading.id}`);
}

function draw() {
  const waiting = state.readings.filter((reading) => reading.status === "waiting");
  const shown = [...state.readings.filter((reading) => reading.status !== "waiting"), ...waiting.slice(0, SHOWN)];
  const look = JSON.stringify([state.language, waiting.length, shown]);
  const node = byId("readings");
  // Drawing the same again would restart each bar, and swallow a click.
  if (node.look === look) return;
  node.look = look;
  refill(node, shown.map(row), waiting.length > SHOWN && el("li", {}, el("p", {}, `${t("waiting")}: +${waiting.length - SHOWN}`)));
}

function row(reading) {
  const { name, status, task, done, total, reason } = reading;
  const step = TASKS[task] ?? (/^(Downloading|Converting)/.test(task) && "preparing");
  const isCounted = status === "reading" && step && done < total;
  const failed = status === "failed";
  return el(
    "li",
    { class: status },
    el("div.row", {}, el("bdi.grow.clip", { title: name }, name), iconButton("close", t(failed ? "dismiss" : "stopReading"), () => stop(reading), reading.key)),
    el("p", { role: failed && "alert" }, failed ? reason : isCounted ? t(step, done, total) : t(status)),
    !failed && meter(status === "waiting" ? 0 : isCounted ? (done + 0.5) / total : null),
  );
}
