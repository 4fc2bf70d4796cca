// Finds text in what was read, so that scans and pages that are not loaded are searched too.
// A match is { block, id, stretch, regions }, as `marking.js` takes it.

import { labelsOf, valueOfCell, valuesOf } from "../values.js";
import { regionInPicture, textOf } from "./locating.js";

const ALIKE = ["'’‘", '"“”', "-‐–—−"];
const THOUSANDS = "(?:[,.\\s'’](?=\\d{3}(?!\\d)))?";

/** Case, spaces, the kind of quotation mark or dash, and thousands separators make no difference. */
function patternOf(query) {
  const letters = Array.from(query.trim().replace(/\s+/g, " "));
  const escaped = (letter) => `\\u{${letter.codePointAt(0).toString(16)}}`;
  const parts = letters.map((letter, at) => {
    const own = letter === " " ? "\\s*" : `[${Array.from(ALIKE.find((kind) => kind.includes(letter)) ?? letter, escaped).join("")}]`;
    return /\d\d/.test(letter + letters[at + 1]) ? own + THOUSANDS : own;
  });
  return new RegExp(parts.join(""), "giu");
}

export function matchesIn(view, query) {
  if (!query.trim()) return [];
  const pattern = patternOf(query);
  const spansIn = (text) => Array.from(text.matchAll(pattern), (found) => ({ start: found.index, end: found.index + found[0].length }));
  const inProse = (block, field) => spansIn(textOf(block, field)).map((span) => ({ block, stretch: { block, field, ...span } }));
  const inValue = (block, { id, text }, region) => spansIn(text).slice(0, 1).map((span) => ({ block, id, regions: [region({ text, ...span })] }));
  const inBody = (block) => {
    const within = (location) => (words) => ({ ...location, words });
    const pictured = (pixels) => () => regionInPicture(view, block, pixels);
    if (block.type === "picture") return inValue(block, block, within(block.location));
    if (block.type === "table") {
      return block.cells.flatMap((cell) => inValue(block, valueOfCell(block, cell), cell.location ? within(cell.location) : pictured(cell.image_box)));
    }
    const labels = labelsOf(block).slice(1).flatMap((label) => inValue(block, label, within(block.location)));
    return [...labels, ...valuesOf(block).flatMap((value) => inValue(block, value, pictured(value.label ?? value.box)))];
  };
  return view.blocks.flatMap((block) => (block.notes ? [...inProse(block, "title"), ...inBody(block), ...inProse(block, "notes")] : inProse(block, "text")));
}
