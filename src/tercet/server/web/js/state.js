// What the panes share. A pane draws itself again when a key that it watches is set.

export const state = {
  language: "en",
  status: null,
  entries: [],
  total: null,
  readings: [],
  away: null, // The error, while files wait for a server that does not answer.
  kept: null, // Set whenever the library's kept questions change.
  view: null, // The open document.
  isOpening: true, // Whether another is on its way.
  asRead: false, // For a PDF: what was read, in place of its pages.
  zoom: 1,
  page: 1,
  search: { matches: [], at: 0 }, // Of the text that is looked for in it.
  scope: "one",
  exchange: null, // The question on show, with its answer.
  spotlight: null, // The evidence to mark, and the piece of it to scroll to: { evidence, focus }. With `stays`, nothing scrolls.
  pane: "document",
};

const watchers = [];

export function watch(keys, draw) {
  watchers.push({ keys, draw });
}

export function set(changes) {
  Object.assign(state, changes);
  for (const { keys, draw } of watchers) if (keys.some((key) => key in changes)) draw(changes);
}

/** Wraps a request so that only the latest call comes back. A slow reply must not replace a newer one. */
export function latestOnly(request) {
  let latest = 0;
  return (...given) => {
    const own = ++latest;
    return new Promise((resolve, reject) =>
      request(...given).then(
        (result) => own === latest && resolve(result),
        (error) => own === latest && reject(error),
      ),
    );
  };
}
