// Turns a scroll position into a place in the document, and back. Either kind of place can be shown in either view.

import { byId } from "../dom.js";
import { locationsOf } from "./locating.js";

const MARGIN = 12; // Pixels above what is scrolled to.
const READING_LINE = 0.4; // Of the pane's height: the page that stands there is the one being read.

const paper = byId("paper");
const showsPages = () => Boolean(paper.querySelector(":scope > .pages"));
/** One for each page, or for each block. */
const parts = () => paper.querySelector(":scope > :is(.pages, .sheet)")?.children ?? [];

/** The place that stands so many pixels below the pane's top. */
export function placeOnShow(view, offset = MARGIN) {
  const [nodes, line] = [parts(), paper.getBoundingClientRect().top + offset];
  if (!nodes.length || (offset === MARGIN && !paper.scrollTop)) return {};
  let [low, high] = [0, nodes.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (nodes[middle].getBoundingClientRect().bottom > line) high = middle;
    else low = middle + 1;
  }
  const { top, height } = nodes[low].getBoundingClientRect();
  const down = (line - top) / (height || 1);
  return showsPages() ? { page: low + 1, down } : { block: view.blocks[low].id, down };
}

export function pageOnShow(view) {
  const isAtEnd = paper.scrollTop + paper.clientHeight >= paper.scrollHeight - 1;
  const share = !paper.scrollTop ? 0 : isAtEnd ? 1 : READING_LINE;
  return asPage(view, placeOnShow(view, share * paper.clientHeight)).page ?? 1;
}

export function scrollToPlace(view, place) {
  const { page, block, down } = showsPages() ? asPage(view, place) : asBlock(view, place);
  const node = parts()[page ? page - 1 : view.blocks.findIndex(({ id }) => id === block)];
  const own = node?.getBoundingClientRect();
  paper.scrollTop = own ? paper.scrollTop + own.top + down * own.height - paper.getBoundingClientRect().top - MARGIN : 0;
}

function isOnShow(node) {
  const [own, seen] = [node.getBoundingClientRect(), paper.getBoundingClientRect()];
  return own.top >= seen.top && own.bottom <= seen.bottom;
}

export function scrollToMark(node) {
  // A bar means little without its axes, or a cell without its headers.
  const figure = node.closest("figure");
  const whole = figure && figure.getBoundingClientRect().height < paper.clientHeight ? figure : node;
  if (!isOnShow(whole)) whole.scrollIntoView({ block: "center", inline: "nearest" });
  node.scrollIntoView({ block: "nearest", inline: "nearest" });
}

export function asPage(view, place) {
  const block = view.blocks.find(({ id }) => id === place.block);
  if (!block) return place.page ? place : {};
  const locations = locationsOf(block);
  const { page, box } = locations[Math.min(Math.max(Math.floor(place.down * locations.length), 0), locations.length - 1)];
  const size = view.pages[page - 1];
  return size ? { page, down: box ? box[1] / size.height : 0 } : {};
}

/** The first line or cell, in reading order, that has not scrolled out of sight. */
export function asBlock(view, place) {
  if (!place.page) return place;
  const top = place.down * view.pages[place.page - 1]?.height;
  const isOnPage = ({ page, box }) => page === place.page && (!box || box[3] > top);
  const isAhead = (location) => isOnPage(location) || location.page > place.page;
  // A paragraph may begin before this page and go on after it.
  const first = (fits) => view.blocks.find((each) => locationsOf(each).some(fits));
  const block = first(isOnPage) ?? first(isAhead);
  if (!block) return { block: view.blocks.at(-1)?.id, down: 0 };
  const locations = locationsOf(block);
  return { block: block.id, down: locations.findIndex(isAhead) / locations.length };
}
