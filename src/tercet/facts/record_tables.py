"""Lays a table that has a row for each record out as columns of arrays. Each array is made when it is first needed."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tercet.document import Cell, Table
from tercet.facts.cell_values import YEAR, date_in, numbers_in, terms_in
from tercet.language.layout import is_missing, is_total
from tercet.language.lexicon import meanings, phrase_pattern
from tercet.language.numbers import infer_decimal_mark
from tercet.language.text import fold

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
    cells: list[Cell | None]
    """One for each record."""
    day_first: bool | None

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
    def terms(self) -> dict[str, set[int]]:
        """Maps each term to the codes of the texts that hold it. Plain numbers are left to `numbers`."""
        found: defaultdict[str, set[int]] = defaultdict(set)
        for code, text in enumerate(self.texts):
            for term in terms_in(text) if self.kind != "measure" or any(map(str.isalpha, text)) else ():
                found[term].add(code)
        return dict(found)

    @cached_property
    def numbers(self) -> Values:
        """Returns each cell's amount, or the first number among its words. A date gives its year."""
        if self.kind == "time":
            return np.where(self.dates[:, 0] > 0, self.dates[:, 0], np.nan)
        amounts = [
            cell.quantity.value * cell.quantity.scale if cell and cell.quantity else np.nan for cell in self.cells
        ]
        numbers = np.array(amounts)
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
        spans = (date_in(text, self.day_first) for text in self.texts)
        return np.array([*(span.first if span else (0, 0, 0) for span in spans), (0, 0, 0)], np.intp)[self.codes]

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
        printed = [cell.text if cell else "" for cell in self.cells]
        first: dict[str, str] = {}
        same = {
            text: first.setdefault(text.casefold(), text) for text in dict.fromkeys(printed) if not is_missing(text)
        }
        positions = {text: code for code, text in enumerate(first.values())}
        codes = {text: positions[own] for text, own in same.items()}
        return list(positions), np.array([codes.get(text, EMPTY) for text in printed], np.intp)

    @cached_property
    def _within(self) -> Values:
        found = ([*numbers_in(text, self._decimal_mark), np.nan, np.nan][:2] for text in self.texts)
        return np.array([*found, [np.nan, np.nan]])[self.codes]

    @cached_property
    def _decimal_mark(self) -> str:
        return infer_decimal_mark(self.texts[: 10 * SAMPLED])

    @cached_property
    def _has_scale(self) -> bool:
        return any(cell and cell.quantity and cell.quantity.scale != 1 for cell in self.cells)


@dataclass(frozen=True, eq=False)
class Records:
    table: Table

    @cached_property
    def rows(self) -> list[int]:
        """Returns the table's row of each record. Totals and empty rows are no records."""
        lines = enumerate(self.table.grid[1:], 1)
        return [row for row, line in lines if any(map(_is_filled, line)) and row not in self._total_rows]

    @cached_property
    def columns(self) -> list[Column]:
        table = self.table
        lines = [table.grid[row] for row in self.rows]
        return [
            Column(at, " ".join(table.column_path(at)), kind, [line[at] for line in lines], table.day_first)
            for at, kind in self._kinds.items()
        ]

    @property
    def has_totals(self) -> bool:
        return bool(self._total_rows)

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
    def _total_rows(self) -> set[int]:
        labelling = [at for at, kind in self._kinds.items() if kind != "measure"]
        firsts = ((row, line[0]) for row, line in enumerate(self.table.grid[1:], 1) if 0 not in labelling)
        among_figures = {row for row, cell in firsts if cell and cell.text[:1].isalpha() and is_total(cell.text)}
        return _totals(self.table, labelling) | among_figures


def records_of(table: Table) -> Records | None:
    """Describes the table as a list of records, or returns None if its headers or its rows are nested."""
    is_flat = table.header_rows == 1 and not table.row_parents and all(cell.column_span == 1 for cell in table.cells)
    return Records(table) if is_flat and table.height >= 3 else None


def verdict_of(text: str) -> str | None:
    """Returns the key of a word such as "yes" or "no", or None for any other text."""
    return meanings("verdicts").get(fold(text))


def _totals(table: Table, labelling: Sequence[int]) -> set[int]:
    """A company may be called Total. A total lacks other labels, or recurs, or has no other label of its own."""
    found, opening = set(), phrase_pattern("layout", "total")
    for column in labelling:
        texts = {row: cell.text for row, line in enumerate(table.grid[1:], 1) if (cell := line[column])}
        counts = Counter(texts.values())
        likely = {text for text in counts if opening.match(fold(text)) or is_total(text)}
        for row in (row for row, text in texts.items() if text in likely):
            is_bare = not all(_is_filled(table.grid[row][other]) for other in labelling)
            is_usual = counts[texts[row]] > 1 or not _has_own_label(table, row, labelling)
            if is_bare or (is_usual and is_total(texts[row])):
                found.add(row)
    return found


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
