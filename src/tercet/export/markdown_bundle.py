"""Writes a ZIP file for people to read: Markdown with its tables in place, and the images that it links to."""

import io
import re
import zipfile

from tercet.document import Cell, Chart, Document, Mark, Picture, Table
from tercet.export.caveats import corrections_of
from tercet.export.grids import LEVEL_JOINT
from tercet.export.markdown import SUFFIXES, inline, to_markdown

_NOT_IN_NAMES = re.compile(r'[\\/:*?"<>|]')


def to_bundle(document: Document, stem: str) -> bytes:
    """Returns a ZIP file with `STEM.md` and a folder `images`."""
    paths = {name: f"images/{name}.{SUFFIXES.get(image.media_type, 'png')}" for name, image in document.images.items()}

    def in_place(block: Table | Chart | Picture) -> list[str]:
        parts = [f"![{inline(block.title)}]({paths[block.id]})"] if block.id in paths else []
        if isinstance(block, Picture):
            return parts
        unit = block.unit if isinstance(block, Table) and block.unit not in block.title else ""
        rows = _table_rows(block) if isinstance(block, Table) else _chart_rows(block)
        return [*parts, unit and inline(f"Unit: {unit}"), _pipe_table(rows), *map(inline, corrections_of(block))]

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as bundle:
        bundle.writestr(f"{_NOT_IN_NAMES.sub('_', stem)}.md", to_markdown(document, in_place))
        for block in document.blocks:
            if block.id in paths:
                bundle.writestr(paths[block.id], document.images[block.id].data)
    return buffer.getvalue()


def with_tables(document: Document) -> str:
    """Writes the text with its tables in place, and without its charts and pictures."""
    return to_markdown(document, lambda block: [_pipe_table(_table_rows(block))] if isinstance(block, Table) else [])


def _table_rows(table: Table) -> list[list[str]]:
    def text(cell: Cell | None, column: int) -> str:
        """A value that spans columns is written once, so that it cannot be added up twice."""
        return cell.text if cell and cell.column == column else ""

    header = [LEVEL_JOINT.join(table.column_path(column)) for column in range(table.width)]
    return [header, *([text(cell, at) for at, cell in enumerate(row)] for row in table.grid[table.header_rows :])]


def _chart_rows(chart: Chart) -> list[list[str]]:
    def text(mark: Mark, unit: str) -> str:
        own_unit = "" if mark.quantity.unit == unit else mark.quantity.unit
        return f"{'≈ ' * (mark.reading == 'measured')}{mark.quantity.text} {own_unit}".strip()

    labels = chart.labels
    columns = [{mark.category: text(mark, series.unit) for mark in series.marks} for series in chart.series]
    header = [chart.category_title, *(labels[f"series{at}"] for at in range(len(columns)))]
    return [header, *([name, *(own.get(at, "") for own in columns)] for at, name in enumerate(chart.categories))]


def _pipe_table(rows: list[list[str]]) -> str:
    header, *body = (f"| {' | '.join(map(inline, row))} |" for row in rows)
    return "\n".join((header, "|---" * len(rows[0]) + "|", *body))
