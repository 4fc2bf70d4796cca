// The allocation, each expert's answer and the decision, folded away until asked for.

import { dotted, el, meter } from "./dom.js";
import { percent, t } from "./words.js";

const WORTH_SHOWING = 0.01;

export function agents(exchange) {
  const { allocation, experts, decision } = exchange.answer.explanation;
  const likely = (shares) => shares.filter((share) => share.probability >= WORTH_SHOWING);
  const spansDocuments = new Set(allocation.map((share) => share.document)).size > 1;
  const source = (share) => dotted(spansDocuments && share.document, share.source === "text" ? t("theText") : share.title || t("untitled", share.modality));
  const expert = (each) =>
    row(dotted(t("expert", each.modality), each.answer ?? t("findsNothing")), each.confidence, t(each.woken === "by the allocator" ? "wokenFirst" : "wokenLater"));
  return el(
    "details.agents",
    { open: exchange.isUnfolded && "", ontoggle: (event) => (exchange.isUnfolded = event.target.open) },
    el("summary", { "data-key": "agents" }, t("agents")),
    el(
      "div",
      {},
      stage("allocator", likely(allocation).map((share) => row(source(share), share.probability))),
      stage("experts", experts.map(expert)),
      stage("decision", likely(decision).map((each) => row(dotted(each.answer ?? t("notHere")), each.probability))),
    ),
  );
}

const stage = (title, rows) => rows.length > 0 && [el("h3.eyebrow", {}, t(title)), el("ul", {}, rows)];

const row = (label, share, remark) =>
  el("li", {}, el("span", {}, label), meter(share), el("span.share", {}, percent(share)), remark && el("small", {}, remark));
