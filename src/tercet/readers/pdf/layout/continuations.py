"""Makes one of a paragraph or a table that goes on in another column, on another page, or past a figure."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from tercet.language.detection import detect_language
from tercet.language.layout import is_continuation
from tercet.language.text import fold, is_unspaced
from tercet.language.units import stated_unit
from tercet.readers.drafts import CellDraft, TableDraft
from tercet.readers.pdf.layout.elements import Element, TextBlock, Visual
from tercet.readers.pdf.layout.paragraphs import SAME_SIZE, begins_in_lower_case, opens_item
from tercet.tables.cells import IN_THOUSANDS, is_dated, is_numeric

LOOK_BACK = 12
"""Elements. So many footnotes, figures and sidebars may stand between the parts of a paragraph."""
MIN_TELLING = 80
"""Characters that are enough to tell a text's language."""
SAME_WIDTH = 0.15
MAX_HEADER_ROWS = 8
MAX_BETWEEN = 4
"""Headings, notes and figures between a table and another that shares its header."""
IN_LINE = 5
"""Points."""


def join_paragraphs(elements: Sequence[Element]) -> list[Element]:
    joined: list[Element] = []
    for element in elements:
        if isinstance(element, TextBlock) and (first := _first_part(element, joined[: -LOOK_BACK - 1 : -1])):
            whole = TextBlock(first.lines + element.lines, element.last_is_full)
            joined[joined.index(first, max(0, len(joined) - LOOK_BACK))] = whole
        else:
            joined.append(element)
    return joined


def join_tables(elements: Sequence[Element]) -> list[Element]:
    """A table that follows another with nothing between them goes on with it, or at least shares its title."""
    joined: list[Element] = []
    latest: dict[Visual, Visual] = {}
    for element in elements:
        at = next((at for at in range(len(joined) - 1, -1, -1) if not _is_interlude(joined[at], element)), None)
        first = joined[at] if at is not None else None
        if (
            isinstance(element, Visual)
            and isinstance(first, Visual)
            and _goes_on(first, latest.get(first, first), element)
        ):
            latest[first] = element
            joined[at + 1 :] = [each for each in joined[at + 1 :] if each.page is not element.page]  # type: ignore[operator]
        else:
            if isinstance(element, Visual):
                _borrow_header(element, joined[: -MAX_BETWEEN - 2 : -1], latest)
            joined.append(element)
    return joined


def _first_part(block: TextBlock, before: Sequence[Element]) -> TextBlock | None:
    line = block.lines[0]
    if block.level or block.is_caption or line.angle or opens_item(line):
        return None
    is_lower = begins_in_lower_case(line)
    for other in before:
        if not isinstance(other, TextBlock):
            continue
        last = other.lines[-1]
        if block.page.number - last.page.number > 2:
            break
        if other.level and not is_lower:
            break
        if (
            (other.level and other.face != block.face)
            or abs(last.size - line.size) > SAME_SIZE * line.size
            or other.face[1:3] != block.face[1:3]
        ):
            continue
        if not _share_language(other, block):
            continue
        is_elsewhere = last.page is not line.page or line.box.top < last.box.top + last.size
        is_open = not last.ends_sentence or (is_lower and other.last_is_full)
        is_long = other.last_is_full and (len(other.lines) > 1 or last.box.width > 0.8 * block.box.width)
        is_long = is_long or (is_lower and is_elsewhere and not last.ends_sentence and len(other.lines) > 2)
        is_running = len(block.lines) > 1 or line.ends_sentence
        if is_open and (is_lower or is_elsewhere) and is_long and (is_lower or is_running):
            return other
        if not is_lower:
            break
    return None


def _share_language(first: TextBlock, second: TextBlock) -> bool:
    """A bilingual report has each language in a column of its own."""
    if first.lines[-1].ends_sentence or min(len(first.text), len(second.text)) < MIN_TELLING:
        return is_unspaced(first.text) == is_unspaced(second.text) or len(second.text) < MIN_TELLING
    return detect_language(second.text[:300], own := detect_language(first.text[-300:])) == own


def _is_interlude(element: Element, following: Element) -> bool:
    """Whether it may stand between two parts of a table: a footnote, "continued", or the title again."""
    if not isinstance(element, TextBlock) or not isinstance(following, Visual):
        return False
    is_footnote = element.page is not following.page and element.face.size < 0.95 * element.page.body_size
    return is_footnote or element.is_caption or (len(element.text) < 120 and is_continuation(element.text))


def _goes_on(table: Visual, last: Visual, part: Visual) -> bool:
    """Appends the part's rows to the table if it goes on with it. `last` is the table's latest part."""
    whole, own = table.draft, part.draft
    if not isinstance(whole, TableDraft) or not isinstance(own, TableDraft):
        return False
    if part.page.number - last.page.number > 1 or _is_titled_anew(whole, own):
        return False
    own.unit = own.unit or whole.unit
    cells = _in_columns_of(table, part) if abs(part.box.width - last.box.width) < SAME_WIDTH * part.box.width else None
    head, first_head = _header(cells or []), _header(whole.cells)
    if cells is None or (head and _wording(head) != _wording(first_head)[-len(_wording(head)) :]):
        own.number, own.caption = own.number or whole.number, own.caption or whole.caption
        return False
    is_below = part.page is last.page and part.box.top > last.box.bottom
    corner, first_corner = (_letters(cell.text for cell in own if not cell.column) for own in (head, first_head))
    is_renamed = corner not in first_corner and not any(is_continuation(cell.text) for cell in head)
    if head and (is_below or is_renamed):
        own.number, own.caption = own.number or whole.number, own.caption or whole.caption
        return False
    skipped = max((cell.row + cell.row_span for cell in head), default=0)
    shift = max(cell.row + cell.row_span for cell in whole.cells) - skipped
    whole.cells += [replace(cell, row=cell.row + shift) for cell in cells if cell.row >= skipped]
    whole.notes += [note for note in own.notes if note not in whole.notes]
    return True


def _borrow_header(table: Visual, before: Sequence[Element], latest: dict[Visual, Visual]) -> None:
    """A table without a header, whose columns of figures line up with those of the table before it, has the same."""
    own = table.draft
    other = next((each for each in before if isinstance(each, Visual) and isinstance(each.draft, TableDraft)), None)
    if not isinstance(own, TableDraft) or _header(own.cells) or not other or not isinstance(other.draft, TableDraft):
        return
    if own.number or table.page.number - latest.get(other, other).page.number > 1:
        return
    figures = {cell.column for cell in own.cells if cell.column and is_numeric(cell.text)} & table.column_sides.keys()
    columns = {
        at: column
        for column in figures
        for at, sides in other.column_sides.items()
        if at and _are_in_line(sides, table.column_sides[column])
    }
    head, first_head = [], _header(other.draft.cells)
    # A heading below the periods names the first table's rows alone.
    last = [cell for cell in first_head if cell.row == first_head[-1].row]
    is_section = len(last) == 1 and last[0].row > 0 and not stated_unit(last[0].text)
    for cell in first_head[:-1] if is_section else first_head:
        if under := [columns[at] for at in range(cell.column, cell.column + cell.column_span) if at in columns]:
            head.append(replace(cell, column=min(under), column_span=max(under) + 1 - min(under)))
    if head and len(set(columns.values())) == len(columns) == len(figures) > 1:
        depth = max(cell.row + cell.row_span for cell in head)
        own.cells = [*head, *(replace(cell, row=cell.row + depth) for cell in own.cells)]
        corner = " ".join(cell.text for cell in first_head if not cell.column)
        own.unit = own.unit or other.draft.unit or stated_unit(corner)


def _are_in_line(a: tuple[float, float], b: tuple[float, float]) -> bool:
    return min(abs(a[1] - b[1]), abs(sum(a) - sum(b)) / 2) < IN_LINE


def _is_titled_anew(whole: TableDraft, part: TableDraft) -> bool:
    if part.number and whole.number and part.number != whole.number and not is_continuation(part.number):
        return True
    said_before = fold(part.caption) in fold(whole.caption) or is_continuation(f"{part.number} {part.caption}")
    return not said_before and not (part.number and part.number == whole.number)


def _in_columns_of(table: Visual, part: Visual) -> list[CellDraft] | None:
    """The part's cells with the table's column numbers, or None if its columns are others."""
    assert isinstance(part.draft, TableDraft)
    if table.column_sides.keys() == part.column_sides.keys():
        return part.draft.cells
    shift = table.box.left - part.box.left if abs(table.box.left - part.box.left) > 20 else 0
    columns = {}
    for column, (left, right) in part.column_sides.items():
        shared = {
            at: min(right + shift, end) - max(left + shift, start) for at, (start, end) in table.column_sides.items()
        }
        columns[column] = max(shared, key=shared.__getitem__, default=-1)
        if shared.get(columns[column], 0) <= 0:
            return None
    if len(set(columns.values())) < len(columns) or any(cell.column not in columns for cell in part.draft.cells):
        return None
    return [replace(cell, column=columns[cell.column]) for cell in part.draft.cells]


def _header(cells: Sequence[CellDraft]) -> list[CellDraft]:
    """The rows above the first number that have words over the columns."""
    figures = (cell for cell in cells if cell.column and is_numeric(cell.text) and not is_dated(cell.text))
    numbers = (cell.row for cell in figures if not IN_THOUSANDS.fullmatch(cell.text))
    first = next(numbers, 1)
    worded = [cell.row for cell in cells if cell.column and cell.row < min(first, MAX_HEADER_ROWS)]
    return [cell for cell in cells if cell.row <= max(worded)] if len(worded) > 1 or first == 1 == len(worded) else []


def _wording(cells: Sequence[CellDraft]) -> str:
    ordered = sorted((cell for cell in cells if cell.column), key=lambda cell: (cell.row, cell.column))
    return _letters(cell.text for cell in ordered)


def _letters(texts: Iterable[str]) -> str:
    return re.sub(r"\W+", "", "".join(texts))
