"""The rows and categories that the user has added. They follow the last that was read, so that no id changes."""

import re
from collections.abc import Sequence

from tercet.document import Chart, Document, Table
from tercet.language.text import fold

_ROW_NUMBER = re.compile(r"(?<=\.r)\d+|(?<=\.category)\d+|(?<=\dc)\d+$")
"""The first match in `table1.r7c2`, `img1.category7` or `img1.s2c7`."""


def has_row(document: Document, block_id: str, label: str) -> bool:
    """Tells whether a table has a row, or a chart a category, with this label."""
    block = next(block for block in document.blocks if block.id == block_id)
    return fold(label) in map(fold, _row_labels(block) if isinstance(block, Table | Chart) else ())


def moved_up(value_id: str, rows: int) -> str:
    """Returns the id that a cell, mark or category has so many rows further up."""
    return _ROW_NUMBER.sub(lambda number: str(int(number[0]) - rows), value_id, count=1)


def _row_labels(block: Table | Chart) -> Sequence[str]:
    if isinstance(block, Chart):
        return block.categories
    return [cell.text for cell in block.cells if cell.column == 0 and cell.row >= block.header_rows]
