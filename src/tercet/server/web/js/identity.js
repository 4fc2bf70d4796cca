// Shows whose report a document is and the period that it covers, and lets the user set them.

import { call, path } from "./api.js";
import { openDialog } from "./dialogs.js";
import { dotted, el } from "./dom.js";
import { loadEntries, openDocument } from "./library.js";
import { t } from "./words.js";

const QUARTERS = { "M01..M03": "Q1", "M04..M06": "Q2", "M07..M09": "Q3", "M10..M12": "Q4" };

export const periodOf = ({ period }) =>
  period.replace(/M\d\d\.\.M\d\d/, (months) => QUARTERS[months] ?? months).replaceAll("M", "").replace("..", "–");

export function identityButton(entry) {
  const said = entry.place || entry.period ? dotted(entry.place, periodOf(entry)) : t("setIdentity");
  const attributes = { title: t("identity"), "data-key": "identity", class: entry.stated.length ? "stated" : "", onclick: () => edit(entry) };
  return el("button.small.identity", attributes, el("span.clip", {}, said));
}

function edit(entry) {
  const shown = { subject: entry.place, period: entry.period.replace(/M\d\d\.\.M\d\d/, (months) => QUARTERS[months] ?? months) };
  const field = (name) => {
    const input = el("input", { name, value: shown[name], dir: "auto", maxlength: 160, placeholder: t(`${name}Example`) });
    return el("label", {}, t(name), entry.stated.includes(name) && el("span.tag.edited", {}, t("setByYou")), el("span.field", {}, input));
  };
  const problem = el("p.problem", { role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    // What is left as it was must not count as set, or a later reading could not improve on it.
    const changed = [...new FormData(event.target)].filter(([name, text]) => text !== shown[name]);
    save.disabled = true;
    try {
      await call("PATCH", path`documents/${entry.id}`, Object.fromEntries(changed));
      dialog.close();
      await Promise.all([loadEntries(), openDocument(entry.id)]);
    } catch (error) {
      problem.textContent = error.message;
    }
    save.disabled = false;
  };
  const save = el("button.primary", { form: "identity-form" }, t("saveIdentity"));
  const dialog = openDialog(
    t("identity"),
    [el("p.soft", {}, t("identityHelp")), el("form.identity-form", { id: "identity-form", onsubmit }, field("subject"), field("period"), problem)],
    [el("button.push", { onclick: () => dialog.close() }, t("cancel")), save],
  );
  dialog.querySelector("input").focus();
}
