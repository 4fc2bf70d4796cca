// The screen that checks a draft. It is as it was when opened again, and a check goes on while it is closed.

import { call, path } from "../api.js";
import { announce, openDialog } from "../dialogs.js";
import { byId, el, icon, meter, refill } from "../dom.js";
import { state, watch } from "../state.js";
import { t } from "../words.js";
import { claimCard, summaryOf, VERDICTS } from "./claims.js";

const CLAIMS_AT_ONCE = 2;

let text = "";
let isAboutAll = true;
let run = null; // { claims, total, isBusy, problem, only, scrolled }
let screen = null;

export function startDrafts() {
  byId("check-draft").addEventListener("click", open);
  // No verdict that rests on an old value or a removed document may stay.
  watch(["corrected"], () => (run = null));
  watch(["total"], () => state.total < run?.documents && (run = null));
}

function open() {
  const field = el("textarea", { dir: "auto", "aria-label": t("draft"), placeholder: t("draftPlaceholder"), oninput: () => (text = field.value) });
  const picker = el("input", { type: "file", hidden: "", onchange: () => load(picker.files[0]).then(() => (picker.value = "")) });
  const [controls, results] = [el("div.row"), el("div.checked")];
  const form = el("form.composer", { onsubmit: (event) => (event.preventDefault(), check()) }, field, picker, controls);
  const dialog = openDialog(t("checkDraft"), [form, results]);
  dialog.classList.add("drafting");
  dialog.addEventListener("close", () => screen?.dialog === dialog && (screen = null));
  // A file that is dropped here is the draft, and must not enter the library.
  for (const kind of ["dragenter", "dragleave", "dragover", "drop"]) dialog.addEventListener(kind, onDrag);
  screen = { dialog, field, picker, controls, results };
  field.value = text;
  draw();
  if (run?.scrolled) results.querySelector(`[data-key="${run.scrolled}"]`)?.focus();
  else field.focus();
}

function onDrag(event) {
  event.stopPropagation();
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  if (event.type === "drop") load(event.dataTransfer.files[0]);
}

/** Starts a run, which replaces any other, and shows what `work` makes of it. */
async function perform(work) {
  const own = (run = { claims: [], total: null, isBusy: true, documents: state.total });
  draw();
  await work(own).catch((error) => (own.problem = error.message));
  own.isBusy = false;
  if (run === own) draw();
}

async function load(file) {
  if (!file) return;
  const body = new FormData();
  body.append("file", file);
  await perform(async (own) => {
    const read = await call("POST", path`drafts`, body);
    if (run !== own || !own.isBusy) return;
    text = read.text;
    if (screen) screen.field.value = text;
    check();
  });
}

function check() {
  if (!text.trim()) return screen?.field.focus();
  const asked = { draft: text, documents: isAboutAll || !state.view ? [] : [state.view.entry.id], limit: CLAIMS_AT_ONCE };
  perform(async (own) => {
    for (let offset = 0; offset !== null && run === own && own.isBusy; ) {
      const part = await call("POST", path`check`, { ...asked, offset });
      own.claims.push(...part.claims);
      [own.total, offset] = [part.total, part.next_offset];
      if (run === own) draw();
    }
    if (run === own) announce(summaryOf(own.claims));
  });
}

function draw() {
  if (!screen) return;
  const scope = (key, wanted) =>
    el("button", { type: "button", "data-key": key, "aria-pressed": String(isAboutAll === wanted), onclick: () => ((isAboutAll = wanted), draw()) }, t(key));
  refill(
    screen.controls,
    el("button.small", { type: "button", "data-key": "file", onclick: () => screen.picker.click() }, icon("upload"), t("openDraft")),
    state.total > 1 && state.view && el("div.segments", { role: "group", "aria-label": t("scope") }, scope("thisDocument", false), scope("allDocuments", true)),
    el("button.primary.push", { "data-key": "check" }, t("check")),
  );
  refill(screen.results, run ? results() : el("p.soft.vacant", {}, t("draftHelp")));
}

function results() {
  const { claims, total, isBusy, problem, only } = run;
  const filter = (verdict) => {
    const onclick = () => ((run.only = only === verdict ? null : verdict), draw());
    const count = claims.filter((claim) => claim.verdict === verdict).length;
    const attributes = { class: verdict, "data-key": verdict, "aria-pressed": String(only === verdict), onclick };
    return el("button.small", attributes, icon(VERDICTS[verdict]), `${t(verdict)} ${count}`);
  };
  const stop = el("button.small.quiet", { "data-key": "stop", onclick: () => ((run.isBusy = false), draw()) }, t("stopChecking"));
  const leave = (key) => ((run.scrolled = key), screen.dialog.close());
  return [
    claims.length > 0 && el("div.verdicts", { role: "group", "aria-label": t("showOnly") }, Object.keys(VERDICTS).map(filter)),
    isBusy && el("div.row.checking", {}, el("span.grow", {}, meter(total ? claims.length / total : null)), total && t("checkedSoFar", claims.length, total), stop),
    problem && el("p.problem", { role: "alert" }, problem),
    !isBusy && claims.length < total && el("p.soft", {}, t("checkedInPart", claims.length, total)),
    total === 0 && el("p.soft.vacant", {}, t("noClaims")),
    el("ul", {}, claims.map((claim, at) => (!only || claim.verdict === only) && claimCard(claim, at, leave))),
  ];
}
