// What an answer says in words, alike on its card, in the list of questions and in a copy.

import { say, sentence } from "./messages/say.js";
import { t } from "./words.js";

const LIKELY_ABSENT = 0.5;
const FAIR = 0.5;
const WITHHOLDING_ENGINES = ["local", "grounded"];

/** `answered`, `unsure` (the document may well hold an answer), `absent` or `failed`. */
export function outcomeOf({ status, engine, guess, confidence }) {
  if (status !== "unanswerable") return status;
  return WITHHOLDING_ENGINES.includes(engine) && (guess != null || confidence < LIKELY_ABSENT) ? "unsure" : "absent";
}

export function headlineOf({ answer, documents }) {
  const outcome = outcomeOf(answer);
  if (outcome === "answered") return marked(answer.answer, answer);
  if (outcome === "unsure") return t(answer.guess == null ? "notFound" : "notSure");
  return t(outcome === "failed" ? "failed" : documents.length ? "notHere" : "notInLibrary");
}

export const marked = (text, { approximate }) => (approximate ? "≈ " : "") + text;

export const reasonOf = ({ guess, reason }) => (guess == null ? reason && sentence(reason) : t("withheld"));

export function caveatsOf({ status, engine, confidence, caveats = [] }) {
  const isWeak = status === "answered" && engine !== "direct" && confidence < FAIR;
  return [...new Set([isWeak && t("checkEvidence"), ...caveats.map((caveat) => say(caveat))])].filter(Boolean);
}

/** Gives [label, value] for each of several values, with the digits as they were printed. */
export function seriesOf({ series, answer, approximate }) {
  const printed = series && answer.split(" | ");
  const textOf = ({ value, unit }, at) => (printed.length === series.length ? printed[at] : `${value} ${unit ?? ""}`.trim());
  return series?.map((each, at) => [each.label, marked(textOf(each, at), { approximate })]);
}

/** A series of plain values would only be repeated by its calculation. */
export const calculationOf = ({ calculation, series, answer }) => !(series && calculation === answer.replaceAll(" | ", ", ")) && calculation;

export const namesOf = ({ answer, documents }) =>
  documents.length > 0 || answer.status === "answered" ? answer.documents?.map(({ name }) => name).join(", ") : t("wholeLibrary");

export const placeOf = (evidence) => [evidence.document, evidence.page && t("page", evidence.page), evidence.title];

/** A spreadsheet's cell may display another number than it stores, and its citation then says so. */
export const quoteOf = ({ text }) => text.replace(/ \(shown as (.*)\)$/, (_, shown) => t("shownAs", shown));

/** How a cited value came to be, unless it is simply printed. */
export function remarkOn({ corrected_from: was, reading }) {
  return was != null ? t("readAs", was) : ["measured", "model"].includes(reading) && t(reading);
}

export const dateOf = (moment) => new Date(moment).toLocaleString(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });
