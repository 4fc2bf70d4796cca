"""Each limit refuses with its name, and can be raised. `benchmarks/limits.py` measures how fast it refuses."""

import io
import os
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import docx
import openpyxl
import PIL.Image
import pytest
from reportlab.pdfgen.canvas import Canvas

import tercet
from tercet import limits

TABLE = "Crop,Tonnes\n" + "".join(f"Crop {number},{number}\n" for number in range(8))
FILLER = "<!--" + " " * 2**20 + "-->"


def saved(thing, *arguments):
    buffer = io.BytesIO()
    thing.save(buffer, *arguments)
    return buffer.getvalue()


def workbook():
    book = openpyxl.Workbook()
    for line in TABLE.splitlines():
        book.active.append(line.split(","))
    book.active.merge_cells("A12:D14")
    return saved(book)


def padded_docx():
    document = docx.Document()
    document.add_paragraph("Some text.")
    buffer = io.BytesIO(saved(document))
    with zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding.bin", bytes(2**21))
    return buffer.getvalue()


def pdf():
    canvas = Canvas(None)
    for words in ("One.", "Two."):
        canvas.drawString(72, 400, words)
        canvas.showPage()
    return canvas.getpdfdata()


CASES = {
    "bytes": (limits.FILE, 1, lambda: f"<html><p>Some text.</p>{FILLER}"),
    "text": (limits.TEXT, 1, lambda: f"<html><p>Other text.</p>{FILLER}"),
    "archive": (limits.UNPACKED, 1, padded_docx),
    "pages": (limits.PAGES, 1, pdf),
    "pixels": (limits.PIXELS, 1, lambda: saved(PIL.Image.effect_noise((1100, 1000), 80), "JPEG")),
    "CSV cells": (limits.CELLS, 9, lambda: TABLE),
    "XLSX cells": (limits.CELLS, 9, workbook),
    "HTML cells": (limits.CELLS, 9, lambda: "<table>" + "<tr><td>a<td>1" * 9),
    "Markdown cells": (limits.CELLS, 9, lambda: "|a|b|\n|-|-|\n" + "|c|1|\n" * 9),
    "XLSX span": (limits.SPAN, 9, lambda: workbook() + b"\0"),
    "HTML span": (limits.SPAN, 2, lambda: "<table><tr><td colspan=3>a" + "<tr><td>b<td>1<td>2" * 2),
    "blocks": (limits.NESTING, 20, lambda: "<div>" * 30 + "Some text."),
    "inline elements": (limits.NESTING, 20, lambda: "<html>" + "<span>" * 30 + "Some text."),
}


@pytest.mark.parametrize("case", CASES)
def test_a_limit_is_named_and_can_be_raised(read, monkeypatch, case):
    limit, low, make = CASES[case]
    content = make()
    monkeypatch.setenv(limit.variable, str(low))
    with pytest.raises(tercet.ReadError, match=rf"than {low} .*; .*, or raise {limit.variable}$"):
        read(content)
    monkeypatch.setenv(limit.variable, str(100 * low))
    assert read(content).blocks


def test_nesting_is_read_up_to_its_limit(read):
    assert read("<html>" + "<font>" * (limits.NESTING.default - 2) + "Deep down.").blocks[0].text == "Deep down."


def test_redirects_end_at_their_limit():
    class Loop(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(302)
            self.send_header("Location", "/")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Loop) as httpd:
        threading.Thread(target=httpd.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        with pytest.raises(tercet.ReadError, match=r"more than 20 times.*TERCET_MAX_REDIRECTS"):
            tercet.read(f"http://127.0.0.1:{httpd.server_port}/")
        httpd.shutdown()


def test_a_long_question_is_refused_until_the_limit_is_raised(read, monkeypatch):
    question, document = "What were the tonnes of Crop 7" + "?" * 1000, read(TABLE + "Rye,5\n")
    with pytest.raises(tercet.UsageError, match="TERCET_MAX_QUESTION"):
        tercet.ask(question, document)
    monkeypatch.setenv("TERCET_MAX_QUESTION", "2000")
    assert tercet.ask(question, document).status != "failed"


@pytest.mark.skipif(os.name != "posix", reason="it needs a shell script")
def test_a_converter_that_hangs_is_stopped(read, tmp_path, monkeypatch):
    (tmp_path / "office").write_text("#!/bin/sh\nsleep 60\n")
    (tmp_path / "office").chmod(0o755)
    monkeypatch.setenv("TERCET_LIBREOFFICE", str(tmp_path / "office"))
    monkeypatch.setenv("TERCET_MAX_CONVERSION_SECONDS", "1")
    with pytest.raises(tercet.ReadError, match="LibreOffice took more than 1 seconds"):
        read(r"{\rtf1 Slow.}")


def test_very_deep_inline_markup_is_refused_before_it_is_walked(read):
    with pytest.raises(tercet.ReadError, match="TERCET_MAX_NESTING"):
        read("<html>" + "<span>" * 100_000 + "Some text.")


def test_a_limit_that_is_no_number_is_wrong_usage(read, monkeypatch):
    monkeypatch.setenv("TERCET_MAX_FILE_MB", "lots")
    with pytest.raises(tercet.UsageError, match="TERCET_MAX_FILE_MB is “lots”"):
        read(TABLE)


def test_the_manual_states_every_limit():
    manual = (Path(__file__).parents[2] / "docs/limits.md").read_text("utf-8")
    stated = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    assert stated and all(f"| `{limit.variable}` | {limit.default:,} |" in manual for limit in stated)
