// Picks the indicators and the documents of a comparison.

import { get, path } from "../api.js";
import { dotted, el, fill, iconButton, meter, refill } from "../dom.js";
import { periodOf } from "../identity.js";
import { loadEntries } from "../library.js";
import { state } from "../state.js";
import { t } from "../words.js";

const MAX_INDICATORS = 10;
const MAX_OFFERED = 40;

/** No documents means all of them. */
export const choice = { indicators: [], documents: new Set() };

/** `changed` is called when the choice is to be compared. */
export function pickers(changed) {
  for (const id of choice.documents) if (!state.entries.some((entry) => entry.id === id)) choice.documents.delete(id);
  const field = el("input", { dir: "auto", maxlength: 200, placeholder: t("indicatorPlaceholder"), "aria-label": t("indicator") });
  const chosen = el("ul.chips");
  const drawChosen = () => {
    const chip = (name) => el("li.tag", {}, el("bdi", {}, name), iconButton("close", t("removeIndicator", name), () => put(choice.indicators.filter((each) => each !== name))));
    fill(chosen, choice.indicators.map(chip));
  };
  const put = (names) => {
    choice.indicators = [...new Set(names.filter(Boolean))].slice(-MAX_INDICATORS);
    drawChosen();
    changed();
  };
  const add = (name) => {
    field.value = "";
    for (const list of form.querySelectorAll("details")) list.open = false;
    put([...choice.indicators, name.trim()]);
  };
  const onsubmit = (event) => {
    event.preventDefault();
    add(field.value);
  };
  const form = el(
    "form.pickers",
    { onsubmit },
    el("div.row", {}, el("label.field.grow", {}, field), el("button.primary", {}, t("compare"))),
    chosen,
    documentList(),
    state.view && offers(state.view.entry, field, add),
  );
  drawChosen();
  return form;
}

function documentList() {
  const [summary, list] = [el("summary"), el("ul.choices")];
  const count = () => (summary.textContent = choice.documents.size ? t("chosenDocuments", choice.documents.size) : t("everyDocument", state.total));
  const row = (entry) => {
    const onchange = ({ target }) => {
      choice.documents[target.checked ? "add" : "delete"](entry.id);
      count();
    };
    const box = el("input", { type: "checkbox", checked: choice.documents.has(entry.id) && "", "data-key": entry.id, onchange });
    return el("li", {}, el("label.row", { title: entry.name }, box, el("span.clip", {}, dotted(entry.place, periodOf(entry)), (entry.place || entry.period) && " ", el("bdi.soft", {}, entry.name))));
  };
  const draw = () => {
    const more = el("button.quiet.small", { type: "button", onclick: () => loadEntries(true).then(draw) }, t("showMore"));
    refill(list, state.entries.map(row), state.entries.length < state.total && el("li", {}, more));
  };
  count();
  draw();
  return el("details", {}, summary, list);
}

/** The open document's own names for its figures, narrowed by what has been typed. */
function offers(entry, field, add) {
  const list = el("ul.chips");
  let names = null;
  const draw = () => {
    const fitting = names.filter((name) => name.toLowerCase().includes(field.value.trim().toLowerCase())).slice(0, MAX_OFFERED);
    const offer = (name) => el("li", {}, el("button.small", { type: "button", onclick: () => add(name) }, el("bdi.clip", {}, name)));
    fill(list, fitting.map(offer), !fitting.length && el("li.soft", {}, t("noMatches")));
  };
  const ontoggle = async ({ target }) => {
    if (!target.open) return;
    if (!names) {
      fill(list, el("li.grow", {}, meter()));
      const found = await get(path`documents/${entry.id}/outline`);
      const counts = Map.groupBy(found, ({ name }) => name.split(" / ").slice(-2).join(" "));
      const periods = (name) => counts.get(name).reduce((sum, each) => sum + each.periods.length, 0);
      names = [...counts.keys()].sort((one, other) => periods(other) - periods(one));
    }
    draw();
  };
  field.addEventListener("input", () => names && draw());
  return el("details", { ontoggle }, el("summary", {}, t("indicatorsOf", entry.name)), list);
}
