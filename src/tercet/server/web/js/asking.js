// The right pane: the question, suggestions, the answer on show, and earlier ones.

import { answerCard, headlineOf } from "./answer.js";
import { call, get, path } from "./api.js";
import { announce } from "./dialogs.js";
import { byId, dotted, el, icon, meter, refill } from "./dom.js";
import { showEvidence } from "./library.js";
import { latestOnly, set, state, watch } from "./state.js";
import { t } from "./words.js";

const REMEMBERED = 20;

const field = byId("question");
const fetchSuggestions = latestOnly(async (url) => (url ? get(url).catch(() => []) : []));
let exchanges = [];
let suggestions = [];
let suggestedFor = null;

export function startAsking() {
  byId("ask-form").addEventListener("submit", (event) => {
    event.preventDefault();
    if (!field.value.trim()) return field.focus();
    ask(field.value.trim());
    field.value = "";
  });
  field.addEventListener("keydown", (event) => {
    if (event.key === "ArrowUp" && !field.value && state.exchange) {
      event.preventDefault();
      field.value = state.exchange.question;
    }
    // While composing Chinese, Enter chooses a word.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    field.form.requestSubmit();
  });
  const scopes = [...document.querySelectorAll("[data-scope]")];
  for (const button of scopes) button.addEventListener("click", () => set({ scope: button.dataset.scope }));
  watch(["scope", "language"], () => scopes.forEach((button) => (button.ariaPressed = button.dataset.scope === state.scope)));
  watch(["corrected"], askAgain);
  watch(["view", "scope", "entries"], suggest);
  watch(["exchange", "spotlight", "language"], draw);
}

const chosenDocuments = () => (state.scope === "one" && state.view ? [state.view.entry.id] : []);

async function ask(question, documents = chosenDocuments()) {
  const exchange = { question, documents };
  const isSame = (other) => other.question === question && String(other.documents) === String(documents);
  exchanges = [exchange, ...exchanges.filter((other) => !isSame(other))].slice(0, REMEMBERED);
  set({ exchange, spotlight: null });
  byId("conversation").scrollTop = 0;
  exchange.answer = await call("POST", path`ask`, { question, documents, explain: true }).catch((error) => ({
    status: "failed",
    reason: error.message,
  }));
  if (state.exchange !== exchange) return draw();
  set({ exchange });
  announce(headlineOf(exchange));
  if (exchange.answer.evidence?.length) await showEvidence(exchange.answer.evidence);
}

/** No answer that rests on the old value may stay on show. */
function askAgain() {
  for (const exchange of exchanges) exchange.isStale = true;
  if (state.exchange) ask(state.exchange.question, state.exchange.documents);
}

async function suggest() {
  const [id] = chosenDocuments();
  const subject = id ? `${id} ${state.view.entry.added}` : `${state.total}`;
  if (subject === suggestedFor) return;
  [suggestedFor, suggestions] = [subject, null];
  draw();
  suggestions = await fetchSuggestions(id ? path`suggestions?document=${id}` : state.total && state.scope === "all" && path`suggestions`);
  draw();
}

function draw() {
  const { exchange } = state;
  refill(byId("answer"), exchange && answerCard(exchange, ask));
  const fresh = suggestions?.filter(({ question }) => question !== exchange?.question);
  refill(byId("suggestions"), fresh ? section("tryAsking", fresh.map(suggestion)) : [el("h2.eyebrow", {}, t("tryAsking")), meter()]);
  refill(byId("history"), section("earlier", exchanges.filter((other) => other !== exchange && other.answer).map(earlier)));
}

const section = (title, rows) => rows.length > 0 && [el("h2.eyebrow", {}, t(title)), el("ul.prompts", {}, rows)];

function prompt(question, documents, ...children) {
  const onclick = () => {
    ask(question, documents);
    byId("answer").firstChild.focus({ preventScroll: true });
  };
  return el("li", {}, el("button.item", { "data-key": question, onclick }, children));
}

const suggestion = ({ question, modality }) => prompt(question, undefined, icon(modality), el("span.grow", { dir: "auto" }, question));

function earlier(exchange) {
  const said = !exchange.isStale && el("span.soft.clip", {}, dotted(headlineOf(exchange), exchange.answer.documents?.[0]?.name));
  return prompt(exchange.question, exchange.documents, icon("ask"), el("span.grow", {}, el("span", { dir: "auto" }, exchange.question), said));
}
