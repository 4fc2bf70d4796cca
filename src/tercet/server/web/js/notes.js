// Answers as text to take away, with their confidence, caveats and sources: plain for the clipboard, or a note in Markdown.

import { calculationOf, caveatsOf, dateOf, headlineOf, marked, namesOf, outcomeOf, placeOf, quoteOf, reasonOf, remarkOn, seriesOf } from "./answer-words.js";
import { wholeQuestion } from "./exchanges.js";
import { percent, t } from "./words.js";

const MAX_SOURCES = 30;

export function plainText(exchange) {
  const { question, headline, series, lines, caveats, sourcesTitle, sources } = partsOf(exchange);
  const values = series ? series.map((row) => row.map(oneLine).join("\t")) : [headline];
  const cited = sources.map((source, at) => `[${at + 1}] ${oneLine(source)}`);
  return [question, ...values, ...lines, ...caveats, sources.length > 0 && sourcesTitle, ...cited].filter(Boolean).join("\n");
}

export function markdownNote(exchanges) {
  return `${[`# ${t("noteTitle")}`, t("noteMade", dateOf(Date.now())), ...exchanges.flatMap(section)].join("\n\n")}\n`;
}

function section(exchange) {
  const { question, headline, series, lines, caveats, sourcesTitle, sources } = partsOf(exchange);
  const row = (cells) => `| ${cells.map(escaped).join(" | ")} |`;
  return [
    `## ${escaped(question)}`,
    series ? [row([t("seriesLabel"), t("seriesValue")]), "|---|--:|", ...series.map(row)].join("\n") : `**${escaped(headline)}**`,
    ...lines.map(escaped),
    ...caveats.map((caveat) => `> ${escaped(caveat)}`),
    sources.length > 0 && sourcesTitle,
    sources.map((source, at) => `${at + 1}. ${escaped(source)}`).join("\n"),
  ].filter(Boolean);
}

function partsOf(exchange) {
  const { answer } = exchange;
  const { evidence = [], passages = [] } = answer;
  const all = [...new Set((evidence.length ? evidence : passages).map(source))];
  return {
    question: wholeQuestion(exchange),
    headline: answer.status === "unanswerable" && namesOf(exchange) ? `${headlineOf(exchange)} (${namesOf(exchange)})` : headlineOf(exchange),
    series: seriesOf(answer),
    lines: [reasonOf(answer), trust(answer), calculationOf(answer) && t("labelled", t("calculation"), answer.calculation)].filter(Boolean),
    caveats: caveatsOf(answer).map((caveat) => t("labelled", t("caveat"), caveat)),
    sourcesTitle: t("labelled", t(evidence.length ? (answer.guess == null ? "evidence" : "guessEvidence") : "passages"), "").trim(),
    sources: all.length > MAX_SOURCES ? [...all.slice(0, MAX_SOURCES), t("moreSources", all.length - MAX_SOURCES)] : all,
  };
}

function trust(answer) {
  const outcome = outcomeOf(answer);
  if (outcome === "failed") return null;
  if (answer.engine === "direct") return t("unchecked");
  if (outcome === "absent") return t("absence", percent(answer.confidence));
  const level = (share) => [t("confidence", percent(share)), answer.modality && t("from", answer.modality)].filter(Boolean).join(" · ");
  if (outcome === "answered") return level(answer.confidence);
  return answer.guess == null ? t("mayBeThere") : `${t("guess")}${marked(answer.guess, answer)} (${level(answer.guess_confidence)})`;
}

function source(cited) {
  const place = [...placeOf(cited), !cited.page && cited.anchor, remarkOn(cited)];
  return `“${quoteOf(cited)}” (${place.filter(Boolean).join(" · ")})`;
}

const oneLine = (text) => text.replace(/\s+/g, " ").trim();

/** A document's words must not become links, images, HTML or formulas where the note is opened. */
const escaped = (text) =>
  oneLine(text)
    .replace(/[\\`*_[\]<>|#~$&]/g, "\\$&")
    .replace(/^([-+])(?= |$)|^(\d+)([.)])(?= |$)/, "$2\\$1$3");
