"""How fast a file past a limit is refused, and how reading grows with pages and rows.

    python -m benchmarks.limits [refusals] [growth] [--only TEXT]

Each file is made in a temporary folder and read by `tercet extract` in a process of its own, with an empty cache.
It needs the `dev` extra and a POSIX system, and takes about three minutes.
"""

import argparse
import io
import os
import struct
import tempfile
import time
import zipfile
import zlib
from pathlib import Path

import openpyxl
from reportlab.pdfgen.canvas import Canvas

from benchmarks.interfaces import TERCET, whole_process
from tercet import limits

HEADER = ["Site", "Region", "Staff", "Sales", "Margin"]
LINES_A_PAGE = 30


def records(count):
    rows = ([f"Site {at}", f"Region {at % 7}", at % 91, at * 37 % 9973 / 10, at % 53 / 10] for at in range(count))
    return [HEADER, *rows]


def lined(count, start, between, end, head=""):
    lines = [start + between.join(map(str, row)) + end for row in records(count)]
    return "\n".join([lines[0] + head, *lines[1:]]).encode()


def xlsx(count):
    book, buffer = openpyxl.Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    for row in records(count):
        sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def pdf(pages, prose_lines):
    """Without prose, all pages hold one table."""
    canvas, rows = Canvas(None), iter(records(pages * LINES_A_PAGE)[1:])
    for page in range(pages):
        for line in range(prose_lines):
            canvas.drawString(
                50,
                720 - 15 * line,
                f"In district {page} the mills ground {line + 5} tonnes of wheat, as they had planned.",
            )
        top = 700 - 15 * prose_lines
        for line, row in enumerate([HEADER, *(next(rows) for _ in range(LINES_A_PAGE - prose_lines))]):
            canvas.line(45, top - 18 * line - 5, 530, top - 18 * line - 5)
            for column, value in enumerate(row):
                canvas.drawString(50 + 100 * column, top - 18 * line, str(value))
        canvas.showPage()
    return canvas.getpdfdata()


def blank_pdf(pages):
    canvas = Canvas(None)
    for _ in range(pages):
        canvas.showPage()
    return canvas.getpdfdata()


def archive(member, piece, times):
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed,
        packed.open(member, "w") as file,
    ):
        for _ in range(times):
            file.write(piece)
    return buffer.getvalue()


def png(side):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    head = b"IHDR" + struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(head)
        + chunk(b"IDAT" + zlib.compress(bytes(side * (side // 8 + 2)), 1))
        + chunk(b"IEND")
    )


CELLS, SHEET = limits.CELLS.default, "xl/worksheets/sheet1.xml"
REFUSALS = {
    "bytes": lambda: bytes(limits.FILE.most + 1),
    "text": lambda: b"Some words.\n" * (limits.FILE.most // 13),
    "unpacked DOCX": lambda: archive("word/document.xml", bytes(limits.MEGABYTE), limits.UNPACKED.default + 1),
    "PDF pages": lambda: blank_pdf(limits.PAGES.default + 1),
    "pixels": lambda: png(13_000),
    "CSV cells": lambda: b"Site 1,Region 2,31,204.5,1.5\n" * (limits.LIST_CELLS.default // 4),
    "HTML cells": lambda: b"<html><table>" + b"<tr><td>Site 1</td><td>204.5</td></tr>" * (CELLS // 2 + 1),
    "Markdown cells": lambda: b"|a|b|\n|-|-|\n" + b"|Site 1|204.5|\n" * (CELLS // 2 + 1),
    "XLSX cells": lambda: archive(SHEET, b'<row><c r="A1"><v>204.5</v></c></row>' * 1000, CELLS // 1000 + 1),
    "XLSX span": lambda: archive(SHEET, b'<mergeCell ref="A1:XFD1048576"/>', 1),
    "nested blocks": lambda: b"<html>" + b"<div>" * 1_000_000,
    "nested inline elements": lambda: b"<html>" + b"<span>" * 100_000 + b"Some words.",
}
GROWTH = {
    "PDF report, pages": ((20, 200), lambda pages: pdf(pages, 12)),
    "PDF of one table, pages": ((20, 200), lambda pages: pdf(pages, 0)),
    "CSV, rows": ((5000, 50_000), lambda rows: lined(rows, "", ",", "")),
    "XLSX, rows": ((2000, 20_000), xlsx),
    "HTML, rows": ((2000, 20_000), lambda rows: b"<html><table>" + lined(rows, "<tr><td>", "<td>", "")),
}


def measure(name, data):
    """Prints wall seconds, CPU seconds and peak megabytes of one `extract`, and its error."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "file").write_bytes(data)
        start = time.perf_counter()
        cost, done = whole_process(*TERCET, "extract", "file", cwd=folder, env=os.environ | {"TERCET_HOME": folder})
    error = next((line.rpartition(" ")[2] for line in done.stderr.splitlines() if line.startswith("error")), "")
    print(f"{name:32}{time.perf_counter() - start:7.1f} s{cost}  {error}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["refusals", "growth"])
    parser.add_argument("--only", default="", help="only the cases whose name holds this")
    arguments = parser.parse_args()
    for name, make in REFUSALS.items() if "refusals" in arguments.parts else ():
        if arguments.only in name:
            measure(name, make())
    for name, (sizes, make) in GROWTH.items() if "growth" in arguments.parts else ():
        for size in sizes if arguments.only in name else ():
            measure(f"{name}: {size:,}", make(size))


if __name__ == "__main__":
    main()
