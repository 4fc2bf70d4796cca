// One checked sentence: its verdict, what the report says of each figure, and the evidence.

import { placeOf, quoteOf } from "../answer-words.js";
import { dotted, el, icon, notice } from "../dom.js";
import { showEvidence } from "../library.js";
import { say } from "../messages/say.js";
import { percent, t } from "../words.js";

/** Each with its icon, worst first. */
export const VERDICTS = { contradicted: "close", not_found: "unsure", supported: "tick" };
const EVIDENCE_SHOWN = 2;

export const summaryOf = (claims) =>
  Object.keys(VERDICTS).map((verdict) => `${t(verdict)} ${claims.filter((claim) => claim.verdict === verdict).length}`).join(", ");

/** `leave` closes the screen, and is told which button to come back to. */
export function claimCard(claim, at, leave) {
  return el(
    "li.claim",
    { class: claim.verdict },
    el("p.row.verdict", {}, icon(VERDICTS[claim.verdict]), t(claim.verdict)),
    el("p.sentence", { dir: "auto" }, withMarks(claim)),
    claim.figures.map((figure, place) => finding(figure, `${at}-${place}`, leave)),
  );
}

function withMarks({ claim, figures }) {
  const parts = [];
  let done = 0;
  for (const { figure, verdict } of figures) {
    const whole = new RegExp(String.raw`(?<!\d[.,]?)${figure.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")}(?![.,]?\d)`);
    const start = done + claim.slice(done).search(whole);
    if (start < done) continue;
    parts.push(claim.slice(done, start), el("mark", { class: verdict }, figure));
    done = start + figure.length;
  }
  return [parts, claim.slice(done)];
}

function finding({ figure, verdict, found, confidence, cause, calculation, caveats, evidence }, key, leave) {
  const said = found ? [t("reportHas"), el("strong", { class: verdict }, el("bdi", {}, found))] : t(`cause_${cause}`);
  const cite = (each, at) => {
    const onclick = () => (leave(`${key}-${at}`), showEvidence(evidence, each, { pane: "document" }));
    const quote = el("span.grow", {}, el("span", { dir: "auto" }, quoteOf(each)), el("span.place", {}, dotted(...placeOf(each))));
    return el("button.item", { "data-key": `${key}-${at}`, onclick }, icon(each.modality), quote);
  };
  return el(
    "div.finding",
    {},
    el("p.row", {}, el("span.grow", {}, el("bdi", {}, figure), " → ", said), found && el("span.tag", {}, t("confidence", percent(confidence)))),
    calculation && el("p.calculation", { dir: "ltr", title: t("calculation") }, `= ${calculation}`),
    caveats.map((caveat) => notice(say(caveat))),
    evidence.length > 0 && el("div.evidence", {}, evidence.slice(0, EVIDENCE_SHOWN).map(cite)),
  );
}
