// Asks questions, and brings back those that the library keeps. An exchange is { id, question, documents, asked, answer }.

import { headlineOf } from "./answer-words.js";
import { call, get, path } from "./api.js";
import { announce } from "./dialogs.js";
import { openDocument, showEvidence } from "./library.js";
import { set, state } from "./state.js";

const SLOW_MILLISECONDS = 5000;

export const chosenDocuments = () => (state.scope === "one" && state.view ? [state.view.entry.id] : []);

/** For a follow-up such as "and in 2023?", the question that it stands for. */
export const wholeQuestion = ({ question, answer }) => answer?.understood_as ?? question;

/** `before` is the exchange that a follow-up would lean on. With `stays`, the viewer does not move to the evidence. */
export async function ask(question, documents = chosenDocuments(), before = null, stays = false) {
  const exchange = { question, documents };
  set({ exchange, spotlight: null });
  exchange.answered = settle(exchange, before);
  const timer = setTimeout(() => state.exchange === exchange && set({ exchange: Object.assign(exchange, { isSlow: true }) }), SLOW_MILLISECONDS);
  await exchange.answered;
  clearTimeout(timer);
  set({ kept: exchange.id });
  if (state.exchange === exchange) await show(exchange, stays);
}

/** Asks an exchange's question again, and makes these documents the scope of the next one too. */
export function askAgain(exchange, documents = exchange.documents) {
  set({ scope: documents.length ? "one" : "all" });
  return Promise.all([ask(wholeQuestion(exchange), documents), openOwn(documents)]);
}

/** Shows a kept answer, unless its document has changed since. */
export async function reopen({ id }) {
  const exchange = await get(path`questions/${id}`).catch((error) => {
    set({ kept: null });
    throw error;
  });
  if (exchange.is_outdated) return askAgain(exchange);
  set({ exchange, spotlight: null, scope: exchange.documents.length ? "one" : "all" });
  await openOwn(exchange.documents);
  if (state.exchange === exchange) await show(exchange);
}

/** Gives a kept question with its whole answer, which is worked out anew if its document has changed since. */
export async function upToDate({ id }) {
  const kept = await get(path`questions/${id}`);
  if (!kept.is_outdated) return kept;
  const exchange = { question: wholeQuestion(kept), documents: kept.documents };
  await settle(exchange, null);
  set({ kept: exchange.id });
  return exchange;
}

async function settle(exchange, before) {
  await before?.answered;
  const { question, documents } = exchange;
  const request = { question, documents, previous: before && wholeQuestion(before), explain: true, keep: true };
  exchange.answer = await call("POST", path`ask`, request).catch((error) => ({ status: "failed", reason: error.detail ?? error.message }));
  exchange.id = exchange.answer.kept;
}

async function show(exchange, stays = false) {
  set({ exchange });
  announce(headlineOf(exchange));
  const { evidence } = exchange.answer;
  if (!evidence?.length) return;
  if (stays) set({ spotlight: { evidence, focus: evidence[0], stays } });
  else await showEvidence(evidence);
}

const openOwn = ([id]) => id && id !== state.view?.entry.id && openDocument(id);
