"""A visual, declared: its data, its style, and its labels by key, so that translating it changes only `labels`."""

import re
from typing import Literal

from tercet.document import Value

FORMAT_VERSION = 1

Form = Literal[
    "bars", "stacked", "floating", "waterfall", "lollipop", "histogram", "lines", "steps", "areas",
    "pie", "donut", "scatter", "heatmap", "boxes", "table",
]  # fmt: skip


class SeriesSpec(Value):
    label: str = ""
    """A key of `VisualSpec.labels`, as all labels here are."""
    values: tuple[float, ...]
    """One for each category."""
    low: tuple[float, ...] = ()
    high: tuple[float, ...] = ()
    """Error bounds, the ends of floating bars, or a box's quartiles."""
    least: tuple[float, ...] = ()
    most: tuple[float, ...] = ()
    """The ends of a box's whiskers."""
    sizes: tuple[float, ...] = ()
    """Of bubbles."""
    second_axis: bool = False
    """Drawn as a line against an axis on the right."""


class Numerals(Value):
    """How a locale writes numbers."""

    zero: str = "0"
    """The first of its ten digits."""
    decimal_mark: str = "."
    group_mark: str = ""
    lakhs: bool = False
    """Groups of two before the last three digits."""
    percent: str = "{}%"

    def write(self, plain: str) -> str:
        """A number such as `-1234.5` in this manner."""
        whole, point, fraction = plain.partition(".")
        groups = r"(?<=\d)(?=(?:\d\d)*\d{3}$)" if self.lakhs else r"(?<=\d)(?=(?:\d{3})+$)"
        text = re.sub(groups, self.group_mark, whole) + (point and self.decimal_mark) + fraction
        return text.translate({ord("0") + digit: ord(self.zero) + digit for digit in range(10)})


class Style(Value):
    size: tuple[int, int] = (760, 460)
    font: str = "DejaVu Sans"
    """Characters that it lacks are set in an installed font that has them."""
    font_size: float = 10
    colours: tuple[str, ...] = ("#3b76af", "#ef8636", "#519e3e", "#c53a32", "#8d69b8", "#84584e", "#d57dbe")
    dark: bool = False
    transparent: bool = False
    grid: bool = True
    horizontal: bool = False
    print_values: bool = True
    decimals: int = 1
    numerals: Numerals = Numerals()
    legend: Literal["top", "bottom", "right", "inside", "line_ends"] = "bottom"
    label_angle: int = 0
    value_axis: Literal["linear", "logarithmic", "reversed", "truncated", "hidden"] = "linear"
    fill: Literal["flat", "outlined", "hatched", "gradient"] = "flat"
    markers: bool = True
    dashed: bool = False
    bounds: Literal["bars", "band"] = "bars"
    rules: Literal["all", "horizontal", "none"] = "all"
    """Of a table."""
    blur: float = 0
    jpeg_quality: int | None = None


class CellSpec(Value):
    row: int
    column: int
    row_span: int = 1
    column_span: int = 1
    label: str = ""
    value: float | None = None


class VisualSpec(Value):
    format_version: int = FORMAT_VERSION
    form: Form
    labels: dict[str, str]
    title: str = ""
    value_title: str = ""
    second_title: str = ""
    categories: tuple[str, ...] = ()
    positions: tuple[float, ...] = ()
    """On a numeric axis, in place of categories. A histogram's are the edges of its bins."""
    series: tuple[SeriesSpec, ...] = ()
    cells: tuple[CellSpec, ...] = ()
    style: Style = Style()

    def text(self, key: str) -> str:
        return self.labels[key] if key else ""

    def number(self, value: float) -> str:
        return self.style.numerals.write(f"{value:.{self.style.decimals}f}")
