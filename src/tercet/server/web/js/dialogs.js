// Dialogs and passing messages.

import { byId, el, iconButton } from "./dom.js";
import { t } from "./words.js";

const TOAST_MILLISECONDS = 2500;
const MILLISECONDS_A_LETTER = 50;
let toastTimer;

export function toast(text) {
  const node = byId("toast");
  // Shown anew, so that it stands above a dialog that opened since.
  node.togglePopover(false);
  node.textContent = text;
  node.togglePopover(true);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => node.togglePopover(false), TOAST_MILLISECONDS + MILLISECONDS_A_LETTER * text.length);
}

export function announce(text) {
  byId("announcer").textContent = text;
}

export function openDialog(title, body, footer) {
  const dialog = el(
    "dialog",
    { "aria-label": title, closedby: "any", onclose: () => dialog.remove() },
    el("header", {}, el("h2.grow", {}, el("bdi", {}, title)), iconButton("close", t("close"), () => dialog.close())),
    el("div.body", {}, body),
    footer && el("footer", {}, footer),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Asks for a line of text, or with no `input` for consent. It stays open, with the reason, while `act` fails. */
export function openForm({ title, help, input, verb, act }) {
  const field = input && el("input", { ...input, required: "", autofocus: "" });
  const problem = el("p.problem", { role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await act(field?.value.trim());
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
    }
    confirm.disabled = false;
  };
  const confirm = el("button.primary", { form: "dialog-form" }, verb);
  const dialog = openDialog(
    title,
    [el("p", {}, help), el("form", { id: "dialog-form", onsubmit }, field && el("label.field", {}, field), problem)],
    [el("button.push", { onclick: () => dialog.close() }, t("cancel")), confirm],
  );
}

export async function copy(text) {
  if (navigator.clipboard) await navigator.clipboard.writeText(text);
  else {
    // Browsers offer `clipboard` only on loopback and over HTTPS.
    const give = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", give, { once: true });
    document.execCommand("copy");
  }
  toast(t("copied"));
}
