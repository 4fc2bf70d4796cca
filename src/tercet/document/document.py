"""The `Document` that a file is read into, and its versioned JSON."""

import hashlib
import json
from calendar import month_name
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Annotated, NamedTuple, cast

from pydantic import Field, TypeAdapter, ValidationError

from tercet.document.blocks import Heading, Paragraph
from tercet.document.cell import Cell
from tercet.document.chart import Chart, Picture
from tercet.document.checks import invalid_fields
from tercet.document.columns import CellColumns
from tercet.document.display import document_html
from tercet.document.table import Table
from tercet.document.values import Image, Period, Value
from tercet.errors import ReadError

FORMAT_VERSION = 1

Block = Annotated[Heading | Paragraph | Table | Chart | Picture, Field(discriminator="type")]


class Report(Value):
    """One report of a file. Its period is what "this year" means in its blocks."""

    title: str = ""
    period: Period | None = None
    subject: str | None = None
    """The place, company or body that it is about, as printed. Empty if it names none; None if none was sought."""
    fiscal_year_end: int | None = Field(default=None, ge=1, le=12)
    """The last month of its fiscal year, from 1 to 12, where it states one."""

    @property
    def about(self) -> str:
        """Its subject, period and fiscal year in one line."""
        year_end = self.fiscal_year_end and f"fiscal year ends in {month_name[self.fiscal_year_end]}"
        return " · ".join(str(part) for part in (self.subject, self.period, year_end) if part)


class Content(NamedTuple):
    """Identifies what a document holds, wherever it was read from."""

    digest: str
    size: int
    """Of its packed form, in bytes."""

    @classmethod
    def of(cls, packed: bytes) -> "Content":
        own = memoryview(packed)[packed.find(b',"format":') :]
        return cls(hashlib.sha256(own).hexdigest(), len(own))


class Document(Value):
    format_version: int = FORMAT_VERSION
    source: str
    """The path or URL that it was read from."""
    sha256: str | None = None
    """Of that file's bytes. What is cached about the document is filed under it."""
    format: str
    language: str = "und"
    decimal_mark: str = "."
    reports: tuple[Report, ...] = (Report(),)
    warnings: tuple[str, ...] = ()
    """What could not be read, and why."""
    blocks: tuple[Block, ...] = ()
    """In reading order."""
    images: dict[str, Image] = {}  # noqa: RUF012 (pydantic copies defaults)
    """The picture behind a block, by the block's id."""

    @property
    def title(self) -> str:
        return self.reports[0].title

    @property
    def tables(self) -> tuple[Table, ...]:
        return tuple(block for block in self.blocks if isinstance(block, Table))

    @property
    def charts(self) -> tuple[Chart, ...]:
        return tuple(block for block in self.blocks if isinstance(block, Chart))

    def image_of(self, block_id: str) -> Image | None:
        """Returns the image that a block was read from. The panels of one image, `img2` and `img2-2`, share it."""
        return self.images.get(block_id.partition("-")[0])

    def _repr_html_(self) -> str:
        return document_html(self)

    def to_json(self) -> str:
        return self.model_dump_json(exclude_none=True)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Document":
        return _checked(_parsed(text))

    def packed(self) -> bytes:
        """Returns what the cache and the library keep: the JSON, and on a second line the long tables' columns."""
        columns = {table.id: table.cells for table in self.tables if isinstance(table.cells, CellColumns)}
        if not columns:
            return self.to_json().encode()
        head = self._with_cells(dict.fromkeys(columns, ())).to_json().encode()
        return head + b"\n" + _columns_format().dump_json(columns)

    @classmethod
    def unpacked(cls, data: bytes) -> "Document":
        head, _, rest = data.partition(b"\n")
        try:
            columns = _columns_format().validate_json(rest) if rest else {}
        except ValidationError as error:
            raise _damaged(error) from error
        document = _checked(_parsed(head)._with_cells(columns))
        vars(document)["_content"] = document._held(), Content.of(data)
        return document

    @property
    def content(self) -> Content:
        """Returns the digest and size of all but its source. A copy inherits them, unless it holds something else."""
        held, content = vars(self).get("_content", (None, None))
        if content is None or held != self._held():
            # A path may hold bytes that are no text, which JSON refuses.
            content = Content.of(self.model_copy(update={"source": ""}).packed())
            vars(self)["_content"] = self._held(), content
        return cast(Content, content)

    def _held(self) -> list[object]:
        return [getattr(self, name) for name in Document.model_fields if name not in ("source", "sha256")]

    def _with_cells(self, cells: Mapping[str, Sequence[Cell]]) -> "Document":
        blocks = (b.with_cells(cells[b.id]) if isinstance(b, Table) and b.id in cells else b for b in self.blocks)
        return self.model_copy(update={"blocks": tuple(blocks)})


@cache
def _columns_format() -> TypeAdapter[dict[str, CellColumns]]:
    return TypeAdapter(dict[str, CellColumns])


def _parsed(text: str | bytes) -> Document:
    try:
        document = Document.model_validate_json(text)
    except ValidationError as error:
        _check_version(text)
        raise _damaged(error) from error
    if document.format_version != FORMAT_VERSION or "format_version" not in document.model_fields_set:
        _check_version(text)
    return document


def _check_version(text: str | bytes) -> None:
    try:
        version = json.loads(text)["format_version"]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise ReadError("this is not a tercet document; make one with `tercet extract --format json`") from error
    if version != FORMAT_VERSION:
        raise ReadError(f"the document has format version {version}, not {FORMAT_VERSION}; upgrade tercet")


def _checked(document: Document) -> Document:
    if (field := next(invalid_fields(document), None)) is not None:
        raise _damaged(field)
    return document


def _damaged(where: ValidationError | str) -> ReadError:
    field = where if isinstance(where, str) else ".".join(map(str, where.errors()[0]["loc"]))
    return ReadError(f"the document is damaged at `{field}`; extract it again from its source")
