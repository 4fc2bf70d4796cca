// The right pane: the question, the answer on show, and suggestions.

import { answerCard } from "./answer.js";
import { get, path } from "./api.js";
import { byId, el, icon, meter, refill } from "./dom.js";
import { ask, chosenDocuments, wholeQuestion } from "./exchanges.js";
import { latestOnly, set, state, watch } from "./state.js";
import { t } from "./words.js";

const field = byId("question");
const fetchSuggestions = latestOnly(async (url) => (url ? get(url).catch(() => []) : []));
let drawn = null;
let isHeld = false;
let suggestions = [];
let suggestedFor = null;

export function startAsking() {
  byId("ask-form").addEventListener("submit", (event) => {
    event.preventDefault();
    if (!field.value.trim()) return field.focus();
    // "This document" means the one that was chosen, which may still be loading.
    isHeld = state.isOpening;
    if (isHeld) return;
    ask(field.value.trim(), chosenDocuments(), state.exchange);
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
  watch(["isOpening"], () => isHeld && !state.isOpening && queueMicrotask(() => field.form.requestSubmit()));
  watch(["corrected"], askAfterCorrection);
  watch(["view", "scope", "entries"], suggest);
  watch(["exchange", "spotlight", "total", "language"], drawAnswer);
  watch(["exchange", "language"], drawSuggestions);
}

/** No answer that rests on the old value may stay on show. The viewer stays with what was corrected. */
function askAfterCorrection() {
  if (state.exchange) ask(wholeQuestion(state.exchange), state.exchange.documents, null, true);
}

async function suggest() {
  const [id] = chosenDocuments();
  const subject = id ? `${id} ${state.view.entry.added}` : `${state.total}`;
  if (subject === suggestedFor) return;
  [suggestedFor, suggestions] = [subject, null];
  drawSuggestions();
  suggestions = await fetchSuggestions(id ? path`suggestions?document=${id}` : state.total && state.scope === "all" && path`suggestions`);
  drawSuggestions();
}

function drawAnswer() {
  refill(byId("answer"), state.exchange && answerCard(state.exchange));
  if (state.exchange !== drawn) byId("conversation").scrollTop = 0;
  drawn = state.exchange;
}

function drawSuggestions() {
  const rows = suggestions?.filter(({ question }) => question !== state.exchange?.question).map(suggestion);
  refill(byId("suggestions"), rows?.length !== 0 && [el("h2.eyebrow", {}, t("tryAsking")), rows ? el("ul.prompts", {}, rows) : meter()]);
}

function suggestion({ question, modality }) {
  const onclick = () => {
    ask(question);
    byId("answer").firstChild.focus({ preventScroll: true });
  };
  return el("li", {}, el("button.item", { "data-key": question, onclick }, icon(modality), el("span.grow", { dir: "auto" }, question)));
}
