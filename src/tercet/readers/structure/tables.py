"""A table's draft to a `Table`: its title rows, headers, units and numbers."""

import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from tercet import limits
from tercet.document import Cell, Quantity, Table
from tercet.language.dates import infer_day_first
from tercet.language.layout import is_missing, is_note, is_unit_header, parse_caption
from tercet.language.lexicon import phrase_pattern
from tercet.language.numbers import parse_quantity, with_unit
from tercet.language.periods import find_periods, parse_period
from tercet.language.text import fold, tidy
from tercet.language.units import is_unit_line, parse_unit, scale_of, split_unit, stated_unit
from tercet.readers.drafts import CellDraft, TableDraft
from tercet.readers.structure.row_hierarchy import Row, find_parents
from tercet.readers.structure.table_checks import with_doubts
from tercet.readers.structure.table_units import table_unit, unit_in, with_units
from tercet.tables.cells import IN_THOUSANDS, is_dated, is_numbered_header, split_figure
from tercet.tables.grid import is_figure, is_numeric

MAX_HEADER_ROWS = 6
MAX_HEADER_COLUMNS = 4
MAX_TITLE_ROWS = 5
MAX_INDENT = 12
"""In narrow spaces. A heading that begins further in is centred."""
SECTION_INDENT = -1
"""A heading amid the columns is above every other row."""
MOSTLY = 0.6
LONG_NOTE = 25
"""Characters. A shorter lone cell in the last row may be a row without values."""
_SCALE_LETTERS = {"K": "thousand", "M": "million", "B": "billion"}
_GROUPED = re.compile(r"\d[ ,.]\d{3}")
_RANK = re.compile(r"\d{1,3}\.?|\(\d{1,3}\)")
_CODE = re.compile(r"0\d+")


def trim(draft: TableDraft) -> TableDraft:
    """Without empty rows and columns, and with its title and note rows moved to their fields."""
    draft = replace(
        draft, cells=_compact([replace(cell, text=tidy(cell.text)) for cell in draft.cells]), notes=[*draft.notes]
    )
    _check_size(draft.cells)
    rows = _by_row(draft.cells)
    if max(map(len, rows), default=0) < 2:
        return draft
    width = max(cell.column + cell.column_span for cell in draft.cells)
    titles = 0
    while titles < MAX_TITLE_ROWS and titles < len(rows) - 2 and _is_title_row(rows[titles], width):
        for cell in rows[titles]:
            if is_unit_line(cell.text):
                draft.unit = stated_unit(cell.text)
            elif is_note(cell.text):
                draft.notes.append(cell.text)
            elif draft.location.page and not draft.number and (own := parse_caption(cell.text)):
                draft.number, draft.caption = own.number, own.text
            else:
                draft.caption = f"{draft.caption} {cell.text}".strip()
        titles += 1
    end = len(rows)
    while end > titles + 2 and len(rows[end - 1]) == 1 and not is_figure(rows[end - 1][0].text):
        end -= 1
    end = next(
        (at for at in range(end, len(rows)) if is_note(rows[at][0].text) or len(rows[at][0].text) > LONG_NOTE),
        len(rows),
    )
    draft.notes += [row[0].text for row in rows[end:]]
    draft.cells = _compact([cell for row in rows[titles:end] for cell in row])
    draft.header_rows = draft.header_rows - titles if draft.header_rows and draft.header_rows > titles else None
    return draft


def build_table(draft: TableDraft, decimal_mark: str) -> Table:
    """The draft must be trimmed."""
    rows = _by_row(draft.cells)
    header_rows = _header_rows(rows, draft.header_rows)
    columns: dict[int, list[CellDraft]] = defaultdict(list)
    for cell in draft.cells:
        if cell.row >= header_rows and cell.column_span == 1 and not is_missing(cell.text):
            columns[cell.column].append(cell)
    header_columns = _header_columns(columns)
    merged = {(cell.row, cell.column) for cell in draft.cells if cell.row_span * cell.column_span > 1}
    _spread_over_blanks(rows, header_rows, header_columns)
    _headings_to_labels(rows[header_rows:], header_columns)
    bare = Table(
        cells=tuple(_cell(cell) for cell in draft.cells),
        header_rows=header_rows,
        header_columns=header_columns,
        row_parents=find_parents(_outline(rows[header_rows:], header_columns, decimal_mark)),
    )
    unit_column = next((at for at in sorted(columns) if at and _holds_units(columns[at], bare.column_path(at))), None)
    unit = table_unit(bare, draft.unit or stated_unit(draft.caption))
    bare = bare.model_copy(update={"unit_column": unit_column, "unit": unit})
    body = (cell for cell in draft.cells if cell.row >= header_rows and cell.column >= header_columns)
    printed = {(cell.row, cell.column): number for cell in body if (number := _quantity(cell, decimal_mark))}
    bands = {row[0].row for row in rows[header_rows:] if _is_band(row, header_columns)}
    quantities = with_units(bare, printed, bands, draft.page_unit)
    cells = []
    for cell in draft.cells:
        implied = cell.row_span * cell.column_span > 1 and (cell.row, cell.column) not in merged
        cells.append(_cell(cell, quantities.get((cell.row, cell.column)), implied))
    table = Table(
        number=draft.number,
        caption=draft.caption,
        notes=tuple(draft.notes),
        location=draft.location,
        cells=tuple(cells),
        header_rows=header_rows,
        header_columns=header_columns,
        row_parents=bare.row_parents,
        unit=unit,
        unit_column=unit_column,
        day_first=infer_day_first(cell.text for cell in draft.cells)[0],
    )
    is_from_page = draft.location.page is not None and draft.cells[0].location is not None
    return with_doubts(table) if is_from_page else table


def _check_size(cells: list[CellDraft]) -> None:
    """Blanks count, since the grid has a place for each."""
    if cells:
        limits.SPAN.check(max(cell.row_span * cell.column_span for cell in cells))
        limits.CELLS.check((cells[-1].row + 1) * max(cell.column + cell.column_span for cell in cells))


def _compact(cells: list[CellDraft]) -> list[CellDraft]:
    cells = [cell for cell in cells if cell.text]
    rows, columns = sorted({cell.row for cell in cells}), sorted({cell.column for cell in cells})
    compact = []
    for cell in cells:
        row, column = bisect_left(rows, cell.row), bisect_left(columns, cell.column)
        height = bisect_left(rows, cell.row + cell.row_span) - row
        width = bisect_left(columns, cell.column + cell.column_span) - column
        compact.append(replace(cell, row=row, column=column, row_span=height, column_span=width))
    return sorted(compact, key=lambda cell: (cell.row, cell.column))


def _by_row(cells: list[CellDraft]) -> list[list[CellDraft]]:
    rows: dict[int, list[CellDraft]] = defaultdict(list)
    for cell in cells:
        rows[cell.row].append(cell)
    return list(rows.values())


def _is_title_row(row: list[CellDraft], width: int) -> bool:
    def only_states_unit(text: str) -> bool:
        # Beside another cell, "Sales (USD)" is a column's header.
        return is_unit_line(text) and (len(row) == 1 or text[0] in "(（[" or not split_unit(text)[0])

    words = [cell for cell in row if not only_states_unit(cell.text)]
    if len(words) != 1:
        return not words and len(row) == 1
    only = words[0]
    return only.row_span == 1 and (only.column == 0 or bool(parse_caption(only.text))) and width > 1


def _is_value(cell: CellDraft) -> bool:
    return (is_figure(cell.text) or bool(split_figure(cell.text))) and not _CODE.fullmatch(cell.text)


def _is_entry(cell: CellDraft) -> bool:
    """Figures beside the first column hold for their own row alone, even where they are not one number."""
    return cell.column > 0 and is_numeric(cell.text)


def _header_rows(rows: list[list[CellDraft]], marked: int | None) -> int:
    def holds_data(row: list[CellDraft]) -> bool:
        beside = [cell for cell in row if cell.column > 0 and not IN_THOUSANDS.fullmatch(cell.text)]
        return any(map(_is_value, beside)) or (bool(beside) and all(is_missing(cell.text) for cell in beside))

    first = next((index for index, row in enumerate(rows) if holds_data(row)), None)
    if first is not None and first <= MAX_HEADER_ROWS and _is_numbered_header(rows, first):
        return first + 1
    if first == 0:
        corner = rows[0][0]
        has_amounts = sum(bool(_GROUPED.search(cell.text)) for cell in rows[0][1:]) > 1
        return marked or int(corner.column > 0 or (corner.row_span > 1 and not has_amounts))
    spanned = max(cell.row_span for cell in rows[0])
    if first and first > 1 and _holds_ranges(rows[first - 1], rows[: first - 1]):
        first -= 1
    if first is None or first > MAX_HEADER_ROWS:
        return min(marked or spanned, len(rows) - 1)
    least = max(1, min(max(spanned, marked or 0), first))
    # A row with a label of its own, once the corner has one, is a heading of a group or a row of words.
    corner_at = next((index for index, row in enumerate(rows) if row[0].column == 0), first)
    labelled = (
        index
        for index in range(max(least, corner_at + 1), first)
        if rows[index][0].column == 0 and not _names_columns(rows[index], rows[:index])
    )
    body = next(
        (index for index in labelled if not _qualifies_columns(rows[index], rows[:index])),
        first,
    )
    has_sections = any(_is_section(row) for row in rows[first:])
    while body > least and len(last := rows[body - 1]) == 1:
        if last[0].column and not (has_sections and _is_section(last)):
            break
        body -= 1
    return body


def _is_numbered_header(rows: list[list[CellDraft]], at: int) -> bool:
    own = [cell for cell in rows[at] if cell.column]
    named = {cell.column for row in rows[:at] for cell in row if cell.column_span == 1}
    below = [cell.text for row in rows[at + 1 : at + 4] for cell in row if cell.column]
    are_named = 2 * sum(cell.column in named for cell in own) > len(own)
    label = "" if rows[at][0].column else rows[at][0].text
    return bool(below) and is_numbered_header(label, [cell.text for cell in own], below, are_named=are_named)


def _is_section(row: list[CellDraft]) -> bool:
    """Whether the row is a heading that stands amid the columns: "Baseline scenario", "(In percent of GDP)"."""
    cell, *others = row
    is_worded = sum(map(str.isalpha, cell.text)) > 2 and not is_numeric(cell.text) and not is_missing(cell.text)
    is_plain_unit = parse_unit(cell.text) or phrase_pattern("layout", "plain_number").fullmatch(fold(cell.text))
    is_wide = cell.column_span > 1 or len(cell.text) > LONG_NOTE / 2
    return not others and cell.column > 0 and is_worded and is_wide and not is_plain_unit


def _holds_ranges(row: list[CellDraft], above: list[list[CellDraft]]) -> bool:
    """Whether a labelled row has figures such as "4 - 5" under columns that have their own headers already."""
    named = {cell.column for own in above for cell in own if cell.column_span == 1}
    entries = [cell for cell in row[1:] if is_numeric(cell.text) and not is_dated(cell.text) and cell.column in named]
    return row[0].column == 0 and len(entries) == len(row) - 1 > 0


def _qualifies_columns(row: list[CellDraft], above: list[list[CellDraft]]) -> bool:
    """Whether it is a row of units, or of the periods under a group. Under 2022 and 2023, 1980 and 2050 are values."""
    grouped = any(cell.column_span > 1 for own in above for cell in own) or len(row) > max(map(len, above))
    cells = row[1:] or row
    return all(
        parse_unit(cell.text) or (parse_period(cell.text) and (grouped or not cell.text.isdecimal())) for cell in cells
    )


def _names_columns(row: list[CellDraft], above: list[list[CellDraft]]) -> bool:
    """Whether the row gives a header to columns that the rows above leave blank, or name only as a group."""
    single = [cell for own in above for cell in own if cell.column_span == 1]
    named = {cell.column for cell in single}
    unnamed = [cell for cell in row if cell.column > 0 and cell.column not in named]
    grouped = {at for own in above for cell in own for at in range(cell.column, cell.column + cell.column_span)}
    if len(row) > 2 and all(cell.column in grouped - named for cell in row[1:]):
        return True
    ended = {cell.column for cell in single if cell.row + cell.row_span <= row[0].row}
    return bool(unnamed) and len(row) > max(map(len, above)) and ended | {0} <= {cell.column for cell in row}


def _header_columns(columns: dict[int, list[CellDraft]]) -> int:
    def holds_values(column: int) -> bool:
        cells = columns.get(column, [])
        return sum(map(_is_value, cells)) > MOSTLY * len(cells) / 2

    def holds_names(column: int) -> bool:
        texts = [cell.text for cell in columns.get(column, [])]
        return len({text for text in texts if not is_numeric(text) and not is_dated(text)}) > MOSTLY * len(texts) > 1

    # Ranks and serial numbers may stand before the names.
    names = next((column for column in range(MAX_HEADER_COLUMNS) if holds_names(column)), 0)
    ranks = [cell.text for column in range(names) for cell in columns.get(column, [])]
    names = names if sum(bool(_RANK.fullmatch(text)) for text in ranks) > MOSTLY * len(ranks) else 0
    first_numeric = next((column for column in sorted(columns) if column > names and holds_values(column)), None)
    # Dates name no record, so they do not count against those columns that do.
    dated = sum(is_numeric(cells[0].text) for column, cells in columns.items() if column < (first_numeric or 0))
    if first_numeric is None:
        return 1
    if first_numeric - dated > MAX_HEADER_COLUMNS:
        return names + 1
    # A column without data labels no row, but the columns of labels after it still do.
    return max((column for column in columns if column < first_numeric), default=0) + 1


def _spread_over_blanks(rows: list[list[CellDraft]], header_rows: int, header_columns: int) -> None:
    """Formats without merged cells write a header once and leave blanks beside or below it."""
    cells = [cell for row in rows for cell in row]
    taken = {
        (row, column)
        for cell in cells
        if cell.row < header_rows or cell.column < header_columns
        for row in range(cell.row, cell.row + cell.row_span)
        for column in range(cell.column, cell.column + cell.column_span)
    }
    texts = {(cell.row, cell.column): cell.text for cell in cells if cell.column < header_columns}
    unmerged = all(cell.column_span == 1 for cell in cells if cell.row < header_rows)
    values = max(cell.column + cell.column_span for cell in cells) - header_columns
    if all(cell.column_span in (1, values) for cell in cells if cell.row < header_rows):
        _spread_over_periods(rows[:header_rows], header_columns)
    if unmerged and _spread_leftwards(rows[:header_rows], header_columns):
        taken |= {(0, column) for column in range(header_columns, rows[0][-1].column + rows[0][-1].column_span)}
    for cell in cells:
        if unmerged and cell.row < header_rows - 1 and cell.column >= header_columns and cell.column_span == 1:
            while (cell.row, end := cell.column + cell.column_span) not in taken and (cell.row + 1, end) in taken:
                cell.column_span += 1
        elif cell.row >= header_rows and cell.column < header_columns - 1 and not _is_entry(cell):
            while (end := cell.row + cell.row_span, cell.column) not in taken and (end, cell.column + 1) in taken:
                # A new name further left begins a record of its own, whose blank is a blank.
                lefts = ((texts.get((cell.row, at)), texts.get((end, at), "")) for at in range(cell.column))
                if any(own not in ("", above) for above, own in lefts):
                    break
                cell.row_span += 1


def _spread_over_periods(head: list[list[CellDraft]], header_columns: int) -> None:
    """A lone "Year ended June 30" or "(in millions)" holds for every year, whichever it happens to be set beside."""
    lines = [[cell for cell in row if cell.column >= header_columns] for row in head]
    years = next((line for line in lines if len(line) > 1 and all(parse_period(cell.text) for cell in line)), None)
    if years is None:
        return
    for (lone,) in (line for line in lines if len(line) == 1 and years[0].column <= line[0].column <= years[-1].column):
        periods = find_periods(lone.text)
        if is_unit_line(lone.text) or (periods and not any(span.period.year for span in periods)):
            lone.column, lone.column_span = years[0].column, years[-1].column + 1 - years[0].column


def _spread_leftwards(head: list[list[CellDraft]], header_columns: int) -> bool:
    """Periods that are set flush right stand over the last column of their group."""
    if len(head) < 2:
        return False
    periods, last = [cell for cell in head[0] if cell.column >= header_columns], head[-1][-1].column
    if not periods or periods[0].column == header_columns or periods[-1].column != last:
        return False
    if not all(parse_period(cell.text) for cell in periods) or any(find_periods(cell.text) for cell in head[1]):
        return False
    if any(right.column - left.column == 1 for left, right in pairwise(periods)):
        return False
    start = header_columns
    for cell in periods:
        cell.column, cell.column_span, start = start, cell.column + 1 - start, cell.column + 1
    return True


def _headings_to_labels(body: list[list[CellDraft]], header_columns: int) -> None:
    """A heading that is centred over the numbers, such as a year, names the rows below it as any other does."""
    sections = [row[0] for row in body if _is_section(row) and row[0].column >= header_columns]
    for cell, *others in body:
        is_heading = not others and (cell.column_span > 1 or is_dated(cell.text)) and not is_figure(cell.text)
        is_unit = unit_in((cell.text,)) or phrase_pattern("layout", "plain_number").fullmatch(fold(cell.text))
        if len(sections) > 1 and cell in sections:
            cell.column, cell.column_span, cell.indent = 0, cell.column + cell.column_span, SECTION_INDENT
        elif is_heading and cell.column >= header_columns and not is_unit:
            cell.column, cell.column_span, cell.indent = 0, cell.column + cell.column_span, 0


def _is_band(row: list[CellDraft], header_columns: int) -> bool:
    """A row without a label that heads the rows below it anew: "number" after "percent"."""
    return row[0].column >= header_columns and all(
        unit_in((cell.text,)) or (cell.column_span > 1 and not is_figure(cell.text)) for cell in row
    )


def _holds_units(cells: list[CellDraft], header: tuple[str, ...]) -> bool:
    units = sum(bool(parse_unit(cell.text)) for cell in cells)
    return units > MOSTLY * len(cells) or (units > 0 and any(map(is_unit_header, header)))


def _quantity(cell: CellDraft, decimal_mark: str) -> Quantity | None:
    if cell.stored:
        return cell.stored
    if cell.value is not None:
        return parse_quantity(cell.text)
    return quantity_in(cell.text, decimal_mark)


def quantity_in(printed: str, decimal_mark: str) -> Quantity | None:
    """Parses a cell's text, with the other decimal mark if it allows only that."""
    marks = (decimal_mark, "." if decimal_mark == "," else ",")
    for text, unit in filter(None, ((printed, ""), split_figure(printed))):
        if quantity := next(filter(None, (parse_quantity(text, mark) for mark in marks)), None):
            return with_unit(quantity, _SCALE_LETTERS.get(unit, unit))
    return None


def _cell(cell: CellDraft, quantity: Quantity | None = None, implied_span: bool = False) -> Cell:
    # Only the header tells whether a number that its format scales is meant in full or in thousands.
    is_scaled = cell.stored and cell.stored.scale != scale_of(cell.stored.unit)
    return Cell(
        row=cell.row,
        column=cell.column,
        row_span=cell.row_span,
        column_span=cell.column_span,
        implied_span=implied_span,
        text=quantity.text if quantity and is_scaled else cell.text,
        quantity=quantity,
        location=cell.location,
        image_box=cell.image_box,
        confidence=cell.confidence,
    )


def _outline(rows: list[list[CellDraft]], header_columns: int, decimal_mark: str) -> list[Row]:
    outline = []
    for label, *rest in (row for row in rows if row[0].column == 0):
        values = [_quantity(cell, decimal_mark) for cell in rest if cell.column >= header_columns]
        value = values[0].value if values and values[0] else None
        indent = 0 if not rest and label.column_span > 1 and label.indent > MAX_INDENT else label.indent
        indent -= 0.2 * (not rest and is_dated(label.text))
        is_percent = "%" in fold(label.text) or any(own.unit == "%" for own in values[:1] if own)
        outline.append(Row(label.row, label.text, indent, value, is_heading=not rest, is_percent=is_percent))
    return outline
