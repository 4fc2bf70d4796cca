"""The routes that check a draft. A draft is never added to the library, nor kept."""

import multiprocessing
import posixpath
import threading

from fastapi import APIRouter, UploadFile
from pydantic import BaseModel, ConfigDict, Field

from tercet.document import Value
from tercet.errors import ReadError
from tercet.export.markdown_bundle import with_tables
from tercet.factcheck.draft.claims import read_text
from tercet.readers.fetch.source import Source
from tercet.readers.formats import read_source
from tercet.server.routes.context import Server
from tercet.server.views import Checked, checked_part

MAX_SECONDS = 180

router = APIRouter()
_reading = threading.Lock()


class Draft(BaseModel):
    model_config = ConfigDict(extra="forbid")

    draft: str = Field(description="The text, plain or Markdown. `POST /drafts` gives that of a file.")
    documents: list[str] = Field([], description="Ids or names in the library; by default, all.")
    offset: int = Field(0, ge=0, description="The first sentence to check: an earlier reply's `next_offset`.")
    limit: int | None = Field(None, ge=1, description="How many sentences to check; by default, all.")


class DraftText(Value):
    text: str


@router.post("/check", summary="Check a draft")
def check(server: Server, given: Draft) -> Checked:
    """Gives each sentence that has a figure its verdict, as `tercet check --json` does."""
    draft = read_text(given.draft)
    return checked_part(server.library, draft, given.documents, server.settings, given.offset, given.limit)


@router.post("/drafts", summary="Get a draft's text")
def read_draft(file: UploadFile) -> DraftText:
    """Reads a file in any format, and gives its text and tables as Markdown."""
    source = Source(posixpath.basename(file.filename or "draft"), file.file.read(), is_packed=True)
    # As with any upload, a file that crashes its reader must not take the server with it.
    with _reading, multiprocessing.get_context("spawn").Pool(1) as pool:
        try:
            return DraftText(text=with_tables(pool.apply_async(read_source, [source]).get(MAX_SECONDS)))
        except multiprocessing.TimeoutError as error:
            raise ReadError("the draft could not be read in time; paste its text") from error
