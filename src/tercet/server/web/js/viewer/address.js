// Keeps the open document and the place in it in the address, so that a reload, a bookmark and Back return there.
// A visit is { document, place, asRead, zoom, pane }. A place is { page, down } or { block, down }, or {} for the top.

const WRITE_MILLISECONDS = 300; // Browsers limit how often the address may change.

let visit = null;
let timer;

export function visitInAddress() {
  const named = new URLSearchParams(location.hash.slice(1));
  const down = Number(named.get("down")) || 0;
  const place = named.has("block") ? { block: named.get("block"), down } : named.has("page") ? { page: Number(named.get("page")), down } : {};
  const zoom = Number(named.get("zoom")) / 100 || 1;
  return { document: named.get("document"), place, asRead: named.get("view") === "read", zoom, pane: history.state?.pane };
}

function addressOf({ document, place, asRead, zoom }) {
  const { page, block, down } = place;
  const fields = { document, view: asRead && "read", page, block, down: Number(down?.toFixed(3)), zoom: zoom !== 1 && Math.round(100 * zoom) };
  return document ? `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => value))}` : location.pathname;
}

export function writeAddress() {
  clearTimeout(timer);
  if (visit) history.replaceState({ pane: visit.pane }, "", addressOf(visit));
}

/** Changes the present entry of the browser's history. */
export function recordMove(next) {
  visit = next;
  clearTimeout(timer);
  timer = setTimeout(writeAddress, WRITE_MILLISECONDS);
}

/** Adds an entry, so that Back returns to the visit before. */
export function recordStep(next) {
  const isNew = visit?.document && (addressOf(next) !== addressOf(visit) || next.pane !== visit.pane);
  if (isNew) {
    writeAddress();
    history.pushState(null, "");
  }
  visit = next;
  writeAddress();
}

/** After Back or Forward, the visit that was left must not be written over the one that is returned to. */
export function forgetVisit() {
  clearTimeout(timer);
  visit = null;
}
