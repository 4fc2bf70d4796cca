"""One function for each form of visual, drawing on matplotlib axes."""

from collections.abc import Callable
from itertools import accumulate, cycle
from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.patches import Rectangle
from matplotlib.ticker import FuncFormatter, NullFormatter

from tercet.construction.spec import Form, Numerals, SeriesSpec, VisualSpec

GROUP_WIDTH = 0.72
GRADIENT_STEPS = 40


def _colours(spec: VisualSpec) -> list[str]:
    return [
        colour for colour, _ in zip(cycle(spec.style.colours), range(max(len(spec.series), len(spec.categories), 3)))
    ]


def _places(spec: VisualSpec) -> Any:
    return np.array(spec.positions or range(len(spec.categories)), float)


def _tick_labels(spec: VisualSpec) -> FuncFormatter:
    return FuncFormatter(lambda value, _: spec.style.numerals.write(f"{round(value, 10) + 0:.10g}"))


def _localize(axis: Any, spec: VisualSpec) -> None:
    if spec.style.numerals != Numerals():
        axis.set_major_formatter(_tick_labels(spec))


def _dress(axes: Any, spec: VisualSpec, horizontal: bool = False) -> None:
    style = spec.style
    across, along, name = (axes.yaxis, axes.xaxis, "x") if horizontal else (axes.xaxis, axes.yaxis, "y")
    if spec.categories:
        slanted = 0 < style.label_angle < 90 and not horizontal
        turn = (
            {"rotation": style.label_angle, "ha": "right", "rotation_mode": "anchor"}
            if slanted
            else {"rotation": 0 if horizontal else style.label_angle}
        )
        across.set_ticks(_places(spec), [spec.text(key) for key in spec.categories], **turn)
    if horizontal:
        axes.invert_yaxis()
    along.set_label_text(spec.text(spec.value_title))
    along.grid(style.grid and style.value_axis != "hidden")
    axes.spines["right"].set_visible(False)
    axes.margins(**{name: 0.1})
    _localize(along, spec)
    if style.value_axis == "logarithmic":
        axes.set(**{f"{name}scale": "log"})
        along.set_major_formatter(_tick_labels(spec))
        along.set_minor_formatter(NullFormatter())
    elif style.value_axis == "reversed":
        along.set_inverted(True)
    elif style.value_axis == "truncated":
        getattr(axes, f"set_{name}lim")(
            0.7 * min(min(series.values) for series in spec.series if not series.second_axis)
        )
    elif style.value_axis == "hidden":
        along.set_ticks([])


def _bars(axes: Any, spec: VisualSpec, at: Any, lengths: Any, starts: Any, width: Any, colour: Any, label: str) -> Any:
    style = spec.style
    looks: dict[str, Any] = {"color": colour, "label": label}
    if style.fill in ("outlined", "hatched"):
        looks |= {"edgecolor": "#111111", "linewidth": 0.8, "hatch": "//" if style.fill == "hatched" else None}
    bars = (axes.barh if style.horizontal else axes.bar)(at, lengths, width, starts, **looks)
    for bar in bars if style.fill == "gradient" else ():
        for step in range(GRADIENT_STEPS):
            size = bar.get_width() / GRADIENT_STEPS, bar.get_height()
            shade = (
                np.array(to_rgb(bar.get_facecolor())) * (1 - 0.3 * step / GRADIENT_STEPS) + 0.3 * step / GRADIENT_STEPS
            )
            axes.add_patch(
                Rectangle(
                    (bar.get_x() + step * size[0], bar.get_y()), *size, color=shade, linewidth=0, antialiased=False
                )
            )
    return bars


def draw_bars(axes: Any, spec: VisualSpec) -> None:
    own = [series for series in spec.series if not series.second_axis]
    width = GROUP_WIDTH / len(own)
    for index, (series, colour) in enumerate(zip(own, _colours(spec), strict=False)):
        at = _places(spec) + width * (index - (len(own) - 1) / 2)
        bars = _bars(axes, spec, at, series.values, 0, width, colour, spec.text(series.label))
        if series.low:
            errors = [np.subtract(series.values, series.low), np.subtract(series.high, series.values)]
            axes.errorbar(at, series.values, errors, fmt="none", ecolor="#111111", capsize=4)
        elif spec.style.print_values:
            axes.bar_label(bars, map(spec.number, series.values), padding=3)
    _dress(axes, spec, spec.style.horizontal)
    for series in (series for series in spec.series if series.second_axis):
        second = axes.twinx()
        _line(second, spec, series, _colours(spec)[len(own)], dashed=False)
        _localize(second.yaxis, spec)
        second.set_ylabel(spec.text(spec.second_title))
        second.set_ylim(min(0, 1.5 * min(series.values)), 3 * max(series.values))


def draw_stacked(axes: Any, spec: VisualSpec) -> None:
    above, below = np.zeros((2, len(spec.categories)))
    for series, colour in zip(spec.series, _colours(spec), strict=False):
        values = np.array(series.values)
        bars = _bars(
            axes,
            spec,
            _places(spec),
            values,
            np.where(values < 0, below, above),
            GROUP_WIDTH,
            colour,
            spec.text(series.label),
        )
        above, below = above + values.clip(0), below + values.clip(None, 0)
        if spec.style.print_values:
            ink = "white" if np.dot(to_rgb(colour), (0.3, 0.6, 0.1)) < 0.6 else "black"
            axes.bar_label(bars, map(spec.number, values), label_type="center", color=ink)
    _dress(axes, spec, spec.style.horizontal)


def draw_floating(axes: Any, spec: VisualSpec) -> None:
    series = spec.series[0]
    _bars(
        axes, spec, _places(spec), np.subtract(series.high, series.low), series.low, GROUP_WIDTH, _colours(spec)[0], ""
    )
    axes.use_sticky_edges = False
    _dress(axes, spec, spec.style.horizontal)


def draw_waterfall(axes: Any, spec: VisualSpec) -> None:
    """The first and last values are totals, and those between are steps."""
    values = spec.series[0].values
    starts = [0, *list(accumulate(values))[:-2], 0]
    total, gain, loss = _colours(spec)[:3]
    colours = [total, *(gain if value > 0 else loss for value in values[1:-1]), total]
    bars = _bars(axes, spec, _places(spec), values, starts, GROUP_WIDTH, colours, "")
    if spec.style.print_values:
        axes.bar_label(bars, map(spec.number, values), padding=3)
    axes.use_sticky_edges = False
    _dress(axes, spec, spec.style.horizontal)
    (axes.set_xlim if spec.style.horizontal else axes.set_ylim)(0)


def draw_lollipop(axes: Any, spec: VisualSpec) -> None:
    values, at, horizontal = spec.series[0].values, _places(spec), spec.style.horizontal
    (axes.hlines if horizontal else axes.vlines)(at, 0, values, color=_colours(spec)[0], linewidth=1.5)
    axes.plot(*((values, at) if horizontal else (at, values)), "o", color=_colours(spec)[0], markersize=9)
    for place, value in zip(at, values, strict=True) if spec.style.print_values else ():
        point, offset = ((value, place), (22, -3)) if horizontal else ((place, value), (0, 9))
        axes.annotate(spec.number(value), point, offset, textcoords="offset points", ha="center")
    _dress(axes, spec, horizontal)
    (axes.set_xlim if horizontal else axes.set_ylim)(0)


def draw_histogram(axes: Any, spec: VisualSpec) -> None:
    edges = np.array(spec.positions)
    axes.bar(
        edges[:-1], spec.series[0].values, np.diff(edges), align="edge", color=_colours(spec)[0], edgecolor="white"
    )
    _dress(axes, spec)


def _line(axes: Any, spec: VisualSpec, series: SeriesSpec, colour: str, dashed: bool) -> None:
    style, at = spec.style, _places(spec)
    looks = {"marker": "o" if style.markers else "", "linestyle": "--" if dashed else "-", "linewidth": 2}
    steps = "steps-mid" if spec.form == "steps" else "default"
    axes.plot(at, series.values, color=colour, label=spec.text(series.label), drawstyle=steps, **looks)
    if series.low and style.bounds == "band":
        axes.fill_between(at, series.low, series.high, color=colour, alpha=0.25, linewidth=0)
    elif series.low:
        errors = [np.subtract(series.values, series.low), np.subtract(series.high, series.values)]
        axes.errorbar(at, series.values, errors, fmt="none", ecolor=colour, capsize=4)
    for place, value in zip(at, series.values, strict=True) if style.print_values else ():
        axes.annotate(spec.number(value), (place, value), (0, 8), textcoords="offset points", ha="center")
    if style.legend == "line_ends" and not series.second_axis:
        axes.annotate(
            spec.text(series.label),
            (at[-1], series.values[-1]),
            (9, 0),
            textcoords="offset points",
            va="center",
            color=colour,
        )


def draw_lines(axes: Any, spec: VisualSpec) -> None:
    for index, (series, colour) in enumerate(zip(spec.series, _colours(spec), strict=False)):
        _line(axes, spec, series, colour, dashed=spec.style.dashed and index % 2 == 1)
    _dress(axes, spec)


def draw_areas(axes: Any, spec: VisualSpec) -> None:
    names = [spec.text(series.label) for series in spec.series]
    axes.stackplot(_places(spec), [series.values for series in spec.series], labels=names, colors=_colours(spec))
    _dress(axes, spec)


def draw_pie(axes: Any, spec: VisualSpec) -> None:
    style, values = spec.style, spec.series[0].values
    names = [spec.text(key) for key in spec.categories]
    ring = {"edgecolor": "white", "width": 0.45 if spec.form == "donut" else None}
    wedges = axes.pie(values, colors=_colours(spec), startangle=90, counterclock=False, wedgeprops=ring)[0]
    for wedge, name, value in zip(wedges, names, values, strict=True):
        angle = np.radians((wedge.theta1 + wedge.theta2) / 2)
        x, y = np.cos(angle), np.sin(angle)
        share = style.numerals.percent.format(spec.number(value)) if style.print_values else ""
        if style.legend == "line_ends":
            leader = {"arrowstyle": "-", "color": "#777777"}
            axes.annotate(
                f"{name} {share}".strip(),
                (x, y),
                (1.2 * x, 1.18 * y),
                ha="left" if x > 0 else "right",
                va="center",
                arrowprops=leader,
            )
        else:
            wedge.set_label(name)
            axes.text(0.77 * x, 0.77 * y, share, ha="center", va="center", color="white")


def draw_scatter(axes: Any, spec: VisualSpec) -> None:
    for series, colour in zip(spec.series, _colours(spec), strict=False):
        axes.scatter(
            _places(spec), series.values, series.sizes or 55, colour, label=spec.text(series.label), linewidths=0
        )
    _dress(axes, spec)


def draw_heatmap(axes: Any, spec: VisualSpec) -> None:
    """A series is a row."""
    values = np.array([series.values for series in spec.series])
    shown = axes.imshow(values, cmap="viridis" if spec.style.dark else "YlGnBu", aspect="auto")
    axes.set_xticks(_places(spec), [spec.text(key) for key in spec.categories])
    axes.set_yticks(range(len(values)), [spec.text(series.label) for series in spec.series])
    _localize(axes.figure.colorbar(shown, ax=axes).ax.yaxis, spec)
    for (row, column), value in np.ndenumerate(values) if spec.style.print_values else ():
        light = np.dot(shown.to_rgba(value)[:3], (0.3, 0.6, 0.1)) > 0.55
        axes.text(column, row, spec.number(value), ha="center", va="center", color="black" if light else "white")


def draw_boxes(axes: Any, spec: VisualSpec) -> None:
    series = spec.series[0]
    columns = zip(series.least, series.low, series.values, series.high, series.most, strict=True)
    boxes = [dict(zip(("whislo", "q1", "med", "q3", "whishi"), column, strict=True)) for column in columns]
    looks = {"boxprops": {"facecolor": _colours(spec)[0]}, "medianprops": {"color": "black", "linewidth": 1.5}}
    axes.bxp(boxes, _places(spec), widths=0.5, showfliers=False, patch_artist=True, **looks)
    _dress(axes, spec)


def draw_table(axes: Any, spec: VisualSpec) -> None:
    rows = max(cell.row + cell.row_span for cell in spec.cells)
    columns = max(cell.column + cell.column_span for cell in spec.cells)
    header = min(cell.row for cell in spec.cells if cell.value is not None)
    ink: dict[str, Any] = {"color": "#cccccc" if spec.style.dark else "#333333", "linewidth": 0.8, "clip_on": False}
    axes.set(xlim=(0, columns), ylim=(rows, 0))
    axes.axis("off")
    for cell in spec.cells:
        text = spec.text(cell.label) if cell.value is None else spec.number(cell.value)
        left_aligned = cell.row >= header and cell.value is None
        x = cell.column + (0.06 if left_aligned else cell.column_span / 2)
        axes.text(x, cell.row + cell.row_span / 2, text, ha="left" if left_aligned else "center", va="center")
        if spec.style.rules == "all":
            axes.add_patch(Rectangle((cell.column, cell.row), cell.column_span, cell.row_span, fill=False, **ink))
        elif spec.style.rules == "horizontal" and cell.column_span > 1:
            axes.plot([cell.column + 0.1, cell.column + cell.column_span - 0.1], [cell.row + 1] * 2, **ink)
    for row in (0, header, rows) if spec.style.rules == "horizontal" else ():
        axes.plot([0, columns], [row, row], **ink)


DRAWERS: dict[Form, Callable[[Any, VisualSpec], None]] = {
    "bars": draw_bars,
    "stacked": draw_stacked,
    "floating": draw_floating,
    "waterfall": draw_waterfall,
    "lollipop": draw_lollipop,
    "histogram": draw_histogram,
    "lines": draw_lines,
    "steps": draw_lines,
    "areas": draw_areas,
    "pie": draw_pie,
    "donut": draw_pie,
    "scatter": draw_scatter,
    "heatmap": draw_heatmap,
    "boxes": draw_boxes,
    "table": draw_table,
}
