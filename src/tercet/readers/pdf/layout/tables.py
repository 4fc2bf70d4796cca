"""Finds the tables of a page and reads their cells. A table of contents is dropped."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from tercet.document import Box
from tercet.geometry.boxes import cluster, enclose, gap, holds, overlap_x, overlap_y, pad
from tercet.geometry.notation import quantity_of
from tercet.geometry.phrases import lines_of
from tercet.language.numbers import decimals
from tercet.language.periods import find_periods
from tercet.language.units import parse_unit
from tercet.readers.drafts import TableDraft
from tercet.readers.pdf.content.drawings import PAPER, Fill
from tercet.readers.pdf.content.page import Page, Run
from tercet.readers.pdf.layout.elements import BULLET, ITEM_NUMBER, Visual
from tercet.readers.structure.paragraphs import cell_drafts
from tercet.tables.cells import FULL_RULE, GridCell, Rules, is_dated, is_entry, is_figure, is_numeric
from tercet.tables.grid import find_cells, without_leader
from tercet.tables.page_text import PageText
from tercet.tables.regions import find_table_boxes, linked_groups

TOUCHING, SAME_FILL, MIN_SHADED_ROW, FLUSH = 3, 0.6, 6, 0.3
"""Points."""
MAX_SHADED_CELLS = 2000
"""Of one colour. More make a drawing."""
MIN_LATTICE = 3
"""Long rules each way."""
MIN_CONTENTS_ROWS = 4
MIN_TOUCHING = 5
MIN_TABLE_WIDTH = 50
"""Points."""
_AMOUNT = re.compile(r"\d[.,]\d")
_FIGURE_AND_LABEL = re.compile(r"(\(?-?\d[\d.,]*[%)AE]?) ?(?=[^\W\d]{2})")
_PAGE_REFERENCE = re.compile(r"(?:[A-Z]-)?(\d{1,3})(?: ?[-–] ?\d{1,3})?")
_CONTENTS_LINE = re.compile(r"[^\d.·…] ?(?:[.·…_] ?){6,}\d{1,3}$")


def find_tables(page: Page, figures: Sequence[Box], page_count: int) -> tuple[list[Visual], list[Run]]:
    """Returns the tables, and the runs that are left for the paragraphs."""
    runs = page.runs
    if sum(bool(_CONTENTS_LINE.search(run.text[-40:])) for run in runs) >= MIN_CONTENTS_ROWS:
        runs = [run for run in runs if not _CONTENTS_LINE.search(run.text[-40:])]
    runs = [part for run in runs for part in without_leader(run)]
    rules, shading = page.drawings.rules, _shaded_row_edges(page.drawings.fills)
    laid_level = _turned_headers(runs)
    runs += laid_level
    tables, spare = [], list[Run]()
    text = PageText(runs)
    for box in find_table_boxes(text, Rules.of(rules), shading):
        prose = text.prose_within(box)
        own = [run for run in runs if holds(box, run.box) and not run.angle and run not in prose]
        turned = {run for header in own for run in laid_level.get(header, ())}
        taken = turned.union(own)
        runs = [run for run in runs if run not in taken]
        for part in _between_figures(own, box, figures):
            for cells in _grids(_parted_at_columns(_parted_from_labels(part)), rules, shading, spare):
                if _is_list(cells):
                    spare += [run for run in part if holds(enclose(cell.box for cell in cells), run.box)]
                elif not _is_contents(cells, page_count):
                    tables.append(_table(page, cells))
    return tables, [run for run in runs + spare if run not in laid_level]


def _between_figures(runs: list[Run], table: Box, figures: Sequence[Box]) -> list[list[Run]]:
    """Rows above and below a chart are two tables, however well their columns line up."""
    levels = sorted(box.center_y for box in figures if holds(table, box) and overlap_x(box, table) > table.width / 2)
    parts: dict[int, list[Run]] = {}
    for run in runs:
        parts.setdefault(bisect(levels, run.box.center_y), []).append(run)
    return list(parts.values())


def _turned_headers(runs: Sequence[Run]) -> dict[Run, list[Run]]:
    """Each stack of lines that is set on end, as one level run at its foot."""
    stacks: list[list[Run]] = []
    for run in sorted((run for run in runs if run.angle == 90), key=lambda run: run.box.left):
        beside = (own for own in stacks if gap(own[-1].box, run.box) < 0.5 * run.size)
        if stack := next(beside, None):
            stack.append(run)
        else:
            stacks.append([run])
    headers = {}
    for stack in stacks:
        box, text = enclose(run.box for run in stack), " ".join(run.text for run in stack)
        headers[replace(stack[0], text=text, box=box._replace(top=box.bottom - stack[0].size), angle=0)] = stack
    return headers


def _shaded_row_edges(fills: Sequence[Fill]) -> list[Box]:
    """The upper and lower edges of filled rectangles, where no fill of the same colour goes on."""
    by_colour: dict[tuple[int, ...], list[Box]] = {}
    for fill in fills:
        if fill.box.height >= MIN_SHADED_ROW and min(fill.colour) < PAPER:
            by_colour.setdefault(fill.colour, []).append(fill.box)
    edges: list[Box] = []
    for boxes in (boxes for boxes in by_colour.values() if len(boxes) <= MAX_SHADED_CELLS):
        strips: list[Box] = []
        for box in sorted(boxes, key=lambda box: (round(box.top), round(box.bottom), box.left)):
            last = strips[-1] if strips else None
            if last and abs(last.top - box.top) + abs(last.bottom - box.bottom) < 1 and gap(last, box) < SAME_FILL:
                strips[-1] = last.union(box)
            else:
                strips.append(box)
        for area in map(enclose, linked_groups(strips, lambda a, b: gap(a, b) < SAME_FILL, SAME_FILL)):
            edges += [area._replace(bottom=area.top), area._replace(top=area.bottom)]
    return list(Rules(edges, []).joined(TOUCHING).across)


def _parted_at_columns(runs: list[Run]) -> list[Run]:
    """Text that fills its cell comes as one run with that of the next cell, which lines up with a column of numbers."""
    numbers = [run.box for run in runs if is_numeric(run.text)]
    lefts, rights = (_shared(box[side] for box in numbers) for side in (0, 2))
    parted = []
    for run in runs:
        start = 0
        if " " in run.text and run.lefts and not is_numeric(run.text):
            opens, closes = _is_at(run.box.left, lefts), _is_at(run.box.right, rights)
            for space in (found.start() for found in re.finditer(" ", run.text)):
                before, after = run.text[start:space], run.text[space + 1 :]
                if after.endswith(",") or (before[:1] == "(" and ")" not in before):
                    continue
                is_number = is_numeric(after) and " " not in after
                begins_cell = _is_at(run.lefts[space + 1], lefts) and (opens or is_number)
                ends_in_number = is_number and not is_dated(run.text)
                if begins_cell or (closes and (ends_in_number or _is_at(run.rights[space - 1], rights))):
                    parted.append(run.part(start, space))
                    start = space + 1
        parted.append(run.part(start, len(run.text)) if start else run)
    return parted


def _parted_from_labels(runs: list[Run]) -> list[Run]:
    """The last figures of one table may touch the labels of the next. They end at one margin, but begin anywhere."""
    touching = {run: found for run in runs if run.lefts and (found := _FIGURE_AND_LABEL.match(run.text))}
    parts = {}
    for own in cluster(touching, lambda run: run.rights[touching[run].end(1) - 1], 3 * FLUSH):
        lefts = {round(run.box.left) for run in own}
        is_inner = min(lefts) > min(run.box.left for run in runs) + MIN_TABLE_WIDTH
        for run in own if len(own) >= MIN_TOUCHING and len(lefts) > 2 and is_inner else ():
            parts[run] = [run.part(0, touching[run].end(1)), run.part(touching[run].end(), len(run.text))]
    return [part for run in runs for part in parts.get(run, [run])]


def _shared(sides: Iterable[float]) -> list[float]:
    return [own[0] for own in cluster(sides, float, FLUSH) if len(own) > 2]


def _is_at(x: float, sides: Sequence[float]) -> bool:
    return any(abs(x - side) < FLUSH for side in sides)


def _grids(runs: list[Run], rules: Sequence[Box], shading: Sequence[Box], spare: list[Run]) -> Iterator[list[GridCell]]:
    """The cells of one table, or of each of several that adjoin, with a header each. Their titles go to `spare`."""
    box = enclose(run.box for run in runs)
    near = pad(box, runs[0].size)
    own = [rule for rule in rules if overlap_x(near, rule) >= 0 and overlap_y(near, rule) >= 0]
    drawn = Rules.of(own).joined(TOUCHING)
    # In a lattice, shading may part only the header from the first row.
    inner = drawn.between(box.top + runs[0].size, box.bottom)
    walls = [rule for rule in drawn.down if rule.height > box.height / 2 and rule.top < box.top + 4 * runs[0].size]
    limit = inner[0].top if min(len(inner), len(walls)) >= MIN_LATTICE else near.bottom
    area = near._replace(bottom=limit)
    own += [edge for edge in shading if holds(area, edge) and overlap_x(edge, box) > FULL_RULE * box.width]
    cells = find_cells(runs, Rules.of(own))
    if (y := _second_header(cells)) is not None:
        first = [run for run in runs if run.box.center_y < y]
    elif (x := _repeat_begins(cells)) is not None:
        boxes = _titles(cells, x)
        titles = [run for run in runs if run.box in boxes]
        spare += titles
        runs = [run for run in runs if run not in titles]
        first = [run for run in runs if run.box.center_x < x]
    else:
        first = runs
    if len(first) in (0, len(runs)):
        yield cells
        return
    yield from _grids(first, rules, shading, spare)
    yield from _grids([run for run in runs if run not in first], rules, shading, spare)


def _second_header(cells: list[GridCell]) -> float | None:
    """The top of a row of words or periods that stands over numbers, between two rows of them, with its title."""
    rows: dict[int, list[GridCell]] = {}
    for cell in cells:
        rows.setdefault(cell.row, []).append(cell)
    data = [row for row, own in rows.items() if any(_is_datum(cell) for cell in own)]
    for above, below in pairwise(sorted(data)):
        figures = [cell for cell in rows[below] if _is_datum(cell)]
        between = [row for row in range(above + 1, below) if row in rows]
        for row in (row for row in between if _heads(rows[row], figures)):
            first = row
            while first - 1 in between and not _has_own_entries(rows[first - 1]):
                first -= 1
            return min(cell.box.top for cell in rows[first])
    return None


def _is_datum(cell: GridCell) -> bool:
    return cell.column > 0 and is_entry(cell.text) and not is_dated(cell.text)


def _has_own_entries(row: list[GridCell]) -> bool:
    """Whether it is a row of words, and neither a title nor the upper level of a header."""
    return len(row) > 1 and row[0].column == 0 and all(cell.column_span == 1 for cell in row[1:])


def _heads(row: list[GridCell], figures: list[GridCell]) -> bool:
    """Whether the row names the columns of these figures. Words that are few or alike must be set apart in bold."""
    over = [cell for cell in row if cell.column and any(cell.shares_column(other) for other in figures)]
    texts = [cell.text for cell in over]
    has_amounts = any(_AMOUNT.search(text) and not is_dated(text) for text in texts)
    if len(texts) <= len(figures) / 2 or has_amounts or all(map(parse_unit, texts)):
        return False
    dated = sum(map(is_dated, texts))
    if all(map(_is_bold, row)) and not all(map(_is_bold, figures)):
        return bool(dated) or len(set(texts)) > max(1, len(texts) / 2.5)
    return (dated > 1 and len(set(texts)) > 1) or len(set(texts)) == len(texts) > 2


def _is_bold(cell: GridCell) -> bool:
    return all(isinstance(phrase, Run) and phrase.bold for phrase in cell.phrases)


def _repeat_begins(cells: list[GridCell]) -> float | None:
    """Where a second column of labels begins, if the headers after it repeat, or if it has a title as the first has."""
    first_row = min((cell.row for cell in cells if cell.column and cell.row and is_numeric(cell.text)), default=0)
    heads: dict[int, str] = {}
    bodies: dict[int, list[GridCell]] = {}
    for cell in (cell for cell in cells if cell.column_span == 1):
        if cell.row < first_row:
            heads[cell.column] = cell.text
        else:
            bodies.setdefault(cell.column, []).append(cell)

    def holds_labels(column: int) -> bool:
        own = bodies.get(column, [])
        entries = sum((is_entry(cell.text) and not is_dated(cell.text)) or len(cell.text) < 2 for cell in own)
        return len(own) > 1 and 2 * entries < len(own)

    for column in sorted(bodies):
        if column > 1 and holds_labels(column) and holds_labels(0) and not holds_labels(column - 1):
            same = [heads.get(at) == heads.get(column + at) for at in range(column) if heads.get(at)]
            left = min(cell.box.left for cell in bodies[column]) - 0.5
            is_bare = first_row > 0 and not {0, column} & heads.keys() and {1, column + 1} <= heads.keys()
            labelled = {row for cell in bodies[0] for row in range(cell.row, cell.row + cell.row_span)}
            # Two lists without headers have rows of their own.
            are_lists = not heads and sum(cell.row not in labelled for cell in bodies[column]) > 1
            is_repeat = is_bare or are_lists or (same and all(same[1:] or same))
            if column + 1 in bodies and (_titles(cells, left) or is_repeat):
                return left
    return None


def _titles(cells: list[GridCell], second_table: float) -> list[Box]:
    """The top line, if it has just one phrase at the left of each of two tables."""
    top = lines_of(phrase for cell in cells if cell.row == 0 for phrase in cell.phrases)[:1]
    boxes = [phrase.box for line in top for phrase in line]
    lefts = (min(cell.box.left for cell in cells), second_table)
    are_flush = all(abs(box.left - left) < 2 * box.height for box, left in zip(boxes, lefts, strict=False))
    return boxes if len(boxes) == 2 and are_flush else []


def _is_list(cells: list[GridCell]) -> bool:
    """Whether it is only notes or items, each with its mark before it."""
    marks = [cell.text for cell in cells if cell.column == 0]
    items = [cell for cell in cells if cell.column]
    is_marked = all(BULLET.fullmatch(mark) or ITEM_NUMBER.fullmatch(mark) for mark in marks)
    return bool(marks) and is_marked and all(cell.column == 1 and not is_numeric(cell.text) for cell in items)


def _is_contents(cells: list[GridCell], page_count: int) -> bool:
    """Whether the last column holds page numbers that rise, and no other column holds figures."""
    last = max(cell.column for cell in cells)
    pages = [int(found[1]) for c in cells if c.column == last and (found := _PAGE_REFERENCE.fullmatch(c.text))]
    others = [cell for cell in cells if cell.column == last and not _PAGE_REFERENCE.fullmatch(cell.text)]
    if len(pages) < MIN_CONTENTS_ROWS or len(others) > 1 + len(pages) // 5 or page_count < 4:
        return False
    if sum(0 < cell.column < last and is_numeric(cell.text) for cell in cells) > len(pages) / 2:
        return False
    rising = sum(before <= after for before, after in pairwise(pages))
    return rising >= 0.85 * (len(pages) - 1) and max(pages) <= 2 * page_count + 10 and len(set(pages)) > 1


def _move_labels_first(cells: list[GridCell]) -> None:
    """Some statements set the quarters' amounts to the left of the labels, and the years' to the right."""
    first_row = min((cell.row for cell in cells if _is_datum(cell)), default=0)
    body = [cell for cell in cells if cell.row >= first_row and cell.column_span == 1]
    worded = Counter(cell.column for cell in body if not is_entry(cell.text) and not is_dated(cell.text))
    labels, count = (worded.most_common(1) or [(0, 0)])[0]
    amounts = [cell for cell in body if cell.column < labels and is_figure(cell.text) and len(cell.text) > 2]
    if not labels or count < 3 or len(amounts) < 0.5 * labels * count or worded.total() > 1.3 * count:
        return
    has_periods = any(find_periods(cell.text) for cell in cells if cell.row < first_row and cell.column == 0)
    if has_periods and not any(cell.column < labels < cell.columns.stop for cell in cells):
        for cell in cells:
            cell.column = 0 if cell.column == labels else cell.column + (cell.column < labels)
            cell.indent = 0
        cells.sort(key=lambda cell: (cell.row, cell.column))


def _indent_under_bold(cells: list[GridCell]) -> None:
    """Where the same plain labels recur after each bold one, they are its parts even without an indent."""
    labels = [cell for cell in cells if cell.column == 0 and cell.row]
    bold = [_is_bold(cell) for cell in labels]
    firsts = Counter(labels[at].text for at in range(1, len(labels)) if bold[at - 1] and not bold[at])
    if len(firsts) and bold[0] and max(firsts.values()) > max(1, firsts.total() / 2):
        for cell, is_bold in zip(labels, bold, strict=True):
            cell.indent += 0 if is_bold else 0.5


def _indent_parts(cells: list[GridCell]) -> None:
    """Plain rows that add up to the bold one above them are its parts, even without an indent."""
    labels = [cell for cell in cells if cell.column == 0]
    bold = [at for at, cell in enumerate(labels) if _is_bold(cell)]
    for first, stop in pairwise([*bold, len(labels)]):
        whole, *parts = labels[first:stop]
        if len(parts) > 1 and all(cell.indent == whole.indent for cell in parts) and _add_up(whole, parts, cells):
            for cell in parts:
                cell.indent += 0.5


def _add_up(whole: GridCell, parts: list[GridCell], cells: list[GridCell]) -> bool:
    """Whether, in the first column of figures, the rows of these labels make the whole's but for rounding."""
    total = next((cell for cell in cells if cell.row == whole.row and _is_datum(cell)), None)
    if not total or not (expected := quantity_of(total.text)) or len(expected.text) < 3:
        return False
    terms = (cell for cell in cells if cell.column == total.column and whole.row < cell.row <= parts[-1].row)
    values = [quantity.value for cell in terms if (quantity := quantity_of(cell.text))]
    return len(values) > 1 and abs(sum(values) - expected.value) < 0.6 * len(values) / 10 ** decimals(expected)


def _raise_bold_heading(cells: list[GridCell]) -> None:
    """A table's only row without values heads the rows below it if it is bold and they are not."""
    valued = {cell.row for cell in cells if cell.column}
    labels = [cell for cell in cells if cell.column == 0 and cell.row]
    bare = [(cell, below) for cell, below in pairwise(labels) if cell.row not in valued]
    if len(bare) == 1 and _is_bold(bare[0][0]) and not _is_bold(bare[0][1]):
        bare[0][0].indent = min(bare[0][0].indent, bare[0][1].indent - 0.5)


def _table(page: Page, cells: list[GridCell]) -> Visual:
    _move_labels_first(cells)
    _indent_under_bold(cells)
    _indent_parts(cells)
    _raise_bold_heading(cells)
    columns: dict[int, list[Box]] = {}
    for cell in cells:
        columns.setdefault(cell.column if cell.column_span == 1 else -1, []).append(cell.box)
    extents = {column: enclose(boxes) for column, boxes in columns.items()}
    box = enclose(extents.values())
    sides = {column: (own.left, own.right) for column, own in extents.items() if column >= 0}
    return Visual(page, box, TableDraft(cell_drafts(cells, page.locate), location=page.locate(box)), sides)
