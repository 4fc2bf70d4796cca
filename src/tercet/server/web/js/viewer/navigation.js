// Holds the reader's place while the document is redrawn, zoomed, hidden or left, and moves to marks and other places.

import { toast } from "../dialogs.js";
import { byId } from "../dom.js";
import { chooseDocument } from "../shelf.js";
import { set, state } from "../state.js";
import { forgetVisit, recordMove, recordStep, visitInAddress, writeAddress } from "./address.js";
import { loadNearPages } from "./pages.js";
import { asBlock, asPage, pageOnShow, placeOnShow, scrollToMark, scrollToPlace } from "./scrolling.js";

const [MIN_ZOOM, MAX_ZOOM] = [0.25, 4];

const paper = byId("paper");
const places = new Map(); // By document.
let followed = null; // The selector of a mark that is kept in sight, until the reader scrolls.
let settled = { top: 0, width: 0 };

const isVisible = () => Boolean(state.view) && paper.clientWidth > 0;
const place = () => places.get(state.view?.entry.id) ?? {};
/** Where all panes stand side by side, there is none to go back to. */
const pane = () => (document.querySelector(".tabs").offsetHeight ? state.pane : undefined);
const visit = () => ({ document: state.view?.entry.id, place: place(), asRead: state.asRead, zoom: state.zoom, pane: pane() });

export function startNavigation() {
  set(adopted(visitInAddress()));
  paper.addEventListener("scroll", noteScroll);
  paper.addEventListener("scrollend", writeAddress);
  new ResizeObserver(() => {
    if (paper.clientWidth !== settled.width) settle();
  }).observe(paper);
  addEventListener("popstate", goBack);
}

/** Takes the place of a visit, and gives the changes of state that show it. */
function adopted(wanted) {
  places.set(wanted.document, wanted.place);
  followed = null;
  return { asRead: wanted.asRead, zoom: Math.min(Math.max(wanted.zoom, MIN_ZOOM), MAX_ZOOM), pane: wanted.pane ?? state.pane, returned: true };
}

async function goBack() {
  const wanted = visitInAddress();
  if (!wanted.document) return;
  forgetVisit();
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  const changes = adopted(wanted);
  if (wanted.document === state.view?.entry.id) return set(changes);
  try {
    await chooseDocument({ id: wanted.document }, changes);
  } catch (error) {
    toast(error.message);
    recordMove(visit());
  }
}

function noteScroll() {
  // A change of width moves the content too, and `settle` then brings the place back.
  if (!isVisible() || paper.clientWidth !== settled.width || paper.scrollTop === settled.top) return;
  followed = null;
  settled.top = paper.scrollTop;
  places.set(state.view.entry.id, placeOnShow(state.view));
  recordMove(visit());
  showPage(pageOnShow(state.view));
}

function showPage(page) {
  if (page !== state.page) set({ page });
}

/** Gives whether it is another mark than before. */
export function follow(selector) {
  const isOther = selector !== followed;
  followed = selector;
  return isOther;
}

export const isFollowed = (node) => Boolean(followed && node.querySelector(followed));

/** Scrolls to the place, or to the mark that is followed. A hidden pane does so when it is next shown. */
export function settle(isStep = false) {
  if (isVisible()) {
    const { view } = state;
    scrollToPlace(view, place());
    const mark = followed && paper.querySelector(followed);
    if (mark) {
      scrollToMark(mark);
      places.set(view.entry.id, placeOnShow(view));
    }
    const chosen = mark ? Number(mark.closest("[data-page]")?.dataset.page) : place().down === 0 && asPage(view, place()).page;
    showPage(chosen || pageOnShow(view));
    loadNearPages();
  }
  settled = { top: paper.scrollTop, width: paper.clientWidth };
  if (isStep) recordStep(visit());
  else if (state.view) recordMove(visit());
}

export function goTo(wanted) {
  followed = null;
  places.set(state.view.entry.id, wanted);
  settle(true);
}

/** The index of the first block in sight. */
export function blockOnShow() {
  const { block } = asBlock(state.view, place());
  return Math.max(0, state.view.blocks.findIndex(({ id }) => id === block));
}
