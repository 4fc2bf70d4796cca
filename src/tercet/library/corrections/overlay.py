"""Lays the user's corrections over a document. What was read is stored unchanged."""

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from operator import attrgetter

from tercet.document import Box, Cell, Chart, Document, Location, Mark, Quantity, Series, Table
from tercet.geometry.boxes import enclose
from tercet.language.lexicon import in_language
from tercet.language.numbers import parse_quantity, with_unit
from tercet.language.text import is_unspaced
from tercet.language.units import parse_unit
from tercet.library.corrections.labels import relabelled_chart, with_stated_units
from tercet.library.records import Correction

_CELL = re.compile(r"r(\d+)c(\d+)")

Texts = dict[str, str]
"""The user's texts for one block, by the part of their ids after the dot."""


def corrected(document: Document, corrections: Sequence[Correction]) -> Document:
    texts = defaultdict[str, Texts](dict)
    for correction in corrections:
        if correction.in_use:
            block_id, _, name = correction.id.partition(".")
            texts[block_id][name] = correction.text
    with in_language(document.language):
        blocks = tuple(
            _corrected_block(block, texts[block.id], document)
            if isinstance(block, Table | Chart) and block.id in texts
            else block
            for block in document.blocks
        )
    return document.model_copy(update={"blocks": blocks})


def quantity_of(text: str, unit: str, document: Document) -> Quantity | None:
    """Parses the text as a quantity in this unit. Another scale is converted; a unit of another kind is kept."""
    with in_language(document.language):
        given = _parsed(text, document)
        return given and _converted(with_unit(given, unit), unit, document.decimal_mark)


def _parsed(text: str, document: Document) -> Quantity | None:
    with in_language(document.language):
        return parse_quantity(text, document.decimal_mark) or parse_quantity(text)


def _converted(quantity: Quantity, unit: str, decimal_mark: str) -> Quantity:
    own, wanted = parse_unit(quantity.unit), parse_unit(unit)
    # A bare scale, as in "1.8 million" or under "in thousands", goes with any kind of unit.
    if quantity.unit == unit or not (own and wanted) or (own.kind and wanted.kind and own.kind != wanted.kind):
        return quantity
    value = Decimal(repr(quantity.value)) * Decimal(repr(quantity.scale)) / Decimal(repr(wanted.scale))
    text = quantity.text if quantity.scale == wanted.scale else f"{value.normalize():f}".replace(".", decimal_mark)
    return Quantity(value=float(value), text=text, unit=unit, scale=wanted.scale)


def _corrected_block(block: Table | Chart, texts: Texts, document: Document) -> Table | Chart:
    """Labels are corrected first, since they say in what unit the values are."""
    right = (
        _corrected_table(block, texts, document)
        if isinstance(block, Table)
        else _corrected_chart(block, texts, document)
    )
    as_read = block.labels
    labels = {name: as_read.get(name, "") for name in right.labels if name in texts}
    return right.model_copy(update={"corrected_labels": tuple((dict(block.corrected_labels) | labels).items())})


def _corrected_table(as_read: Table, texts: Texts, document: Document) -> Table:
    by_place = {(int(at[1]), int(at[2])): text for name, text in texts.items() if (at := _CELL.fullmatch(name))}
    gaps = [(row, column) for row, column in by_place if row >= as_read.height or not as_read.cell_at(row, column)]
    cells = sorted((*as_read.cells, *(_blank_cell(as_read, *gap) for gap in gaps)), key=attrgetter("row", "column"))
    table = as_read.model_copy(update={"caption": texts.get("title", as_read.caption)})
    headers = {
        (row, column): text
        for (row, column), text in by_place.items()
        if row < table.header_rows or column < table.header_columns or column == table.unit_column
    }
    values = {place: text for place, text in by_place.items() if place not in headers}
    table = table.with_cells(tuple(_with_text(cell, headers.get((cell.row, cell.column)), None) for cell in cells))
    table = with_stated_units(table, as_read) if headers or "title" in texts else table
    return table.with_cells(
        tuple(_with_value(table, cell, values.get((cell.row, cell.column)), document) for cell in table.cells)
    )


def _blank_cell(table: Table, row: int, column: int) -> Cell:
    """It stands where its row crosses its column, on the page or in the picture."""
    beside = [cell for cell in table.cells if cell.row == row and cell.row_span == 1]
    above = [cell for cell in table.cells if cell.column == column and cell.column_span == 1]
    location = next((cell.location for cell in beside if cell.location), None)
    if location:
        sides = [cell.location.box for cell in above if cell.location and cell.location.page == location.page]
        location = Location(page=location.page, box=_crossing([location.box], sides))
    image_box = _crossing([cell.image_box for cell in beside], [cell.image_box for cell in above])
    return Cell(row=row, column=column, location=location, image_box=image_box)


def _crossing(row: Sequence[Box | None], column: Sequence[Box | None]) -> Box | None:
    if not (any(row) and any(column)):
        return None
    across, down = enclose(filter(None, row)), enclose(filter(None, column))
    return Box(down.left, across.top, down.right, across.bottom)


def _with_text(cell: Cell, text: str | None, quantity: Quantity | None) -> Cell:
    if text is None:
        return cell
    return cell.model_copy(update={"text": text, "quantity": quantity, "confidence": 1.0, "corrected_from": cell.text})


def _with_value(table: Table, cell: Cell, text: str | None, document: Document) -> Cell:
    if text is None:
        return cell
    quantity = quantity_of(text, unit := _unit_of(table, cell), document)
    given = _parsed(text, document)
    if quantity and given and given.unit and quantity.unit == unit:
        if unit not in cell.text:  # A header has it.
            text = quantity.text
        elif given.unit != unit:
            text = quantity.text + (unit if is_unspaced(unit) else f" {unit}")
    return _with_text(cell, text, quantity)


def _corrected_chart(as_read: Chart, texts: Texts, document: Document) -> Chart:
    chart = relabelled_chart(as_read, texts)

    def corrected_series(at: int, series: Series) -> Series:
        unit = next((mark.quantity.unit for mark in series.marks), "")
        blanks = (
            Mark(category=category, quantity=Quantity(value=0, text="", unit=unit))
            for category in set(range(len(chart.categories))) - {mark.category for mark in series.marks}
            if f"s{at}c{category}" in texts
        )
        marks = sorted((*series.marks, *blanks), key=attrgetter("category"))
        right = (_corrected_mark(series, mark, texts.get(f"s{at}c{mark.category}"), document) for mark in marks)
        return series.model_copy(update={"marks": tuple(right)})

    return chart.model_copy(update={"series": tuple(corrected_series(*each) for each in enumerate(chart.series))})


def _corrected_mark(series: Series, mark: Mark, text: str | None, document: Document) -> Mark:
    if text is None or (quantity := quantity_of(text, series.unit or mark.quantity.unit, document)) is None:
        return mark
    marked = {"reading": "corrected", "bound": None, "confidence": 1.0, "corrected_from": mark.quantity.text}
    return mark.model_copy(update={"quantity": quantity, **marked})


def _unit_of(table: Table, cell: Cell) -> str:
    """A cell that was not read as a number has the unit that its whole column has, or else its whole row."""
    if cell.quantity:
        return cell.quantity.unit
    for line in ([row[cell.column] for row in table.grid], table.grid[cell.row]):
        if len(units := {each.quantity.unit for each in line if each and each.quantity}) == 1:
            return units.pop()
    return table.unit
