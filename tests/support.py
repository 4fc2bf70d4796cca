import io
import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import settings

PROGRESS = re.compile(r"^[A-Z].*(?:: \d+%|[a-z]\.\.\.)\n", re.MULTILINE)
"""Whether a command prints such lines depends on how busy the machine is."""
QUICK = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def saved(document):
    """An Office file's bytes."""
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def texts(document, kind="paragraph"):
    return [block.text for block in document.blocks if block.type == kind]


def values(table):
    """Each number by its row and column headers."""
    return {
        (" > ".join(table.row_path(cell.row)), " / ".join(table.column_path(cell.column))): cell.quantity.value
        for cell in table.cells
        if cell.quantity
    }


def series_values(chart):
    return {
        series.name: {chart.categories[mark.category]: mark.quantity.value for mark in series.marks}
        for series in chart.series
    }


def html_table(rows, head="", style=""):
    """A table without rules. `head` is the markup of any rows above the first."""
    body = "".join(f"<tr>{''.join(f'<td>{text}</td>' for text in row)}</tr>" for row in rows)
    return f'<table style="{style}">{head}{body}</table>'


def bar_chart():
    """An inline SVG of four labelled bars."""
    parts = ['<path d="M30 10V130H270" fill="none" stroke="black"/>']
    parts += [f'<text x="25" y="{134 - 1.1 * tick}" text-anchor="end">{tick}</text>' for tick in range(0, 101, 25)]
    for at, value in enumerate((42, 58, 91, 67)):
        middle, top = 62 + 58 * at, 130 - 1.1 * value
        parts.append(f'<rect x="{middle - 16}" y="{top}" width="32" height="{130 - top}" fill="#3572b0"/>')
        for y, text in ((top - 4, value), (145, 2021 + at)):
            parts.append(f'<text x="{middle}" y="{y}" text-anchor="middle">{text}</text>')
    return f'<svg width="280" height="150" font-size="11" style="display: block">{"".join(parts)}</svg>'


def broken_sentence_pdf():
    """Two pages of 400 by 400 points. A sentence begins at the foot of the first, and has its figure on the second."""
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(buffer := io.BytesIO(), (400, 400))
    first = [
        "The season began with heavy rain in all of the northern valleys",
        "and ended with a long dry spell that nobody there had foreseen.",
        "Prices were stable. After a slow start on the farms near the old",
        "river and in the hills above the town, the harvest of barley in the",
    ]
    for lines, top in ((first, 100), (["whole district was 120 tonnes. Storage was sufficient."], 350)):
        for at, line in enumerate(lines):
            canvas.drawString(30, top - 15 * at, line)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


@contextmanager
def launched_chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        names = (os.environ.get("TERCET_CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
        program = next(filter(None, map(shutil.which, names)), playwright.chromium.executable_path)
        if not Path(program).exists():
            pytest.fail(
                "these tests need Chromium; install it, run `.venv/bin/playwright install chromium`, "
                "or set TERCET_CHROMIUM to its path",
                pytrace=False,
            )
        with playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"]) as browser:
            yield browser
