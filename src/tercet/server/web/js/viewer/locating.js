// Says where words and values stand in a document.
// A stretch is a part of a block's text, notes or title: { block, field, start, end }.
// A region is a box on a page: { page, box }. With `words`, the page's own text can narrow it down to them.

import { titleOf } from "../values.js";

const MIN_PIECE = 12; // Characters. A shorter part of a passage may match by chance.

export const textOf = (block, field) => (field === "notes" ? block.notes.join(" ") : field === "title" ? titleOf(block) : block.text);

/** The server counts code points, and a browser's strings count UTF-16 units. */
const inUnits = (text, offset) => Array.from(text).slice(0, offset).join("").length;

export const enclose = (boxes) => boxes.reduce((all, box) => all.map((side, at) => (at < 2 ? Math.min : Math.max)(side, box[at])));

/** Those of its lines or cells, in order, or else its own. */
export function locationsOf(block) {
  const own = (block.lines ?? block.cells ?? []).map(({ location }) => location).filter(Boolean);
  return own.length ? own : [block.location];
}

/** One region for each page that the locations are on. */
export function framesOf(locations) {
  const pages = Map.groupBy(locations.filter((each) => each?.page && each.box), ({ page }) => page);
  return Array.from(pages, ([page, own]) => ({ page, box: enclose(own.map(({ box }) => box)) }));
}

/** Where the evidence's text stands in its block. The sentences of a passage need not be neighbours. */
export function stretchesOf(evidence, block) {
  const field = block.notes ? "notes" : "text";
  const [prose, stretches] = [textOf(block, field), []];
  for (let [rest, from] = [evidence.text, 0]; rest; ) {
    let length = 0;
    for (let step = 2 ** Math.floor(Math.log2(rest.length)); step >= 1; step /= 2) {
      if (length + step <= rest.length && prose.includes(rest.slice(0, length + step), from)) length += step;
    }
    // The next sentence of the paragraph may open as the next of the passage does.
    const matched = rest.slice(0, length);
    const piece = length < rest.length ? (matched.match(/^.*[.,;:!?。，；：！？।؟](?!\d)/s)?.[0] ?? matched) : rest;
    if (piece !== rest && piece.length < MIN_PIECE && !/[。！？]$/.test(piece)) break;
    const start = prose.indexOf(piece, from);
    stretches.push({ block, field, start, end: start + piece.length });
    [rest, from] = [rest.slice(piece.length).trimStart(), start + piece.length];
  }
  return stretches;
}

/** The answer's own number or words, within the stretch of their sentence. */
export function ownWordsOf({ text, span }, sentence) {
  if (!span || sentence.end - sentence.start !== text.length) return null;
  const [start, end] = span.map((offset) => sentence.start + inUnits(text, offset));
  return { ...sentence, start, end, sentence };
}

/** One for each printed line. A title or a note has no place of its own, so it is looked for near its block. */
export function regionsOf(stretch) {
  const { block, field, start, end } = stretch;
  const text = textOf(block, field);
  if (field !== "text") {
    const around = stretch.sentence ?? (field === "title" ? { start: 0, end: text.length } : stretch);
    const frame = framesOf(locationsOf(block)).at(field === "title" ? 0 : -1);
    const words = { text: text.slice(around.start, around.end), start: start - around.start, end: end - around.start, isNearby: true };
    return frame ? [{ ...frame, words }] : [];
  }
  const lines = block.lines?.length ? block.lines : [{ offset: 0, location: block.location }];
  const bounds = [...lines.map(({ offset }) => inUnits(text, offset)), text.length];
  return lines.flatMap(({ location }, at) => {
    const [first, last] = [bounds[at], bounds[at + 1]];
    const words = { text: text.slice(first, last), start: Math.max(start - first, 0), end: Math.min(end, last) - first };
    return first < end && start < last ? [{ ...location, words }] : [];
  });
}

/** A box of a block's picture, on the page where that picture stands. */
export function regionInPicture(view, block, pixels) {
  const [size, frame] = [view.images[block.id.split("-")[0]], block.location.box];
  if (!(size && frame && pixels)) return block.location;
  const scales = [(frame[2] - frame[0]) / size.width, (frame[3] - frame[1]) / size.height];
  return { page: block.location.page, box: pixels.map((side, at) => frame[at % 2] + side * scales[at % 2]) };
}
