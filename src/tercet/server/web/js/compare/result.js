// A comparison: for each indicator its table and plot, and the evidence of the cell that is clicked.

import { dotted, el, fill, icon, notice } from "../dom.js";
import { showEvidence } from "../library.js";
import { sentence } from "../messages/say.js";
import { plotOf } from "../plot.js";
import { percent, t } from "../words.js";

const LENGTH = /, (monthly|quarterly|yearly|several months)$/;

const labelOf = (period) => period.replaceAll("-M", "-").replace("..M", "–").replace("..", "–");
const nameOf = (indicator) => indicator.replace(LENGTH, (_, length) => ` · ${t("lengths")[length]}`);
const grouped = (digits) => digits.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));

/** `leave` is called before a document is shown. */
export function resultOf({ labels, columns, candidates, notes }, leave) {
  const sections = [...Map.groupBy(columns, (column) => column.indicator)].map(([name, own]) => section(name, own, labels, leave));
  return [sections, candidates.length > 0 && unsure(candidates, leave), notes.map((note) => notice(sentence(note)))];
}

function section(indicator, columns, labels, leave) {
  const rows = [...labels.keys()].filter((row) => columns.some((column) => column.figures[row]));
  const source = el("div.source", { "aria-live": "polite" });
  const pick = (column, row) => {
    for (const cell of table.querySelectorAll("td")) cell.classList.toggle("focus", cell.dataset.cell === `${column} ${row}`);
    fill(source, evidenceOf(columns[column].figures[row], [columns[column].place, labelOf(labels[row])], leave));
    source.scrollIntoView({ block: "nearest" });
  };
  const cell = ({ figures, unit }, column, row) => {
    const figure = figures[row];
    if (!figure) return el("td");
    const flag = figure.flags.length > 0 && el("span.flag", { title: figure.flags.map((each) => sentence(each)).join("\n") }, icon("note"));
    const text = figure.unit === unit ? grouped(figure.text) : `${grouped(figure.text)} ${figure.unit}`;
    return el("td.number", { "data-cell": `${column} ${row}` }, el("button.figure", { onclick: () => pick(column, row) }, flag, text));
  };
  const heading = ({ place, unit }) => el("th", { scope: "col" }, el("bdi", {}, place), el("bdi.soft.unit", {}, unit));
  const table = el(
    "table",
    {},
    el("thead", {}, el("tr", {}, el("th", { scope: "col" }, t("period")), columns.map(heading))),
    el("tbody", {}, rows.map((row) => el("tr", {}, el("th", { scope: "row" }, labelOf(labels[row])), columns.map((each, column) => cell(each, column, row))))),
  );
  const drawing = rows.length * columns.length > 1 && plot(indicator, columns, rows, labels, pick);
  return el("section", {}, el("h3", { dir: "auto" }, nameOf(indicator)), el("div.sides", { class: columns.length > 4 ? "wide" : "" }, el("div", {}, el("div.grid", {}, table), source), drawing));
}

/** A figure in another unit than its column's is left out. */
function plot(indicator, columns, rows, labels, pick) {
  const marksOf = ({ figures, unit }) =>
    rows.flatMap((row, category) => (figures[row]?.unit === unit ? [{ category, quantity: figures[row] }] : []));
  const shape = rows.length > 2 ? "line" : "bar";
  const series = columns.map((column) => ({ name: column.place, unit: column.unit, shape, marks: marksOf(column) }));
  const node = plotOf({ id: "plot", number: "", caption: indicator, categories: rows.map((row) => labelOf(labels[row])), series });
  node.querySelector(".footnote").remove();
  node.addEventListener("click", ({ target }) => {
    const [, column, category] = /s(\d+)c(\d+)/.exec(target.dataset.id ?? "") ?? [];
    if (column) pick(Number(column), rows[category]);
  });
  return node;
}

function evidenceOf({ text, unit, confidence, flags, evidence }, about, leave) {
  const show = () => {
    leave();
    showEvidence([evidence], evidence, { pane: "document" });
  };
  return el(
    "div.cited-figure",
    {},
    el("p", {}, el("strong", {}, el("bdi", {}, `${grouped(text)} ${unit}`)), " ", el("span.soft", {}, dotted(...about, t("confidence", percent(confidence))))),
    el("blockquote", { dir: "auto" }, evidence.title && el("span.soft.clip", {}, evidence.title), evidence.text),
    flags.map((flag) => notice(sentence(flag))),
    el("div.row", {}, el("span.soft.grow.clip", {}, dotted(evidence.document, evidence.page && t("page", evidence.page))), el("button.small", { onclick: show }, t("showInDocument"))),
  );
}

function unsure(candidates, leave) {
  const item = ({ indicator, place, period, figure }) =>
    el("details", {}, el("summary", {}, dotted(indicator, place, labelOf(period), `${grouped(figure.text)} ${figure.unit}?`)), evidenceOf(figure, [], leave));
  return el("section.candidates", {}, el("h3", {}, t("leftEmpty")), candidates.map(item));
}
