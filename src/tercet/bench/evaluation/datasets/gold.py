"""The gold-set layout: questions.jsonl beside its documents. With placeholder pages, it is the CT2C layout."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict

from tercet import storage
from tercet.bench.evaluation import files
from tercet.bench.evaluation.datasets import placeholders
from tercet.bench.evaluation.datasets.answer_categories import category_of
from tercet.bench.evaluation.files import Text
from tercet.bench.evaluation.rows import UNANSWERABLE, UNKNOWN, Dataset, Row
from tercet.readers.fetch.source import is_url

QUESTIONS = "questions.jsonl"
FORMAT_VERSION = 1
MAX_LABEL = 60
"""Characters. Longer fields are notes, not labels to filter by."""

_IMAGE_ID = re.compile(r"img\d+")
_AsList = BeforeValidator(lambda value: value if isinstance(value, list) else [value])


class _Line(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    id: Text
    document: Text
    question: Text
    answers: Annotated[tuple[Text, ...], _AsList]
    keywords: Annotated[tuple[Text, ...], _AsList] = ()
    modality: Annotated[tuple[Literal["text", "table", "chart"], ...], _AsList] = ()
    scale: str = ""
    chart: str = ""
    base_id: str = ""
    question_language: str = ""
    document_language: str = ""
    choices: Any = None
    evidence: Any = None


def fits(path: Path) -> bool:
    """Tells whether the path has the gold-set layout."""
    return (path / QUESTIONS).is_file() if path.is_dir() else path.suffix.lower() in (".jsonl", ".ndjson")


def load(path: Path) -> Dataset:
    path = path / QUESTIONS if path.is_dir() else path
    folder = path.resolve().parent
    locate = cache(lambda name: _locate(name, folder))
    rows, has_pages = [], False
    for where, fields in files.objects_in(files.read_text(path), path):
        files.check_version(fields.pop("format_version", FORMAT_VERSION), FORMAT_VERSION, where)
        line = files.parsed(_Line, {key: value for key, value in fields.items() if value is not None}, where)
        document, sha256, images = locate(line.document)
        has_pages |= images is not None
        chart = line.chart or _cited_image(line.evidence)
        languages = _code(line.question_language), _code(line.document_language)
        rows.append(
            Row(
                **line.model_dump(include={"id", "question", "answers", "keywords", "modality", "scale", "base_id"}),
                document=document,
                document_sha256=sha256,
                is_choice=bool(line.choices),
                chart=_chart(chart, images, folder),
                pages=_pages(line),
                answer_category=_category(line.answers, languages),
                question_language=languages[0],
                document_language=languages[1],
                labels=_labels(line.model_extra or {}),
            )
        )
    name = folder.name if path.name == QUESTIONS else f"{folder.name}/{path.stem}"
    is_built = all("assigned_to" in row.labels and "checked_by" in row.labels for row in rows)
    return Dataset(name, "ct2c" if has_pages else "gold", storage.file_sha256(path), tuple(rows), is_built=is_built)


def _locate(name: str, folder: Path) -> tuple[str, str, dict[str, Path] | None]:
    """What a system is to read, its hash, and for a page with placeholders its images."""
    if is_url(name):
        return name, "", None
    path, images = folder / name.replace("\\", "/"), None
    if not path.is_file():
        return str(path), "", None
    if placeholders.index_of(path).is_file():
        path, images = placeholders.filled_in(path)
    return str(path), storage.file_sha256(path), images


def _pages(line: _Line) -> tuple[int, ...]:
    """Those that the row lists, or else those of its evidence."""
    given = (line.model_extra or {}).get("pages")
    if given is None and isinstance(line.evidence, list):
        given = [item.get("page") for item in line.evidence if isinstance(item, dict)]
    listed = given if isinstance(given, list) else [given]
    return tuple(sorted({page for page in listed if isinstance(page, int)})) if line.answers else ()


def _category(answers: tuple[str, ...], languages: tuple[str, ...]) -> str:
    known = tuple(code for code in dict.fromkeys(languages) if code != UNKNOWN)
    return category_of(answers[0], known) if answers and answers[0] != UNANSWERABLE else ""


def _cited_image(evidence: Any) -> str:
    """The one image that the evidence names by an id such as `img2.s0c3`."""
    items = evidence if isinstance(evidence, list) else []
    ids = (str(item.get("id") if isinstance(item, dict) else item) for item in items)
    images = {found[0] for each in ids if (found := _IMAGE_ID.match(each))}
    return images.pop() if len(images) == 1 else ""


def _chart(name: str, images: dict[str, Path] | None, folder: Path) -> str:
    if block := re.fullmatch(rf"({_IMAGE_ID.pattern})(?:-\d+)?", name):
        return block[1] if images is None else str(images.get(block[1], ""))
    return str(folder / name) if name else ""


def _code(language: str) -> str:
    return re.split("[-_]", language.strip().lower())[0] or UNKNOWN


def _labels(extra: dict[str, Any]) -> dict[str, str]:
    labels = {
        key: str(value).lower() if isinstance(value, bool) else str(value)
        for key, value in extra.items()
        if isinstance(value, str | int) and 0 < len(str(value)) <= MAX_LABEL
    }
    return ({"source": labels["subset"]} if "subset" in labels else {}) | labels
