// A table, or a chart's data, as an HTML table. Each cell carries its id, and so does an empty place.

import { el } from "./dom.js";
import { labelsOf, valueOfCell, valueOfMark } from "./values.js";
import { t } from "./words.js";

const FIRST_ROWS = 100;
const MAX_DEPTH = 6;

/**
 * A long table shows its first rows, until it is asked for all or gets an `unfold` event.
 * `show(block)` on the result draws a corrected block. It keeps the cells, and with them a field that is being typed in.
 */
export function grid(block, direction, { hasTitle = false, onDrawn = () => {} } = {}) {
  const [body, more] = [el("tbody"), el("button.quiet", { onclick: unfold })];
  const caption = hasTitle && titleCell(block);
  const node = el("div.grid", { dir: direction, onunfold: unfold }, el("table", {}, caption, body), more);
  let [rows, count] = [rowsOf(block), FIRST_ROWS];

  function draw(first) {
    for (let at = first; at < Math.min(count, rows.length); at++) {
      const [row, fresh] = [body.children[at], el("tr", {}, rows[at]())];
      if (row) [...fresh.cells].forEach((cell, column) => update(row.cells[column], cell));
      else body.append(fresh);
    }
    while (body.children.length > rows.length) body.lastChild.remove();
    more.hidden = count >= rows.length;
    more.textContent = more.hidden ? "" : t("allRows", rows.length);
  }

  function unfold() {
    if (more.hidden) return;
    count = Infinity;
    draw(FIRST_ROWS);
    onDrawn();
  }

  node.show = (corrected) => {
    rows = rowsOf(corrected);
    if (caption) update(caption, titleCell(corrected));
    draw(0);
  };
  draw(0);
  return node;
}

export const rowCountOf = (block) => block.categories?.length ?? block.cells.reduce((most, cell) => Math.max(most, cell.row + cell.row_span), 0);

const rowsOf = (block) => (block.type === "table" ? tableRows(block) : chartRows(block));

function update(cell, fresh) {
  cell.className = fresh.className;
  if (!cell.firstChild.isEqualNode(fresh.firstChild)) cell.firstChild.replaceWith(fresh.firstChild);
}

function cellOf(tag, { id, text = "", tone = "", was }, attributes = {}) {
  const shown = el("bdi", {}, tone === "measured" ? `≈ ${text}` : text);
  const content = was == null ? shown : el("span", { title: t("readAs", was) }, was && el("del", {}, el("bdi", {}, was)), shown);
  return el(tag, { "data-id": id, class: tone, ...attributes }, content);
}

function titleCell(block) {
  const [title] = labelsOf(block);
  return cellOf(title.text ? "caption" : "caption.soft", { ...title, text: title.text || t("noTitle") });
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
      const cell = cells[column] ?? { row, column };
      return cell.row === row && cell.column === column && tableCell(table, cell);
    }),
  );
}

function tableCell(table, cell) {
  const scope = cell.row < table.header_rows ? "col" : cell.column < table.header_columns && "row";
  let depth = 0;
  for (let row = table.row_parents[cell.row]; row != null && depth < MAX_DEPTH; row = table.row_parents[row]) depth++;
  return cellOf(scope ? "th" : cell.quantity ? "td.number" : "td", valueOfCell(table, cell), {
    scope,
    rowspan: cell.row_span > 1 && cell.row_span,
    colspan: cell.column_span > 1 && cell.column_span,
    style: scope === "row" && cell.column === 0 && { "--depth": depth },
  });
}

function chartRows(chart) {
  const labels = labelsOf(chart).slice(1);
  const [columns, categories] = [labels.slice(0, chart.series.length + 1), labels.slice(chart.series.length + 1)];
  const markCell = (series, at, category) => {
    const mark = series.marks.find((each) => each.category === category);
    return cellOf("td.number", mark ? valueOfMark(chart, at, mark) : { id: `${chart.id}.s${at}c${category}` });
  };
  return [
    () => columns.map((label) => cellOf("th", label, { scope: "col" })),
    ...categories.map((label, category) => () => [cellOf("th", label, { scope: "row" }), chart.series.map((series, at) => markCell(series, at, category))]),
  ];
}
