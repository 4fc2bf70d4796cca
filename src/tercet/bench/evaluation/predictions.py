"""What a system said to a row, whether it ran here or elsewhere."""

import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from tercet.agents.answer.model import Answer, Evidence, Status
from tercet.agents.orchestration import WAKE_ABOVE
from tercet.bench.evaluation import answer_sheets, files
from tercet.bench.evaluation.rows import UNANSWERABLE
from tercet.document import Value
from tercet.errors import ReadError
from tercet.models.llm import Usage

EVIDENCE_KEPT = 12

_SHAPE = 'write each row as {"id": …, "answer": …}'
_TAKEN_AS_GIVEN = (
    "confidence", "withheld", "modality", "woken", "calculation", "pages", "retrieved_pages", "reason", "reply",
    "seconds",
)  # fmt: skip

log = logging.getLogger("tercet")


class Prediction(Value):
    id: str
    status: Status
    answer: str | None = None
    confidence: float | None = Field(default=None, ge=0, le=1)
    withheld: bool = False
    """Whether the user got this answer only as a guess. It is scored all the same."""
    modality: Literal["text", "table", "chart"] | None = None
    woken: tuple[str, ...] | None = None
    """The modalities that the allocator put above its threshold; None for a system without one."""
    calculation: str | None = None
    evidence: tuple[Evidence, ...] = ()
    pages: tuple[int, ...] = ()
    """Those that it cites."""
    retrieved_pages: tuple[int, ...] = ()
    """Those of the passages that it shows beside its answer."""
    reason: str | None = None
    reply: str | None = None
    """All that it said, where the answer or the abstention was taken out of more words."""
    replies: tuple[str, ...] = ()
    """The model's own words, under MStructQA's protocol. A second is the plain-text fallback."""
    seconds: float = 0.0
    usage: Usage = Usage()


def of_answer(row_id: str, answer: Answer, replies: Sequence[str] = ()) -> Prediction:
    """Turns one of tercet's answers into a prediction. A withheld guess becomes its answer."""
    is_guess = answer.guess is not None
    confidence = answer.guess_confidence if is_guess else answer.confidence
    allocation = answer.explanation.allocation if answer.explanation else ()
    woken = sorted({share.modality for share in allocation if share.probability > WAKE_ABOVE})
    return Prediction(
        id=row_id,
        status="answered" if is_guess else answer.status,
        answer=answer.guess if is_guess else answer.answer,
        confidence=None if answer.status == "failed" or answer.engine == "direct" else confidence,
        withheld=is_guess,
        modality=answer.modality,
        woken=tuple(woken) if allocation else None,
        calculation=answer.calculation,
        evidence=answer.evidence[:EVIDENCE_KEPT],
        pages=_sorted(each.page for each in answer.evidence),
        retrieved_pages=_sorted(each.page for each in answer.passages),
        reason=None if is_guess else answer.reason,
        replies=tuple(replies),
        seconds=answer.seconds,
        usage=answer.usage or Usage(),
    )


def of_text(row_id: str, text: str) -> Prediction:
    """Turns another system's bare text into a prediction. Empty text is a failure."""
    if not text.strip():
        return Prediction(id=row_id, status="failed", reason="the answer is empty")
    if text.strip().rstrip(".").upper() == UNANSWERABLE:
        return Prediction(id=row_id, status="unanswerable")
    return Prediction(id=row_id, status="answered", answer=text)


def load_predictions(path: Path, known: Collection[str], skip_unknown: bool = False) -> dict[str, Prediction]:
    """Loads the output of `tercet batch`, MStructQA's predictions, `{"id", "answer"}` lines, or an answer sheet."""
    predictions, skipped = dict[str, Prediction](), 0
    for where, fields in _records(path):
        row_id = str(fields.get("id") if fields.get("id") is not None else "")
        if row_id not in known and skip_unknown:
            skipped += 1
            continue
        if row_id not in known:
            problem = f"the dataset has no row “{row_id}”" if row_id else "it has no id"
            raise ReadError(f"{where}: {problem}; use the ids that `tercet eval export` writes for this dataset")
        if row_id in predictions:
            raise ReadError(f"{where}: “{row_id}” is there twice; keep one answer for each id")
        predictions[row_id] = of_record(row_id, fields, where)
    if not predictions:
        raise ReadError(f"{path}: it holds no answers to this dataset; check the path")
    if skipped:
        log.warning("%s: %d answers have no row in the dataset, and are skipped", path, skipped)
    return predictions


def _records(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    if path.suffix.lower() in answer_sheets.SUFFIXES:
        return answer_sheets.read_sheet(path)
    return files.objects_in(files.read_text(path), path)


def of_record(row_id: str, fields: dict[str, Any], where: str) -> Prediction:
    """Turns one record of another system into a prediction. `where` names the record in messages."""
    if fields.get("status") == "unanswerable" and fields.get("guess") not in (None, ""):
        guessed = {"answer": fields["guess"], "confidence": fields.get("guess_confidence"), "reason": None}
        fields = fields | guessed | {"status": "answered", "withheld": True}
    status = fields.get("status")
    if status not in (None, "answered", "completed", "unanswerable", "failed"):
        raise ReadError(f"{where}: the status “{status}” is unknown; write answered, unanswerable or failed")
    if status in ("unanswerable", "failed"):
        bare = Prediction(id=row_id, status=status)
    elif "answer" in fields or "prediction" in fields:
        bare = of_text(row_id, _text(fields.get("prediction", fields.get("answer")), where))
    else:
        raise ReadError(f"{where}: it has no answer; {_SHAPE}")
    more: dict[str, Any] = {
        "pages": _pages_of(fields.get("evidence")),
        "retrieved_pages": _pages_of(fields.get("passages")),
    }
    more |= {name: fields[name] for name in _TAKEN_AS_GIVEN if fields.get(name) is not None}
    if isinstance(fields.get("evidence"), list):
        more["evidence"] = [each for each in fields["evidence"][:EVIDENCE_KEPT] if _is_evidence(each)]
    if isinstance(usage := fields.get("usage"), dict):
        more["usage"] = {name: count for name, count in usage.items() if isinstance(count, int)}
    return files.parsed(Prediction, bare.model_dump() | more, where)


def _text(answer: Any, where: str) -> str:
    if isinstance(answer, dict):
        raise ReadError(f"{where}: the answer is an object; give it as text")
    if isinstance(answer, list | tuple):
        return " | ".join(_text(item, where) for item in answer)
    return "" if answer is None else str(answer)


def _pages_of(items: Any) -> tuple[int, ...]:
    return _sorted(item.get("page") for item in items if isinstance(item, dict)) if isinstance(items, list) else ()


def _sorted(pages: Iterable[object]) -> tuple[int, ...]:
    return tuple(sorted({page for page in pages if isinstance(page, int)}))


def _is_evidence(item: Any) -> bool:
    return isinstance(item, dict) and {"id", "modality", "document", "text"} <= item.keys()
