"""Draws a comparison as a plot, with a panel for each indicator and unit, and a line for each subject."""

import io
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tercet.export.fonts import FALLBACK_FONTS, families_for
from tercet.extras import require
from tercet.library.records import Column, Comparison

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PANEL_INCHES = (7.6, 4.2)
DPI = 100
MAX_UPRIGHT_PERIODS = 8


def to_png(comparison: Comparison) -> bytes:
    """Draws the comparison. A missing period is a gap, and so is a figure in another unit than its column's."""
    require("plot", "drawing a plot", "matplotlib")
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    panels: dict[tuple[str, str], list[Column]] = {}
    for column in comparison.columns:
        panels.setdefault((column.indicator, column.unit), []).append(column)
    text = "".join([*comparison.labels, *(column.heading for column in comparison.columns)])
    fonts = families_for(text, ["DejaVu Sans"], FALLBACK_FONTS)
    buffer = io.BytesIO()
    # A label such as "$5 to $7" is text, not a formula.
    with rc_context({"font.family": fonts, "text.parse_math": False}):
        figure = Figure((PANEL_INCHES[0], PANEL_INCHES[1] * len(panels)), DPI, layout="constrained")
        for number, columns in enumerate(panels.values(), 1):
            _draw_panel(figure.add_subplot(len(panels), 1, number), comparison.labels, columns)
        figure.savefig(buffer, format="png", dpi=DPI)
    return buffer.getvalue()


def _draw_panel(axes: "Axes", periods: Sequence[str], columns: Sequence[Column]) -> None:
    first = columns[0]
    lines = [axes.plot(_values(column), marker="o")[0] for column in columns]
    axes.set_title(first.indicator if len(columns) > 1 else f"{first.indicator}, {first.place}")
    axes.set_ylabel(first.unit)
    axes.ticklabel_format(axis="y", style="plain", useOffset=False)
    axes.set_xticks(range(len(periods)), periods, rotation=45 if len(periods) > MAX_UPRIGHT_PERIODS else 0)
    axes.grid(axis="y", alpha=0.3)
    if len(columns) > 1:
        axes.legend(lines, [column.place for column in columns], loc="upper left", bbox_to_anchor=(1, 1))


def _values(column: Column) -> list[float]:
    return [each.value if each and each.unit == column.unit else math.nan for each in column.figures]
