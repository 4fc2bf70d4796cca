"""Renders blocks as HTML for notebooks. Every text is escaped."""

from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tercet.document.blocks import CaptionedBlock
    from tercet.document.cell import Cell
    from tercet.document.chart import Chart, Mark
    from tercet.document.document import Document
    from tercet.document.table import Table

ROWS_SHOWN = 60
BAR_WIDTH = 120
"""Pixels, for a series' largest value."""
SERIES_COLOURS = ("#4477aa", "#ee6677", "#228833", "#ccbb44", "#66ccee", "#aa3377")
FAINT = "opacity:.7"


def line(text: str, style: str = "") -> str:
    return f'<div dir="auto" style="{style}">{escape(text)}</div>'


def panel(parts: Iterable[str]) -> str:
    """Wraps HTML in a container whose classes keep a notebook from taking "$5 and $7" for a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def table_html(table: "Table") -> str:
    rows = [
        "".join(
            "<td></td>" if cell is None else _cell(cell, table)
            for column, cell in enumerate(cells)
            if cell is None or (cell.row, cell.column) == (row, column)
        )
        for row, cells in enumerate(table.grid[:ROWS_SHOWN])
    ]
    return _captioned(table, rows, table.height - len(rows))


def chart_html(chart: "Chart") -> str:
    names = (f"{series.name or 'value'} ({series.unit})" if series.unit else series.name for series in chart.series)
    rows = [_heading(name) for name in chart.categories[:ROWS_SHOWN]]
    for number, series in enumerate(chart.series):
        marks = {mark.category: mark for mark in series.marks}
        largest = max((abs(mark.quantity.value) for mark in series.marks), default=0) or 1
        colour = SERIES_COLOURS[number % len(SERIES_COLOURS)]
        rows = [row + (_bar(marks[at], largest, colour) if at in marks else "<td></td>") for at, row in enumerate(rows)]
    head = "".join(map(_heading, (chart.category_title, *names)))
    return _captioned(chart, [head, *rows], len(chart.categories) - len(rows))


def document_html(document: "Document") -> str:
    return panel(
        [
            line(document.title or document.source, "font-weight:bold"),
            *(line(about) for report in document.reports if (about := report.about)),
            line(f"{document.source} · {document.language} · {len(document.blocks)} blocks", FAINT),
            *(line(f"tables[{at}]  {table.title}") for at, table in enumerate(document.tables)),
            *(line(f"charts[{at}]  {chart.title or chart.visual_kind}") for at, chart in enumerate(document.charts)),
            *(line(f"Warning: {warning}") for warning in document.warnings),
        ]
    )


def _captioned(block: "CaptionedBlock", rows: list[str], left_out: int) -> str:
    notes = [f"and {left_out:,} more rows; to_pandas() gives all"] * (left_out > 0) + list(block.notes)
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return panel([line(block.title, "font-weight:bold"), f"<table>{body}</table>", *(line(n, FAINT) for n in notes)])


def _heading(text: str) -> str:
    return f'<th dir="auto" style="text-align:start">{escape(text)}</th>'


def _cell(cell: "Cell", table: "Table") -> str:
    tag = "th" if cell.row < table.header_rows or cell.column < table.header_columns else "td"
    return f'<{tag} dir="auto" rowspan="{cell.row_span}" colspan="{cell.column_span}">{escape(cell.text)}</{tag}>'


def _bar(mark: "Mark", largest: float, colour: str) -> str:
    """A negative value's bar is hollow."""
    value = mark.quantity.value
    fill = f"border:1px solid {colour};background:{'none' if value < 0 else colour}"
    size = f"height:.7em;width:{BAR_WIDTH * abs(value) / largest:.0f}px"
    bar = f'<span style="display:inline-block;{size};{fill}"></span>'
    return f'<td style="text-align:left">{bar} {"≈" * (mark.reading == "measured")}{value:.10g}</td>'
