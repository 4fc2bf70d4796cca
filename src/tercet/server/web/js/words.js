// The interface's words, in the chosen language.

import { state } from "./state.js";
import { ENGLISH } from "./words-en.js";
import { CHINESE } from "./words-zh.js";

export const RIGHT_TO_LEFT = /[\u0590-\u08ff]/;

export function t(key, ...values) {
  const words = (state.language === "zh" ? CHINESE : ENGLISH)[key];
  return typeof words === "function" ? words(...values) : words;
}

/** Never 100%, which rounding would make of 99.6%. */
export const percent = (share) => `${Math.min(99, Math.round(100 * share))}%`;

/** Fills in what the page's own markup names with data-text, data-label and data-placeholder. */
export function translatePage() {
  document.documentElement.lang = state.language === "zh" ? "zh-Hans" : "en";
  for (const node of document.querySelectorAll("[data-text]")) node.textContent = t(node.dataset.text);
  for (const node of document.querySelectorAll("[data-label]")) {
    node.ariaLabel = t(node.dataset.label);
    if (node.matches("button")) node.title = node.ariaLabel;
  }
  for (const node of document.querySelectorAll("[data-placeholder]")) {
    node.placeholder = node.ariaLabel = t(node.dataset.placeholder);
  }
}
