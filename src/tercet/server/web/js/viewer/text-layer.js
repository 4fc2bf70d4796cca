// A page's words, laid unseen over its picture. They can be selected, and they tell where a mark belongs.

import { el } from "../dom.js";
import { RIGHT_TO_LEFT } from "../words.js";
import { enclose } from "./locating.js";

const MEASURED_SIZE = 100;
// What reading adds or takes away: spaces, the brackets of a note's mark, a hyphen at a line's end, a caption's dot.
const IGNORED = /[\s\u00ad\u200b-\u200f[\]|]|[-‐–—.:：](?!\d)/g;

const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: `${MEASURED_SIZE}px sans-serif` });

export function textLayer(words, page) {
  const across = (points) => `${(100 * points) / page.width}cqw`;
  const drawn = ({ text, box: [left, top, right, bottom], angle = 0 }) => {
    const isUpright = Math.round(angle / 90) % 2 === 0;
    const [length, size] = isUpright ? [right - left, bottom - top] : [bottom - top, right - left];
    const natural = (ruler.measureText(text.trim()).width * size) / MEASURED_SIZE;
    const style = {
      left: across((left + right - length) / 2),
      top: across((top + bottom - size) / 2),
      "font-size": across(size),
      "transform-origin": `${across(length / 2)} 50%`,
      transform: `rotate(${-angle}deg) translateX(${across((length * (length / natural - 1)) / 2 || 0)}) scaleX(${length / natural || 1})`,
    };
    return [el("span", { style, dir: RIGHT_TO_LEFT.test(text) && "rtl" }, text.replace("\n", "")), text.endsWith("\n") && el("br")];
  };
  return el("div.text-layer", {}, words.map(drawn));
}

/** A box for each line of a region's words. Where the page's text does not have them, it is the region's own box. */
export function boxesOf({ box, words: sought }, words) {
  if (!sought || !words) return [box];
  const among = sought.isNearby ? words : words.filter((word) => holds(box, word.box));
  const letterBoxes = among.flatMap(letterBoxesOf);
  const [printed, read] = [folded(among.map(({ text }) => text).join("")), folded(sought.text)];
  const [start, end] = [sought.start, sought.end].map((offset) => read.origins.filter((origin) => origin < offset).length);
  const boxAt = (at) => letterBoxes[printed.origins[at]];
  // A line may have the same figure twice. The right one stands as far into the line as it does in what was read.
  const first = sought.isNearby
    ? nearest(printed.text, read.text, (at) => gap(box, boxAt(at))) + start
    : nearest(printed.text, read.text.slice(start, end), (at) => Math.abs(at - start));
  if (Number.isNaN(first) || start === end) return [box];
  return byLine(letterBoxes.slice(printed.origins[first], printed.origins[first + end - start - 1] + 1).filter(Boolean));
}

/** The text as it is compared, and the offset that each of its letters came from. */
function folded(text) {
  const letters = text.replace(IGNORED, " ").split("").map((letter) => letter.normalize("NFKC").toLowerCase().trim());
  return { text: letters.join(""), origins: letters.flatMap((letter, at) => Array(letter.length).fill(at)) };
}

/** Of the offsets at which the text has the piece, the one with the least distance; NaN if there is none. */
function nearest(text, piece, distance) {
  let best = NaN;
  for (let at = piece ? text.indexOf(piece) : -1; at >= 0; at = text.indexOf(piece, at + 1)) {
    if (Number.isNaN(best) || distance(at) < distance(best)) best = at;
  }
  return best;
}

function letterBoxesOf({ text, box, angle }) {
  const [[left, top, right, bottom], count] = [box, text.trimEnd().length];
  const side = (at) => left + ((right - left) * at) / count;
  const isWhole = angle || RIGHT_TO_LEFT.test(text);
  return text.split("").map((_, at) => at < count && (isWhole ? box : [side(at), top, side(at + 1), bottom]));
}

function byLine(boxes) {
  const lines = [];
  for (const box of boxes) {
    const last = lines.at(-1);
    const shared = last ? Math.min(last[3], box[3]) - Math.max(last[1], box[1]) : 0;
    if (shared > (box[3] - box[1]) / 3) lines[lines.length - 1] = enclose([last, box]);
    else lines.push(box);
  }
  return lines;
}

const gap = (a, b) => Math.hypot(Math.max(0, a[0] - b[2], b[0] - a[2]), Math.max(0, a[1] - b[3], b[1] - a[3]));

function holds(outer, [left, top, right, bottom]) {
  const [x, y] = [(left + right) / 2, (top + bottom) / 2];
  return gap(outer, [x, y, x, y]) === 0;
}
