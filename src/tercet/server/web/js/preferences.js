// Language and theme. Each follows the browser until the user chooses.

import { byId, fill, icon } from "./dom.js";
import { set, state, watch } from "./state.js";
import { t, translatePage } from "./words.js";

const root = document.documentElement;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** A browser may refuse storage; the choice then lasts as long as the page. */
function kept(name, value) {
  try {
    return value ? localStorage.setItem(`tercet-${name}`, value) : localStorage.getItem(`tercet-${name}`);
  } catch {
    return null;
  }
}

export function applyTheme() {
  root.dataset.theme = kept("theme") ?? "";
}

export function startPreferences() {
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : prefersDark.matches);
  const drawSwitch = () => fill(byId("theme"), icon(isDark() ? "sun" : "moon"));
  applyTheme();
  drawSwitch();
  prefersDark.addEventListener("change", drawSwitch);
  byId("theme").addEventListener("click", () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    kept("theme", root.dataset.theme);
    drawSwitch();
  });
  byId("language").addEventListener("click", () => {
    set({ language: state.language === "zh" ? "en" : "zh" });
    kept("language", state.language);
  });
  watch(["language"], () => {
    translatePage();
    byId("language").textContent = t("otherLanguage");
  });
  set({ language: kept("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en") });
}
