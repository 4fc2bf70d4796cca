// The questions that the library keeps: their list, clearing it, and exporting some as a note.

import { headlineOf, namesOf, outcomeOf } from "./answer-words.js";
import { call, get, path } from "./api.js";
import { copy, openDialog, openForm, toast } from "./dialogs.js";
import { byId, dotted, el, icon, iconButton, refill } from "./dom.js";
import { askAgain, reopen, upToDate, wholeQuestion } from "./exchanges.js";
import { markdownNote, plainText } from "./notes.js";
import { latestOnly, set, state, watch } from "./state.js";
import { t } from "./words.js";

const [FIRST_SHOWN, MORE, PAGE] = [5, 30, 500];

const fetchLatest = latestOnly(listed);
let kept = { questions: [], total: 0 };
let wanted = FIRST_SHOWN;

export function startHistory() {
  watch(["kept", "entries", "corrected"], load);
  watch(["exchange", "language"], draw);
}

/** After a reload, shows the latest answer again if it belongs beside the open document. The viewer stays where it is. */
export async function restoreExchange() {
  const [latest] = (await listed(1)).questions;
  if (!latest || latest.is_outdated || latest.documents.some((id) => id !== state.view?.entry.id)) return;
  const exchange = await get(path`questions/${latest.id}`);
  if (!state.exchange) set({ exchange, scope: exchange.documents.length ? "one" : "all" });
}

async function listed(count) {
  const questions = [];
  for (;;) {
    const page = await get(path`questions?limit=${Math.min(PAGE, count - questions.length)}&offset=${questions.length}`);
    questions.push(...page.questions);
    if (!page.questions.length || questions.length >= Math.min(count, page.total)) return { questions, total: page.total };
  }
}

async function load() {
  kept = await fetchLatest(wanted);
  draw();
  if (kept.questions.some((each) => each.is_outdated && each.id === state.exchange?.id)) await askAgain(state.exchange);
}

function draw() {
  const action = (key, onclick) => el("button.quiet.small", { "data-key": key, onclick }, t(key));
  const showMore = () => {
    wanted += MORE;
    load();
  };
  refill(
    byId("history"),
    kept.total > 0 && [
      el("div.row", {}, el("h2.eyebrow.grow", {}, t("yourQuestions")), action("exportNote", offerNote), action("clear", offerClearing)),
      el("ul.prompts", {}, kept.questions.map(row)),
      kept.total > kept.questions.length && action("showMore", showMore),
    ],
  );
}

function row(exchange) {
  const open = async () => {
    await reopen(exchange);
    byId("answer").firstChild?.focus();
  };
  return el(
    "li.row",
    {},
    el("button.item.grow", { "aria-current": String(exchange.id === state.exchange?.id), "data-key": exchange.id, onclick: open }, icon("ask"), summary(exchange)),
    iconButton("close", t("forget"), () => forget(exchange), `forget ${exchange.id}`),
  );
}

function summary(exchange) {
  const { answer, is_outdated: isOutdated } = exchange;
  return el(
    "span.grow",
    {},
    el("span", { dir: "auto" }, wholeQuestion(exchange)),
    el("span.soft.clip", { class: outcomeOf(answer) }, dotted(isOutdated ? t("outdated") : headlineOf(exchange), namesOf(exchange))),
  );
}

async function forget({ id }) {
  await call("DELETE", path`questions/${id}`);
  set({ kept: null, ...(state.exchange?.id === id && { exchange: null, spotlight: null }) });
}

function offerClearing() {
  const act = async () => {
    await call("DELETE", path`questions`);
    set({ kept: null, exchange: null, spotlight: null });
    toast(t("cleared"));
  };
  openForm({ title: t("clearTitle"), help: t("clearHelp", kept.total), verb: t("clear"), act });
}

async function offerNote() {
  const questions = (await listed(Infinity)).questions.reverse();
  const checkbox = () => el("input", { type: "checkbox", checked: "" });
  const [all, boxes] = [checkbox(), questions.map(checkbox)];
  const deliver = (give) => async () => {
    for (const button of buttons) button.disabled = true;
    try {
      const exchanges = [];
      for (const question of questions.filter((_, at) => boxes[at].checked)) exchanges.push(await upToDate(question));
      await give(exchanges);
    } finally {
      dialog.close();
    }
  };
  const buttons = [
    el("button.push", { onclick: deliver((exchanges) => copy(exchanges.map(plainText).join("\n\n"))) }, icon("copy"), t("copy")),
    el("button.primary", { onclick: deliver((exchanges) => download(markdownNote(exchanges))) }, icon("download"), t("downloadNote")),
  ];
  const onchange = ({ target }) => {
    if (target === all) for (const box of boxes) box.checked = all.checked;
    all.checked = boxes.every((box) => box.checked);
    for (const button of buttons) button.disabled = !boxes.some((box) => box.checked);
  };
  const rows = questions.map((question, at) => el("label", {}, boxes[at], summary(question)));
  const body = [el("p.soft", {}, t("noteHelp")), el("div.picks", { onchange }, el("label", {}, all, el("strong", {}, t("allQuestions"))), rows)];
  const dialog = openDialog(t("exportNoteTitle"), body, buttons);
  dialog.classList.add("note");
}

function download(text) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/markdown" }));
  el("a", { href, download: "tercet-note.md" }).click();
  URL.revokeObjectURL(href);
}
