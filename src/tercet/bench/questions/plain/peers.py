"""Finds the rows of a table that may be set against each other."""

import math
from collections.abc import Iterator

from tercet.bench.questions.templates import Templates
from tercet.document import Table
from tercet.language.layout import is_total

ROUNDING = 0.002
"""Of a whole: how far the sum of its parts may be from it."""


def like_things(table: Table, rows: set[int], templates: Templates) -> dict[int, object]:
    """Groups the rows by their heading where they are like things, such as regions, and name no measures."""
    labels = {row: table.row_path(row)[-1] for row in rows}
    measures = sum(bool(templates.pattern("measure").search(label)) for label in labels.values())
    if "pattern_measure" not in templates.entries:
        # Where the words for measures are not known, any label that is a phrase may be one.
        measures = sum(len(words := label.split()) > 2 and any(map(_is_common, words[1:])) for label in labels.values())
    units = {cell.quantity.unit for cell in table.cells if cell.quantity and cell.column == table.header_columns}
    if measures > len(labels) / 4 or len(units - {""}) > 1:
        return parts_of_sums(table)
    wholes = {*table.row_parents.values(), *_unnamed_totals(table)}
    kept = (row for row, label in labels.items() if row not in wholes and not is_total(label))
    return {row: (table.id, table.row_parents.get(row)) for row in kept}


def parts_of_sums(table: Table) -> dict[int, object]:
    """Groups the runs of rows that add up to the row before or after them, and so are parts of one whole."""
    sums = list(_sums(table))
    subtotals = {whole for whole, run in sums if run[0] < whole}
    groups: dict[int, object] = {}
    for whole, run in sums:
        is_whole = _is_sum(table, whole) if run[0] < whole else all(table.row_parents.get(row) == whole for row in run)
        # What is added to a subtotal adjusts it, and is not its like.
        if is_whole and subtotals.isdisjoint(run):
            groups |= {row: (table.id, whole) for row in run if not _is_sum(table, row)}
    return groups


def _sums(table: Table) -> Iterator[tuple[int, list[int]]]:
    """Yields each row that is the sum of the rows just before or after it, with those rows."""
    amounts = {
        row: cell.quantity.value
        for row in range(table.header_rows, table.height)
        if table.header_columns < table.width and (cell := table.grid[row][table.header_columns]) and cell.quantity
    }
    for whole, amount in amounts.items():
        for step in (-1, 1):
            run, total = list[int](), 0.0
            while amounts.get(row := whole + step * (len(run) + 1), -1) >= 0 and total < amount * (1 - ROUNDING):
                run.append(row)
                total += amounts[row]
            if len(run) > 1 and math.isclose(total, amount, rel_tol=ROUNDING):
                yield whole, run


def _unnamed_totals(table: Table) -> Iterator[int]:
    """Yields the rows that are the sum of all others in some column, as a country is of its regions."""
    for column in range(table.header_columns, table.width):
        cells = {row: table.grid[row][column] for row in filled_rows(table) if not _is_sum(table, row)}
        amounts = {row: cell.quantity.value for row, cell in cells.items() if cell and cell.quantity}
        half = sum(amounts.values()) / 2
        if len(amounts) > 2 and half:
            yield from (row for row, amount in amounts.items() if math.isclose(amount, half, rel_tol=ROUNDING))


def _is_common(word: str) -> bool:
    return len(word) > 3 and word.islower()


def _is_sum(table: Table, row: int) -> bool:
    return any(map(is_total, table.row_path(row)[-1:]))


def filled_rows(table: Table) -> set[int]:
    rows = {cell.row for cell in table.cells if cell.quantity and cell.row >= table.header_rows}
    return {row for row in rows if table.row_path(row)}
