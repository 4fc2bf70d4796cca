"""Answers a file of questions. A bad row or document fails its own rows, never the batch."""

import json
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from tercet import progress
from tercet.agents.answer import Answer
from tercet.agents.local import checked
from tercet.agents.threads import in_background
from tercet.document import Document
from tercet.errors import ReadError, TercetError, UsageError, describe
from tercet.library.engines import check_engine, engine_for, roles_of
from tercet.models.llm import Settings, Usage
from tercet.readers.encoding import decode_text
from tercet.readers.source import is_url, open_source

ROWS_A_SLOT = 2
"""With a model, so many rows are under way for each request that may be in flight."""

_ROW_SHAPE = 'write each row as {"id": …, "document": …, "question": …}'


@dataclass(frozen=True)
class Row:
    line: int
    id: Any
    document: str = ""
    question: str = ""
    problem: str = ""


@dataclass
class Totals:
    statuses: Counter[str] = field(default_factory=Counter)
    usage: Usage = field(default_factory=Usage)


def run_batch(
    questions: Path,
    output: Path,
    settings: Settings,
    read: Callable[[str], Document],
    on_failure: Callable[[str], None],
) -> Totals:
    """Write one row for each question, in order and as soon as it is answered."""
    check_engine(settings)
    rows = load_rows(questions)
    if output.exists() and output.samefile(questions):
        raise UsageError("the output would overwrite the questions; give -o another path")
    totals, stopped = Totals(), False
    output.parent.mkdir(parents=True, exist_ok=True)
    with output.open("w", encoding="utf-8", errors="backslashreplace") as file:
        for row, answer in zip(progress.track("Answering", rows), _answers(rows, settings, read), strict=True):
            if answer.status == "failed" and not (stopped and answer.is_fatal):
                on_failure(f"line {row.line}: {answer.reason}" + "; no more questions are sent" * answer.is_fatal)
            stopped |= answer.is_fatal
            print(json.dumps({"id": row.id, **answer.to_dict()}, ensure_ascii=False), file=file, flush=True)
            totals.statuses[answer.status] += 1
            totals.usage += answer.usage or Usage()
    return totals


def load_rows(path: Path) -> list[Row]:
    try:
        lines = decode_text(open_source(str(path)).data).split("\n")
    except ReadError as error:
        raise ReadError(f"{path}: {error}") from error
    return [_row(number, line, path.parent) for number, line in enumerate(lines, 1) if line.strip()]


def _row(number: int, line: str, folder: Path) -> Row:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError):
        return Row(number, None, problem=f"the row is not valid JSON; {_ROW_SHAPE}")
    if not isinstance(fields, dict):
        return Row(number, None, problem=f"the row is not an object; {_ROW_SHAPE}")
    for name in ("document", "question"):
        if not isinstance(fields.get(name), str) or (name == "document" and not fields[name].strip()):
            return Row(number, fields.get("id"), problem=f'the row has no text under "{name}"; {_ROW_SHAPE}')
    document = fields["document"] if is_url(fields["document"]) else str(folder / fields["document"])
    return Row(number, fields.get("id"), document, fields["question"])


def _answers(rows: Sequence[Row], settings: Settings, read: Callable[[str], Document]) -> Iterator[Answer]:
    """Documents are read here, one at a time. Questions that wait for a model do so side by side."""
    last_use = {row.document: row.line for row in rows}
    documents: dict[str, Document | Exception] = {}
    window = ROWS_A_SLOT * max((settings.model_for(role).concurrency for role in roles_of(settings)), default=0)
    under_way: deque[Future[Answer]] = deque()
    fatal: list[Answer] = []

    def answer(ask: Callable[[], Answer]) -> Answer:
        if fatal:
            return fatal[0].model_copy(update={"usage": Usage(), "seconds": 0.0})
        try:
            result = ask()
        except Exception as error:  # Even a fault of ours must not cost the other rows.
            return Answer(status="failed", reason=describe(error), engine=settings.engine)
        fatal.extend([result] * result.is_fatal)
        return result

    for row in rows:
        if not (row.problem or fatal or row.document in documents):
            documents[row.document] = _read_or_error(row.document, read)
        work = partial(answer, partial(_ask, row, documents.get(row.document), settings))
        if last_use[row.document] == row.line:
            documents.pop(row.document, None)
        if not window:
            yield work()
            continue
        under_way.append(in_background(work))
        while under_way and (len(under_way) >= window or under_way[0].done()):
            yield under_way.popleft().result()
    yield from (future.result() for future in under_way)


def _ask(row: Row, document: Document | Exception | None, settings: Settings) -> Answer:
    if row.problem or document is None:
        raise TercetError(row.problem)
    question = checked(row.question)
    if isinstance(document, Exception):
        raise document
    return engine_for([document], settings).answer(question)


def _read_or_error(name: str, read: Callable[[str], Document]) -> Document | Exception:
    try:
        return read(name)
    except Exception as error:
        return error
