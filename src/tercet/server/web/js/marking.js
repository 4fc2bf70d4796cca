// Marks evidence, and the matches of a search, in the document on show: words, a cell, a row, a bar or a whole figure.
// A mark is { block, look, stretch } for words, or else { block, look, id, regions }. `look` holds its classes.

import { byId, el, fill, withData } from "./dom.js";
import { blockOf } from "./library.js";
import { box } from "./pictures.js";
import { framesOf, ownWordsOf, regionsOf, stretchesOf } from "./viewer/locating.js";
import { pageAt } from "./viewer/pages.js";
import { boxesOf } from "./viewer/text-layer.js";

const MATCHES_MARKED = 150; // Before and after the current one.

const paper = byId("paper");
let regionsByPage = new Map();

/** `search` is { matches, at }. */
export function drawMarks(view, spotlight, search) {
  clear();
  const indexes = new Map(view.blocks.map((block, at) => [block.id, at]));
  const own = (spotlight?.evidence ?? []).filter((each) => each.entry === view.entry.id);
  const cited = own.flatMap((each) => marksOf(each, view.blocks[indexes.get(blockOf(each))], each === spotlight.focus ? "cited focus" : "cited"));
  const first = Math.max(0, search.at - MATCHES_MARKED);
  const found = search.matches.slice(first, search.at + MATCHES_MARKED).map((match, at) => ({ ...match, look: first + at === search.at ? "found current" : "found" }));
  const sheet = paper.querySelector(":scope > .sheet");
  if (sheet) for (const mark of [...cited, ...found]) onSheet(sheet.children[indexes.get(mark.block?.id)], mark);
  else onPages([...cited, ...found]);
}

function clear() {
  for (const number of regionsByPage.keys()) if (pageAt(number)) fill(pageAt(number).marks);
  regionsByPage = new Map();
  for (const node of new Set(Array.from(paper.querySelectorAll("mark"), (mark) => mark.closest("[data-prose]")))) fill(node, node.textContent);
  for (const node of paper.querySelectorAll(".cited, .found")) node.classList.remove("cited", "focus", "found", "current");
}

function marksOf(evidence, block, look) {
  const regions = [{ page: evidence.page, box: evidence.box }];
  const stretches = block && evidence.modality === "text" ? stretchesOf(evidence, block) : [];
  if (stretches.length) {
    const words = ownWordsOf(evidence, stretches[0]);
    const sentences = stretches.map((stretch) => ({ block, look, stretch, hasOwnWords: Boolean(words) }));
    return words ? [...sentences, { block, look, stretch: words }] : sentences;
  }
  // A passage, which has no `reading`, is named by its first value but stands for that value's row or series.
  if (evidence.reading) return [{ block, look, id: evidence.id, regions }];
  const row = Number(evidence.id.match(/\.r(\d+)c/)?.[1]);
  const cells = framesOf((block?.cells ?? []).filter((cell) => cell.row === row).map((cell) => cell.location));
  return [{ block, look, id: block?.cells && evidence.id, isRow: true, regions: cells.length ? cells : regions }];
}

function onPages(marks) {
  const regions = marks.flatMap(({ stretch, regions: own, look, hasOwnWords }) =>
    (stretch ? regionsOf(stretch) : own).map((region) => ({ ...region, look: hasOwnWords ? "sentence" : look })),
  );
  // Two figures of one sentence would tint it twice.
  const distinct = new Map(regions.filter(({ page }) => pageAt(page)).map((region) => [JSON.stringify(region), region]));
  regionsByPage = Map.groupBy(distinct.values(), ({ page }) => page);
  for (const number of regionsByPage.keys()) markPage(number);
}

/** Until the page's words have come, a mark takes in its whole line. */
export function markPage(number) {
  const { marks, size, words } = pageAt(number);
  const drawn = (region) => (region.box ? boxesOf(region, words) : [[0, 0, size.width, size.height]]).map((sides) => box(sides, size, { class: region.look }));
  fill(marks, (regionsByPage.get(number) ?? []).map(drawn));
}

function onSheet(node, { look, stretch, id, isRow }) {
  if (!node) return;
  const classes = look.split(" ");
  if (stretch) {
    const prose = node.matches("[data-prose]") ? node : withData(node, "prose", stretch.field);
    // In a sentence that is marked, the answer's own words are bold.
    if (!stretch.sentence) for (const each of wrap(prose, stretch, "mark")) each.classList.add(...classes);
    else wrap(prose, stretch, "b");
    return;
  }
  if (id && look !== "found" && !withData(node, "id", id)) node.querySelector(".grid")?.dispatchEvent(new Event("unfold"));
  const value = id && withData(node, "id", id);
  const marked = value ? (isRow && value.closest("tr")) || value : look !== "found" && node;
  if (marked) marked.classList.add(...classes);
}

/** Wraps a stretch of an element's text, in several pieces where other marks cut it, and gives the wrappers. */
function wrap(prose, { start, end }, tag) {
  const key = `${tag} ${start} ${end}`;
  const same = [...prose.querySelectorAll(`[data-stretch="${key}"]`)];
  if (same.length) return same;
  const [walker, pieces] = [document.createTreeWalker(prose, NodeFilter.SHOW_TEXT), []];
  for (let at = 0; walker.nextNode(); at += walker.currentNode.length) {
    const [first, last] = [Math.max(start - at, 0), Math.min(end - at, walker.currentNode.length)];
    if (first < last) pieces.push([walker.currentNode, first, last]);
  }
  return pieces.map(([text, first, last]) => {
    const [range, wrapper] = [new Range(), el(tag, { "data-stretch": key })];
    range.setStart(text, first);
    range.setEnd(text, last);
    range.surroundContents(wrapper);
    return wrapper;
  });
}
