// Keeps the files that are not read yet in the browser's own storage, so that a reload goes on with them.
// A browser may refuse that storage, or run out of it. Adding works all the same.

import { state } from "./state.js";

const STORES = ["sources", "ids"]; // Apart, so that noting a reading's id does not copy its files again.

const outcome = (request) =>
  new Promise((give, fail) => {
    request.onsuccess = () => give(request.result);
    request.onerror = () => fail(request.error);
  });

let opening;

function opened() {
  const request = indexedDB.open("tercet-pending");
  request.onupgradeneeded = () => STORES.forEach((name) => request.result.createObjectStore(name, { keyPath: "key" }));
  return outcome(request);
}

/** Gives what `work` gives once it is stored, or null if it cannot be. */
async function inStores(work) {
  try {
    const transaction = (await (opening ??= opened())).transaction(STORES, "readwrite");
    const ended = new Promise((give, fail) => Object.assign(transaction, { oncomplete: give, onabort: fail }));
    const [result] = await Promise.all([work(...STORES.map((name) => transaction.objectStore(name))), ended]);
    return result;
  } catch {
    return null;
  }
}

/** Gives whether the reading's source is now safe from a reload. */
export async function keep({ key, name, source }) {
  return Boolean(await inStores((sources) => outcome(sources.put({ key, name, source, library: state.status.library }))));
}

export const keepId = ({ key, id }) => inStores((_, ids) => outcome(ids.put({ key, id })));

export const forget = ({ key }) => inStores((...stores) => Promise.all(stores.map((store) => outcome(store.delete(key)))));

/** Gives { key, name, source, id } for each. Those meant for another library, once served at this address, stay out. */
export async function pending() {
  const [sources, ids] = (await inStores((...stores) => Promise.all(stores.map((store) => outcome(store.getAll()))))) ?? [[], []];
  const byKey = new Map(ids.map(({ key, id }) => [key, id]));
  return sources.filter(({ library }) => library === state.status.library).map((each) => ({ ...each, id: byKey.get(each.key) }));
}
