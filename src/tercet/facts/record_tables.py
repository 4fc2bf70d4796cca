"""Lays a table that has a row for each record out as columns of arrays. Each array is made when it is first needed."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tercet.document import Cell, Table
from tercet.document.columns import NO_CELL, CodedColumn
from tercet.facts.cell_values import YEAR, date_in, numbers_in
from tercet.facts.summed_rows import summed_row
from tercet.facts.term_index import TermIndex
from tercet.language.layout import is_missing, is_total
from tercet.language.lexicon import meanings, phrase_pattern
from tercet.language.numbers import infer_decimal_mark
from tercet.language.text import fold, masked_digits

MOSTLY = 0.8
SAMPLED = 20
"""Cells of a column that tell what it holds."""
MIN_LABELS = 2
"""Columns of words or times. With fewer, a row has one name."""
EMPTY = -1
"""The code of an empty cell."""
MONTH, YEAR_LENGTH = 32, 13 * 32
"""What a month and a year count for in the number that puts dates in order."""
_CODE = re.compile(r"[A-Z]{0,4}[-_#/ ]?\d[\dA-Z./-]*")

Kind = Literal["words", "flag", "time", "code", "measure"]
"""A flag is yes or no."""
Rows = NDArray[np.intp]
"""Positions among the records, in order."""
Values = NDArray[np.float64]
"""One for each record, and NaN where it has none."""


@dataclass(frozen=True, eq=False)
class Column:
    index: int
    heading: str
    kind: Kind
    table: Table
    rows: list[int]
    """The table's row of each record."""
    contents: CodedColumn
    entries: Rows
    """Each record's entry in `contents`."""

    def cell(self, record: int) -> Cell | None:
        return self.table.cell_at(self.rows[record], self.index)

    def printed(self, record: int) -> str:
        """Returns the text of the record's cell, or nothing if it has no cell."""
        entry = self.entries.item(record)
        return "" if entry == NO_CELL else self.contents.texts[entry]

    @cached_property
    def has_quantity(self) -> NDArray[np.bool_]:
        """Tells for each record whether its cell was read as a number."""
        return ~np.isnan(self._amounts)

    @property
    def texts(self) -> list[str]:
        """Returns the different texts of the column, ignoring case."""
        return self._coded[0]

    @property
    def codes(self) -> Rows:
        """Returns for each record the position of its text among `texts`, or `EMPTY`."""
        return self._coded[1]

    @cached_property
    def filled(self) -> int:
        return int((self.codes != EMPTY).sum())

    @property
    def repeats(self) -> bool:
        return len(self.texts) < self.filled

    @cached_property
    def terms(self) -> TermIndex:
        """Maps each term to the codes of the texts that hold it. Plain numbers are left to `numbers`."""
        if self.kind != "measure":
            return TermIndex(self.texts)
        return TermIndex([text if any(map(str.isalpha, text)) else "" for text in self.texts])

    @cached_property
    def numbers(self) -> Values:
        """Returns each cell's amount, or the first number among its words. A date gives its year."""
        if self.kind == "time":
            return np.where(self.dates[:, 0] > 0, self.dates[:, 0], np.nan)
        numbers = self._amounts.copy()
        if self.kind != "measure":
            return np.where(np.isnan(numbers), self._within[:, 0], numbers)
        for row in np.flatnonzero(np.isnan(numbers) & (self.codes != EMPTY)):
            # Beside plain figures, "12 (est.)" is one, but "<0.1" and "see note 3" are not.
            if (text := self.texts[self.codes[row]])[0].isdigit() and not self._has_scale:
                numbers[row] = next(iter(numbers_in(text, self._decimal_mark)), np.nan)
        return numbers

    @cached_property
    def second_numbers(self) -> Values | None:
        """Returns the 14 of "21–14" and the 1995 of "1990–1995", if most cells have such a number."""
        if self.kind == "measure" or not (self.has_numbers and 2 * np.isfinite(self._within[:, 1]).sum() > self.filled):
            return None
        if self.kind != "time":
            return self._within[:, 1]
        return np.where(self._within.min(axis=1) >= 1000, self._within[:, 1], np.nan) if not self.has_months else None

    @cached_property
    def has_numbers(self) -> bool:
        sample = self.texts[:: max(len(self.texts) // SAMPLED, 1)]
        if 2 * sum(any(map(str.isdigit, text)) for text in sample) < len(sample):
            return False
        return bool(np.isfinite(self.numbers).any())

    @cached_property
    def dates(self) -> NDArray[np.intp]:
        """Returns each record's year, month and day, with 0 for a part that is not given."""
        spans = (date_in(text, self.table.day_first) for text in self.texts)
        return np.array([*(span.first if span else (0, 0, 0) for span in spans), (0, 0, 0)], np.intp)[self.codes]

    @property
    def holds_years(self) -> bool:
        """Tells whether its texts are years, whatever its heading says."""
        return all(map(YEAR.fullmatch, self.texts))

    @cached_property
    def has_months(self) -> bool:
        return self.kind == "time" and bool(self.dates[:, 1].any())

    @cached_property
    def order(self) -> Values | None:
        """Returns what the records are sorted by in this column, or None if it holds only words."""
        if self.kind != "time":
            return self.numbers if self.has_numbers else None
        days = self.dates @ np.array([YEAR_LENGTH, MONTH, 1])
        return np.where(days > 0, days, np.nan)

    def rows_with(self, codes: Sequence[int]) -> Rows:
        wanted = np.zeros(len(self.texts) + 1, bool)
        wanted[list(codes)] = True
        return np.flatnonzero(wanted[self.codes])

    @cached_property
    def _coded(self) -> tuple[list[str], Rows]:
        entries, firsts = np.unique(self.entries[self.entries != NO_CELL], return_index=True)
        entries = entries[np.argsort(firsts)]
        entries = entries[~_where(is_missing, self.contents.texts)[entries]]
        printed = [self.contents.texts[entry] for entry in entries.tolist()]
        positions: dict[str, int] = {}
        codes = np.full(len(self.contents.texts) + 1, EMPTY, np.intp)
        codes[entries] = [positions.setdefault(text.casefold(), len(positions)) for text in printed]
        firsts = np.unique(codes[entries], return_index=True)[1]
        return [printed[at] for at in firsts.tolist()], codes[self.entries]

    @cached_property
    def _amounts(self) -> Values:
        """Each quantity's value times its scale."""
        return np.asarray(np.array([*self.contents.values, None], float)[self.entries] * self._scales)

    @cached_property
    def _scales(self) -> Values:
        by_style = np.array([style.scale if style else 1.0 for style in self.contents.styles])
        return np.append(by_style[list(self.contents.style_codes)], 1.0)[self.entries]

    @cached_property
    def _within(self) -> Values:
        found = ([*numbers_in(text, self._decimal_mark), np.nan, np.nan][:2] for text in self.texts)
        return np.array([*found, [np.nan, np.nan]])[self.codes]

    @cached_property
    def _decimal_mark(self) -> str:
        return infer_decimal_mark(self.texts[: 10 * SAMPLED])

    @cached_property
    def _has_scale(self) -> bool:
        return bool((self._scales != 1).any())


@dataclass(frozen=True, eq=False)
class Records:
    table: Table

    @cached_property
    def rows(self) -> list[int]:
        """Returns the table's row of each record. Totals and empty rows are no records."""
        is_record = np.any(self._is_filled, axis=0)
        is_record[[0, *self.total_rows]] = False
        rows: list[int] = np.flatnonzero(is_record).tolist()
        return rows

    @cached_property
    def columns(self) -> list[Column]:
        table, rows = self.table, np.array(self.rows, np.intp)
        return [
            Column(
                at, " ".join(table.column_path(at)), kind, table, self.rows, self._contents[at], self._entries[at][rows]
            )
            for at, kind in self._kinds.items()
        ]

    @cached_property
    def series(self) -> Rows:
        """Returns a number for each record, which is the same for those whose labels differ only in their dates."""
        numbers = np.zeros(len(self.rows), np.intp)
        for column in self.columns:
            if column.index < self.table.header_columns and column.kind != "time" and not column.holds_years:
                numbers = np.unique(numbers * (len(column.texts) + 1) + column.codes + 1, return_inverse=True)[1]
        return numbers

    @cached_property
    def series_sizes(self) -> Rows:
        return np.bincount(self.series)

    def prepared(self) -> "Records":
        """Makes every array now, so that they can be stored."""
        for column in self.columns:
            _ = column.terms, column.order, column.second_numbers, column.has_quantity
        _ = self.series_sizes
        return self

    @property
    def has_totals(self) -> bool:
        return bool(self.total_rows)

    @property
    def has_several_labels(self) -> bool:
        """Tells whether a row has more labels than its name, as an order has its customer, city and date."""
        counts = Counter(self._kinds.values())
        return bool(counts["words"]) and counts["words"] + counts["flag"] + counts["time"] >= MIN_LABELS

    @cached_property
    def key(self) -> Column:
        """Returns the column that names the records."""
        wordy = [column for column in self.columns if column.kind == "words"] or self.columns
        return next((own for own in wordy if len(own.texts) == len(self.rows)), wordy[0])

    @cached_property
    def _kinds(self) -> dict[int, Kind]:
        table = self.table
        columns = (at for at in range(table.width) if at != table.unit_column)
        return {at: _kind_of(table, at, " ".join(table.column_path(at))) for at in columns}

    @cached_property
    def total_rows(self) -> list[int]:
        labelling = [at for at, kind in self._kinds.items() if kind != "measure"]
        found = {row for column in labelling for row in self._totals_in(column, labelling)}
        if 0 not in labelling:
            found.update(self._rows_where(0, lambda text: text[:1].isalpha() and is_total(text)))
        if not found and len(labelling) == 1:
            measures = [at for at, kind in self._kinds.items() if kind == "measure"]
            found.update(filter(None, [summed_row(self.table, measures)]))
        return sorted(found)

    def _totals_in(self, column: int, labelling: Sequence[int]) -> Iterator[int]:
        """A company may be called Total. A total lacks other labels, or recurs, or has no other label of its own."""
        opening = phrase_pattern("layout", "total")
        rows = self._rows_where(column, lambda text: bool(opening.match(fold(text))) or is_total(text))
        texts = [self._contents[column].texts[entry] for entry in self._entries[column][rows]]
        counts = Counter(texts)
        for row, text in zip(rows, texts, strict=True):
            is_bare = not all(self._is_filled[other][row] for other in labelling)
            is_usual = counts[text] > 1 or not _has_own_label(self.table, row, labelling)
            if is_bare or (is_usual and is_total(text)):
                yield row

    def _rows_where(self, column: int, test: Callable[[str], bool]) -> list[int]:
        """The rows under the header whose text in this column passes the test."""
        passes = np.append(_where(test, self._contents[column].texts), False)[self._entries[column]]
        return [row for row in np.flatnonzero(passes).tolist() if row]

    @cached_property
    def _contents(self) -> tuple[CodedColumn, ...]:
        return self.table.columns

    @cached_property
    def _entries(self) -> list[Rows]:
        return [np.array(column.codes, np.intp) for column in self._contents]

    @cached_property
    def _is_filled(self) -> list[NDArray[np.bool_]]:
        pairs = zip(self._contents, self._entries, strict=True)
        return [np.append(~_where(is_missing, column.texts), False)[entries] for column, entries in pairs]


def records_of(table: Table) -> Records | None:
    """Describes the table as a list of records, or returns None if its headers or its rows are nested."""
    is_flat = table.header_rows == 1 and not table.row_parents
    is_flat = is_flat and all(cell.column_span == 1 for cell in table.merged_cells)
    return Records(table) if is_flat and table.height >= 3 else None


def verdict_of(text: str) -> str | None:
    """Returns the key of a word such as "yes" or "no", or None for any other text."""
    return meanings("verdicts").get(fold(text))


def _where(test: Callable[[str], bool], texts: Sequence[str]) -> NDArray[np.bool_]:
    """Puts a test that does not depend on digits to each text, and so only once to all of a column's codes."""
    masked = list(map(masked_digits, texts))
    passing = set(filter(test, set(masked)))
    return np.fromiter(map(passing.__contains__, masked), bool, len(masked))


def _has_own_label(table: Table, row: int, labelling: Sequence[int]) -> bool:
    """One that is no total, in a column whose texts differ."""

    def varies(column: int) -> bool:
        return len({cell.text for line in table.grid[1 : SAMPLED + 1] if (cell := line[column])}) > 1

    return any((cell := table.grid[row][at]) and not is_total(cell.text) and varies(at) for at in labelling)


def _kind_of(table: Table, column: int, heading: str) -> Kind:
    lines = table.grid[1 :: max(table.height // SAMPLED, 1)]
    cells = [cell for line in lines if (cell := line[column]) and _is_filled(cell) and not is_total(cell.text)]

    def mostly(count: int) -> bool:
        return count >= MOSTLY * len(cells)

    numbers = sum(cell.quantity is not None for cell in cells)
    if not cells or 2 * numbers > len(cells):
        names_years = phrase_pattern("glossary", "year").search(fold(heading))
        return "time" if cells and names_years and all(YEAR.fullmatch(cell.text) for cell in cells) else "measure"
    if any(_is_time(table, cell) for cell in cells[:3]) and mostly(sum(_is_time(table, cell) for cell in cells)):
        return "time"
    if all(verdict_of(cell.text) in ("yes", "no") for cell in cells):
        return "flag"
    wordy = sum(any(map(str.isalpha, cell.text)) and not _CODE.fullmatch(cell.text) for cell in cells)
    return "words" if 2 * wordy > len(cells) else "code"


def _is_time(table: Table, cell: Cell) -> bool:
    found = date_in(cell.text, table.day_first)
    return found is not None and 3 * (found.end - found.start) > len(cell.text)


def _is_filled(cell: Cell | None) -> bool:
    return cell is not None and not is_missing(cell.text)
