"""Finds a total that only its figures show to be one, as "Global" is under a list of regions."""

from collections.abc import Sequence

from tercet.document import Table

MIN_ROWS, MAX_ROWS = 4, 200
MIN_WHOLE, SUM_SLACK = 200, 0.0005
"""The rows must make a sum so large, to within this share, for it to be no coincidence."""


def summed_row(table: Table, columns: Sequence[int]) -> int | None:
    """Returns the first or the last row, if in one of these columns it is the sum of all others."""
    if table.row_parents or not MIN_ROWS <= table.height - table.header_rows <= MAX_ROWS:
        return None
    body = table.grid[table.header_rows :]
    for at in (-1, 0):
        for column in columns:
            if _is_sum([cell.quantity.value if (cell := line[column]) and cell.quantity else 0 for line in body], at):
                return table.header_rows + at % len(body)
    return None


def _is_sum(values: Sequence[float], at: int) -> bool:
    whole = values[at]
    has_parts = min(values) >= 0 and sum(value > 0 for value in values) >= MIN_ROWS
    return has_parts and whole >= MIN_WHOLE and abs(2 * whole - sum(values)) <= SUM_SLACK * whole
