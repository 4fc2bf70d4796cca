"""Lays the user's corrections over a document. What was read is stored unchanged."""

from collections.abc import Sequence
from decimal import Decimal

from tercet.document import Cell, Chart, Document, Mark, Quantity, Series, Table
from tercet.language.lexicon import in_language
from tercet.language.numbers import parse_quantity, with_unit
from tercet.language.text import is_unspaced
from tercet.language.units import parse_unit
from tercet.library.records import Correction


def corrected(document: Document, corrections: Sequence[Correction]) -> Document:
    texts = {each.id: each.text for each in corrections if each.in_use}
    touched = {key.partition(".")[0] for key in texts}
    blocks = [
        _corrected_block(block, texts, document) if isinstance(block, Table | Chart) and block.id in touched else block
        for block in document.blocks
    ]
    return document.model_copy(update={"blocks": tuple(blocks)})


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


def _corrected_block(block: Table | Chart, texts: dict[str, str], document: Document) -> Table | Chart:
    if isinstance(block, Table):
        cells = tuple(_corrected_cell(block, cell, texts.get(block.cell_id(cell)), document) for cell in block.cells)
        return block.with_cells(cells)

    def corrected_series(at: int, series: Series) -> Series:
        marks = (_corrected_mark(series, mark, texts.get(block.mark_id(at, mark)), document) for mark in series.marks)
        return series.model_copy(update={"marks": tuple(marks)})

    return block.model_copy(update={"series": tuple(corrected_series(*each) for each in enumerate(block.series))})


def _corrected_cell(table: Table, cell: Cell, text: str | None, document: Document) -> Cell:
    if text is None:
        return cell
    is_data = cell.row >= table.header_rows and cell.column >= table.header_columns
    quantity = quantity_of(text, unit := _unit_of(table, cell), document) if is_data else None
    given = _parsed(text, document)
    if quantity and given and given.unit and quantity.unit == unit:
        if unit not in cell.text:  # A header has it.
            text = quantity.text
        elif given.unit != unit:
            text = quantity.text + (unit if is_unspaced(unit) else f" {unit}")
    return cell.model_copy(update={"text": text, "quantity": quantity, "confidence": 1.0, "corrected_from": cell.text})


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
