"""What a format's reader finds, before headings, captions and table headers are inferred."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tercet.document import Box, Chart, Image, LineStart, Location, Picture, Quantity
from tercet.geometry.phrases import Phrase

NOWHERE = Location()


@dataclass
class TextDraft:
    text: str
    location: Location = NOWHERE
    level: int | None = None
    """Set where the markup calls it a heading."""
    prominent: bool = False
    """Bold, centred or large."""
    lines: tuple[LineStart, ...] = ()
    size: float = 0
    """Of its type, in points, where the format has pages."""


@dataclass
class CellDraft:
    row: int
    column: int
    text: str
    row_span: int = 1
    column_span: int = 1
    indent: float = 0
    value: float | None = None
    """Set where the file stores a number, so that no decimal mark has to be guessed."""
    location: Location | None = None
    image_box: Box | None = None
    confidence: float = 1.0
    stored: Quantity | None = None
    """A workbook's own number, which needs no parsing. The text writes it plainly."""
    origin: tuple[int, int] | None = None
    """In a CSV file: its record and its field."""


@dataclass
class ListDraft:
    """All records of a long CSV file."""

    fields: list[Sequence[str]]
    """Each has a value for each record."""
    lines: list[int]
    """The line on which each record ends."""


@dataclass(kw_only=True)
class VisualDraft:
    location: Location = NOWHERE
    number: str = ""
    caption: str = ""
    notes: list[str] = field(default_factory=list)
    unit: str = ""
    image: Image | None = None
    panel: int = 0
    """Which of its image's panels it is."""


@dataclass
class TableDraft(VisualDraft):
    cells: list[CellDraft]
    header_rows: int | None = None
    """Set where the markup says."""
    page_unit: str = ""
    """The scale that the page or its section gives to amounts of money."""
    whole: ListDraft | None = None
    """Set for a long list. Its `cells` are then only those of the rows that show where it begins and ends."""

    def unparsed_texts(self) -> Iterator[str]:
        """Yields the text of each cell for which the file stores no number."""
        if self.whole:
            return (text for record in zip(*self.whole.fields, strict=True) for text in record)
        return (cell.text for cell in self.cells if cell.value is None)


@dataclass
class FigureDraft(VisualDraft):
    name: str
    """What a warning calls it."""
    data: bytes | None = None
    problem: str = ""
    """Why there is no data."""
    description: str = ""
    phrases: list[Phrase] = field(default_factory=list)
    """The file's own text on the image."""
    native: Chart | None = None
    """Where the file has the chart's own data."""
    panels: list[Chart | Picture] = field(default_factory=list)
    """Where it was read from the paths that draw it. A panel's caption is its own title among the others."""
    is_scripted: bool = False


Draft = TextDraft | TableDraft | FigureDraft


@dataclass
class Contents:
    drafts: list[Draft] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    is_laid_out: bool = False
    """Whether the reader has already found the headings and the captions, by their place and their type."""
    furniture: dict[int, list[str]] = field(default_factory=dict)
    """The running heads and footers, by page."""
    metadata: dict[str, str] = field(default_factory=dict)
    is_sheet: bool = False
    """Whether its tables are records that someone will sum, and not laid out for the eye."""
    stores_numbers: bool = False
    decimal_mark_is_open: bool = False
    """Whether the format itself suggests that the file may not write numbers as its language does."""


def leading_space(text: str) -> int:
    """In narrow spaces: an ideographic space is two."""
    return sum(2 if space in "\u3000\u2003\t" else 1 for space in text[: len(text) - len(text.lstrip())])
