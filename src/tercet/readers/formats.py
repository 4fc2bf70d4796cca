"""Tells a file's format from its content, and hands it to that format's reader."""

import io
import re
from contextlib import nullcontext, suppress
from dataclasses import replace
from importlib import import_module
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from tercet import limits
from tercet.document import Document, Picture
from tercet.errors import ReadError
from tercet.pdfium_lock import PDFIUM_LOCK
from tercet.readers import size_limits
from tercet.readers.assemble import assemble, compacted
from tercet.readers.drafts import Contents
from tercet.readers.fetch.decode import decode_text
from tercet.readers.fetch.source import Source
from tercet.readers.images.drawings import is_svg
from tercet.readers.office.libreoffice import TARGETS, converted, is_metafile
from tercet.readers.text.csv import find_delimiter

SAMPLE = 200_000
"""Bytes from the start of a text file that tell its format."""
MIN_PAGE_TEXT = 100
"""Bytes."""
_SENTENCE_END = re.compile(r"[^\W\d]{3}[.!?](?: |$)|[。।۔]")
_IMAGE_SIGNATURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II[*+]\0|MM\0[*+]|BM....\0\0\0\0|....ftyp(?:avif|hei[cx]|mif1)",
    re.DOTALL,
)
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_OLE_STREAMS = {"WordDocument": "doc", "PowerPoint Document": "ppt", "Workbook": "xls", "Book": "xls"}
_OFFICE_PARTS = {"word/": "docx", "xl/workbook.bin": "xlsb", "xl/": "xlsx", "ppt/": "pptx"}
_OPEN_DOCUMENTS = {b"text": "odt", b"spreadsheet": "ods", b"presentation": "odp"}
_HTML_PAGE = re.compile(r"<!doctype html|<(?:html|head|body)[\s>]", re.IGNORECASE)
_HTML_TAG = re.compile(r"<(?:div|p|table|h[1-6]|article|section|span|img|meta|title)[\s>]", re.IGNORECASE)
_MARKDOWN = re.compile(r"^#{1,6} +[^,;\t\n]+$|!\[[^\]\n]*\]\(|^```|^<table", re.MULTILINE)
_PIPE_TABLE = re.compile(r"^ *\|? *:?-+:? *\|[-:| ]*-[-:| ]*$", re.MULTILINE)
_MHTML = re.compile(r"(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?content-type: *multipart/related", re.IGNORECASE)
READERS = {
    "pdf": "pdf.document", "html": "html.read", "mhtml": "html.mhtml", "markdown": "text.markdown",
    "text": "text.plain", "csv": "text.csv", "docx": "office.word.read", "pptx": "office.slides.read",
    "xlsx": "office.workbooks.xlsx", "xls": "office.workbooks.xls", "image": "images.bitmap", "svg": "images.svg",
}  # fmt: skip
"""For each format, the module whose `read` takes it. They load on first use."""
_LINKING = ("html", "markdown")
_SAVE_AS = "save it as PDF, DOCX, XLSX or HTML"


def read_contents(source: Source, name: str) -> Contents:
    """Runs the reader of the named format, after LibreOffice has converted the file where that is needed."""
    if name in TARGETS:
        source, name = converted(source, name), TARGETS[name]
    reader = import_module(f"tercet.readers.{READERS[name]}")
    with PDFIUM_LOCK if name == "pdf" else nullcontext():
        contents: Contents = reader.read(source)
    return contents


def read_source(source: Source) -> Document:
    size_limits.make_room_for_nesting()
    name = detect_format(source)
    if name == "json":
        return compacted(Document.from_json(decode_text(source.data)))
    try:
        document = assemble(read_contents(source, name), source.name, name)
        if name == "image" and _shows_a_page(document):
            from tercet.readers.images.bitmap import read_as_pages

            return assemble(read_as_pages(source), source.name, name)
        return document
    except RecursionError as error:
        raise limits.NESTING.refusal() from error


def _shows_a_page(document: Document) -> bool:
    """Whether a picture turned out to be a photograph or a screenshot of running text."""
    text = " ".join(block.text for block in document.blocks if isinstance(block, Picture))
    return len(text.encode()) > MIN_PAGE_TEXT and bool(_SENTENCE_END.search(text))


def packed(source: Source) -> Source:
    """With the images that it links to, so that another machine can read it. No image is read here."""
    if (name := detect_format(source)) in _LINKING:
        with suppress(RecursionError):  # Reading it will say so.
            read_contents(source, name)
    return replace(source, linked={}, is_packed=True)


def detect_format(source: Source) -> str:
    data = source.data
    if _IMAGE_SIGNATURE.match(data) or is_metafile(data):
        return "image"
    if data.startswith(b"PK\x03\x04"):
        return _archive_format(data)
    if re.search(rb"(?:^|\n|\xef\xbb\xbf)\s*%PDF-\d", data[:1024]):
        return "pdf"
    if data.startswith(_OLE_SIGNATURE):
        return _ole_format(data)
    if _MHTML.match(data[:4000].decode("utf-8-sig", "replace").lstrip()):
        return "mhtml"
    if data.startswith(b"{\\rtf"):
        return "rtf"
    if re.match(rb'\{\s*"format_version"', data):
        return "json"
    size_limits.check_text(data)
    if is_svg(data):
        return "svg"
    suffix = PurePosixPath(urlsplit(source.url).path if source.url else source.name).suffix.lower()
    return _text_format(decode_text(data, source.charset).lstrip(), suffix)


def _archive_format(data: bytes) -> str:
    archive = size_limits.checked_archive(data)
    for start, name in _OFFICE_PARTS.items():
        if any(part.startswith(start) for part in archive.namelist()):
            size_limits.check_office_file(archive)
            return name
    kind = re.search(rb"vnd\.oasis\.opendocument\.(text|spreadsheet|presentation)", data[:200])
    if not kind:
        raise ReadError(f"this kind of archive or Office file is not supported; unpack it, or {_SAVE_AS}")
    return _OPEN_DOCUMENTS[kind[1]]


def _ole_format(data: bytes) -> str:
    """By the streams at the top: a DOC may hold a workbook further down, and the other way round."""
    from xlrd.compdoc import CompDoc

    if "EncryptedPackage".encode("utf-16-le") in data:
        raise ReadError("it is protected by a password; save a copy without one")
    try:
        entries = CompDoc(data, logfile=io.StringIO()).dirlist
    except Exception as error:  # xlrd passes on whatever its unpacking raises.
        raise ReadError(size_limits.DAMAGED) from error
    streams = {entries[index].name for index in entries[0].children}
    if name := next((name for stream, name in _OLE_STREAMS.items() if stream in streams), None):
        return name
    raise ReadError(f"this kind of Office file is not supported; {_SAVE_AS}")


def _text_format(text: str, suffix: str) -> str:
    """The suffix only settles what the content leaves open."""
    if re.match(r'\{\s*"', text) and '"format_version"' in text:
        return "json"
    if text.startswith("<") and "urn:schemas-microsoft-com:office:spreadsheet" in text[:2000] and "<Workbook" in text:
        return "xml"
    text = text[:SAMPLE]
    if _HTML_PAGE.search(text[:4096]) and text.startswith("<"):
        return "html"
    if text.startswith("%!PS"):
        raise ReadError(f"PostScript is not supported; {_SAVE_AS}")
    if re.match(r'\{\s*"[^"\n]*"\s*:|\[\s*\{\s*"', text):
        raise ReadError("this JSON is no tercet document; save its data as CSV")
    if _PIPE_TABLE.search(text) and not text.startswith("<"):
        return "markdown"
    if _HTML_TAG.search(text) and suffix != ".md" and (text.startswith("<") or suffix in (".html", ".htm")):
        return "html"
    delimited = find_delimiter(text)
    if _MARKDOWN.search(text) and not (delimited and suffix in (".csv", ".tsv")):
        return "markdown"
    return "csv" if delimited else {".md": "markdown", ".csv": "csv", ".tsv": "csv"}.get(suffix, "text")
