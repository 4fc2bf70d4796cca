// One answer: what it is, how sure, how it was worked out, and what it rests on.

import { agents } from "./agents.js";
import { calculationOf, caveatsOf, dateOf, headlineOf, marked, outcomeOf, placeOf, quoteOf, reasonOf, remarkOn, seriesOf } from "./answer-words.js";
import { copy } from "./dialogs.js";
import { dotted, el, icon, iconButton, meter, notice } from "./dom.js";
import { askAgain } from "./exchanges.js";
import { blockOf, showEvidence } from "./library.js";
import { plainText } from "./notes.js";
import { set, state } from "./state.js";
import { percent, RIGHT_TO_LEFT, t } from "./words.js";

const [GOOD, FAIR] = [0.8, 0.5];
const EVIDENCE_SHOWN = 3;
const LONG_ANSWER = 22;
const SIGNS = { unsure: "unsure", absent: "absent", failed: "note" };
const LONG_NUMBER = /(?<![\d.])(\d{5,})/;
const TERM = /([-\d.%\u0590-\u08ff\u200c]+(?: [-\d.%\u0590-\u08ff\u200c]+)*)/;

export function answerCard(exchange) {
  const { question, answer } = exchange;
  const copier = answer && answer.status !== "failed" && iconButton("copy", t("copyAnswer"), () => copy(plainText(exchange)), "copy");
  return el(
    "article.answer",
    { tabindex: -1, "data-key": "answer", "data-outcome": answer && outcomeOf(answer), "aria-busy": String(!answer) },
    el("div.row", {}, el("h2.grow.question", { dir: "auto" }, question), copier),
    answer ? body(exchange) : [meter(), exchange.isSlow && el("p.soft.asked", {}, t("slowAnswer"))],
  );
}

function body(exchange) {
  const { answer, documents } = exchange;
  const [outcome, reason] = [outcomeOf(answer), reasonOf(answer)];
  const again = (text, among, attributes) => el("button.small", { onclick: () => askAgain(exchange, among), ...attributes }, text);
  const top = [
    answer.understood_as && el("p.soft.understood", {}, t("takenAs", answer.understood_as)),
    answer.series ? seriesTable(answer) : headline(exchange),
    reason && el("p.soft.reason", { dir: "auto" }, reason),
  ];
  if (outcome === "failed") return [top, el("div.choices", {}, again(t("askAgain")))];
  const other = (each) => again(el("bdi.clip", {}, each.title || each.name), [each.id], { title: each.name });
  const runnerUp = (each) => el("span.tag", {}, dotted(each.answer ?? t("notHere"), percent(each.probability)));
  return [
    top,
    outcome === "unsure" ? guess(answer) : trust(answer),
    outcome !== "answered" && documents.length > 0 && state.total > 1 && el("div.choices", {}, again([icon("search"), t("askAll", state.total)], [])),
    calculationOf(answer) && el("p.calculation", { dir: "ltr", title: t("calculation") }, "= ", isolated(answer.calculation)),
    caveatsOf(answer).map(notice),
    answer.evidence.length > 0 && part(answer.guess == null ? "evidence" : "guessEvidence", evidenceList(exchange)),
    outcome !== "answered" && answer.passages.length > 0 && part("passages", passageList(answer.passages)),
    answer.alternatives.length > 0 && part("alternatives", el("div.choices", {}, answer.alternatives.map(runnerUp))),
    answer.other_documents.length > 0 && part("otherDocuments", el("div.choices", {}, answer.other_documents.map(other))),
    exchange.asked && el("p.row.soft.asked", {}, el("span.grow", {}, t("askedOn", dateOf(exchange.asked))), again(t("askAgain"), documents, { class: "quiet" })),
    !exchange.id && el("p.soft.asked", {}, t("notKept")),
    answer.explanation && agents(exchange),
  ];
}

function headline(exchange) {
  const [text, outcome] = [headlineOf(exchange), outcomeOf(exchange.answer)];
  const isLong = text.length > LONG_ANSWER || outcome !== "answered";
  return el("p.headline", { class: `${outcome} ${isLong ? "long" : ""}`, dir: "auto" }, SIGNS[outcome] && icon(SIGNS[outcome]), exchange.answer.value == null ? text : grouped(text));
}

/** Sets the thousands of a long number apart by a gap. A comma or a dot would be a decimal mark to many readers. */
const grouped = (text) =>
  text.split(LONG_NUMBER).map((piece, at) => (at % 2 ? piece.split(/(?=(?:\d{3})+$)/).map((digits) => el("span.digits", {}, digits)) : piece));

function seriesTable(answer) {
  const row = ([label, value]) => el("tr", {}, el("th", { scope: "row", dir: "auto" }, label), el("td", {}, el("bdi", {}, grouped(value))));
  return el("table.series.headline.answered", {}, el("tbody", {}, seriesOf(answer).map(row)));
}

const part = (title, content) => el("section", {}, el("h3.eyebrow", {}, t(title)), content);

/** Each right-to-left term is set apart, or the two sides of a subtraction would change places. */
const isolated = (calculation) =>
  calculation.split(TERM).map((piece) => (RIGHT_TO_LEFT.test(piece) ? el("bdi", {}, piece) : piece));

function trust({ status, confidence, modality, engine }) {
  if (engine === "direct") return el("p.trust.fair", {}, t("unchecked"));
  if (status === "unanswerable") return el("p.row.trust.soft", {}, meter(confidence), t("absence", percent(confidence)));
  return el(
    "p.row.trust",
    { class: confidence >= GOOD ? "good" : confidence >= FAIR ? "fair" : "poor" },
    meter(confidence),
    t("confidence", percent(confidence)),
    modality && el("span.tag.push", {}, icon(modality), t("from", modality)),
  );
}

function guess(answer) {
  if (answer.guess == null) return el("p.trust.fair", {}, t("mayBeThere"));
  const said = el("p", {}, t("guess"), el("bdi", {}, marked(answer.guess, answer)));
  return el("div.guess", {}, said, trust({ ...answer, status: "answered", confidence: answer.guess_confidence }));
}

function evidenceList(exchange) {
  const all = exchange.answer.evidence;
  const focus = state.spotlight?.focus;
  const isWhole = exchange.showsAll || all.length <= EVIDENCE_SHOWN + 1 || all.indexOf(focus) >= EVIDENCE_SHOWN;
  const shown = isWhole ? all : all.slice(0, EVIDENCE_SHOWN);
  const rows = shown.map((evidence, at) => {
    const before = all[at - 1];
    const isNewPlace = !before || before.entry !== evidence.entry || blockOf(before) !== blockOf(evidence);
    const onclick = () => showEvidence(all, evidence, { pane: "document" });
    return el(
      "li",
      {},
      isNewPlace && el("p.place", {}, dotted(...placeOf(evidence))),
      el("button.item", { "aria-current": String(evidence === focus), "data-key": `evidence${at}`, onclick }, icon(evidence.modality), cited(evidence, all)),
    );
  });
  const showAll = () => set({ exchange: Object.assign(exchange, { showsAll: true }) });
  const more = !isWhole && el("button.quiet.small", { "data-key": `evidence${shown.length}`, onclick: showAll }, t("moreEvidence", all.length - shown.length));
  return el("div.evidence", {}, el("ul", {}, rows), more);
}

function passageList(passages) {
  const rows = passages.map((passage, at) => {
    const onclick = () => showEvidence([passage], passage, { pane: "document" });
    const attributes = { "aria-current": String(passage === state.spotlight?.focus), "data-key": `passage${at}`, onclick };
    return el(
      "li",
      {},
      el("p.place", {}, dotted(...placeOf(passage))),
      el("button.item", attributes, icon(passage.modality), el("span.grow", { dir: "auto" }, passage.text)),
    );
  });
  return el("div.evidence.passages", {}, el("ul", {}, rows));
}

function cited(evidence, all) {
  const sharesSentence = evidence.modality === "text" && all.some((other) => other !== evidence && other.text === evidence.text);
  const remark = remarkOn(evidence);
  return el(
    "span.grow",
    {},
    el("span", { dir: "auto" }, (sharesSentence && evidence.context) || quoteOf(evidence)),
    evidence.gloss && el("span.gloss", { dir: "auto" }, evidence.gloss),
    remark && (evidence.corrected_from == null ? el("span.tag", {}, remark) : el("span.tag.edited", {}, icon("pencil"), remark)),
  );
}
