"""Gives each series its scale and each glyph its label."""

from collections.abc import Sequence
from statistics import median

from tercet.document import Box
from tercet.language.layout import axis_side
from tercet.models.ocr import Phrase, Pixels, crop, read_boxes
from tercet.vision.binding import Binder, image_box
from tercet.vision.canvas import Canvas
from tercet.vision.geometry import holds, transpose
from tercet.vision.labels import numbers_among
from tercet.vision.layout import Layout
from tercet.vision.lines import erase
from tercet.vision.plot import Trace
from tercet.vision.scale import Scale
from tercet.vision.stacks import Bound, with_hidden_segments
from tercet.vision.titles import BLANK

MIN_LABELLED = 0.3
"""Of the glyphs. With fewer labels, a series is taken to print none, and no second reading is tried."""
MAX_REREADS = 12


def read_values(
    canvas: Canvas, layout: Layout, free: Sequence[Phrase], legend: dict[int, str]
) -> tuple[list[Trace], list[Scale | None], list[Bound]]:
    binder = Binder(numbers_among(free), layout.height, layout.horizontal)
    offered = [axis.scale for axis in layout.axes]
    filled = [trace for trace in layout.traces if trace.shape not in ("line", "point")]
    lines = [trace for trace in layout.traces if trace.shape == "line"]
    # Bars share one axis, usually the left; a line beside them usually has the other.
    shared = binder.choose_scale(filled, offered) if filled else None
    of_lines = binder.choose_scale(lines, offered) if lines and not filled and len(offered) < 2 else None
    scales = []
    for index, trace in enumerate(layout.traces):
        side = axis_side(legend.get(index, "")) or ("right" if filled else "left")
        own = None if trace in filled else binder.choose_scale([trace], offered[::-1] if side == "right" else offered)
        scales.append(shared if trace in filled else own or of_lines)
    bindings = binder.bind(layout.traces, scales)
    places = [
        box
        for trace, bound in zip(layout.traces, bindings, strict=True)
        for box in _missing_labels(trace, bound, layout)
    ]
    if places:
        pixels = canvas.pixels if layout.line_pixels is None else erase(canvas.pixels, layout.line_pixels)
        confirmed = [binding.number.box for bound in bindings for binding in bound.values() if binding.is_clean]
        again = _reread(pixels, [box for box in places if not any(holds(other, box) for other in confirmed)])
        binder = Binder(numbers_among([*free, *again]), layout.height, layout.horizontal, unconfirmed=frozenset(again))
        bindings = binder.bind(layout.traces, scales)
    traces = layout.traces
    if (
        shared
        and len(filled) > 1
        and any(glyph.start is not None and glyph.seen for trace in filled for glyph in trace.glyphs)
    ):
        traces, bindings = with_hidden_segments(canvas, layout, shared, binder.numbers, bindings)
    return traces, scales, bindings


def _reread(pixels: Pixels, boxes: Sequence[Box]) -> list[Phrase]:
    inked = [box for box in boxes if crop(pixels, box).std(axis=(0, 1)).max() > BLANK]
    return [phrase for phrase in read_boxes(pixels, inked[:MAX_REREADS]) if phrase.text]


def _missing_labels(trace: Trace, bound: Bound, layout: Layout) -> list[Box]:
    """Where a glyph without a clean label would have one, going by where its neighbours have theirs."""
    clean = {glyph: binding for glyph, binding in bound.items() if binding.is_clean}
    if len(clean) < max(1, MIN_LABELLED * len(trace.glyphs)):
        return []
    boxes = {glyph: transpose(b.number.box) if layout.horizontal else b.number.box for glyph, b in clean.items()}
    width, height = (median(getattr(box, side) for box in boxes.values()) / 2 for side in ("width", "height"))
    from_end = median(box.center_y - glyph.end for glyph, box in boxes.items())
    centred = (
        median(abs(box.center_y - glyph.box.center_y) for glyph, box in boxes.items()) < height / 2
        and trace.shape == "bar"
    )
    places = []
    for glyph in (glyph for glyph in trace.glyphs if glyph not in clean):
        if centred and glyph.box.height < height and glyph not in bound:
            continue
        if glyph in bound:
            places.append(bound[glyph].number.box)
        beyond = max(abs(from_end), 1.3 * height)
        ys = (
            [glyph.box.center_y]
            if centred
            else [glyph.end + from_end]
            if trace.shape == "bar"
            else [glyph.end - beyond, glyph.end + beyond]
        )
        x = glyph.box.center_x
        places += [image_box(Box(x - width - 1, y - height, x + width + 1, y + height), layout.horizontal) for y in ys]
    return places
