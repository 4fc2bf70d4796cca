// Makes elements. Strings become text nodes, and nothing in the app is ever parsed as markup.

import { ICONS } from "./icons.js";

export const byId = (id) => document.getElementById(id);

/** `el("p.soft", { title, onclick }, ...children)`. Attributes and children that are null or false are left out. */
export function el(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  return dressed(document.createElement(tag), classes, attributes, children);
}

export function svg(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  return dressed(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, attributes, children);
}

function dressed(node, classes, attributes, children) {
  if (classes.length) node.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (key === "class") node.classList.add(...value.split(" ").filter(Boolean));
    else if (key === "style") for (const [name, each] of Object.entries(value)) node.style.setProperty(name, each);
    else node.setAttribute(key, value);
  }
  return fill(node, children);
}

export function fill(node, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (child) fragment.append(child);
  node.replaceChildren(fragment);
  return node;
}

/** As `fill`, but the keyboard stays on the control with the same `data-key`. */
export function refill(node, ...children) {
  const key = node.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(node, children);
  if (key) withData(node, "key", key)?.focus({ preventScroll: true });
}

export const withData = (node, name, value) => node.querySelector(`[data-${name}="${CSS.escape(value)}"]`);

export const icon = (name) => svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

export const iconButton = (name, label, onclick, key) =>
  el("button.quiet.small.square", { type: "button", title: label, "aria-label": label, "data-key": key, onclick }, icon(name));

/** Without a share, it shows that work is going on. */
export const meter = (share) =>
  el("span.meter", share == null ? { class: "endless" } : { style: { "--share": `${100 * share}%` } });

export const notice = (text) => el("p.notice", {}, icon("note"), el("span.grow", { dir: "auto" }, text));

/** Parts that may each run in their own direction, with a dot between them. */
export const dotted = (...parts) => parts.filter(Boolean).flatMap((part, at) => [at ? " · " : "", el("bdi", {}, part)]);
