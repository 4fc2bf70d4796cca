import io
import json
import socket

import docx
import openpyxl
import pytest
from reportlab.pdfgen.canvas import Canvas

import tercet


def pdf(**options):
    buffer = io.BytesIO()
    canvas = Canvas(buffer, **options)
    canvas.drawString(72, 700, "Some text.")
    canvas.save()
    return buffer.getvalue()


def half_of(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()[: buffer.tell() // 2]


BAD_FILES = {
    "empty": (b"", "empty"),
    "cut PDF": (pdf()[:400], "cut short"),
    "encrypted PDF": (pdf(encrypt="secret"), "password"),
    "cut DOCX": (half_of(docx.Document()), "cut short"),
    "cut XLSX": (half_of(openpyxl.Workbook()), "cut short"),
    "encrypted Office file": (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
    "cut old Office file": (b"\xd0\xcf\x11\xe0" + bytes(100), "cut short"),
    "cut PNG": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "PNG or JPEG"),
    "binary": (bytes(range(256)) * 9, "not supported"),
    "open quotation": (b'a,b\nx,1\n"y,2\nz,3\n', "never closed"),
    "page without content": (b"<html><body></body></html>", "no text"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_named_with_its_cause_in_one_line(read, name):
    content, cause = BAD_FILES[name]
    with pytest.raises(tercet.ReadError, match=rf"^[^\n]*bad\.csv: [^\n]*{cause}[^\n]*$"):
        read(content, "bad.csv")


def test_an_unreachable_url_is_a_read_error(server):
    with pytest.raises(tercet.ReadError, match="404"):
        tercet.read(f"{server}/absent.html")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(tercet.ReadError, match="could not be fetched"):
            tercet.read(f"http://127.0.0.1:{closed.getsockname()[1]}/")


def test_a_damaged_image_in_a_document_is_a_warning_that_names_it(run, tmp_path, examples):
    (tmp_path / "cut.png").write_bytes((examples / "images/gdp-en.png").read_bytes()[:900])
    (tmp_path / "page.md").write_text("# Report\n\nThe harvest was 120 tonnes.\n\n![](cut.png)\n")
    done = run("ask", "How large was the harvest?", "page.md")
    assert (done.returncode, done.stdout.split("  ")[0]) == (0, "120 tonnes")
    assert done.stderr.startswith("warning: page.md: img1 (cut.png) could not be read")


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["ask", "How much?", "absent.pdf"], 1, "no such file"),
        (["ask", "absent.pdf"], 1, "no such file"),
        (["ask", "How much?", "."], 1, "folder"),
        (["ask", " ", "absent.pdf"], 2, "question is empty"),
        (["ask", "How much?"], 2, "no document"),
        (["batch", "absent.jsonl", "-o", "out.jsonl"], 1, "no such file"),
        (["extract", "absent.pdf", "--format", "xlsx"], 2, "-o DIR"),
    ],
)
def test_the_command_gives_one_line_and_the_exit_status(run, arguments, status, cause):
    done = run(*arguments)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (status, "") and cause in line


def test_a_failure_is_a_json_row_too(run):
    done = run("ask", "How much?", "absent.pdf", "--json")
    assert (done.returncode, json.loads(done.stdout)["status"]) == (1, "failed")
