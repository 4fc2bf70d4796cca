"""The routes that serve a document's pictures, data and exports."""

import re
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Path, Query, Response

from tercet.document import Document
from tercet.errors import UsageError
from tercet.export.files import Format, files_of
from tercet.export.grids import to_csv, to_xlsx
from tercet.export.markdown_bundle import to_bundle
from tercet.export.overlay import overlay, png_of
from tercet.server.pdf_pages import LONGER_SIDE, MAX_LONGER_SIDE, page_picture, page_words
from tercet.server.routes.context import Name, Server
from tercet.server.text_layer import Word
from tercet.server.views import Data, block_with_data, data_of, image_of, to_tsv

MEDIA_TYPES = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "png": "image/png",
    "md": "text/markdown",
    "json": "application/json",
    "zip": "application/zip",
}
REVALIDATED = {"Cache-Control": "private, no-cache"}

router = APIRouter(prefix="/documents/{document}")

BlockId = Annotated[str, Path(description="Such as `table1` or `img2`.")]


def gives(*kinds: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {MEDIA_TYPES.get(kind, kind): {} for kind in kinds}}}


@router.get("/images/{block}", summary="Get an image", response_class=Response, responses=gives("png", "image/jpeg"))
def get_image(server: Server, document: Name, block: BlockId) -> Response:
    """Returns a block's image. The `image_box` of evidence is in this image's pixels."""
    image = image_of(server.library.document(document), block)
    return Response(image.data, headers=REVALIDATED, media_type=image.media_type)


@router.get("/pages/{page}", summary="Get a PDF's page", response_class=Response, responses=gives("png"))
def get_page(
    server: Server,
    document: Name,
    page: int,
    size: Annotated[int, Query(ge=100, le=MAX_LONGER_SIDE, description="Of the longer side, in pixels.")] = LONGER_SIDE,
) -> Response:
    """Returns a PDF's page as a PNG, counting from 1. The `box` of evidence is in the page's points."""
    picture = page_picture(server.library.original(document), page, size)
    return Response(picture, headers=REVALIDATED, media_type="image/png")


@router.get("/pages/{page}/words", summary="Get the words on a PDF's page", response_model_exclude_defaults=True)
def get_page_words(server: Server, document: Name, page: int) -> list[Word]:
    """Returns the words that can be seen on a page, each with its box. Those of a scan are the ones that were read."""
    return page_words(server.library.original(document), page, server.library.document(document))


@router.get(
    "/data/{block}",
    summary="Get a table's or chart's data",
    response_model=Data,
    responses=gives("csv", "tsv", "xlsx", "png"),
)
def get_data(
    server: Server, document: Name, block: BlockId, format: Literal["json", "csv", "tsv", "xlsx", "overlay"] = "json"
) -> Data | Response:
    """Returns a table's or chart's values, with corrections. `overlay` gives its image with the reading drawn on it."""
    read = server.library.document(document)
    found, stem = block_with_data(read, block), f"{_stem(read)}.{block}"
    match format:
        case "json":
            return data_of(found)
        case "overlay":
            return download(f"{stem}.overlay.png", png_of(overlay(image_of(read, block), [found])))
        case "xlsx":
            return download(f"{stem}.xlsx", to_xlsx([found]))
    return download(f"{stem}.{format}", to_csv(found) if format == "csv" else to_tsv(found))


@router.get(
    "/export", summary="Export a document", response_class=Response, responses=gives("json", "md", "xlsx", "zip")
)
def export_document(
    server: Server, document: Name, format: Literal["json", "markdown", "xlsx", "zip"] = "json"
) -> Response:
    """Downloads the main file that `tercet extract` writes, with the corrections.

    `zip` gives Markdown that has its tables in place, together with its images.
    """
    read = server.library.document(document)
    if format == "zip":
        return download(f"{_stem(read)}.zip", to_bundle(read, _stem(read)))
    for name, data in files_of(read, Format(format), _stem(read), with_overlays=False).items():
        return download(name, data)
    raise UsageError(f"{read.source} holds no table or chart; export it as json or markdown")


def _stem(document: Document) -> str:
    return PurePosixPath(document.source).stem


def download(name: str, data: bytes) -> Response:
    plain = re.sub(r"[^A-Za-z0-9.-]+", "_", name)
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"
    return Response(data, headers={"Content-Disposition": disposition}, media_type=MEDIA_TYPES[name.rpartition(".")[2]])
