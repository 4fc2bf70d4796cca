"""The `Fact`, which is the one form that sentences, cells and chart marks all take."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, NamedTuple

from tercet.document import Box, Location, Period, Quantity, Reading
from tercet.facts.record_tables import Records
from tercet.facts.roles import Baseline, Role

Modality = Literal["text", "table", "chart"]
FamilyKind = Literal["siblings", "all", "cousins", "across", "everything", "prose", "period"]


class Tie(IntEnum):
    """How a label belongs to a fact. The linker learns how far each kind says what the fact is about."""

    NAME = 0
    """A row's label, a category, or the subject of a clause."""
    GROUP = 1
    """What that is part of."""
    SERIES = 2
    """A column's header, or a series' name."""
    SERIES_GROUP = 3
    TITLE = 4
    """A caption, an axis's title, or a clause that sets the scene."""
    SECTION = 5
    NEARBY = 6
    """Another cell of words in the row, or another subject in the sentence."""
    LINE = 7
    """The whole row or sentence."""
    DISTANT = 8
    """The column's words, or the paragraph."""
    BEFORE = 9
    """The cell to the left, or the clause itself."""
    ABOVE = 10
    SELF = 11
    """A cell's own words."""
    LOOK = 12
    """A mark's colour or shape."""
    UNIT = 13


OWN = (Tie.NAME, Tie.SERIES)
PATH = (*OWN, Tie.GROUP, Tie.SERIES_GROUP)
"""The labels that tell a fact from the others in its block."""


class Label(NamedTuple):
    """A text that says what a fact is about, and how it belongs to the fact."""

    text: str
    tie: Tie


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
    language: str = "und"

    @property
    def source(self) -> tuple[str, str]:
        """Returns what the allocator gives a probability to: a document's prose, or one table or chart."""
        return self.document, "text" if self.modality == "text" else self.block


class Membership(NamedTuple):
    """A fact's place among facts that differ from it in one label."""

    family: tuple[object, ...]
    name: str
    kind: FamilyKind


@dataclass(frozen=True, slots=True, eq=False)
class Fact:
    """A figure or a piece of text, with the labels, period and role that identify it, and its location."""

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
    span: tuple[int, int] | None = None
    """For a number in prose: where it begins and ends in `text`."""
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
    partial_families: frozenset[FamilyKind] = frozenset()
    """In the excerpt of a long list: the kinds of family that have members in the rows left out."""
    is_example: bool = False
    """In such an excerpt: whether its row only shows what the list is like, and the question does not mention it."""
    place: tuple[int, int] | None = None
    """Row and column, or category and series."""
    blanks: tuple[tuple[str, str], ...] = ()
    """The empty cells of its table, each by its row and, where there are several, its column."""
    is_header: bool = False
    is_note: bool = False
    """For a passage: whether it stands in a footnote or an endnote."""
    colour: str = ""
    records: Records | None = None
    """On the first fact of a table that is a list of records."""

    @property
    def is_passage(self) -> bool:
        return self.quantity is None and self.origin.modality == "text"

    @property
    def name(self) -> str:
        return " ".join(label.text for label in self.labels if label.tie in OWN)

    @property
    def amount(self) -> float:
        """Returns the value multiplied by its scale."""
        assert self.quantity
        return self.quantity.value * self.quantity.scale
