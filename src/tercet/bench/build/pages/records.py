"""What the stages hand each other, and where a build keeps it."""

import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import ValidationError

from tercet import storage
from tercet.bench.build.stages import Stage, digest
from tercet.document import Document, Value
from tercet.errors import TercetError
from tercet.facts.fact import Fact, Modality
from tercet.facts.from_document import facts_of
from tercet.models.llm import Usage

FORMAT_VERSION = 1
PROGRAMS = "programs"
"""Who wrote a question, where no model did."""
MODALITIES: tuple[Modality, ...] = ("text", "table", "chart")
ID_LENGTH = 12

Ruling = Literal["accept", "correct", "reject"]
AnswerType = Literal["number", "period", "name", "direction", "none"]


class Collected(Value):
    """A source as it was when it was collected. Its bytes are kept under their hash."""

    source: str
    sha256: str
    url: str | None = None
    """After redirects."""
    charset: str | None = None
    images: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    """The hash of each, by the address that the page gives."""
    lacking: dict[str, str] = {}  # noqa: RUF012
    """Why an image could not be had."""


class Page(Value):
    name: str
    source: str
    """Its URL, or its file's name without the folders, which are no part of a published set."""
    sha256: str
    reading_sha256: str
    title: str
    language: str
    tables: int
    chart_types: tuple[str, ...]
    """One for each chart."""
    warnings: tuple[str, ...]
    files: tuple[str, ...]


class Citation(Value):
    id: str
    modality: Modality
    text: str
    title: str = ""
    page: int | None = None


class Pair(Value):
    """A question and its answer."""

    page: str
    page_sha256: str
    language: str
    question: str
    answers: tuple[str, ...] = ()
    """Any one is right. Empty where the page holds no answer."""
    keywords: tuple[str, ...] = ()
    answer_type: AnswerType = "none"
    modality: tuple[Modality, ...] = ()
    """All that hold the answer; first the one that it was written from."""
    kind: str = "unanswerable"
    evidence: tuple[Citation, ...] = ()
    calculation: str = ""
    chart_type: str = ""
    written_by: str = PROGRAMS
    doubt: str = ""
    """Why it waits for a person."""

    @property
    def id(self) -> str:
        """Hashes the page, the question and the answer, so that a verdict never carries over to a changed question."""
        return f"q{digest([self.page_sha256, self.question, self.answers])[:ID_LENGTH]}"


class Batch(Value):
    pairs: tuple[Pair, ...]
    dropped: tuple[str, ...] = ()
    """Each question of a model that failed a check, and why."""
    doubted: dict[str, str] = {}  # noqa: RUF012
    """Why a table or chart was not asked about, by its page and id."""
    usage: Usage = Usage()


class Verdict(Value):
    ruling: Ruling
    checker: str = ""
    """A model's name, or a person's if they gave it."""
    question: str = ""
    answer: str = ""
    """The corrections."""
    note: str = ""
    usage: Usage = Usage()


class Stored(Value):
    format_version: int = FORMAT_VERSION


Kept = TypeVar("Kept", bound=Stored)

COLLECT, CONVERT, WRITE = Stage("collect", Collected), Stage("convert", Page), Stage("write", Batch)
CHECK = Stage("check", Verdict)


@dataclass(frozen=True)
class Folder:
    """A build's folder. Everything in it but `work` and `queue` is the set, ready to publish."""

    root: Path

    @property
    def work(self) -> Path:
        return self.root / "work"

    @property
    def pages(self) -> Path:
        return self.root / "pages"

    @property
    def queue(self) -> Path:
        return self.root / "review.xlsx"

    def copy_of(self, sha256: str) -> Path:
        return self.work / "sources" / sha256

    def reading_of(self, sha256: str) -> Path:
        return self.work / "documents" / f"{sha256}.json"

    def document(self, page: Page) -> Document:
        return _document(self.reading_of(page.reading_sha256))

    def facts(self, page: Page) -> list[Fact]:
        return _facts(self.reading_of(page.reading_sha256))

    def load(self, name: str, kind: type[Kept]) -> Kept | None:
        path = self.work / name
        if not path.is_file():
            return None
        try:
            fields = json.loads(path.read_bytes())
            if fields["format_version"] != FORMAT_VERSION:
                raise TercetError(
                    f"{path}: it has format {fields['format_version']}, not {FORMAT_VERSION}; upgrade tercet"
                )
            return kind.model_validate(fields)
        except (ValueError, KeyError, TypeError, ValidationError) as error:
            raise TercetError(f"{path}: it is damaged; restore it from a copy, or build into another folder") from error

    def save(self, name: str, record: Stored) -> None:
        storage.write_atomically(self.work / name, record.model_dump_json(indent=1).encode())


@lru_cache(maxsize=4)
def _document(path: Path) -> Document:
    if not path.is_file():
        raise TercetError(f"{path}: the page's reading is missing; run the stage 'convert' again")
    return Document.from_json(path.read_bytes())


@lru_cache(maxsize=4)
def _facts(path: Path) -> list[Fact]:
    return facts_of(_document(path))
