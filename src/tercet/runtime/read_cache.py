"""Reads a document once. An entry holds for the same content, images, reading code and OCR models."""

import hashlib
import json
import logging
from pathlib import Path

from tercet import cache, progress, storage
from tercet.collector import collecting_rarely
from tercet.document import Document, Picture
from tercet.errors import ReadError
from tercet.fingerprint import fingerprint
from tercet.readers.fetch.source import Source, open_source

READING_CODE = ("document", "geometry", "language", "models", "readers", "tables", "vision")
READING_LIBRARIES = ("rapidocr", "pypdfium2", "resvg-py", "tesserocr")

log = logging.getLogger("tercet")


@collecting_rarely()
def read_document(given: str | Source) -> Document:
    name = given if isinstance(given, str) else given.name
    try:
        source = open_source(given) if isinstance(given, str) else given
        suffix = Path(source.name).suffix.lower()
        key = hashlib.sha256(f"{reader_version()} {suffix} {source.charset}".encode(errors="replace"))
        digest = hashlib.sha256(source.data).hexdigest()
        entry = f"{key.hexdigest()}.jsonl"
        with cache.derived_from([digest]):
            document = _load(entry, source) or _read_and_keep(source, entry)
    except ReadError as error:
        raise type(error)(f"{name}: {error}") from error
    return document.model_copy(update={"source": name, "sha256": digest})


def pack_document(given: str | Source) -> Source:
    """For `Workers.map`: what `read_document` takes in place of the name, on a machine without our files."""
    from tercet.readers.formats import packed

    try:
        return packed(open_source(given) if isinstance(given, str) else given)
    except ReadError as error:
        raise ReadError(f"{given if isinstance(given, str) else given.name}: {error}") from error


def reader_version() -> str:
    """Returns a fingerprint of the code, models and libraries that read documents."""
    return fingerprint(READING_CODE, READING_LIBRARIES).hex()[:16]


def _load(entry: str, source: Source) -> Document | None:
    """None if the entry is absent or damaged, or if an image that the document links to has changed."""
    try:
        head, _, body = (cache.load("documents", entry) or b"").partition(b"\n")
        kept = json.loads(head)
        if kept["sha256"] != hashlib.sha256(body).hexdigest():
            return None
        for reference in kept["linked"]:
            source.fetch_linked(reference)
        return Document.unpacked(body) if source.linked == kept["linked"] else None
    except (OSError, ValueError, KeyError, TypeError, ReadError):
        return None


def _read_and_keep(source: Source, entry: str) -> Document:
    from tercet.models.ocr import noting_lacks
    from tercet.readers.formats import read_source

    with progress.stage("Reading the document"), noting_lacks() as lacks:
        try:
            document = read_source(source)
        except ReadError as error:
            raise ReadError("; ".join(lacks.values()) or str(error)) from error
    document = document.model_copy(update={"warnings": (*lacks.values(), *document.warnings)})
    unseen = any(isinstance(block, Picture) and block.id not in document.images for block in document.blocks)
    if not (lacks or unseen):
        body = document.packed()
        head = json.dumps({"linked": source.linked, "sha256": hashlib.sha256(body).hexdigest()})
        try:
            cache.keep("documents", entry, f"{head}\n".encode() + body)
        except OSError as error:
            log.warning(
                "the cache in %s cannot be written (%s); set TERCET_HOME to another folder",
                storage.home(),
                error.strerror,
            )
    return document
