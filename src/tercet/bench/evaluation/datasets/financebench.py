"""FinanceBench as its authors publish it: data/financebench_open_source.jsonl, and pdfs/ (Islam et al. 2023)."""

import re
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from tercet import storage
from tercet.bench.evaluation import files
from tercet.bench.evaluation.rows import Dataset, Row

QUESTIONS = "financebench_open_source.jsonl"
ONE_NUMBER = "metrics-generated"
"""The kind of question whose answer is a number. The others' are sentences."""

_SCALE = re.compile(r"\bin (?:units of )?(?:USD |US\$ ?|\$ ?)?(thousand|million|billion)s?\b", re.IGNORECASE)


class _Evidence(BaseModel):
    doc_name: str | None = None
    evidence_page_num: int
    """Counted from 0."""


class _Line(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    financebench_id: files.Text
    doc_name: files.Text
    question: files.Text
    answer: files.Text
    question_type: str
    company: str | None = None
    question_reasoning: str | None = None
    evidence: tuple[_Evidence, ...] = ()


def fits(path: Path) -> bool:
    """Tells whether the path is the benchmark's folder, its `data` folder or its file of questions."""
    return files.data_file(path, QUESTIONS) is not None


def load(path: Path) -> Dataset:
    file = files.data_file(path, QUESTIONS) or path
    pdfs, hash_of = file.absolute().parent.resolve().parent / "pdfs", cache(files.sha256_if_there)
    rows = []
    for where, fields in files.objects_in(files.read_text(file), file):
        line = files.parsed(_Line, fields, where)
        document = pdfs / Path(f"{line.doc_name}.pdf").name
        rows.append(_row(line, document, hash_of(document)))
    return Dataset("FinanceBench", "financebench", storage.file_sha256(file), tuple(rows))


def _row(line: _Line, document: Path, sha256: str) -> Row:
    scale = _SCALE.search(line.question) if line.question_type == ONE_NUMBER and "%" not in line.answer else None
    pages = {each.evidence_page_num + 1 for each in line.evidence if each.doc_name in (None, line.doc_name)}
    labels = {"kind": line.question_type, "reasoning": line.question_reasoning, "company": line.company}
    return Row(
        id=line.financebench_id,
        question=line.question,
        document=str(document),
        document_sha256=sha256,
        answers=(line.answer,),
        scale=scale[1].lower() if scale else "",
        pages=tuple(sorted(pages)),
        question_language="en",
        document_language="en",
        labels={name: value for name, value in labels.items() if value},
    )
