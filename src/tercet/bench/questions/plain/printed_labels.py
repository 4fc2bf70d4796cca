"""Gathers what is printed around each sound cell and mark: its item, column, period and caption."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tercet.bench.questions.plain.dating import has_year, say_when
from tercet.bench.questions.plain.doubts import is_garbled, sound_rows
from tercet.bench.questions.plain.peers import filled_rows, like_things, parts_of_sums
from tercet.bench.questions.templates import Templates
from tercet.document import Cell, Chart, Document, Heading, Paragraph, Quantity, Table
from tercet.facts.headers import FOOTNOTE_MARK, naming_words, read_header
from tercet.facts.index import squeezed
from tercet.language.layout import is_continuation, is_note, is_total, parse_caption, split_part_marker
from tercet.language.numbers import decimals
from tercet.language.periods import find_periods, parse_period, without_periods
from tercet.language.text import is_unspaced
from tercet.language.units import parse_unit, split_unit, stated_unit

MAX_CAPTION_WORDS, MAX_CAPTION_UNSPACED = 22, 45
MAX_UNIT_LINE = 90
"""Characters of a line that may state the scale of a page's figures."""
MAX_BLOCKS_BEFORE = 3

_ASIDES = re.compile(
    r"\s*(?:\(\s*n ?= ?[\d,. ]*\)|\bn ?= ?[\d,.]+|\((?:\d|[*⁰-⁹¹²³ ]*|notes? [\d, ]+)\))|[*†¹²³⁴]+$", re.IGNORECASE
)
"""A sample's size, and the marks of notes."""
_NUMBERING = re.compile(r"^(?:\d+(?:\.\d+)+\.?|[A-Z]\.|[IVX]+\.|\([a-z]\):?)\s+")
_SENTENCE_END = re.compile(r"\?|[a-z]{4}\. ")
_WORD = re.compile(r"[^\W\d_]{2}|[^\W\d_a-zA-Z]|[A-Z][/&-][A-Z]")
_LOOSE_ENDS = " ,，、:：;；–—/•·"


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
    lacks_year: bool = False
    """Whether they name a month or a quarter, and leave its year to the caption."""
    caption: str = ""
    peers: object = None
    """Shared by the items that may be set against each other."""


class PrintedLabels:
    def __init__(self, document: Document, templates: Templates, language: str) -> None:
        self._document, self._templates, self._language = document, templates, language
        self._places = {block.id: at for at, block in enumerate(document.blocks)}
        self._scale_lines = [
            block
            for block in document.blocks
            if isinstance(block, Heading | Paragraph)
            and len(block.text) < MAX_UNIT_LINE
            and self._has_scale(block.text)
        ]

    def of(self, block: Table | Chart) -> dict[str, Printed]:
        """Returns the labels by the id of the cell or mark. One without a name, or that lost its scale, has none."""
        caption = self._caption(block)
        found = self._of_table(block) if isinstance(block, Table) else self._of_chart(block)
        has_scale = any(map(self._has_scale, (block.caption, *block.notes))) or any(
            self._is_near(line, block) for line in self._scale_lines
        )
        return {
            key: replace(each, caption=caption)
            for key, each in found
            if each
            and not (each.quantity.doubt or _is_growth_in_units(each))
            and not (has_scale and _lacks_scale(each.quantity))
            and (has_year(caption) or not each.lacks_year)
        }

    def _has_scale(self, text: str) -> bool:
        unit = parse_unit(stated_unit(text) or split_unit(text)[1])
        return (unit is not None and unit.scale > 1) or bool(self._templates.pattern("scale").search(text))

    def _is_near(self, line: Heading | Paragraph, block: Table | Chart) -> bool:
        """On its page or, in a file without pages, just before it."""
        if block.location.page:
            return line.location.page == block.location.page
        return 0 < self._places[block.id] - self._places[line.id] <= MAX_BLOCKS_BEFORE

    def _of_table(self, table: Table) -> Iterator[tuple[str, Printed | None]]:
        rows, paths = sound_rows(table), [self._column_path(table, column) for column in range(table.width)]
        cells = [cell for cell in table.cells if cell.row in rows and cell.column >= table.header_columns]
        usual = Counter(
            decimals(figure) for cell in cells if (figure := cell.quantity) and figure.scale > 1
        ).most_common(1)
        key = _key_column(table)
        counts = Counter(squeezed(self._clean(_row_labels(table, row, key)[-1])) for row in filled_rows(table))
        is_series = any(has_year(" ".join(path)) for path in paths[table.header_columns :])
        groups = parts_of_sums(table) if is_series else like_things(table, rows, self._templates)
        corner = self._clean(" ".join(table.column_path(table.header_columns - 1 if key is None else key)))
        for cell in cells:
            if cell.quantity and not self._is_wrongly_scaled(table, cell, usual[0][0] if usual else 0):
                *parents, own = map(self._clean, _row_labels(table, cell.row, key))
                if not any(map(str.isalpha, own)) and not has_year(own):
                    # An age group or a class of size says nothing without its header.
                    own = f"{corner} {own}" if corner and not own.isdecimal() else ""
                is_repeated = counts[squeezed(own)] > 1 or (key is None and table.header_columns > 1 and bool(parents))
                parent = self._parent(parents, own, is_repeated)
                printed = self._labelled(cell.quantity, own, paths[cell.column]) if parent is not None else None
                yield (
                    table.cell_id(cell),
                    printed and self._placed(printed, parent or "", groups.get(cell.row), has_year(own)),
                )

    def _of_chart(self, chart: Chart) -> Iterator[tuple[str, Printed | None]]:
        caption = squeezed(chart.caption)
        for at, series in enumerate(chart.series):
            # A series without a legend is named after the caption.
            is_own = len(chart.series) > 1 or squeezed(series.name) not in caption
            for mark in series.marks:
                category = self._clean(chart.categories[mark.category])
                name = self._clean(series.name) if is_own else ""
                if say_when(category, self._templates, self._language):
                    subject = name or self._clean(without_periods(series.name or self._caption(chart)))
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
            return Printed(quantity, headers[-1], " ".join(headers[:-1]), when=when, is_dated=True)
        dated = [at for at, each in enumerate(headers) if find_periods(each) or templates.pattern("span").search(each)]
        is_month = parse_period(row) is not None
        if not (is_month or self._names_something(row)):
            return None
        if (is_month or dated) and not has_year(" ".join((row, *headers))):
            return Printed(quantity, row, "", " ".join(headers), is_dated=True, lacks_year=True)
        if dated and not has_year(" ".join(headers)):
            return None
        if sum(map(has_year, headers)) > 1 or (dated and any(read_header(each).moves for each in headers[: dated[-1]])):
            return None
        when = say_when(" ".join(headers[at] for at in dated), templates, language)
        if len(headers) > len(dated) > 0 and find_periods(" ".join(reversed(headers[dated[-1] + 1 :]))):
            # "2016", "quarter" and "3rd" stand above each other, and only together say the period.
            headers, when = headers[::-1], ""
        rest = [each for at, each in enumerate(headers) if not (when and at in dated)]
        if when and has_year(row):
            return None
        return Printed(quantity, row, "", " ".join(rest), when, is_dated=bool(dated) or has_year(row))

    def _placed(self, printed: Printed, parent: str, peers: object, row_is_period: bool) -> Printed | None:
        # A row that is a date under a name, such as a site's opening day, is not the period of its figures.
        if parent and (printed.parent or row_is_period):
            return None
        return replace(printed, parent=printed.parent or parent, peers=peers)

    def _parent(self, parents: Sequence[str], own: str, is_repeated: bool) -> str | None:
        """The heading that a row needs to be understood, or None if it needs one and has none."""
        if any(self._templates.pattern("untitled").fullmatch(each) or is_note(each) for each in parents):
            return None
        parent = next((each for each in reversed(parents) if self._names_something(each)), "")
        leans = is_repeated or self._templates.pattern("leaning").search(own)
        if leans:
            return parent or None
        measure = self._templates.pattern("measure")
        says_measure = measure.search(parent) and not (measure.search(own) or is_total(own))
        return parent if says_measure or self._templates.pattern("basis").search(parent) else ""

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
        labels = (self._clean(header) + "," * bool(re.search(r"\d,$", header)) for header in table.column_path(column))
        return [label for label in labels if label]

    def _caption(self, block: Table | Chart) -> str:
        """The caption, if it is a title that can be quoted."""
        subject = self._document.reports[block.report].subject or ""
        printed = found.text if (found := parse_caption(block.caption)) else block.caption
        caption = _NUMBERING.sub("", re.sub(rf"^{re.escape(subject)}\.? (?=[A-Z])", "", printed))
        caption = self._templates.pattern("untitled").sub("", self._clean(caption)).strip(_LOOSE_ENDS).rstrip(".")
        caption = self._with_parts_apart(caption, block.location.page)
        rest = without_periods(caption)
        size = len(caption) / MAX_CAPTION_UNSPACED if is_unspaced(caption) else len(caption.split()) / MAX_CAPTION_WORDS
        is_title = not (rest[:1].isdigit() or caption[:1].islower() or len(re.findall(r"\d[\d.,]*", rest)) > 2)
        if isinstance(block, Chart) and " " not in caption and not is_unspaced(caption):
            # A lone word above a chart is more often the title of its axis.
            is_title &= bool(self._templates.pattern("measure").search(caption))
        is_whole = not (
            is_garbled(caption) or is_continuation(caption) or "·" in caption or len(_SENTENCE_END.findall(caption)) > 1
        )
        return caption if size <= 1 and is_title and is_whole and naming_words(caption) else ""

    def _with_parts_apart(self, caption: str, page: int | None) -> str:
        """Parts a slide's headline from its chart's title, and drops a last part that only counts the respondents."""
        first, *others = caption.split(" – ")
        caption = " – ".join([first, *(each for each in others if has_year(each) or not each[:1].isdigit())])
        for block in self._document.blocks:
            if isinstance(block, Heading) and block.location.page == page and not is_unspaced(caption):
                before, own, after = caption.partition(block.text)
                if " " in own and bool(before) != bool(after) and (after or f" {own}")[1:2].isupper():
                    parts = (part.strip(_LOOSE_ENDS) for part in (before, own, after) if part)
                    return ": ".join(parts).replace("?:", "?")
        return caption

    def _clean(self, label: str) -> str:
        """Without numbering, a known unit, and the marks of notes."""
        label = _ASIDES.sub("", FOOTNOTE_MARK.sub("", split_part_marker(label)[1]))
        header = read_header(label)
        name = label if header.is_index or not header.name else header.name
        return "" if parse_unit(name.strip("()（）[] ")) else " ".join(name.split()).strip(_LOOSE_ENDS)

    def _names_something(self, label: str) -> bool:
        return bool(_WORD.search(label)) and (bool(naming_words(label)) or is_total(label))


def _key_column(table: Table) -> int | None:
    """Of several columns of labels, the first whose words tell all rows apart: the name, not its rank or its remark."""
    for column in range(table.header_columns) if table.header_columns > 1 else ():
        texts = [cell.text if (cell := table.grid[row][column]) else "" for row in filled_rows(table)]
        if len(set(texts)) == len(texts) and all(any(map(str.isalpha, text)) for text in texts):
            return column
    return None


def _row_labels(table: Table, row: int, key: int | None) -> tuple[str, ...]:
    cell = None if key is None else table.grid[row][key]
    return (cell.text,) if cell else table.row_path(row)


def _lacks_scale(quantity: Quantity) -> bool:
    return quantity.scale == 1 and "%" not in quantity.unit and decimals(quantity) < 2


def _is_growth_in_units(printed: Printed) -> bool:
    """A growth rate that is no percentage has a misread unit, or that of the amounts beside it."""
    headers = map(read_header, (printed.item, printed.column))
    is_rate = any(header.moves and not header.counts_move and not header.names_something for header in headers)
    return is_rate and printed.quantity.scale > 1
