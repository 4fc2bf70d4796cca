// Marks evidence in the document on show: a sentence, a cell, a bar, or a box on a page.

import { el, fill, withData } from "./dom.js";
import { blockOf } from "./library.js";
import { box } from "./pictures.js";

/** Gives the element of the evidence in focus, if it is in this document. */
export function mark(paper, view, spotlight) {
  clear(paper);
  const own = (spotlight?.evidence ?? []).filter((each) => each.entry === view.entry.id);
  let focused = null;
  for (const evidence of own) {
    const node = paper.querySelector(".page") ? onPage(paper, view, evidence) : onSheet(paper, evidence, own);
    node?.classList.add("cited");
    if (evidence === spotlight.focus) focused = node;
  }
  focused?.classList.add("focus");
  return focused;
}

function clear(paper) {
  for (const node of paper.querySelectorAll(".page .cited")) node.remove();
  for (const node of paper.querySelectorAll("[data-prose]:has(mark)")) fill(node, node.textContent);
  for (const node of paper.querySelectorAll(".cited")) node.classList.remove("cited", "focus");
}

function onPage(paper, view, evidence) {
  const page = evidence.page && withData(paper, "page", evidence.page);
  if (!page) return null;
  const size = view.pages[evidence.page - 1];
  return page.appendChild(box(evidence.box ?? [0, 0, size.width, size.height], size, {}));
}

function onSheet(paper, evidence, all) {
  const block = withData(paper, "block", blockOf(evidence));
  if (!block) return null;
  const prose = evidence.modality === "text" && withData(paper, "prose", blockOf(evidence));
  if (prose) return sentence(prose, evidence, all) ?? sentence(prose, { text: prose.textContent }, []);
  if (!withData(block, "id", evidence.id)) block.querySelector(".grid")?.dispatchEvent(new Event("unfold"));
  return withData(block, "id", evidence.id) ?? block;
}

/** Wraps the sentence, and within it each clause that is cited. */
function sentence(prose, { text }, all) {
  const marked = [...prose.querySelectorAll("mark")].find((node) => node.textContent === text) ?? wrap(prose, text, "mark");
  for (const each of all) if (marked && each.text === text && each.context !== text) wrap(marked, each.context, "b");
  return marked;
}

function wrap(parent, words, tag) {
  const node = words && [...parent.childNodes].find((child) => child instanceof Text && child.data.includes(words));
  if (!node) return null;
  const middle = node.splitText(node.data.indexOf(words));
  middle.splitText(words.length);
  const wrapper = el(tag, {}, words);
  middle.replaceWith(wrapper);
  return wrapper;
}
