"""MMLongBench-Doc as its authors publish it: data/samples.json beside data/documents/ (Ma et al. 2024)."""

from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict

from tercet import storage
from tercet.bench.evaluation import files
from tercet.bench.evaluation.metrics.mmlongbench import NOT_ANSWERABLE, AnswerFormat, items_of
from tercet.bench.evaluation.rows import Dataset, Row
from tercet.errors import ReadError

SAMPLES = "samples.json"
MODALITIES = {
    "Pure-text (Plain-text)": "text",
    "Generalized-text (Layout)": "text",
    "Table": "table",
    "Chart": "chart",
}
"""By the source of the evidence. A `Figure` is none of them."""


def _listed(value: Any) -> Any:
    return files.python_list(value) if isinstance(value, str) else value


class _Sample(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    doc_id: str
    doc_type: str = ""
    question: files.Text
    answer: files.Text
    evidence_pages: Annotated[tuple[int, ...], BeforeValidator(_listed)] = ()
    evidence_sources: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    answer_format: AnswerFormat


def fits(path: Path) -> bool:
    """Tells whether the path is the benchmark's folder, its `data` folder or its file of samples."""
    return files.data_file(path, SAMPLES) is not None


def load(path: Path) -> Dataset:
    file = files.data_file(path, SAMPLES) or path
    entries, hash_of = files.read_json(file), cache(files.sha256_if_there)
    if not isinstance(entries, list):
        raise ReadError(f"{file}: MMLongBench-Doc's samples are one JSON list; check the path")
    rows = []
    for index, fields in enumerate(entries):
        sample = files.parsed(_Sample, fields, f"{file}, entry {index + 1}")
        document = file.absolute().parent / "documents" / Path(sample.doc_id).name
        rows.append(_row(f"samples-{index}", sample, document, hash_of(document)))
    return Dataset("MMLongBench-Doc", "mmlongbench", storage.file_sha256(file), tuple(rows))


def _row(row_id: str, sample: _Sample, document: Path, sha256: str) -> Row:
    is_answerable = sample.answer.strip().casefold() != NOT_ANSWERABLE
    answer = " | ".join(items_of(sample.answer)) if sample.answer_format == "List" else sample.answer
    pages, sources = tuple(sorted(set(sample.evidence_pages))), tuple(dict.fromkeys(sample.evidence_sources))
    span = "unanswerable" if not is_answerable else "single-page" if len(pages) == 1 else "cross-page"
    modality = tuple(dict.fromkeys(MODALITIES[source] for source in sources if source in MODALITIES))
    return Row(
        id=row_id,
        question=sample.question,
        document=str(document),
        document_sha256=sha256,
        answers=(answer or sample.answer,) if is_answerable else (),
        answer_format=sample.answer_format,
        modality=modality if is_answerable else (),
        pages=pages if is_answerable else (),
        sources=sources,
        question_language="en",
        document_language="en",
        labels={"evidence": span, "document_type": sample.doc_type, "answer_format": sample.answer_format},
    )
