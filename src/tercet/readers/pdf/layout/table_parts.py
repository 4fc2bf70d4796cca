"""Tells when what was taken for a drawn chart, or for its foot, is some rows of a table."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from tercet.document import Box
from tercet.geometry.boxes import enclose, holds, overlap_x, overlap_y
from tercet.readers.pdf.content.page import Run
from tercet.readers.pdf.figures.figure import Figure
from tercet.tables.cells import Rules, is_figure, is_numeric
from tercet.tables.page_text import rows_of

MIN_CELLS = 12
IN_COLUMNS = 0.8
"""Of the figure's numbers."""
FLUSH, ADJOINING = 0.5, 3
"""In font sizes."""


def is_part_of_table(inside: Sequence[Run], box: Box, outside: Sequence[Run], rules: Sequence[Box]) -> bool:
    """`inside` is the figure's text, and `outside` the page's text that is in no figure."""
    own, others = ([run for run in runs if not run.angle and is_numeric(run.text)] for runs in (inside, outside))
    return _go_on_outside(own, box, others) or _fill_lattice(own, box, Rules.of(rules))


def without_table_head(figure: Figure, outside: Sequence[Run]) -> Figure:
    """Returns the figure without the lines at its foot that open a table below it."""
    if not (head := _head_of_table_below(figure.runs, figure.box, outside)):
        return figure
    box = figure.box._replace(bottom=min(run.box.top for run in head) - 1)
    return replace(figure, box=box, runs=[run for run in figure.runs if run not in head])


def _head_of_table_below(inside: Sequence[Run], box: Box, outside: Sequence[Run]) -> list[Run]:
    """Returns the figure's last lines, if they stand in the columns of a table of numbers that goes on below it."""
    level = sorted((run for run in inside if not run.angle), key=lambda run: run.box.center_y)
    if not level:
        return []
    bottom, size = level[-1].box.bottom, level[-1].size
    below = [run for run in outside if 0 < run.box.center_y - bottom < 8 * size and overlap_x(run.box, box) > 0]
    rows = rows_of(sorted(below, key=lambda run: run.box.center_y))
    numbers = [own for row in rows if len(own := [run.box for run in row[1:] if is_figure(run.text)]) > 1]
    if len(numbers) < 2 or rows[0][0].box.top - bottom > 1.5 * size:
        return []
    columns, top, taken = max(numbers, key=len), rows[0][0].box.top, list[Run]()
    for line in reversed(rows_of(level)):
        over = [run for run in line if run.box.right > columns[0].left - size]
        are_in_columns = all(any(overlap_x(run.box, column) > 0 for column in columns) for run in over)
        if not (1 < len(over) <= len(columns) and are_in_columns) or top - line[0].box.bottom > 1.5 * size:
            break
        top, taken = line[0].box.top, taken + line
    return taken


def _fill_lattice(numbers: Sequence[Run], box: Box, rules: Rules) -> bool:
    """Whether the numbers stand in rows and columns all over the box, with upright rules between them."""
    if len(numbers) < MIN_CELLS:
        return False
    rows = [row for row in rows_of(sorted(numbers, key=lambda run: run.box.center_y)) if len(row) > 2]
    ruled = [
        run
        for row in rows
        if all(rules.between_columns(a.box.right, b.box.left, a.box.center_y) for a, b in pairwise(row))
        for run in row
    ]
    if len(ruled) < IN_COLUMNS * len(numbers) or enclose(run.box for run in ruled).height < 0.6 * box.height:
        return False
    # The labels of stacked bars stand in rows too, but the edges between them move from row to row.
    edges = [rule for rule in rules.joined(1).down if holds(box, rule) and rule.height > 5 * ruled[0].size]
    return len(edges) > 2 and all(
        any(a.box.right < edge.center_x < b.box.left for edge in edges) for row in rows for a, b in pairwise(row)
    )


def _go_on_outside(own: Sequence[Run], box: Box, others: Sequence[Run]) -> bool:
    """Whether the numbers in the box stand in several columns, which go on right above or below it."""
    adjoining = [run for run in others if 0 > overlap_y(run.box, box) - run.size / 2 > -ADJOINING * run.size]

    def column_of(run: Run) -> Run | None:
        def is_flush(other: Run) -> bool:
            offsets = (run.box.right - other.box.right, run.box.center_x - other.box.center_x)
            return min(map(abs, offsets)) < (FLUSH + other.text.endswith(("%", ")"))) * run.size

        return next(filter(is_flush, adjoining), None)

    columns = [column for run in own if (column := column_of(run))]
    return len(set(columns)) > 1 and len(columns) >= IN_COLUMNS * len(own)
