"""The one form that sentences, cells and marks all take."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from tercet.document import Box, Location, Period, Quantity, Reading

Modality = Literal["text", "table", "chart"]
Role = Literal["level", "growth", "change", "share"]
"""Growth is relative, in percent; change is in the figure's own unit, or in points."""
Baseline = Literal["year", "month"]

# How surely a word in each kind of label says what a fact is about.
OWN = 1.0
PARENT = 0.9
CONTEXT = 0.8
SECTION = 0.65
NEARBY = 0.45
DISTANT = 0.25


class Label(NamedTuple):
    text: str
    strength: float


@dataclass(frozen=True, slots=True)
class Origin:
    """The block that facts come from."""

    document: str
    block: str
    modality: Modality
    title: str
    report_title: str
    report_period: Period | None
    notes: tuple[str, ...] = ()

    @property
    def source(self) -> tuple[str, str]:
        """What the allocator gives a probability to: a document's prose, or one table or chart."""
        return self.document, "text" if self.modality == "text" else self.block


class Membership(NamedTuple):
    """A fact's place among facts that differ from it in one label."""

    family: tuple[object, ...]
    name: str
    kind: Literal["siblings", "all", "across", "prose"]


@dataclass(frozen=True, slots=True, eq=False)
class Fact:
    id: str
    origin: Origin
    text: str
    """What a citation shows."""
    location: Location
    labels: tuple[Label, ...]
    quantity: Quantity | None = None
    """None for a passage or a cell of words."""
    words: str = ""
    """That passage's or cell's text."""
    period: Period | None = None
    period_text: str = ""
    """As printed, where the fact states its own period."""
    role: Role = "level"
    baseline: Baseline | None = None
    base_period: Period | None = None
    neutral: float | None = None
    """The value that means no change: 0 for growth, 100 for an index on the period before."""
    reading: Reading = "printed"
    bound: float | None = None
    confidence: float = 1.0
    image_box: Box | None = None
    mark: str = ""
    """What to call it in a citation: `bar 2019`, `row 汽车, column 产量`."""
    context: str = ""
    """The row or series around it."""
    whole: str = ""
    """The id of the fact that it is part of: its parent row's, or the total's."""
    notes: tuple[str, ...] = ()
    memberships: tuple[Membership, ...] = ()

    @property
    def name(self) -> str:
        return " ".join(label.text for label in self.labels if label.strength == OWN)

    @property
    def amount(self) -> float:
        """The value with its scale."""
        assert self.quantity
        return self.quantity.value * self.quantity.scale
