"""A benchmark's rows, and the part of a row that a system may see."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from tercet.document import Value
from tercet.errors import ReadError
from tercet.readers.fetch.source import is_url

UNANSWERABLE = "UNANSWERABLE"
LANGUAGES = (
    "en", "zh", "ja", "ko", "fr", "de", "es", "pt", "ru", "ar", "hi", "it",
    "nl", "pl", "tr", "vi", "id", "th", "sw", "fa", "ur", "bn", "ta", "te",
)  # fmt: skip
"""In MStructQA's reporting order."""
UNKNOWN = "und"
MODALITIES = ("text", "table", "chart")

Layout = Literal["gold", "ct2c", "mstructbench", "chartqa", "mmlongbench", "financebench"]


@dataclass(frozen=True)
class Task:
    """All that a system under test is given. It has no field that could hold an answer, its origin or an audit."""

    document: str
    question: str
    request: str = ""
    """The end of the question that only asks for the answer's language."""
    context: tuple[str, ...] = ()
    chart: str = ""
    """In the single-chart setting, the block that stands for the whole document."""


class Row(Value):
    id: str
    question: str
    request: str = ""
    context: tuple[str, ...] = ()
    document: str
    """An absolute path, or a URL."""
    document_sha256: str = ""
    answers: tuple[str, ...]
    """Any one is right. Empty where the document holds no answer."""
    keywords: tuple[str, ...] = ()
    scale: str = ""
    """A scale that the answers leave unsaid, such as `million`."""
    is_choice: bool = False
    answer_format: str = ""
    """MMLongBench-Doc's, which chooses the rule that scores the row."""
    answer_category: str = ""
    """CT2C-QA's, as told from the first answer."""
    modality: tuple[str, ...] = ()
    pages: tuple[int, ...] = ()
    """Those that hold the evidence, counted from 1."""
    sources: tuple[str, ...] = ()
    """Where a row can have several. A single one is the label `source`."""
    chart: str = ""
    """The chart that holds the answer: a block's id, or an image's path."""
    chart_alone: bool = False
    """Whether the system gets only the block that `chart` names."""
    base_id: str = ""
    """Shared by the translations of one question."""
    question_language: str = UNKNOWN
    document_language: str = UNKNOWN
    labels: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    """What rows are filtered and grouped by: `source`, `kind`, `visual_kind`, `audit` and the like."""

    @property
    def task(self) -> Task:
        return Task(self.document, self.question, self.request, self.context, self.chart if self.chart_alone else "")

    @property
    def base(self) -> str:
        return self.base_id or self.id

    @property
    def may_abstain(self) -> bool:
        return not self.answers or UNANSWERABLE in self.answers

    @property
    def configuration(self) -> str:
        return f"{self.document_language}/{self.question_language}"

    @property
    def setting(self) -> str:
        """Returns `lqa`, or `xqa-` and the question's language, or an empty string if a language is not known."""
        if UNKNOWN in (self.document_language, self.question_language):
            return ""
        return "lqa" if self.document_language == self.question_language else f"xqa-{self.question_language}"

    def values_of(self, field: str) -> tuple[str, ...]:
        """Returns the row's values of a field by which rows are filtered or grouped."""
        if field == "modality":
            return self.modality or (() if self.answers else ("none",))
        if field == "source" and self.sources:
            return self.sources
        own = {"language": self.document_language, "question_language": self.question_language}
        derived = {"answer_category": self.answer_category}
        value = own.get(field) or (self.setting if field == "setting" else self.labels.get(field, derived.get(field)))
        return (value,) if value and value != UNKNOWN else ()


@dataclass(frozen=True)
class Dataset:
    name: str
    layout: Layout
    sha256: str
    """Of the files that hold its questions and answers."""
    rows: tuple[Row, ...]
    revision: str = ""
    """The hub's commit."""
    is_built: bool = False
    """Whether `tercet build questions` made it."""


def check_documents(rows: Sequence[Row]) -> None:
    """Checks that the documents exist before a system is run, since a missing file would count against it."""
    if absent := list(dict.fromkeys(row.document for row in rows if not (row.document_sha256 or is_url(row.document)))):
        others = f", nor are {len(absent) - 1} other documents" if len(absent) > 1 else ""
        raise ReadError(f"{absent[0]} is not there{others}; a row's document is relative to the file of questions")
