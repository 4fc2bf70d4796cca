"""Charts as data, and pictures that hold none."""

from typing import TYPE_CHECKING, Literal

from tercet.document.blocks import CaptionedBlock
from tercet.document.display import chart_html
from tercet.document.values import Box, Quantity, Value
from tercet.extras import require

if TYPE_CHECKING:
    import pandas

Reading = Literal["printed", "measured", "native", "corrected"]
"""Read from a label, measured against the axis, taken from the file's own data, or set by the user."""

Shape = Literal["bar", "line", "slice", "point", "area", "cell", "box"]


class Mark(Value):
    """One bar, point or slice."""

    category: int
    """Its index in `Chart.categories`."""
    quantity: Quantity
    reading: Reading = "printed"
    bound: float | None = None
    """For a measured value: how far off it may be."""
    low: float | None = None
    high: float | None = None
    """The ends of an error bar, a band or a floating bar."""
    image_box: Box | None = None
    label_box: Box | None = None
    """Where its printed value stands."""
    colour: str = ""
    """Set where the marks of one series differ in colour."""
    confidence: float = 1.0
    corrected_from: str | None = None
    """Where the user corrected the value: what was read. It is empty for a value that the user added."""


class Series(Value):
    name: str = ""
    """From the legend or the axis; empty where only the caption names it."""
    unit: str = ""
    shape: Shape = "bar"
    colour: str = ""
    marks: tuple[Mark, ...] = ()


class ValueAxis(Value):
    title: str = ""
    unit: str = ""
    logarithmic: bool = False
    ticks: tuple[float, ...] = ()
    image_box: Box | None = None
    """Around its tick labels."""


class Chart(CaptionedBlock):
    type: Literal["chart"] = "chart"
    visual_kind: str = ""
    """Its MStructQA type, such as `Grouped Bar Chart`."""
    category_title: str = ""
    categories: tuple[str, ...] = ()
    series: tuple[Series, ...] = ()
    axes: tuple[ValueAxis, ...] = ()

    @property
    def labels(self) -> dict[str, str]:
        categories = {f"category{at}": name for at, name in enumerate(self.categories)}
        series = {
            f"series{at}": f"{each.name} ({each.unit})" if each.name and each.unit else each.name or each.unit
            for at, each in enumerate(self.series)
        }
        return {"title": self.caption, "x-axis": self.category_title, **categories, **series}

    def mark_id(self, series: int, mark: Mark) -> str:
        return f"{self.id}.s{series}c{mark.category}"

    def to_pandas(self) -> "pandas.DataFrame":
        """Returns a row for each category and a column for each series. `attrs["units"]` holds each value's unit."""
        require("pandas", "to_pandas", "pandas")
        from tercet.document.frames import chart_frame

        return chart_frame(self)

    def _repr_html_(self) -> str:
        return chart_html(self)


class Picture(CaptionedBlock):
    """An image that was not turned into data. Its words are kept, and no values are made up."""

    type: Literal["picture"] = "picture"
    visual_kind: str = ""
    """`Photo` or `Illustration` where it plainly holds no data."""
    text: str = ""
    reason: str = ""
