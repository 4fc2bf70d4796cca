"""The routes that list, show, remove and correct the library's documents."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import BaseModel, ConfigDict, Field

from tercet.library.records import Correction, Entry, Indicator
from tercet.server.routes.context import Name, Server
from tercet.server.views import Listing, View, listing_of, view_of

MAX_LISTED = 500

router = APIRouter(prefix="/documents")

ValueId = Annotated[
    str, Path(description="The id of a cell, mark or label: `table1.r2c3`, `img2.s0c4`, `img2.category4`.")
]


class RightValue(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str = Field(description="A number keeps its unit unless it names another.")


class Identity(BaseModel):
    """A field that is left out stays as it is. An empty one goes back to what was found."""

    model_config = ConfigDict(extra="forbid")

    subject: str | None = Field(None, description="The company, place or organisation that the report is about.")
    period: str | None = Field(None, description="Such as `2023`, `Q2 2024` or `May 2024`.")


@router.get("", summary="List the documents")
def list_documents(
    server: Server, limit: Annotated[int, Query(ge=1, le=MAX_LISTED)] = 50, offset: Annotated[int, Query(ge=0)] = 0
) -> Listing:
    return listing_of(server.library, limit, offset)


@router.get("/{document}", summary="Get a document", response_model_exclude_none=True)
def get_document(server: Server, document: Name) -> View:
    return view_of(server.library, document)


@router.patch("/{document}", summary="Set a document's subject or period")
def identify_document(server: Server, document: Name, identity: Identity) -> Entry:
    return server.library.identify(document, subject=identity.subject, period=identity.period)


@router.delete("/{document}", summary="Remove a document")
def remove_document(server: Server, document: Name) -> Entry:
    return server.library.remove(document)[0]


@router.get("/{document}/outline", summary="List a document's indicators")
def get_outline(server: Server, document: Name) -> list[Indicator]:
    return server.library.outline(document)


@router.get("/{document}/corrections", summary="List a document's corrections")
def list_corrections(server: Server, document: Name) -> list[Correction]:
    return server.library.corrections(document)


@router.put("/{document}/corrections/{value}", summary="Correct or add a value or a label")
def correct(server: Server, document: Name, value: ValueId, right: RightValue) -> Correction:
    """Corrects a value. It is kept beside what was read, used in answers and downloads, and marked in evidence."""
    return server.library.correct(document, value, right.text)


@router.delete("/{document}/corrections/{value}", summary="Undo a correction")
def undo_correction(server: Server, document: Name, value: ValueId) -> Correction:
    return server.library.undo_correction(document, value)
