"""Checks a table that was read from a page: that it has its labels and headers, and that its rows make their totals."""

from collections.abc import Iterator

from tercet.document import Cell, Table
from tercet.language.layout import is_missing, is_total
from tercet.language.numbers import decimals

MAX_PARTS = 40
MOSTLY = 0.5
NO_HEADERS = "The table's column headers could not be read, so the period or measure of this figure is unknown."
NO_LABELS = "The table's row labels could not be read, so this figure may belong to another row."
BROKEN_SUM = "The rows of this column do not add up to their printed total, so one of them may have been misread."
FAULTS = {
    NO_HEADERS: "has no column headers that could be read",
    NO_LABELS: "has no row labels that could be read",
    BROKEN_SUM: "has a column whose rows do not add up to their printed total",
}
"""The doubt that a cell carries, and the same as a warning about its table."""


def with_doubts(table: Table) -> Table:
    """Returns the table with a doubt on each number that cannot be trusted."""
    numbers = [cell for cell in table.cells if cell.quantity]
    rows = {cell.row for cell in numbers}
    doubts = dict.fromkeys(_in_broken_sums(table), BROKEN_SUM)
    if not table.header_rows and len({cell.column for cell in numbers}) > 1:
        doubts = {(cell.row, cell.column): NO_HEADERS for cell in numbers}
    elif len(rows) > 2 and sum(not table.row_path(row) for row in rows) > MOSTLY * len(rows):
        doubts = {(cell.row, cell.column): NO_LABELS for cell in numbers}
    if not doubts:
        return table
    return table.with_cells(tuple(_doubted(c, doubts.get((c.row, c.column), "")) for c in table.cells))


def _doubted(cell: Cell, doubt: str) -> Cell:
    if not (doubt and cell.quantity):
        return cell
    return cell.model_copy(update={"quantity": cell.quantity.model_copy(update={"doubt": doubt})})


def _in_broken_sums(table: Table) -> Iterator[tuple[int, int]]:
    """Where the rows above a total make it in most columns, a like column in which they do not is suspect."""
    for total in range(table.header_rows + 2, table.height):
        label = table.grid[total][0]
        if not label or not is_total(label.text):
            continue
        columns = [cell.column for cell in table.grid[total] if cell and cell.quantity and cell.quantity.value]
        starts = {column: _first_part(table, total, column) for column in columns}
        found = [start for start in starts.values() if start is not None]
        if len(set(found)) != 1 or len(found) < len(columns) / 2:
            continue
        for column in (column for column, start in starts.items() if start is None):
            parts = [table.grid[row][column] for row in range(found[0], total)]
            if _is_suspect(table, parts, total, column, [at for at in columns if starts[at] is not None]):
                yield from ((row, column) for row in range(found[0], total + 1))


def _first_part(table: Table, total: int, column: int) -> int | None:
    """The row from which the column adds up to its total, within rounding."""
    cell = table.grid[total][column]
    assert cell and cell.quantity
    step, added, count = 10.0 ** -decimals(cell.quantity), 0.0, 0
    for row in range(total - 1, max(table.header_rows, total - MAX_PARTS) - 1, -1):
        if (part := table.grid[row][column]) and part.quantity:
            added, count = added + part.quantity.value, count + 1
            if count > 1 and abs(added - cell.quantity.value) <= step * (count + 1) / 2:
                return row
    return None


def _is_suspect(table: Table, parts: list[Cell | None], total: int, column: int, sound: list[int]) -> bool:
    """Rates and prices do not add up, so the column must be like a sound one but for its period."""

    def measure(at: int) -> tuple[str, str]:
        cell = table.grid[total][at]
        return "".join(
            filter(str.isalpha, "".join(table.column_path(at)))
        ), cell.quantity.unit if cell and cell.quantity else ""

    if measure(column) not in map(measure, sound) or measure(column)[1] == "%":
        return False
    whole = table.grid[total][column]
    assert whole and whole.quantity
    values = [cell.quantity.value for cell in parts if cell and cell.quantity]
    is_unread = any(cell and not cell.quantity and not is_missing(cell.text) for cell in parts)
    step = 10.0 ** -decimals(whole.quantity)
    return (
        bool(values) and (is_unread or abs(sum(values) - whole.quantity.value) > step * len(parts)) and len(values) > 1
    )
