"""What a library gives back."""

from typing import Literal

from tercet.agents.answer.model import Answer, Consulted, Evidence
from tercet.document import Value
from tercet.errors import UsageError
from tercet.facts.fact import Modality
from tercet.facts.roles import Role


class NotInLibrary(UsageError):
    """No document, value or correction has that id."""


class Entry(Value):
    """One document of a library."""

    id: str = ""
    """It outlasts a re-read, and a change of the file."""
    name: str = ""
    """The file's name, numbered if another entry has it. It is the `source` of the entry's `Document`."""
    origin: str = ""
    """The path or URL that it was added from; empty for an upload."""
    added: str = ""
    """When, in ISO 8601."""
    title: str
    place: str
    """Its subject: the place, company or organisation that it is about."""
    period: str
    """`2023`, `2024-M05` or `2023..2024`; empty, like the place, where the document does not say."""
    stated: tuple[Literal["subject", "period"], ...] = ()
    """Which of the two the user has set."""
    language: str
    format: str
    paragraphs: int
    tables: int
    charts: int
    corrections: int = 0
    warnings: tuple[str, ...] = ()
    reader: str = ""
    """A fingerprint of the code that read it."""

    def in_brief(self) -> Consulted:
        return Consulted(id=self.id, name=self.name, title=self.title, place=self.place, period=self.period)


class Addition(Value):
    """What became of one source."""

    source: str
    status: Literal["added", "updated", "unchanged", "skipped", "failed"]
    """`skipped`: a file in a folder that is no document, or is another document's image."""
    entry: Entry | None = None
    reason: str | None = None


class KeptQuestion(Value):
    """A question with the answer that it got."""

    id: str | None = None
    """None if it could not be kept."""
    question: str
    documents: tuple[str, ...]
    """The ids of those that it was put to; empty for the whole library."""
    asked: str
    """When, in ISO 8601."""
    answer: Answer
    is_outdated: bool = False
    """Whether a document that it draws on was corrected, changed or read again since."""


class Hit(Value):
    entry: Entry
    score: float
    """From 0 to 1: how much of the query the document matches."""
    passages: tuple[Evidence, ...]


class Correction(Value):
    id: str
    """Of the cell, mark or label: `table1.r2c3`, `img2.s0c4`, `img2.category4`."""
    text: str
    was: str
    """What was read. It is empty where the user added something."""
    labels: tuple[str, ...]
    """Its headers."""
    digest: str
    """Of the file that it was last used on."""
    in_use: bool = True
    """False if its value was not found after a re-read or a change of the file. The id then only names it."""


class Indicator(Value):
    name: str
    unit: str
    role: Role
    periods: tuple[str, ...]
    modality: Modality
    id: str
    """Of its first value."""
    title: str
    """The table, chart or section that it stands in."""


class Figure(Value):
    """One cell of a comparison."""

    value: float
    text: str
    unit: str
    evidence: Evidence
    confidence: float
    """The chance that the report's row, series or sentence is of the indicator."""
    flags: tuple[str, ...] = ()
    """A revision, or a change of unit, currency or basis."""


class Column(Value):
    indicator: str
    place: str
    """The subject of its reports."""
    unit: str
    figures: tuple[Figure | None, ...]
    """One for each period of the comparison."""

    @property
    def heading(self) -> str:
        return f"{self.indicator}, {self.place}" + f" ({self.unit})" * bool(self.unit)


class Candidate(Value):
    """The likeliest figure for a cell that was left empty, since it is not sure."""

    indicator: str
    place: str
    period: str
    figure: Figure


class Comparison(Value):
    periods: tuple[str, ...]
    """Those that have a figure: `2023`, `2024-M05`, or `2024-M04..M06` for a second quarter."""
    labels: tuple[str, ...] = ()
    """The same as a table shows them: `2024-Q2`."""
    columns: tuple[Column, ...]
    candidates: tuple[Candidate, ...] = ()
    notes: tuple[str, ...] = ()
