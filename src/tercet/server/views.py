"""A document and its parts, in the forms that the HTTP API and the MCP server give out."""

import csv
import io
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from tercet.document import Block, Chart, Document, Image, Quantity, Table, Value
from tercet.errors import ReadError
from tercet.export.caveats import caveats_of
from tercet.export.grids import grid_of, to_csv
from tercet.factcheck.draft.claims import claims_in
from tercet.factcheck.model import CheckedClaim
from tercet.library.library import Library
from tercet.library.records import Entry, NotInLibrary
from tercet.models.llm import Settings
from tercet.server.pdf_pages import Size, page_sizes

RIGHT_TO_LEFT = ("ar", "fa", "ur", "he")
_SIGNATURES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg"}


class Listing(Value):
    total: int
    documents: list[Entry] = Field(description="The latest added first.")


class View(Value):
    """A document as it was read, with its corrections in place."""

    entry: Entry
    direction: Literal["ltr", "rtl"]
    blocks: tuple[Block, ...]
    images: dict[str, Size] = Field(description="By the id of the block that each shows.")
    pages: list[Size] = Field(description="Empty unless it is a PDF.")


class Data(Value):
    """A table's or a chart's values."""

    id: str
    type: Literal["table", "chart"]
    title: str
    notes: tuple[str, ...]
    rows: list[list[str | float]] = Field(description="As in the CSV: the headers, if any, are the first row.")
    caveats: list[str] = Field(description="Each value that is measured, doubtful or corrected.")


def listing_of(library: Library, limit: int, offset: int) -> Listing:
    """Returns one page of the library's documents, newest first."""
    total = len(library)
    end = max(0, total - offset)
    return Listing(total=total, documents=library.entries(min(limit, end), max(0, end - limit))[::-1])


def view_of(library: Library, name: str) -> View:
    entry, document = library.entry(name), library.document(name)
    return View(
        entry=entry,
        direction="rtl" if document.language in RIGHT_TO_LEFT else "ltr",
        blocks=document.blocks,
        images={key: Size(width=image.width, height=image.height) for key, image in document.images.items()},
        pages=page_sizes(library.original(name)) if document.format == "pdf" else [],
    )


def block_with_data(document: Document, block: str) -> Table | Chart:
    """Finds a table or chart by its id, or raises an error that lists the ids."""
    blocks: dict[str, Table | Chart] = {each.id: each for each in document.blocks if isinstance(each, Table | Chart)}
    if block not in blocks:
        raise NotInLibrary(f"{document.source} has no table or chart “{block}”; it has {', '.join(blocks) or 'none'}")
    return blocks[block]


def image_of(document: Document, block: str) -> Image:
    """Returns a block's image, with its type taken from its bytes: a document that came as JSON can claim any type."""
    if (image := document.image_of(block)) is None:
        raise NotInLibrary(f"{document.source} has no image “{block}”; it has {', '.join(document.images) or 'none'}")
    for signature, media_type in _SIGNATURES.items():
        if image.data.startswith(signature):
            return image.model_copy(update={"media_type": media_type})
    raise ReadError(f"{block} is neither PNG nor JPEG; add the document again from its source")


def data_of(block: Table | Chart) -> Data:
    rows = [[each.value if isinstance(each, Quantity) else each for each in row] for row in grid_of(block)]
    return Data(
        id=block.id, type=block.type, title=block.title, notes=block.notes, rows=rows, caveats=caveats_of(block)
    )


def to_tsv(block: Table | Chart) -> bytes:
    """Writes a block as tab-separated text, for pasting into a spreadsheet."""
    buffer = io.StringIO()
    csv.writer(buffer, csv.excel_tab).writerows(csv.reader(io.StringIO(to_csv(block).decode("utf-8-sig"))))
    return buffer.getvalue().encode()


class Checked(Value):
    claims: list[CheckedClaim]
    total: int
    """How many claims the whole draft has."""
    next_offset: int | None


def checked_part(
    library: Library, draft: Document, documents: Sequence[str], settings: Settings, offset: int, limit: int | None
) -> Checked:
    """Checks `limit` of a draft's claims from `offset` on, or all the rest."""
    claims = claims_in(draft)
    end = offset + (limit or len(claims))
    checked = list(library.check_claims(draft, claims[offset:end], documents, settings))
    return Checked(claims=checked, total=len(claims), next_offset=end if end < len(claims) else None)
