// Shows the OpenAPI description: each route, then each schema.

import { byId, el, fill } from "./dom.js";
import { applyTheme } from "./preferences.js";

applyTheme();
const { info, paths, components } = await (await fetch("openapi.json")).json();

const prose = (text = "") => text.split("`").map((piece, at) => (at % 2 ? el("code", {}, piece) : piece));

function typeOf(schema = {}) {
  const name = schema.$ref?.split("/").pop();
  if (name) return el("a", { href: `#${name}`, onclick: () => (byId(name).open = true) }, name);
  const choices = (schema.anyOf ?? schema.oneOf)?.map(typeOf) ?? schema.enum?.map((each) => JSON.stringify(each));
  if (choices) return choices.map((each, at) => [at > 0 && " | ", each]);
  if (schema.type === "array") return ["[", typeOf(schema.items ?? schema.prefixItems?.[0]), "]"];
  if (schema.additionalProperties instanceof Object) return ["{name: ", typeOf(schema.additionalProperties), "}"];
  return schema.const ? JSON.stringify(schema.const) : schema.contentMediaType ? "file" : (schema.type ?? "file");
}

const table = (title, rows) =>
  rows.length > 0 && [
    el("h3.eyebrow", {}, title),
    el("table", {}, rows.map(([name, type, text]) => el("tr", {}, el("td", {}, el("code", {}, name)), el("td", {}, el("code", {}, type)), el("td", {}, prose(text))))),
  ];

const contentOf = (content = {}) => Object.entries(content).map(([media, { schema }], at) => [at > 0 && ", ", media.includes("json") ? typeOf(schema) : media]);

const route = (path, method, { summary, description, parameters = [], requestBody, responses }) =>
  el(
    "details",
    {},
    el("summary", {}, el("span.method", { class: method }, method.toUpperCase()), el("code", {}, path), el("span.soft.push", {}, summary)),
    el(
      "div",
      {},
      el("p", {}, prose(description)),
      table("Parameters", parameters.map((each) => [each.name, typeOf(each.schema), each.description])),
      table("Body", Object.entries(requestBody?.content ?? {}).map(([media, { schema }]) => [media, typeOf(schema)])),
      table("Replies", Object.entries(responses).map(([status, each]) => [status, contentOf(each.content), each.description])),
    ),
  );

const model = ([name, schema]) =>
  el(
    "details",
    { id: name },
    el("summary", {}, el("code", {}, name)),
    el(
      "div",
      {},
      el("p", {}, prose(schema.description), !schema.properties && el("code", {}, typeOf(schema))),
      table("Fields", Object.entries(schema.properties ?? {}).map(([field, each]) => [field, typeOf(each), each.description])),
    ),
  );

fill(
  byId("reference"),
  el("h1", {}, `${info.title} HTTP API`),
  el("p.soft", {}, prose(info.description)),
  el("h2", {}, "Routes"),
  Object.entries(paths).map(([path, methods]) => Object.entries(methods).map(([method, each]) => route(path, method, each))),
  el("h2", {}, "Schemas"),
  Object.entries(components.schemas).map(model),
);
