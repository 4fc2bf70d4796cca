// A table, or a chart's data, as an HTML table. Each value's cell carries its id.

import { el, fill } from "./dom.js";
import { valueOfCell, valueOfMark } from "./values.js";
import { t } from "./words.js";

const FIRST_ROWS = 100;
const MAX_DEPTH = 6;

/** A long table shows its first rows, until it is asked for all or gets an `unfold` event. */
export function grid(block, direction, onDrawn = () => {}) {
  const rows = block.type === "table" ? tableRows(block) : chartRows(block);
  const node = el("div.grid", { dir: direction });
  const draw = (count) => {
    const more = count < rows.length && el("button.quiet", { onclick: () => draw(rows.length) }, t("allRows", rows.length));
    fill(node, el("table", {}, el("tbody", {}, rows.slice(0, count).map((cells) => el("tr", {}, cells())))), more);
    onDrawn(node);
  };
  node.addEventListener("unfold", () => node.lastChild.matches("button") && draw(rows.length));
  draw(FIRST_ROWS);
  return node;
}

export function content({ text, tone, was }) {
  const shown = el("bdi", {}, tone === "measured" ? `≈ ${text}` : text);
  return was == null ? shown : [el("del", { title: t("readAs", was) }, el("bdi", {}, was)), shown];
}

function tableRows(table) {
  // A place that no cell covers gets an empty one, or the cells after it would slide into the wrong column.
  const places = [];
  for (const cell of table.cells) {
    for (let row = cell.row; row < cell.row + cell.row_span; row++) {
      for (let column = cell.column; column < cell.column + cell.column_span; column++) (places[row] ??= [])[column] = cell;
    }
  }
  const width = places.reduce((most, row) => Math.max(most, row.length), 0);
  return Array.from(places, (cells = [], row) => () =>
    Array.from({ length: width }, (_, column) => {
      const cell = cells[column];
      return cell ? cell.row === row && cell.column === column && tableCell(table, cell) : el("td");
    }),
  );
}

function tableCell(table, cell) {
  const value = valueOfCell(table, cell);
  const scope = cell.row < table.header_rows ? "col" : cell.column < table.header_columns && "row";
  let depth = 0;
  for (let row = table.row_parents[cell.row]; row != null && depth < MAX_DEPTH; row = table.row_parents[row]) depth++;
  const attributes = {
    scope,
    "data-id": value.id,
    class: `${value.tone} ${cell.quantity ? "number" : ""}`,
    rowspan: cell.row_span > 1 && cell.row_span,
    colspan: cell.column_span > 1 && cell.column_span,
    style: scope === "row" && cell.column === 0 && { "--depth": depth },
  };
  return el(scope ? "th" : "td", attributes, content(value));
}

function chartRows(chart) {
  const header = (scope, text) => el("th", { scope }, el("bdi", {}, text));
  const named = ({ name, unit }) => (name && unit ? `${name} (${unit})` : name || unit);
  const markCell = (series, at, category) => {
    const mark = series.marks.find((each) => each.category === category);
    const value = mark && valueOfMark(chart, at, mark);
    return value ? el("td.number", { "data-id": value.id, class: value.tone }, content(value)) : el("td");
  };
  return [
    () => [chart.category_title, ...chart.series.map(named)].map((text) => header("col", text)),
    ...chart.categories.map((name, category) => () => [header("row", name), chart.series.map((series, at) => markCell(series, at, category))]),
  ];
}
