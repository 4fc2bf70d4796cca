"""Reads a document once. An entry holds for the same content, images, reading code and OCR models."""

import hashlib
import json
import logging
from functools import cache
from importlib import metadata
from pathlib import Path

from tercet import storage
from tercet.document import Document, Picture
from tercet.errors import ReadError
from tercet.readers.source import Source, open_source

READING_CODE = ("document", "language", "models", "readers", "vision")
NOT_READING_CODE = "models/llm"
READING_FILES = (".py", ".toml", ".onnx")
READING_LIBRARIES = ("rapidocr", "pypdfium2", "resvg-py", "tesserocr")

log = logging.getLogger("tercet")


def read_document(given: str | Source) -> Document:
    name = given if isinstance(given, str) else given.name
    try:
        source = open_source(given) if isinstance(given, str) else given
        key = hashlib.sha256(
            _fingerprint() + f"{Path(name).suffix.lower()} {source.charset}".encode(errors="replace") + source.data
        )
        entry = storage.home() / "cache" / "documents" / f"{key.hexdigest()}.jsonl"
        document = _load(entry, source) or _read_and_keep(source, entry)
    except ReadError as error:
        raise ReadError(f"{name}: {error}") from error
    return document.model_copy(update={"source": name})


def pack_document(name: str) -> Source:
    """For `Workers.map`: what `read_document` takes in place of the name, on a machine without our files."""
    from tercet.readers.formats import packed

    try:
        return packed(open_source(name))
    except ReadError as error:
        raise ReadError(f"{name}: {error}") from error


@cache
def _fingerprint() -> bytes:
    package = Path(__file__).parent.parent
    files = sorted(
        file
        for part in READING_CODE
        for file in (package / part).rglob("*")
        if file.suffix in READING_FILES and not file.is_relative_to(package / NOT_READING_CODE)
    )
    digest = hashlib.sha256(" ".join(map(_version, READING_LIBRARIES)).encode())
    for file in files:
        digest.update(file.read_bytes())
    return digest.digest()


def _version(library: str) -> str:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return "none"


def _load(entry: Path, source: Source) -> Document | None:
    """None if the entry is absent or damaged, or if an image that the document links to has changed."""
    try:
        head, _, body = entry.read_bytes().partition(b"\n")
        kept = json.loads(head)
        for reference in kept["linked"]:
            source.fetch_linked(reference)
        return Document.from_json(body) if source.linked == kept["linked"] else None
    except (OSError, ValueError, KeyError, TypeError, ReadError):
        return None


def _read_and_keep(source: Source, entry: Path) -> Document:
    from tercet.models.ocr import noting_lacks
    from tercet.readers.formats import read_source

    with noting_lacks() as lacks:
        try:
            document = read_source(source)
        except ReadError as error:
            raise ReadError("; ".join(lacks.values()) or str(error)) from error
    document = document.model_copy(update={"warnings": (*lacks.values(), *document.warnings)})
    unseen = any(isinstance(block, Picture) and block.id not in document.images for block in document.blocks)
    if not (lacks or unseen):
        head = json.dumps({"linked": source.linked})
        try:
            storage.write_atomically(entry, f"{head}\n{document.to_json()}".encode())
        except OSError as error:
            log.warning(
                "the cache in %s cannot be written (%s); set TERCET_HOME to another folder",
                storage.home(),
                error.strerror,
            )
    return document
