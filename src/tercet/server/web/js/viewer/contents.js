// The list of a document's headings, tables and figures.

import { openDialog } from "../dialogs.js";
import { el, icon, refill } from "../dom.js";
import { titleOf } from "../values.js";
import { t } from "../words.js";

const KINDS = { everything: ["heading", "table", "chart", "picture"], headings: ["heading"], tablesOnly: ["table"], figures: ["chart", "picture"] };
const DEEPEST = 4;
const LABELS_SHOWN = 3;

/** A logo or a photo without a caption is not worth going to. */
export const isListed = (block) => block.type !== "paragraph" && (block.type !== "picture" || Boolean(titleOf(block)));

/** `here` is the index of the block on show, and `go` takes the place that is chosen. */
export function openContents(view, here, go) {
  const [kinds, list] = [el("div.segments", { role: "group" }), el("ul")];
  const listed = view.blocks.map((block, at) => ({ block, at })).filter(({ block }) => isListed(block));
  const row = (block, isCurrent) => {
    const onclick = () => {
      dialog.close();
      go({ block: block.id, down: 0 });
    };
    const isHeading = block.type === "heading";
    const attributes = { class: block.type, "aria-current": String(isCurrent), style: isHeading && { "--depth": Math.min(block.level, DEEPEST) - 1 }, onclick };
    const name = el("span.grow", { dir: "auto" }, isHeading ? block.text : nameOf(block));
    return el("li", {}, el("button.item", attributes, !isHeading && icon(block.type === "table" ? "table" : "chart"), name, el("span.soft", {}, String(block.location.page ?? ""))));
  };
  const draw = (chosen) => {
    const own = (kind) => listed.filter(({ block }) => KINDS[kind].includes(block.type));
    const choice = (kind) => el("button", { "aria-pressed": String(kind === chosen), "data-key": kind, onclick: () => draw(kind) }, t(kind));
    const current = own(chosen).findLast(({ at }) => at <= here);
    refill(kinds, Object.keys(KINDS).filter((kind) => own(kind).length).map(choice));
    refill(list, own(chosen).map((each) => row(each.block, each === current)));
    list.querySelector('[aria-current="true"]')?.scrollIntoView({ block: "center" });
  };
  const dialog = openDialog(t("contents"), [kinds, list]);
  dialog.classList.add("contents");
  draw("everything");
  list.querySelector('[aria-current="true"]')?.focus();
}

/** One without a title goes by its first labels. */
function nameOf(block) {
  const rows = block.cells?.filter(({ row, column }) => row >= block.header_rows && column === 0).map(({ text }) => text);
  const labels = rows ?? [...(block.series ?? []).map(({ name }) => name), ...(block.categories ?? [])];
  const first = labels.filter(Boolean).slice(0, LABELS_SHOWN).join(", ");
  return block.caption ? titleOf(block) : `${block.number || t("expert", block.type)}${first && `: ${first}…`}`;
}
