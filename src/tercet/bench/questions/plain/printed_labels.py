"""Gathers what is printed around each sound cell and mark: its item, column, period and caption."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from tercet.bench.questions.plain.dating import has_year, join_stacked_period, say_when
from tercet.bench.questions.plain.doubts import is_laid_out, naming_columns, sound_rows
from tercet.bench.questions.plain.label_faults import (
    closed_headings,
    common_words_of,
    has_notation,
    is_fused_label,
    phrases_of,
    split_rows,
    wrapped_rows,
)
from tercet.bench.questions.plain.peers import filled_rows, like_things, parts_of_sums
from tercet.bench.questions.plain.stated_units import StatedUnits, borrows_percent_sign, lacks_unit_of_column
from tercet.bench.questions.plain.titles import citable_titles, clean_label
from tercet.bench.questions.templates import PLAIN_LANGUAGES, Templates
from tercet.document import Cell, Chart, Document, Quantity, Table
from tercet.facts.headers import naming_words, read_header
from tercet.facts.index import squeezed
from tercet.language.layout import is_note, is_total, split_part_marker
from tercet.language.numbers import decimals
from tercet.language.periods import find_periods, parse_period, without_periods
from tercet.language.text import is_unspaced
from tercet.language.units import split_unit

MIN_LINE_ITEMS = 0.25
"""The share of rows with names such as "revenue" that makes a table one of accounts."""

_RANGE = re.compile(r"\d+ ?[-–] ?\d+")
_WORD = re.compile(r"[^\W\d_]{2}|[^\W\d_a-zA-Z]|[A-Z][/&-][A-Z]")


@dataclass(frozen=True)
class Printed:
    """The labels that single out a figure."""

    quantity: Quantity
    item: str
    parent: str = ""
    column: str = ""
    when: str = ""
    """In the question's words. Empty where the labels are no plain period."""
    is_dated: bool = False
    """Whether the labels name a period in any way."""
    is_pasted: bool = False
    """Whether `column` holds several levels of headers, which cannot be quoted as one."""
    lacks_year: bool = False
    """Whether they name a month or a quarter, and leave its year to the caption."""
    caption: str = ""
    """Empty where it cannot be cited."""
    is_line_item: bool = False
    """Whether it is a row of accounts, which says what is measured without a caption."""
    peers: object = None
    """Shared by the items that may be set against each other."""


class PrintedLabels:
    def __init__(self, document: Document, templates: Templates, language: str) -> None:
        self._document, self._templates, self._language = document, templates, language
        self._common_words, self._phrases = common_words_of(document), phrases_of(document)
        self._titles = citable_titles(document, templates, self._common_words)
        self._units = StatedUnits(document, templates)

    def of(self, block: Table | Chart) -> dict[str, Printed]:
        """Returns the labels by the id of the cell or mark. One without a name, or that lost its unit, has none."""
        caption = self._titles.get(block.id, "")
        found = self._of_table(block) if isinstance(block, Table) else self._of_chart(block)
        lost_its_unit, is_flawed = self._units.loss_test(block), cache(self._is_flawed)
        misses_span = cache(partial(self._misses_its_span, block))
        return {
            key: replace(each, caption=caption)
            for key, each in found
            if each
            and not (each.quantity.doubt or _is_growth_in_units(each) or _has_wrong_unit(each))
            and not lost_its_unit(each.quantity)
            and not any(map(is_flawed, (each.item, each.parent, each.column)))
            and (has_year(caption) or not each.lacks_year)
            and not misses_span(each.when)
        }

    def _is_flawed(self, label: str) -> bool:
        return has_notation(label) or is_fused_label(label, self._common_words)

    def _misses_its_span(self, block: Table | Chart, when: str) -> bool:
        """Whether the labels give only the end of a period whose length is stated elsewhere, or not at all."""
        pattern = self._templates.pattern
        if pattern("ended").search(when):
            return False
        if pattern("part_of_year").search(block.caption) and when.isdecimal():
            return True
        if not (isinstance(block, Table) and pattern("before_day").match(f"in {when}")):
            return False
        flows, stocks = (_rows_matching(block, pattern(name)) for name in ("flow", "stock"))
        return flows > stocks or bool(pattern("ended").search(block.caption))

    def _of_table(self, table: Table) -> Iterator[tuple[str, Printed | None]]:
        rows, paths = sound_rows(table), [self._column_path(table, column) for column in range(table.width)]
        if is_laid_out(table, self._document):
            rows -= wrapped_rows(table) | split_rows(table, self._phrases)
        cells = [cell for cell in table.cells if cell.row in rows and cell.column >= table.header_columns]
        usual = Counter(
            decimals(figure) for cell in cells if (figure := cell.quantity) and figure.scale > 1
        ).most_common(1)
        key = next(iter(naming_columns(table)), None)  # The name, not its rank or its remark.
        counts = Counter(squeezed(clean_label(_row_labels(table, row, key)[-1])) for row in filled_rows(table))
        is_series = any(has_year(" ".join(path)) for path in paths[table.header_columns :])
        groups = parts_of_sums(table) if is_series else like_things(table, rows, self._templates)
        corner = clean_label(" ".join(table.column_path(table.header_columns - 1 if key is None else key)))
        title = squeezed(self._titles.get(table.id, ""))
        account = self._templates.pattern("account")
        is_accounts = is_series and _rows_matching(table, account) >= MIN_LINE_ITEMS
        own_paths = _own_paths(paths, {cell.column for cell in cells if cell.quantity}, has_title=bool(title))
        loose = self._loosely_nested(table, groups)
        closed = {row: closed_headings(table, row) for row in rows}
        for cell in cells:
            if not cell.quantity or lacks_unit_of_column(table, cell) or borrows_percent_sign(table, cell):
                continue
            if self._is_wrongly_scaled(table, cell, usual[0][0] if usual else 0):
                continue
            *headings, label = _row_labels(table, cell.row, key)
            parents, own = [clean_label(each) for each in headings if each not in closed[cell.row]], clean_label(label)
            # An age group or a class of size says nothing unless the title names its header.
            is_class = _RANGE.fullmatch(own) and corner and squeezed(corner) in title
            if not (any(map(str.isalpha, own)) or has_year(own) or is_class) or any(map(has_year, parents)):
                continue
            is_repeated = counts[squeezed(own)] > 1 or (key is None and table.header_columns > 1 and bool(parents))
            parent, path = self._parent(parents, own, is_repeated), own_paths[cell.column]
            if parent is None or path is None or (parent and cell.row in loose):
                continue
            if printed := self._labelled(cell.quantity, own, path):
                # A lone word such as "Advertising" may be a revenue or a cost.
                is_named = parent or " " in own or is_unspaced(own) or account.search(own)
                printed = replace(printed, is_line_item=is_accounts and bool(is_named))
                yield table.cell_id(cell), self._placed(printed, parent, groups.get(cell.row), has_year(own))

    def _loosely_nested(self, table: Table, groups: Mapping[int, object]) -> set[int]:
        """The rows that are indented under a row of figures, and neither add up to it nor say that they are of it."""
        filled = filled_rows(table) if is_laid_out(table, self._document) else set()
        return {
            row
            for row, parent in table.row_parents.items()
            if {row, parent} <= filled
            and groups.get(row) != (table.id, parent)
            and not split_part_marker(label := table.row_path(row)[-1])[0]
            and not self._templates.pattern("of_row").search(label)
        }

    def _of_chart(self, chart: Chart) -> Iterator[tuple[str, Printed | None]]:
        caption, title = squeezed(chart.caption), self._titles.get(chart.id, "")
        for at, series in enumerate(chart.series):
            # A series without a legend is named after the caption.
            is_own = len(chart.series) > 1 or squeezed(series.name) not in caption
            if len(chart.series) > 1 and is_total(series.name) and " " not in series.name:
                continue  # The sum at the end of a stacked bar has no name on the page.
            for mark in series.marks:
                category = clean_label(chart.categories[mark.category])
                name = clean_label(series.name) if is_own else ""
                if say_when(category, self._templates, self._language):
                    subject = name or (title and clean_label(without_periods(series.name or title)))
                    printed = self._labelled(mark.quantity, category, [subject])
                elif category:
                    printed = self._labelled(mark.quantity, category, [name])
                else:
                    printed = self._labelled(mark.quantity, name, [])
                yield chart.mark_id(at, mark), printed and replace(printed, peers=chart.id)

    def _labelled(self, quantity: Quantity, row: str, headers: Sequence[str]) -> Printed | None:
        """Sorts a row's label and a column's headers into the item, the period and what else is said."""
        templates, language = self._templates, self._language
        headers = [header for header in headers if header and not templates.pattern("generic").fullmatch(header)]
        if when := say_when(row, templates, language):
            if not headers or any(map(has_year, headers)):
                return None
            is_phrase = len(headers) == 1 or (len(headers) == 2 and language in PLAIN_LANGUAGES)
            printed = Printed(quantity, headers[-1], " ".join(headers[:-1]), when=when, is_dated=True)
            return printed if is_phrase else None
        dated = [at for at, each in enumerate(headers) if find_periods(each) or templates.pattern("span").search(each)]
        is_month = parse_period(row) is not None
        if not (is_month or self._names_something(row) or _RANGE.fullmatch(row)):
            return None
        if (is_month or dated) and not has_year(" ".join((row, *headers))):
            is_phrase = len(headers) < 2 and language in PLAIN_LANGUAGES
            return Printed(quantity, row, "", "".join(headers), is_dated=True, lacks_year=True) if is_phrase else None
        if dated and not has_year(" ".join(headers)):
            return None
        if sum(map(has_year, headers)) > 1 or (dated and any(read_header(each).moves for each in headers[: dated[-1]])):
            return None
        when = say_when(" ".join(headers[at] for at in dated), templates, language)
        if len(headers) > len(dated) > 0 and find_periods(" ".join(reversed(headers[dated[-1] + 1 :]))):
            # "2016", "quarter" and "3rd" stand above each other, and only together say the period.
            return None
        rest = [each for at, each in enumerate(headers) if not (when and at in dated)]
        is_worded = when or not dated or (len(headers) == 1 and self._is_dated_name(headers[0]))
        if not is_worded or (has_year(row) and (dated or not self._is_dated_name(row))):
            return None
        is_dated = bool(dated) or has_year(row)
        return Printed(quantity, row, "", " ".join(rest), when, is_dated=is_dated, is_pasted=len(rest) > 1)

    def _is_dated_name(self, label: str) -> bool:
        """Whether a label with a period is a name all the same, as "2026 net profit" is."""
        is_plain = len(find_periods(label)) == 1 and not any(map(str.isdigit, without_periods(label)))
        return is_plain and self._names_something(label) and not self._templates.pattern("span").search(label)

    def _placed(self, printed: Printed, parent: str, peers: object, row_is_period: bool) -> Printed | None:
        # A row that is a date under a name, such as a site's opening day, is not the period of its figures.
        if parent and (printed.parent or row_is_period):
            return None
        return replace(printed, parent=printed.parent or parent, peers=peers)

    def _parent(self, parents: Sequence[str], own: str, is_repeated: bool) -> str | None:
        """The heading that a row needs to be understood, or None if it needs one and has none."""
        if any(self._templates.pattern("untitled").fullmatch(each) or is_note(each) for each in parents):
            return None
        if any(map(self._templates.pattern("adjusting").search, parents)):
            return None
        parent = next((each for each in reversed(parents) if self._names_something(each)), "")
        leans = is_repeated or self._templates.pattern("leaning").search(own)
        if leans:
            return parent or None
        measure = self._templates.pattern("measure")
        says_measure = measure.search(parent) and not (measure.search(own) or is_total(own))
        basis = self._templates.pattern("basis")
        return parent if says_measure or (basis.search(parent) and not basis.search(own)) else ""

    def _is_wrongly_scaled(self, table: Table, cell: Cell, usual_decimals: int) -> bool:
        """A table's "in millions" does not hold for its amounts per share, its ratios or its staff."""
        if not (cell.quantity and cell.quantity.scale > 1) or any(map(str.isalpha, cell.text)):
            return False
        row = table.row_path(cell.row)
        if table.unit_column is not None or split_unit(row[-1])[1]:
            return False
        labels = " ".join((*row, *table.column_path(cell.column)))
        is_odd = bool(table.unit) and decimals(cell.quantity) > usual_decimals
        return is_odd or bool(self._templates.pattern("unscaled").search(labels))

    def _column_path(self, table: Table, column: int) -> list[str]:
        # The comma of "June 30," above "2023" belongs to the date.
        labels = (clean_label(header) + "," * bool(re.search(r"\d,$", header)) for header in table.column_path(column))
        return join_stacked_period([label for label in labels if label], self._templates, self._language)

    def _names_something(self, label: str) -> bool:
        return bool(_WORD.search(label)) and (bool(naming_words(label)) or is_total(label))


def _own_paths(paths: Sequence[list[str]], columns: set[int], has_title: bool) -> list[list[str] | None]:
    """Drops a header that stands over every column, and gives None for a path that also fits another column."""
    used = [paths[column] for column in columns]
    is_shared = len(used) > 1 and all(len(path) == 2 and path[0] == used[0][0] for path in used)
    if has_title and is_shared and not any(find_periods(" ".join(path)) for path in used):
        return [path[1:] for path in paths]

    def is_partial(path: list[str]) -> bool:
        is_within = any(set(path) < set(other) for other in used)
        return used.count(path) > 1 or (is_within and not has_year(" ".join(path[-1:])))

    return [None if is_partial(path) else path for path in paths]


def _rows_matching(table: Table, pattern: re.Pattern[str]) -> float:
    """Returns the share of a table's rows of figures whose label has the pattern."""
    labels = [table.row_path(row)[-1] for row in filled_rows(table)]
    return sum(bool(pattern.search(label)) for label in labels) / max(len(labels), 1)


def _row_labels(table: Table, row: int, key: int | None) -> tuple[str, ...]:
    cell = None if key is None else table.grid[row][key]
    return (cell.text,) if cell else table.row_path(row)


def _has_wrong_unit(printed: Printed) -> bool:
    """Whether it lost the percent sign of its labels, or took its row's name for a unit."""
    unit = printed.quantity.unit
    return unit == printed.item if unit else "%" in printed.item + printed.column


def _is_growth_in_units(printed: Printed) -> bool:
    """A growth rate that is no percentage has a misread unit, or that of the amounts beside it."""
    headers = map(read_header, (printed.item, printed.column))
    is_rate = any(header.moves and not header.counts_move and not header.names_something for header in headers)
    return is_rate and printed.quantity.scale > 1
