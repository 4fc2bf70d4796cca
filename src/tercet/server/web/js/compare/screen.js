// The compare screen: indicators and documents are picked, and gathered into tables. The choice outlasts its closing.

import { get, path } from "../api.js";
import { announce, openDialog } from "../dialogs.js";
import { byId, el, icon, meter, refill } from "../dom.js";
import { latestOnly } from "../state.js";
import { t } from "../words.js";
import { choice, pickers } from "./pickers.js";
import { resultOf } from "./result.js";

const fetchComparison = latestOnly((query) => get(`${path`comparison`}?${query}`));
let outcome = {}; // { query } while it is gathered, and then with its `comparison` or `problem`.
let screen = null;

export function startCompare() {
  byId("compare").addEventListener("click", open);
}

function open() {
  const [output, downloads] = [el("div.compared"), el("span.row")];
  const dialog = openDialog(t("compare"), [pickers(gather), output], downloads);
  dialog.classList.add("comparing");
  dialog.addEventListener("close", () => (screen = null));
  screen = { dialog, output, downloads };
  dialog.querySelector("input").focus();
  // A value may have been corrected since. If nothing has changed, the server still has the table.
  if (outcome.query && !outcome.comparison && !outcome.problem) draw();
  else gather();
}

async function gather() {
  const pairs = [...choice.indicators.map((name) => ["indicator", name]), ...[...choice.documents].map((id) => ["document", id])];
  const asked = { query: new URLSearchParams(pairs).toString() };
  outcome = choice.indicators.length ? asked : {};
  draw();
  if (!outcome.query) return;
  const reply = await fetchComparison(asked.query).then(
    (comparison) => ({ comparison }),
    (error) => ({ problem: error.message }),
  );
  if (outcome !== asked) return;
  outcome = { ...asked, ...reply };
  announce(reply.problem ?? t("compared"));
  draw();
}

function draw() {
  if (!screen) return;
  const { query, comparison, problem } = outcome;
  const link = (format) => el("a.button", { href: `${path`comparison`}?${query}&format=${format}`, download: "" }, icon("download"), t("withCitations", format.toUpperCase()));
  refill(screen.downloads, comparison?.columns.length > 0 && ["xlsx", "csv"].map(link));
  if (comparison) refill(screen.output, resultOf(comparison, () => screen.dialog.close()));
  else if (problem) refill(screen.output, el("p.problem", { role: "alert" }, problem));
  else refill(screen.output, el("div.vacant", {}, el("p.soft", {}, t(query ? "comparing" : "compareHelp")), query && meter()));
}
