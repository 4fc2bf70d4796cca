"""The `Answer` that a question gets back, and its parts."""

from typing import Any, Literal

from tercet.agents.answer.display import answer_html
from tercet.document import Box, Reading, Value
from tercet.facts.fact import Modality
from tercet.models.llm.messages import FATAL, Cause, Usage
from tercet.models.llm.settings import EngineName

Status = Literal["answered", "unanswerable", "failed"]


class Evidence(Value):
    """A sentence, cell or mark that an answer rests on."""

    id: str
    modality: Modality
    document: str
    text: str
    span: tuple[int, int] | None = None
    """In a sentence: where the number or the quoted words begin and end in `text`. They decide the page and the box."""
    page: int | None = None
    box: Box | None = None
    """On the page, in points from the top left; for a file that is one image, in its pixels."""
    anchor: str | None = None
    """The place in a file without pages: `line 12`, `Sheet1!B7`."""
    image_box: Box | None = None
    """For a mark, or a cell of a pictured table: its pixels in the block's image."""
    title: str = ""
    """The table's or figure's caption, or the sentence's section."""
    mark: str = ""
    """Which sentence, cell or mark it is, in words: `bar 2019`."""
    context: str = ""
    """The clause, row or series around it."""
    reading: Reading | Literal["model"] = "printed"
    """`model`: a vision model read it from the image, and nothing checked it."""
    gloss: str | None = None
    """Where the document is in another language than the question: its title and text, word for word.
    What could not be translated stands in ⟦brackets⟧."""
    entry: str | None = None
    """In a library: the id of its document."""
    corrected_from: str | None = None
    """Where the user corrected the value: what was read."""


class Passage(Value):
    """A few sentences, or rows or marks with their headers, in which the answer may stand."""

    id: str
    document: str
    modality: Modality
    text: str
    title: str = ""
    """The table's or figure's caption."""
    page: int | None = None
    box: Box | None = None
    anchor: str | None = None
    entry: str | None = None
    """In a library: the id of its document."""


class SeriesValue(Value):
    label: str
    value: float
    unit: str | None = None


class Consulted(Value):
    """A document of a library."""

    id: str
    name: str
    title: str
    place: str
    period: str


class Allocation(Value):
    """The allocator's probability that the answer stands in a document's text, or in one table or chart."""

    document: str
    source: str
    """`text`, or the block's id."""
    modality: Modality
    title: str
    probability: float


class Opinion(Value):
    """What one expert found."""

    modality: Modality
    woken: Literal["by the allocator", "because no expert was confident"]
    answer: str | None
    confidence: float
    calculation: str = ""


class Alternative(Value):
    answer: str | None
    """None for "not in this document"."""
    probability: float


class Explanation(Value):
    """How the agents came to the answer."""

    allocation: tuple[Allocation, ...]
    experts: tuple[Opinion, ...]
    decision: tuple[Alternative, ...]


class Answer(Value):
    status: Status
    answer: str | None = None
    value: float | None = None
    unit: str | None = None
    series: tuple[SeriesValue, ...] | None = None
    """Where the answer is several values: each with its label, in order."""
    approximate: bool = False
    """Whether the number rests on a value that was measured on a chart."""
    caveats: tuple[str, ...] = ()
    modality: Modality | None = None
    confidence: float = 0.0
    calculation: str | None = None
    evidence: tuple[Evidence, ...] = ()
    passages: tuple[Passage, ...] = ()
    """Up to five, best first, also where there is no answer."""
    guess: str | None = None
    """The likeliest answer, where it was withheld for its low confidence."""
    guess_confidence: float | None = None
    """The chance that the guess is right."""
    alternatives: tuple[Alternative, ...] = ()
    """Close runners-up."""
    reason: str | None = None
    seconds: float = 0.0
    engine: EngineName = "local"
    """The one that gave the answer."""
    usage: Usage | None = None
    """None where no model is set."""
    cause: Cause | None = None
    """Where a model failed: how."""
    understood_as: str | None = None
    """For a follow-up: the whole question that it was taken to mean."""
    documents: tuple[Consulted, ...] = ()
    """In a library: those that the answer comes from."""
    other_documents: tuple[Consulted, ...] = ()
    """In a library: those that the question may mean as well."""
    explanation: Explanation | None = None

    def to_dict(self, explain: bool = False) -> dict[str, Any]:
        """Returns the row that `ask --json` and `batch` write."""
        return self.model_dump(mode="json", exclude=None if explain else {"explanation"})

    def __str__(self) -> str:
        return self.answer if self.answer is not None else f"{self.status}: {self.reason}"

    def _repr_html_(self) -> str:
        return answer_html(self)


class Exchange(Value):
    """The short memory: a conversation's latest question and its answer."""

    question: str
    answer: str | None


def is_fatal(answer: Answer) -> bool:
    """Tells whether the answer failed as every further question would, as with a wrong key, no quota or no server."""
    return answer.cause in FATAL
