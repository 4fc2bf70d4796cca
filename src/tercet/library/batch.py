"""Answers a file of questions. A bad row or document fails its own rows, never the batch."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tercet import progress
from tercet.agents.answer import Answer
from tercet.agents.local import checked
from tercet.document import Document
from tercet.errors import ReadError, TercetError, UsageError, describe
from tercet.library.engines import engine_for
from tercet.readers.encoding import decode_text
from tercet.readers.source import is_url, open_source

_ROW_SHAPE = 'write each row as {"id": …, "document": …, "question": …}'


@dataclass(frozen=True)
class Row:
    line: int
    id: Any
    document: str = ""
    question: str = ""
    problem: str = ""


def run_batch(
    questions: Path, output: Path, read: Callable[[str], Document], on_failure: Callable[[str], None]
) -> Counter[str]:
    """Write one row for each question, in order and as soon as it is answered. Returns the count of each status."""
    rows = load_rows(questions)
    if output.exists() and output.samefile(questions):
        raise UsageError("the output would overwrite the questions; give -o another path")
    last_use = {row.document: row.line for row in rows}
    documents: dict[str, Document | Exception] = {}
    statuses: Counter[str] = Counter()
    output.parent.mkdir(parents=True, exist_ok=True)
    with output.open("w", encoding="utf-8", errors="backslashreplace") as file:
        for row in progress.track("Answering", rows):
            answer = _answer(row, documents, read)
            if answer.status == "failed":
                on_failure(f"line {row.line}: {answer.reason}")
            print(json.dumps({"id": row.id, **answer.to_dict()}, ensure_ascii=False), file=file, flush=True)
            statuses[answer.status] += 1
            if last_use[row.document] == row.line:
                documents.pop(row.document, None)
    return statuses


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


def _answer(row: Row, documents: dict[str, Document | Exception], read: Callable[[str], Document]) -> Answer:
    try:
        if row.problem:
            raise TercetError(row.problem)
        question = checked(row.question)
        if row.document not in documents:
            documents[row.document] = _read_or_error(row.document, read)
        document = documents[row.document]
        if isinstance(document, Exception):
            raise document
        return engine_for([document]).answer(question)
    except Exception as error:  # Even a fault of ours must not cost the other rows.
        return Answer(status="failed", reason=describe(error))


def _read_or_error(name: str, read: Callable[[str], Document]) -> Document | Exception:
    try:
        return read(name)
    except Exception as error:
        return error
