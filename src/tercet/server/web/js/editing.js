// Makes a grid's values editable in place. The arrow keys move among them, so the grid is one stop for Tab.

import { el, fill } from "./dom.js";
import { content } from "./grids.js";
import { t } from "./words.js";

const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** `save(id, text)` gives whether the text was taken. */
export function makeEditable(grid, values, save) {
  const byId = new Map(values.map((value) => [value.id, value]));
  const table = grid.querySelector("table");
  const rows = [...table.rows].map((row) => [...row.querySelectorAll("td[data-id]")]).filter((cells) => cells.length);
  let stop = rows[0]?.[0];
  for (const cell of rows.flat()) cell.tabIndex = cell === stop ? 0 : -1;

  table.addEventListener("focusin", ({ target }) => {
    if (!target.matches("td")) return;
    stop.tabIndex = -1;
    (stop = target).tabIndex = 0;
  });
  table.addEventListener("click", ({ target }) => {
    const cell = target.closest("td[data-id]");
    if (cell && !cell.querySelector("input")) edit(cell, byId.get(cell.dataset.id), save);
  });
  table.addEventListener("keydown", (event) => {
    const cell = event.target;
    if (!cell.matches("td") || !(event.key in STEPS || ["Enter", "F2"].includes(event.key))) return;
    event.preventDefault();
    if (!(event.key in STEPS)) return edit(cell, byId.get(cell.dataset.id), save);
    const [down, across] = STEPS[event.key];
    const row = rows.findIndex((cells) => cells.includes(cell));
    const column = rows[row].indexOf(cell) + (grid.dir === "rtl" ? -across : across);
    (rows[row + down]?.[column] ?? (down ? rows[row + down]?.at(-1) : null))?.focus();
  });
}

/** Enter or leaving the field saves, and Escape does not. */
function edit(cell, value, save) {
  let isSettled = false;
  const leave = () => {
    isSettled = true;
    const hadFocus = document.activeElement === input;
    fill(cell, content(value));
    if (hadFocus) cell.focus();
  };
  const submit = async () => {
    if (isSettled) return;
    if (input.value.trim() === value.text) return leave();
    isSettled = true;
    if (await save(value.id, input.value)) return;
    isSettled = false;
    input.ariaInvalid = "true";
    if (document.activeElement !== input) leave();
  };
  const onkeydown = (event) => {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    (event.key === "Enter" ? submit : leave)();
  };
  // Switching to another window, to look the value up, is not leaving the field.
  const onblur = () => document.hasFocus() && submit();
  const input = el("input", { value: value.text, size: 1, dir: "auto", "aria-label": t("correctValue"), onkeydown, onblur });
  fill(cell, input);
  input.focus();
  input.select();
}
