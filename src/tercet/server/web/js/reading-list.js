// Shows how far each file has been read, and what became of those that were not added.

import { byId, el, fill, iconButton, meter, refill } from "./dom.js";
import { say } from "./messages/say.js";
import { drop, failureOf, isNotice, isUnderWay, stop } from "./readings.js";
import { chooseDocument } from "./shelf.js";
import { state, watch } from "./state.js";
import { t } from "./words.js";

const WAITING_SHOWN = 3;
const FILES_NAMED = 50;
const TASKS = { "Reading figures": "readingFigures", "Reading pages": "readingPages" };

const summary = { key: "summary" };
const rows = new WeakMap();

export function startReadingList() {
  watch(["readings", "away", "language"], draw);
}

function draw() {
  const { readings } = state;
  const having = (...statuses) => readings.filter(({ status }) => statuses.includes(status));
  const failed = having("failed");
  const shown = [...having("uploading", "reading"), ...having("waiting").slice(0, WAITING_SHOWN)];
  const nodes = [readings.length > 1 && summaryRow(), ...failed.map(failureRow), ...readings.filter(isNotice).map(noticeRow), ...shown.map(progressRow)].filter(Boolean);
  const list = byId("readings");
  if (nodes.length !== list.children.length || nodes.some((node, at) => node !== list.children[at])) refill(list, nodes);
  // Where the list is behind a tab, the tab tells of the failures.
  const badge = byId("failures");
  fill(badge, String(failed.length), el("span.unseen", {}, ` ${t("failures")}`)).hidden = !failed.length;
}

/** Makes a row anew only if its look has changed. To replace one would restart its bar, and swallow a click on it. */
function rowOf(owner, look, make) {
  const own = `${state.language} ${look}`;
  if (rows.get(owner)?.look !== own) rows.set(owner, { look: own, node: make() });
  return rows.get(owner).node;
}

function summaryRow() {
  const left = state.readings.filter(isUnderWay).length;
  const onclick = () => (left ? stop(state.readings.filter(isUnderWay)) : drop(state.readings));
  const button = () => el("button.quiet.small", { "data-key": summary.key, onclick }, t(left ? "stopAll" : "dismissAll"));
  const node = rowOf(summary, left > 0, () => el("li.summary.row", {}, el("span.grow.soft"), button()));
  node.firstChild.textContent = left ? t("filesLeft", left) : "";
  return node;
}

const heading = (text, label, onclick, key) => el("div.row", {}, text, iconButton("close", t(label), onclick, key));
const nameOf = ({ name }) => el("bdi.grow.clip", { title: name }, name.split("/").pop() || name);

function failureRow(reading) {
  const make = () => el("li.failed", {}, heading(nameOf(reading), "dismiss", () => drop([reading]), reading.key), el("p", { role: "alert" }, failureOf(reading)));
  return rowOf(reading, "failed", make);
}

function noticeRow(notice) {
  const { status, files, key } = notice;
  const line = ({ name, entry }) => {
    const text = entry && entry.name !== name.split("/").pop() ? t("listedAs", name, entry.name) : name;
    return entry ? el("button.item", { onclick: () => chooseDocument(entry) }, el("bdi", {}, text)) : el("p", {}, el("bdi", {}, text));
  };
  return rowOf(notice, files.length, () =>
    el(
      "li",
      { class: status },
      heading(el("strong.grow", {}, t(status, files.length)), "dismiss", () => drop([notice]), key),
      el("div.files", {}, files.slice(0, FILES_NAMED).map(line), files.length > FILES_NAMED && el("p", {}, "…")),
    ),
  );
}

function progressRow(reading) {
  const { status, task, done, total } = reading;
  const step = TASKS[task] ?? (/^(Downloading|Converting)/.test(task) && "preparing");
  const isCounted = status === "reading" && step && done < total && !state.away;
  const share = status === "waiting" || state.away ? 0 : isCounted ? (done + 0.5) / total : null;
  const node = rowOf(reading, "under way", () => el("li", {}, heading(nameOf(reading), "stopReading", () => stop([reading]), reading.key), el("p"), meter()));
  const [, words, bar] = node.children;
  const progress = isCounted ? t(step, done, total) : t(status);
  words.textContent = state.away ? awayText() : reading.isSentAgain ? `${t("sentAgain")} ${progress}` : progress;
  bar.classList.toggle("endless", share === null);
  bar.style.setProperty("--share", `${100 * share}%`);
  return node;
}

const awayText = () => (state.away.status === 401 ? say(state.away.detail) : t("awaitingServer"));
