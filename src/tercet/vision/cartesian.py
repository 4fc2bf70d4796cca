"""Bar, line and bar-plus-line charts: axes, categories, glyphs, legend, values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from tercet.document import Box, Chart, Series
from tercet.language.numbers import with_unit
from tercet.language.periods import parse_period
from tercet.language.units import split_unit
from tercet.models.ocr import Phrase, read_text
from tercet.vision import categories
from tercet.vision.bars import Bars, bar_traces, find_bars, find_rectangles, group_centres
from tercet.vision.binding import Binder, Binding, image_box, marks_of
from tercet.vision.canvas import SAME_COLOUR, Canvas, Mask, colour_name
from tercet.vision.geometry import gap, holds, pad, rounded, text_height, transpose
from tercet.vision.labels import numbers_among
from tercet.vision.legend import read_legend
from tercet.vision.lines import erase, find_lines
from tercet.vision.plot import Glyph, Slot, Trace
from tercet.vision.scale import Axis, Scale, find_axes
from tercet.vision.titles import AxisTitle, read_axis_title, read_titles

MIN_MARKS = 2
ENOUGH_SUPPORT = 4
MIN_LABELLED = 0.3
"""Of a series' glyphs. With fewer labels, it is taken to print none, and no second reading is tried."""


@dataclass(frozen=True)
class Layout:
    """A plot's geometry, before any value is read."""

    horizontal: bool
    plot: Box
    axes: list[Axis]
    slots: list[Slot]
    traces: list[Trace]
    line_pixels: Mask | None
    height: float

    def is_furniture(self, phrase: Phrase) -> bool:
        """Whether it is a tick or a category label, misread or not."""
        boxes = [label.box for slot in self.slots for label in slot.phrases]
        for axis in self.axes:
            boxes.append(
                axis.box if self.horizontal else axis.box._replace(bottom=max(axis.box.bottom, self.plot.bottom))
            )
        return any(holds(box, phrase.box) for box in boxes)


def read_cartesian(canvas: Canvas, phrases: Sequence[Phrase]) -> Chart | None:
    """Tries the bars as upright, as horizontal, and as no bars at all; the best confirmed reading wins."""
    best = None
    for bars in (*find_bars(find_rectangles(canvas, phrases), text_height(phrases)), None):
        layout = find_layout(canvas, phrases, bars)
        chart = _read_chart(canvas, phrases, layout) if layout else None
        if chart and _support(chart) > (_support(best) if best else 0):
            best = chart
        if best and _support(best) >= max(ENOUGH_SUPPORT, 0.8 * len(best.categories)):
            break
    return best


def _support(chart: Chart) -> float:
    """Confirmed marks count for a reading, and marks that are doubtful or have no category count against it."""
    marks = [mark for series in chart.series for mark in series.marks]
    return sum(2 * mark.confidence - 1.1 if chart.categories[mark.category] else -0.2 for mark in marks)


def _read_chart(canvas: Canvas, phrases: Sequence[Phrase], layout: Layout) -> Chart | None:
    free = [phrase for phrase in phrases if not layout.is_furniture(phrase)]
    scales, bindings = _read_values(canvas, layout, free)
    labels = {binding.number.phrase for bound in bindings for binding in bound.values()}
    free = [phrase for phrase in free if phrase not in labels]
    names, legend = _names(canvas, layout, free)
    free = [phrase for phrase in free if phrase not in legend]
    titles = {axis.scale: read_axis_title(axis, free, canvas.pixels, layout.height) for axis in layout.axes}
    free = [phrase for phrase in free if all(phrase not in title.phrases for title in titles.values())]
    only_title = next(iter(titles.values())) if len(titles) == 1 else AxisTitle()
    series = [
        _series(
            trace, bound, scale, names.get(index, ""), titles.get(scale, only_title) if scale else only_title, layout
        )
        for index, (trace, bound, scale) in enumerate(zip(layout.traces, bindings, scales, strict=True))
    ]
    series = [each for each in series if each.marks]
    if sum(len(each.marks) for each in series) < MIN_MARKS:
        return None
    around = read_titles(free, layout.plot)
    return Chart(
        number=around.number,
        caption=around.caption,
        notes=around.notes,
        visual_kind=_kind(layout),
        categories=tuple(slot.name for slot in layout.slots),
        series=tuple(series),
    )


def find_layout(canvas: Canvas, phrases: Sequence[Phrase], bars: Bars | None) -> Layout | None:
    height = text_height(phrases)
    if bars and bars.horizontal:
        return _horizontal_layout(bars, phrases, height)
    numbers = [n for n in numbers_among(phrases) if not bars or not bars.box.left < n.box.center_x < bars.box.right]
    axes = find_axes(numbers, height, horizontal=False)
    if not axes and not bars:
        return None
    plot = _upright_plot(canvas, axes, bars)
    free = [phrase for phrase in phrases if not any(holds(axis.box, phrase.box) for axis in axes)]
    zero = bars.baseline if bars else axes[0].scale.position_of(0)
    slots = categories.merge_slots(
        categories.labels_below(free, plot, zero, height), group_centres(bars) if bars else []
    )
    if len(slots) < 2 or not any(slot.name for slot in slots):
        return None
    reach = Box(plot.left, plot.top - 1.5 * height, plot.right, plot.bottom + 0.4 * height)
    bar_boxes = [bar.box for lane in bars.lanes for bar in lane] if bars else []
    lines, line_pixels = find_lines(canvas, reach, slots, [phrase.box for phrase in phrases], bar_boxes)
    traces = bar_traces(bars, slots) if bars else []
    traces += [line for line in lines if all(math.dist(line.colour, bar.colour) > SAME_COLOUR for bar in traces)]
    return Layout(False, plot, axes, slots, traces, line_pixels if lines else None, height) if traces else None


def _horizontal_layout(bars: Bars, phrases: Sequence[Phrase], height: float) -> Layout | None:
    plot = transpose(bars.box)
    numbers = [number for number in numbers_among(phrases) if not plot.top < number.box.center_y < plot.bottom]
    axes = find_axes(numbers, height, horizontal=True)[:1]
    centres = group_centres(bars)
    free = [phrase for phrase in phrases if not any(holds(axis.box, phrase.box) for axis in axes)]
    slots = categories.merge_slots(categories.labels_beside(free, centres, plot, height), centres)
    named = any(slot.name for slot in slots)
    return Layout(True, plot, axes, slots, bar_traces(bars, slots), None, height) if named else None


def _upright_plot(canvas: Canvas, axes: list[Axis], bars: Bars | None) -> Box:
    middle = bars.box.center_x if bars else canvas.box.center_x
    ticks = [tick.box.center_y for axis in axes for tick in axis.ticks]
    ends = [*ticks, bars.box.top, bars.box.bottom] if bars else ticks
    left = max((axis.box.right for axis in axes if axis.box.center_x < middle), default=0)
    right = min((axis.box.left for axis in axes if axis.box.center_x > middle), default=canvas.box.right)
    if not bars:
        # The axis may go on for up to one step past its outermost labels.
        step = (max(ticks) - min(ticks)) / (len(axes[0].ticks) - 1)
        return Box(left, min(ends) - 0.8 * step, right, max(ends))
    return Box(left, min(ends), right, max(ends))


def _read_values(
    canvas: Canvas, layout: Layout, free: Sequence[Phrase]
) -> tuple[list[Scale | None], list[dict[Glyph, Binding]]]:
    binder = Binder(numbers_among(free), layout.height, layout.horizontal)
    offered = [axis.scale for axis in layout.axes]
    has_bars = layout.traces[0].shape == "bar"
    # Beside bars, a line usually belongs to the right-hand axis.
    scales = [
        binder.choose_scale(trace, offered[::-1] if has_bars and trace.shape == "line" else offered)
        for trace in layout.traces
    ]
    stack_scale = scales[0] if has_bars else None
    scales = [
        scale or (stack_scale if trace.shape == "bar" else None)
        for trace, scale in zip(layout.traces, scales, strict=True)
    ]
    bindings = binder.bind(layout.traces, scales)
    if layout.line_pixels is not None and any(map(_lacks_labels, layout.traces, bindings)):
        again = [
            phrase for phrase in read_text(erase(canvas.pixels, layout.line_pixels)) if not layout.is_furniture(phrase)
        ]
        fresh = [new for new in again if not any(new.text == old.text and holds(old.box, new.box) for old in free)]
        binder = Binder(numbers_among([*free, *fresh]), layout.height, layout.horizontal)
        bindings = binder.bind(layout.traces, scales)
    return scales, bindings


def _lacks_labels(trace: Trace, bound: dict[Glyph, Binding]) -> bool:
    clean = sum(binding.agrees and binding.quantity is binding.number.quantity for binding in bound.values())
    return MIN_LABELLED * len(trace.glyphs) <= len(bound) and clean < len(trace.glyphs)


def _names(canvas: Canvas, layout: Layout, free: Sequence[Phrase]) -> tuple[dict[int, str], list[Phrase]]:
    drawn = [
        pad(image_box(glyph, layout.horizontal), 3)
        for trace in layout.traces
        if trace.shape == "bar"
        for glyph in trace.glyphs
    ]
    numbers = {number.phrase for number in numbers_among(free) if not parse_period(number.phrase.text)}
    words = [
        phrase
        for phrase in free
        if phrase not in numbers and (len(phrase.text) > 1 or not holds(layout.plot, phrase.box))
    ]
    names, used = read_legend(canvas, words, [trace.colour for trace in layout.traces], drawn)
    for index, trace in enumerate(layout.traces):
        end = trace.glyphs[-1].box
        beside = [p for p in words if p not in used and p.box.left > end.left and gap(p.box, end) < layout.height]
        if trace.shape == "line" and index not in names and beside and len(layout.axes) < 2:
            used.append(min(beside, key=lambda phrase: abs(phrase.box.center_y - end.center_y)))
            names[index] = used[-1].text
    return names, used


def _series(
    trace: Trace, bound: dict[Glyph, Binding], scale: Scale | None, legend: str, axis: AxisTitle, layout: Layout
) -> Series:
    name, unit = split_unit(legend)
    unit = next((binding.quantity.unit for binding in bound.values() if binding.quantity.unit), unit or axis.unit)
    varied = any(math.dist(glyph.colour, trace.colour) > 2 * SAME_COLOUR for glyph in trace.glyphs)
    marks = tuple(
        mark.model_copy(
            update={
                "quantity": with_unit(mark.quantity, unit),
                "image_box": rounded(image_box(glyph, layout.horizontal)),
                "colour": colour_name(glyph.colour) if varied else "",
            }
        )
        for glyph, mark in marks_of(trace, bound, scale)
    )
    colour = "" if varied else colour_name(trace.colour)
    return Series(
        name=name or (axis.name if len(layout.traces) <= len(layout.axes) else ""),
        unit=unit,
        shape=trace.shape,
        colour=colour,
        marks=marks,
    )


def _kind(layout: Layout) -> str:
    bars = [trace for trace in layout.traces if trace.shape == "bar"]
    if not bars:
        return "Line Graph" if len(layout.traces) == 1 else "Multi-Series Line Graph"
    if len(bars) < len(layout.traces):
        return "Bar-Line Combination Chart"
    if any(glyph.start is not None for trace in bars for glyph in trace.glyphs):
        return "Stacked Bar Chart"
    return (
        "Grouped Bar Chart" if len(bars) > 1 else "Horizontal Bar Chart" if layout.horizontal else "Vertical Bar Chart"
    )
