"""Finds the figures that were read without the scale, currency or unit that is stated for them."""

from collections.abc import Callable
from functools import partial

from tercet.bench.questions.plain.doubts import is_garbled
from tercet.bench.questions.templates import Templates
from tercet.document import Cell, Chart, Document, Heading, Paragraph, Quantity, Table
from tercet.language.layout import is_total
from tercet.language.numbers import decimals
from tercet.language.text import fold
from tercet.language.units import Unit, parse_unit, split_unit, stated_unit

MAX_UNIT_LINE = 90
"""Characters of a line that may state the scale of a page's figures in any words."""
MAX_BLOCKS_BEFORE = 3


class StatedUnits:
    def __init__(self, document: Document, templates: Templates) -> None:
        self._scale = templates.pattern("scale")
        self._places = {block.id: at for at, block in enumerate(document.blocks)}
        self._scale_lines = [
            block
            for block in document.blocks
            if isinstance(block, Heading | Paragraph)
            and (self._has_scale if len(block.text) < MAX_UNIT_LINE else self._scale.search)(block.text)
        ]

    def loss_test(self, block: Table | Chart) -> Callable[[Quantity], bool]:
        """Returns a test of whether a figure lacks what its block's caption, notes or page state."""
        own = [block.caption, *block.notes]
        lines = [*own, *(line.text for line in self._scale_lines if self._is_near(line, block))]
        figures = [cell.quantity for cell in block.cells if cell.quantity] if isinstance(block, Table) else []
        # A caption that breaks off within its brackets has lost the end of its unit.
        has_currency = is_garbled(block.caption) or any(
            unit.kind and unit.scale > 1 for line in lines if (unit := _unit_stated_by(line))
        )
        return partial(
            _has_lost,
            has_scale=any(map(self._has_scale, lines)),
            has_unit=_unit_stated_by(block.caption) is not None or (isinstance(block, Table) and _totals_100(block)),
            # An answer takes the currency from the other cells, where they have one.
            has_currency=has_currency and not any(each.scale > 1 and _kind(each) for each in figures),
        )

    def _has_scale(self, text: str) -> bool:
        unit = _unit_stated_by(text)
        return (unit is not None and unit.scale > 1) or bool(self._scale.search(text))

    def _is_near(self, line: Heading | Paragraph, block: Table | Chart) -> bool:
        """On its page or, in a file without pages, just before it."""
        if block.location.page:
            return line.location.page == block.location.page
        return 0 < self._places[block.id] - self._places[line.id] <= MAX_BLOCKS_BEFORE


def lacks_unit_of_column(table: Table, cell: Cell) -> bool:
    """Whether a cell has no unit or no scale, though its column's amounts do and its row names none of its own."""
    own = cell.quantity
    if not own or own.scale > 1 or "%" in own.unit or table.unit_column is not None:
        return False
    if split_unit(table.row_path(cell.row)[-1])[1]:
        return False
    column = [each.quantity for row in table.grid[table.header_rows :] if (each := row[cell.column]) and each.quantity]
    if not decimals(own) and sum(each.scale > 1 for each in column) > len(column) / 2:
        return True
    # A sign such as $ or % is often printed on the first row only.
    return not own.unit and any(each.unit and each.scale == 1 for each in column[:1])


def borrows_percent_sign(table: Table, cell: Cell) -> bool:
    """Whether a figure is a percentage only by its neighbours, as a ratio among rates is. No label says so."""
    if not (cell.quantity and cell.quantity.unit == "%") or "%" in fold(cell.text):
        return False
    column = (each for row in table.grid[table.header_rows :] if (each := row[cell.column]))
    labels = " ".join((table.unit, *table.row_path(cell.row), *table.column_path(cell.column)))
    return "%" not in fold(labels) and sum("%" in fold(each.text) for each in column) > 1


def _totals_100(table: Table) -> bool:
    """Whether several totals are a bare 100, which shows that the figures are percentages."""
    bare = (cell for cell in table.cells if cell.quantity and cell.quantity.value == 100 and not cell.quantity.unit)
    labels = ((*table.row_path(cell.row)[-1:], *table.column_path(cell.column)[-1:]) for cell in bare)
    return sum(any(map(is_total, each)) for each in labels) > 1


def _has_lost(figure: Quantity, has_scale: bool, has_unit: bool, has_currency: bool) -> bool:
    if figure.scale > 1:
        return has_currency and not _kind(figure)
    return (has_unit and not figure.unit) or (has_scale and "%" not in figure.unit and decimals(figure) < 2)


def _unit_stated_by(text: str) -> Unit | None:
    return parse_unit(stated_unit(text) or split_unit(text)[1])


def _kind(figure: Quantity) -> str:
    return unit.kind if (unit := parse_unit(figure.unit)) else figure.unit
