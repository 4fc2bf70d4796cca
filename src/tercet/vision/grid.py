"""Phrases and ruling lines to the cells of a table. It serves pictured tables and PDF pages alike."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

from tercet.document import Box
from tercet.language.numbers import parse_quantity
from tercet.language.periods import parse_period
from tercet.models.ocr import Phrase
from tercet.vision.geometry import cluster, enclose, joined_text, lines_of, overlap_x, overlap_y, text_height

SAME_RULE = 0.35
"""In text heights: rules this close are one."""
MIN_COLUMN_GAP = 0.25
MAX_CROSSING = 0.12
"""Of the data lines: how many may run across the gap between two columns."""
INDENT_STEP = 0.35


@dataclass
class GridCell:
    row: int
    column: int
    row_span: int = 1
    column_span: int = 1
    phrases: list[Phrase] = field(default_factory=list)
    indent: float = 0
    """In narrow spaces."""

    @property
    def text(self) -> str:
        return joined_text(self.phrases)

    @property
    def box(self) -> Box:
        return enclose(phrase.box for phrase in self.phrases)

    @property
    def columns(self) -> range:
        return range(self.column, self.column + self.column_span)


@dataclass(frozen=True)
class Rules:
    across: Sequence[Box]
    down: Sequence[Box]

    @classmethod
    def of(cls, boxes: Sequence[Box]) -> "Rules":
        return cls([box for box in boxes if box.width > box.height], [box for box in boxes if box.width <= box.height])

    def between_rows(self, upper: float, lower: float, x: float) -> bool:
        return any(upper < rule.center_y < lower and rule.left <= x <= rule.right for rule in self.across)

    def at_edge(self, x: float, y: float, slack: float) -> bool:
        return any(abs(rule.center_x - x) <= slack and rule.top <= y <= rule.bottom for rule in self.down)


def is_data_line(line: Sequence[Phrase]) -> bool:
    return any(is_figure(phrase.text) for phrase in line[1:])


def is_figure(text: str) -> bool:
    return bool(parse_quantity(text) or parse_quantity(text, ",")) and not parse_period(text)


def find_cells(phrases: Sequence[Phrase], rules: Rules) -> list[GridCell]:
    """The cells that hold text."""
    height = text_height(phrases)
    lines = lines_of(phrases)
    first_data = next((index for index, line in enumerate(lines) if is_data_line(line)), min(1, len(lines) - 1))
    edges = _column_edges(lines[first_data:], enclose(phrase.box for phrase in phrases), rules, height)
    head_end = _head_end(lines, first_data, rules, edges)
    head = _head_cells(lines[:head_end], edges, rules, height)
    body = _body_cells(lines[head_end:], edges, rules, height, max((c.row + c.row_span for c in head), default=0))
    first_column = [cell for cell in body if cell.column == 0]
    if not _centred(first_column, height):
        runs = cluster(first_column, lambda cell: cell.box.left, INDENT_STEP * height)
        for run in runs:
            for cell in run:
                cell.indent = (run[0].box.left - runs[0][0].box.left) / (height / 2)
    return head + body


def _centred(cells: list[GridCell], height: float) -> bool:
    runs = cluster(cells, lambda cell: cell.box.center_x, 0.15 * height)
    return max(map(len, runs), default=0) >= 0.8 * len(cells)


def _column_edges(body: list[list[Phrase]], table: Box, rules: Rules, height: float) -> list[float]:
    """The inner edges: at upright rules, and in the gaps that run down between them."""
    inner = [rule for rule in rules.down if table.left < rule.center_x < table.right]
    edges = [fmean(rule.center_x for rule in run) for run in cluster(inner, lambda r: r.center_x, SAME_RULE * height)]
    lines = [line for line in body if len(line) > 1] or body
    events = sorted((x, step) for line in lines for p in line for x, step in ((p.box.left, 1), (p.box.right, -1)))
    depth, gap_start, allowed = 0, None, int(MAX_CROSSING * len(lines))
    gaps = []
    for x, step in events:
        depth += step
        if step < 0 and depth <= allowed and (gap_start is None or depth == 0):
            gap_start = x
        elif step > 0 and gap_start is not None and (depth > allowed or depth == 1):
            gaps.append((gap_start, x))
            gap_start = None
    ruled = list(edges)
    for start, end in gaps:
        middle = (start + end) / 2
        if end - start < MIN_COLUMN_GAP * height or any(start - height < edge < end + height for edge in ruled):
            continue
        column = bisect(ruled, middle)
        sides = [[p for p in line if bisect(ruled, p.box.center_x) == column] for line in lines]
        parted = [s for s in sides if s and s[0].box.center_x < middle < s[-1].box.center_x]
        # Within a ruled column only figures on both sides make another; spaced-out words do not.
        if len([s for s in parted if not ruled or is_figure(s[-1].text)]) >= (0.6 * len(lines) if ruled else 1):
            edges.append(middle)
    edges.sort()
    used = {bisect(edges, phrase.box.center_x) for line in body for phrase in line}
    return [edge for index, edge in enumerate(edges) if edge in ruled or (index + 1 in used and min(used) <= index)]


def _head_end(lines: list[list[Phrase]], first_data: int, rules: Rules, edges: list[float]) -> int:
    """Lines above the first figures are the header, except for the headings of groups of rows."""
    end = first_data
    while end > 1 and all(bisect(edges, phrase.box.center_x) == 0 for phrase in lines[end - 1]):
        end -= 1
    for index in range(1, end):
        x = lines[index][0].box.center_x
        opens_row = bisect(edges, x) == 0 and any(bisect(edges, line[0].box.center_x) == 0 for line in lines[:index])
        if opens_row and rules.between_rows(lines[index - 1][0].box.center_y, lines[index][0].box.center_y, x):
            return index
    return end


def _span(phrase: Phrase, edges: list[float], rules: Rules, height: float) -> range:
    """The columns between the nearest rules on its line; where an edge has no rule, those that the text covers."""
    box, slack = phrase.box, SAME_RULE * height
    first, last = (
        bisect(edges, min(box.left + slack, box.center_x)),
        bisect(edges, max(box.right - slack, box.center_x)),
    )

    def open_here(edge: float) -> bool:
        has_rule = any(abs(rule.center_x - edge) <= slack for rule in rules.down)
        return has_rule and not rules.at_edge(edge, box.center_y, slack)

    while first > 0 and open_here(edges[first - 1]):
        first -= 1
    while last < len(edges) and open_here(edges[last]):
        last += 1
    return range(first, last + 1)


def _line_cells(line: list[Phrase], edges: list[float], rules: Rules, height: float) -> list[GridCell]:
    cells: list[GridCell] = []
    for phrase in line:
        span = _span(phrase, edges, rules, height)
        if is_figure(phrase.text) or (span.start == 0 and is_data_line(line)):
            column = bisect(edges, phrase.box.center_x) if span.start or is_figure(phrase.text) else 0
            span = range(column, column + 1)
        if cells and span.start < cells[-1].columns.stop:
            cells[-1].phrases.append(phrase)
            cells[-1].column_span = max(cells[-1].columns.stop, span.stop) - cells[-1].column
        else:
            cells.append(GridCell(0, span.start, 1, len(span), [phrase]))
    return cells


def _head_cells(lines: list[list[Phrase]], edges: list[float], rules: Rules, height: float) -> list[GridCell]:
    cells: list[GridCell] = []
    for number, line in enumerate(lines):
        own = _line_cells(line, edges, rules, height)
        if not rules.down and number + 1 < len(lines):
            _widen(own, _line_cells(lines[number + 1], edges, rules, height), rules, height)
        for cell in own:
            above = [other for other in cells if set(other.columns) & set(cell.columns)]
            last = above[-1] if above else None
            ruled_off = last and rules.between_rows(last.box.center_y, cell.box.center_y, cell.box.center_x)
            if last and last.columns == cell.columns and not ruled_off:
                last.phrases += cell.phrases
            else:
                cell.row = max((other.row + 1 for other in above), default=0)
                cells.append(cell)
    depth = max((cell.row + 1 for cell in cells), default=0)
    for cell in cells:
        if not any(other.row > cell.row and set(other.columns) & set(cell.columns) for other in cells):
            cell.row_span = depth - cell.row
    return cells


def _widen(upper: list[GridCell], lower: list[GridCell], rules: Rules, height: float) -> None:
    """Without upright rules, a header spans the headers that its own rule covers, or that it is centred over."""
    for cell in upper:
        others = {column for other in upper if other is not cell for column in other.columns}
        free = [each for each in lower if each.column > 0 and not set(each.columns) & others]
        runs = [free[a:b] for a in range(len(free)) for b in range(a + 2, len(free) + 1)]
        runs = [run for run in runs if all(x.columns.stop == y.column for x, y in pairwise(run))]
        centred = [
            run for run in runs if abs(run[0].box.union(run[-1].box).center_x - cell.box.center_x) < 1.2 * height
        ]
        beneath = [
            r
            for r in rules.across
            if cell.box.center_y < r.center_y < lower[0].box.center_y and overlap_x(r, cell.box) > 0
        ]
        underlined = [each for each in free if any(overlap_x(rule, each.box) > 0 for rule in beneath)]
        own_rule = underlined and all(
            overlap_x(r, other.box) <= 0 for r in beneath for other in upper if other is not cell
        )
        if run := underlined if own_rule else max(centred, key=len, default=[]):
            cell.column, cell.column_span = run[0].column, run[-1].columns.stop - run[0].column


def _body_cells(lines: list[list[Phrase]], edges: list[float], rules: Rules, height: float, top: int) -> list[GridCell]:
    rows = _rows(lines, rules, height)
    cells: list[GridCell] = []
    for index, row in enumerate(rows):
        own: list[GridCell] = []
        for cell in (cell for line in row for cell in _line_cells(line, edges, rules, height)):
            if same := next((other for other in own if set(other.columns) & set(cell.columns)), None):
                same.phrases += cell.phrases
            else:
                cell.row = top + index
                own.append(cell)
        cells += own
    if _fully_ruled(lines, rules):
        _span_rows(cells, [enclose(p.box for line in row for p in line) for row in rows], rules, top)
    return cells


def _ruled_apart(upper: list[Phrase], lower: list[Phrase], rules: Rules) -> bool:
    return any(upper[-1].box.center_y < rule.center_y < lower[-1].box.center_y for rule in rules.across)


def _fully_ruled(lines: list[list[Phrase]], rules: Rules) -> bool:
    data = [line for line in lines if is_data_line(line)] or lines
    apart = sum(_ruled_apart(upper, lower, rules) for upper, lower in pairwise(data))
    return apart > 0 and (apart >= 0.8 * (len(data) - 1) or data is lines)


def _rows(lines: list[list[Phrase]], rules: Rules, height: float) -> list[list[list[Phrase]]]:
    """Lines by row: a wrapped label makes several lines of one row."""
    ruled = _fully_ruled(lines, rules)
    rows: list[list[list[Phrase]]] = [[line] for line in lines[:1]]
    for upper, lower in pairwise(lines):
        both_figures = any(is_figure(p.text) for line in rows[-1] for p in line) and any(
            is_figure(p.text) for p in lower
        )
        staggered = overlap_y(upper[0].box, lower[0].box) > -0.1 * height and overlap_x(upper[0].box, lower[0].box) < 0
        runs_on = len(lower) == 1 and lower[0].text[:1].islower()
        if not both_figures and not _ruled_apart(upper, lower, rules) and (ruled or staggered or runs_on):
            rows[-1].append(lower)
        else:
            rows.append([lower])
    return rows


def _span_rows(cells: list[GridCell], rows: list[Box], rules: Rules, top: int) -> None:
    """A cell takes in the empty places above and below it that no rule parts from it."""
    taken = {(cell.row, column) for cell in cells for column in cell.columns}
    for cell in cells:
        for step in (-1, 1):
            row = cell.row - 1 if step < 0 else cell.row + cell.row_span
            while 0 <= row - top < len(rows) and not any((row, column) in taken for column in cell.columns):
                upper, lower = sorted((rows[row - top].center_y, rows[row - top - step].center_y))
                if rules.between_rows(upper, lower, cell.box.center_x):
                    break
                taken |= {(row, column) for column in cell.columns}
                cell.row, cell.row_span = min(cell.row, row), cell.row_span + 1
                row += step
