// A table's cells, and a chart's marks and labels, in one form: { id, text, box, tone, was }.

const DOUBTFUL = 0.7;

export const titleOf = (block) => `${block.number} ${block.caption}`.trim();

export function valueOfCell(table, cell) {
  const id = `${table.id}.r${cell.row}c${cell.column}`;
  return { id, text: cell.text, box: cell.image_box, tone: toneOf(cell), was: cell.corrected_from };
}

export function valueOfMark(chart, series, mark) {
  const id = `${chart.id}.s${series}c${mark.category}`;
  const drawn = { label: mark.label_box, shape: chart.series[series].shape };
  return { id, text: mark.quantity.text, box: mark.image_box, tone: toneOf(mark), was: mark.corrected_from, ...drawn };
}

export function valuesOf(block) {
  if (block.type === "table") return block.cells.map((cell) => valueOfCell(block, cell));
  return (block.series ?? []).flatMap((series, at) => series.marks.map((mark) => valueOfMark(block, at, mark)));
}

/** The labels that are no cells: the title, and for a chart then its axis, each series and each category. */
export function labelsOf(block) {
  const asRead = new Map(block.corrected_labels);
  const label = (name, text) => ({ id: `${block.id}.${name}`, text, tone: asRead.has(name) ? "corrected" : "sure", was: asRead.get(name) });
  if (block.type !== "chart") return [label("title", block.caption)];
  return [
    label("title", block.caption),
    label("x-axis", block.category_title),
    ...block.series.map(({ name, unit }, at) => label(`series${at}`, name && unit ? `${name} (${unit})` : name || unit)),
    ...block.categories.map((name, at) => label(`category${at}`, name)),
  ];
}

export const correctedIn = (block) => [...labelsOf(block), ...valuesOf(block)].filter(({ was }) => was != null);

function toneOf({ corrected_from: was, confidence, reading }) {
  return was != null ? "corrected" : confidence < DOUBTFUL ? "doubtful" : reading === "measured" ? "measured" : "sure";
}
