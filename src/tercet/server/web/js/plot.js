// Draws a chart that came as data and has no image. Series in different units get a plot each.

import { el, svg } from "./dom.js";
import { titleOf, valueOfMark } from "./values.js";
import { t } from "./words.js";

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [640, 250, 58, 22, 26];
const COLOURS = 6;
const MAX_LABELS = 12;
const LETTER_WIDTH = 7;

export function plotOf(chart) {
  const all = chart.series.map((series, at) => ({ ...series, at, colour: `series${at % COLOURS}` }));
  const units = [...new Set(all.map((series) => series.unit))];
  return el(
    "div",
    {},
    units.map((unit) => panel(chart, all.filter((series) => series.unit === unit), unit)),
    el("div.legend", {}, all.map(({ name, colour }) => name && el("span", { class: colour, dir: "auto" }, name))),
    el("p.footnote", {}, t("redrawn")),
  );
}

function panel(chart, group, unit) {
  const ticks = ticksFor(group.flatMap((series) => series.marks.map((mark) => mark.quantity.value)));
  const step = (WIDTH - LEFT) / chart.categories.length;
  const x = (category) => LEFT + step * (category + 0.5);
  const y = (value) => HEIGHT - BOTTOM - ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (HEIGHT - BOTTOM - TOP);
  const bars = group.filter(({ shape }) => !["line", "area", "point"].includes(shape));
  const thickness = (0.7 * step) / bars.length;

  const drawn = (series, mark) => {
    const [{ id, text }, value, across] = [valueOfMark(chart, series.at, mark), mark.quantity.value, x(mark.category)];
    const hint = svg("title", {}, `${series.name} ${chart.categories[mark.category]}: ${text}`);
    if (!bars.includes(series)) return svg("circle", { "data-id": id, cx: across, cy: y(value), r: 4 }, hint);
    const left = across + thickness * (bars.indexOf(series) - bars.length / 2);
    const height = Math.max(1, Math.abs(y(value) - y(0)));
    return svg("rect", { "data-id": id, x: left, y: y(Math.max(value, 0)), width: 0.92 * thickness, height }, hint);
  };
  const line = ({ marks }) => svg("polyline", { points: marks.map((mark) => `${x(mark.category)},${y(mark.quantity.value)}`).join(" ") });
  const every = Math.ceil(chart.categories.length / MAX_LABELS);
  const room = Math.floor((step * every) / LETTER_WIDTH);
  const label = (name, at) =>
    svg("text", { x: x(at), y: HEIGHT - 8, "text-anchor": "middle" }, name.length > room ? `${name.slice(0, room - 1)}…` : name);

  return svg(
    "svg.plot",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": titleOf(chart) || chart.id },
    svg("text", { x: LEFT, y: 11 }, unit),
    ticks.map((tick) => [
      svg("line", { x1: LEFT, x2: WIDTH, y1: y(tick), y2: y(tick) }),
      svg("text", { x: LEFT - 6, y: y(tick) + 4, "text-anchor": "end" }, tick.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 4 })),
    ]),
    chart.categories.map((name, at) => at % every === 0 && label(name, at)),
    group.map((series) =>
      svg("g", { class: series.colour }, ["line", "area"].includes(series.shape) && line(series), series.marks.map((mark) => drawn(series, mark))),
    ),
  );
}

/** Round numbers that take in zero and all the values. */
function ticksFor(values) {
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const rough = (high - low || 1) / 5;
  const step = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(rough))).find((each) => each >= rough);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.max(2, Math.ceil(high / step) - first + 1) }, (_, at) => (first + at) * step);
}
