"""Stands in for a long list of records with some of its rows, since a fact for every cell would take minutes.

Queries of records still run on the whole list. The other searches see only these rows, so they may look cells up and
set them against each other, but get no group to sum or rank that has members elsewhere.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from tercet.document import Document, Table
from tercet.document.columns import LONG_TABLE
from tercet.facts.fact import FamilyKind
from tercet.facts.record_tables import EMPTY, Records, records_of

FIRST_ROWS = 12
MAX_CATEGORIES = 24
"""Of a column with no more texts than this, each is shown."""
STRAY_CELLS = 6
"""Of those that are no number among numbers. A caveat names five."""
_OF_MANY_ROWS: frozenset[FamilyKind] = frozenset(("siblings", "all", "cousins"))


class TableExcerpt(Table, arbitrary_types_allowed=True, defer_build=True):
    """It has all the cells of its table, but only `rows` become facts and passages."""

    rows: tuple[int, ...]
    records: Records
    examples: frozenset[int]
    """Those of the rows that nobody asked for."""

    @property
    def body_rows(self) -> Sequence[int]:
        return self.rows

    def partial_families(self, row: int) -> frozenset[FamilyKind]:
        """Returns the kinds of family in which a fact of this row lacks members."""
        return _OF_MANY_ROWS if row in self._in_whole_series else _OF_MANY_ROWS | {"period"}

    @cached_property
    def _in_whole_series(self) -> set[int]:
        """The rows that are here with all others of the same labels, whatever their dates."""
        every = self.records.rows
        places = {row: at for row in self.rows if (at := bisect_left(every, row)) < len(every) and every[at] == row}
        series = {row: self.records.series.item(at) for row, at in places.items()}
        counts = Counter(series.values())
        return {row for row, own in series.items() if counts[own] == self.records.series_sizes[own]}


def long_records(table: Table) -> Records | None:
    """Returns the table's records if it is a list so long that an excerpt must stand for it."""
    is_long = table.height > LONG_TABLE and not isinstance(table, TableExcerpt)
    return records_of(table) if is_long else None


def excerpt_of(records: Records, wanted: Iterable[int] = ()) -> TableExcerpt:
    """Returns the rows that show what the list holds, with the `wanted` records."""
    rows = {records.rows[at] for at in wanted}.union(records.total_rows[-FIRST_ROWS:])
    return with_rows(records, rows, frozenset(records.rows[at] for at in _typical(records)) - rows)


def with_rows(records: Records, rows: Iterable[int], examples: frozenset[int] = frozenset()) -> TableExcerpt:
    """Returns an excerpt that has just these rows of the table, and these examples."""
    fields = {name: getattr(records.table, name) for name in Table.model_fields}
    return TableExcerpt.model_construct(
        **fields, rows=tuple(sorted({*rows, *examples})), records=records, examples=examples
    )


def excerpted(document: Document, excerpt: Callable[[Table], Table | None] | None = None) -> Document:
    """Returns the document with an excerpt in place of each long list: by default, of its typical rows."""
    made = {table.id: (excerpt or _typical_excerpt)(table) for table in document.tables}
    if not any(made.values()):
        return document
    return document.model_copy(update={"blocks": tuple(made.get(block.id) or block for block in document.blocks)})


def _typical_excerpt(table: Table) -> Table | None:
    return excerpt_of(records) if (records := long_records(table)) else None


def _typical(records: Records) -> Iterator[int]:
    count = len(records.rows)
    yield from range(min(FIRST_ROWS, count))
    yield from range(count)[-1:]
    for column in records.columns:
        if column.kind == "measure":
            yield from np.flatnonzero(~column.has_quantity & (column.codes != EMPTY))[:STRAY_CELLS].tolist()
        elif len(column.texts) <= MAX_CATEGORIES:
            yield from np.unique(column.codes, return_index=True)[1].tolist()
