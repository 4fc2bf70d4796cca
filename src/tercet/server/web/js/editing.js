// Makes a grid's values and labels editable in place. The arrow keys move among them, so the grid is one stop for Tab.
// A field lies over its cell, and stays until what was typed has been saved and has come back. Nothing else closes it.

import { el } from "./dom.js";
import { t } from "./words.js";

const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const CELLS = "[data-id]";

/** `textOf(id)` gives a cell's text. `save(id, text)` gives whether the text was taken. */
export function makeEditable(grid, textOf, save) {
  const saves = new Map(); // By field: the text that was sent last, and whether it was taken.
  let stop = null;

  function moveStop(cell) {
    if (stop) stop.tabIndex = -1;
    if ((stop = cell)) stop.tabIndex = 0;
  }

  function open(cell) {
    const field = cell.querySelector("input") ?? cell.appendChild(newField(cell));
    if (document.activeElement === field) return;
    field.focus();
    field.select();
  }

  function close(field) {
    const hadFocus = document.activeElement === field;
    field.onblur = null;
    if (hadFocus) field.parentNode.focus();
    field.remove();
    saves.delete(field);
  }

  function submit(field) {
    const [cell, text, last] = [field.parentNode, field.value.trim(), saves.get(field)];
    if (!last && text === textOf(cell.dataset.id)) return close(field);
    if (text === last?.text && !field.ariaInvalid) return;
    field.ariaInvalid = null;
    const own = { text };
    own.done = save(cell.dataset.id, text).then((isTaken) => {
      own.isTaken = isTaken;
      if (isTaken || saves.get(field) !== own) return isTaken;
      field.ariaInvalid = "true";
      if (document.activeElement === cell) field.focus();
      return false;
    });
    saves.set(field, own);
  }

  function newField(cell) {
    const field = el("input", { value: textOf(cell.dataset.id), size: 1, dir: "auto", "aria-label": t(cell.matches("td") ? "correctValue" : "correctLabel") });
    // To go to another window and look the value up, or to go Back, is not to have finished typing.
    field.onblur = () => document.hasFocus() && field.closest("dialog").open && submit(field);
    field.onkeydown = (event) => {
      if (event.isComposing || !["Enter", "Tab", "Escape"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "Escape") return close(field);
      const cells = [...grid.querySelectorAll(CELLS)];
      const next = event.key === "Tab" && cells[cells.indexOf(cell) + (event.shiftKey ? -1 : 1)];
      submit(field);
      (next || cell).focus();
    };
    return field;
  }

  function move(cell, [down, across]) {
    const rows = [...grid.querySelectorAll("caption, tr")].map((row) => (row.matches(CELLS) ? [row] : [...row.querySelectorAll(CELLS)]));
    const row = rows.findIndex((cells) => cells.includes(cell));
    const column = rows[row].indexOf(cell) + (grid.dir === "rtl" ? -across : across);
    (rows[row + down]?.[column] ?? (down ? rows[row + down]?.at(-1) : null))?.focus();
  }

  grid.addEventListener("focusin", ({ target }) => target.matches(CELLS) && moveStop(target));
  grid.addEventListener("click", ({ target }) => target.closest(CELLS) && open(target.closest(CELLS)));
  grid.addEventListener("keydown", (event) => {
    if (!event.target.matches(CELLS) || !(event.key in STEPS || ["Enter", "F2"].includes(event.key))) return;
    event.preventDefault();
    if (event.key in STEPS) move(event.target, STEPS[event.key]);
    else open(event.target);
  });

  return {
    /** To be called when the grid has been drawn with all that was saved so far. */
    refresh() {
      for (const [field, { text, isTaken }] of saves) {
        if (!field.isConnected || (isTaken && field.value.trim() === text && document.activeElement !== field)) close(field);
      }
      for (const cell of grid.querySelectorAll(`${CELLS}:not([tabindex])`)) cell.tabIndex = -1;
      if (!stop?.isConnected) moveStop(grid.querySelector(`td${CELLS}`) ?? grid.querySelector(CELLS));
    },
    /** Saves what is being typed, and gives whether everything was taken. */
    async finish() {
      for (const field of grid.querySelectorAll("input")) submit(field);
      const isTaken = (await Promise.all(Array.from(saves.values(), ({ done }) => done))).every(Boolean);
      grid.querySelector('[aria-invalid="true"]')?.focus();
      return isTaken;
    },
  };
}
