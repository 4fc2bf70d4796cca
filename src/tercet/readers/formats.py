"""Tells a file's format from its content, and hands it to that format's reader."""

import io
import re
import zipfile
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from tercet.document import Document
from tercet.errors import ReadError
from tercet.readers.assemble import assemble
from tercet.readers.csv import find_delimiter
from tercet.readers.encoding import decode_text
from tercet.readers.figures import is_svg
from tercet.readers.source import Source

_IMAGE_SIGNATURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP", re.DOTALL)
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_OFFICE_PARTS = {"word/": "docx", "xl/": "xlsx", "ppt/": "pptx"}
_HTML_PAGE = re.compile(r"<!doctype html|<(?:html|head|body)[\s>]", re.IGNORECASE)
_HTML_TAG = re.compile(r"<(?:div|p|table|h[1-6]|article|section|span|img|meta|title)[\s>]", re.IGNORECASE)
_MARKDOWN = re.compile(r"^#{1,6} +[^,;\t\n]+$|^ *\|? *:?-{2,}:? *\|[-:| ]*$|!\[[^\]\n]*\]\(|^```|^<table", re.MULTILINE)
_OTHER_TEXT = {"{\\rtf": "RTF", "mime-version:": "MHTML", "%!ps": "PostScript"}
_LINKING = ("html", "markdown")
_SAVE_AS = "save it as PDF, DOCX, XLSX or HTML"


def read_source(source: Source) -> Document:
    name = detect_format(source)
    if name == "json":
        return Document.from_json(source.data)
    try:
        return assemble(import_module(f"tercet.readers.{name}").read(source), source.name, name)
    except RecursionError as error:
        raise ReadError(f"its markup is nested too deeply; {_SAVE_AS}") from error


def packed(source: Source) -> Source:
    """With the images that it links to, so that another machine can read it. No image is read here."""
    if (name := detect_format(source)) in _LINKING:
        with suppress(RecursionError):  # Reading it will say so.
            import_module(f"tercet.readers.{name}").read(source)
    return replace(source, linked={}, is_packed=True)


def detect_format(source: Source) -> str:
    data = source.data
    if b"%PDF-" in data[:1024]:
        return "pdf"
    if _IMAGE_SIGNATURE.match(data):
        return "image"
    if is_svg(data):
        return "svg"
    if data.startswith(b"PK\x03\x04"):
        return _office_format(data)
    if data.startswith(_OLE_SIGNATURE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise ReadError("it is protected by a password; save a copy without one")
        raise ReadError(f"old Office files (DOC, XLS, PPT) are not supported; {_SAVE_AS}")
    suffix = PurePosixPath(urlsplit(source.url).path if source.url else source.name).suffix.lower()
    return _text_format(decode_text(data, source.charset).lstrip(), suffix)


def _office_format(data: bytes) -> str:
    try:
        names = zipfile.ZipFile(io.BytesIO(data)).namelist()
    except zipfile.BadZipFile as error:
        raise ReadError("the file is damaged or cut short; save or download it again") from error
    for folder, name in _OFFICE_PARTS.items():
        if any(part.startswith(folder) for part in names):
            return name
    raise ReadError(f"this kind of archive or Office file is not supported; unpack it, or {_SAVE_AS}")


def _text_format(text: str, suffix: str) -> str:
    """The suffix only settles what the content leaves open."""
    if re.match(r'\{\s*"format_version"', text):
        return "json"
    if _HTML_PAGE.search(text[:4096]) and text.startswith("<"):
        return "html"
    for mark, name in _OTHER_TEXT.items():
        if mark in text[:300].lower():
            raise ReadError(f"{name} is not supported; {_SAVE_AS}")
    if text.startswith("<") and _HTML_TAG.search(text) and suffix != ".md":
        return "html"
    if suffix not in (".csv", ".tsv") and (_MARKDOWN.search(text) or (suffix == ".md" and not find_delimiter(text))):
        return "markdown"
    return "csv" if find_delimiter(text) or suffix in (".csv", ".tsv") else "text"
