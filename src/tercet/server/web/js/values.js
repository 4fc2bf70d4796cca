// A table's cells and a chart's marks in one form: { id, text, box, tone, was }.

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

function toneOf({ corrected_from: was, confidence, reading }) {
  return was != null ? "corrected" : confidence < DOUBTFUL ? "doubtful" : reading === "measured" ? "measured" : "sure";
}
