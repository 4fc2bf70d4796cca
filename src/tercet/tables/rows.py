"""A table's body: which printed lines make one row, and which cells reach over several rows."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from tercet.document import Box
from tercet.geometry.boxes import enclose
from tercet.language.text import is_unspaced
from tercet.tables.cells import Frame, GridCell, Line, is_entry, is_numeric, level_of
from tercet.tables.columns import line_cells

STAGGERED, STAGGERED_BESIDE = 0.8, 0.92
"""In text heights. Lines closer than this cannot stand one above the other, nor need they if they share no column."""
MAX_RUNNING_PITCH = 1.4
MAX_WRAP_PITCH = 1.75
BLANK_LINE = 2.1
"""In text heights, from line to line."""
TIGHTER, CLOSER = 0.84, 0.93
"""Of the usual distance between rows: lines this close belong to one."""
RULED_ROWS = 0.6
"""Of the places where a row plainly begins: with a rule at so many, only rules part rows."""
CENTRED = 0.45
MIN_WRAPPED_WIDTH = 3
"""In text heights."""
MAX_ASIDE_LETTERS = 10
"""Under a figure. More in brackets head the rows below: (In percent of GDP)."""
OPEN_END = re.compile(r"(?:[,&(+±=]|(?<!\d)/|\w[-–]|\b(?:and|or|of|the|in|to|for|with|by|from))$")
_ASIDE = re.compile(r"[(\[（].*")


@dataclass(frozen=True)
class _Printed:
    """One line of the body."""

    cells: list[GridCell]
    level: float

    def above(self, cell: GridCell) -> GridCell | None:
        own = next((own for own in self.cells if own.shares_column(cell)), None)
        # A line that stands alone is given every column that no rule closes, wherever its text is.
        is_aside = own and len(self.cells) == 1 and own.column == 0 < cell.column and own.box.right < cell.box.left
        return None if is_aside else own


def body_cells(lines: list[Line], frame: Frame) -> list[GridCell]:
    """With rows counted from 0."""
    printed = [_Printed(line_cells(line, frame), level_of(line)) for line in lines]
    reader = _Rows(printed, frame)
    rows = reader.find()
    cells: list[GridCell] = []
    levels = [median(line.level for line in row if len(line.cells) == max(len(o.cells) for o in row)) for row in rows]
    for index, row in enumerate(rows):
        _narrow_lone_lines(row, frame)
        own: list[GridCell] = []
        for cell in (cell for line in row for cell in line.cells):
            if same := next((other for other in own if other.shares_column(cell)), None):
                same.phrases += cell.phrases
            else:
                cell.row = index
                own.append(cell)
        _part_overlaps(own, frame)
        cells += own
    _widen_headings(cells, frame)
    _span_between_rules(cells, levels, frame)
    _span_running_text(cells, reader)
    _span_centred(cells, levels, frame)
    return [cell for cell in cells if cell.phrases]


class _Rows:
    def __init__(self, lines: list[_Printed], frame: Frame) -> None:
        self.lines, self.frame = lines, frame
        cells = [cell for line in lines for cell in line.cells if cell.column_span == 1]
        self.extents = {
            column: enclose(cell.box for cell in cells if cell.column == column)
            for column in {cell.column for cell in cells}
        }
        self.lower_case = {
            column
            for column in self.extents
            if not any(c.text[:1].isupper() or c.text[:1].isdigit() for c in cells if c.column == column)
        }
        self.valued = [line for line in lines if sum(is_entry(cell.text) for cell in line.cells if cell.column) > 1]
        starts = [(upper, lower) for upper, lower in pairwise(lines) if self._plainly_begins(upper, lower)]
        ruled = sum(self._ruled_apart(upper, lower) for upper, lower in starts)
        if frame.boxed:  # Figures may stand in the middle of a label of several lines.
            ruled = max(ruled, sum(self._ruled_apart(upper, lower) for (_, upper), (_, lower) in pairwise(starts)))
            ruled = len(starts) if self._rules_part_figures() else ruled
        rules = sum(self._ruled_apart(upper, lower) for upper, lower in pairwise(lines))
        figures = any(is_numeric(cell.text) for _, lower in starts for cell in lower.cells[1:])
        is_ruled = rules > 0 and ruled >= RULED_ROWS * len(starts) and (frame.boxed or not self._share_rules())
        self.by_rules = is_ruled or (frame.boxed and (not starts or (rules > 1 and not figures)))
        self.second_lines = _second_lines(lines)
        pitches = [lower.level - upper.level for upper, lower in starts]
        self.row_pitch = _pitch_of_centred_rows(lines) or (median(pitches) if pitches else 0.0)

    def find(self) -> list[list[_Printed]]:
        rows = [[line] for line in self.lines[:1]]
        for index, line in enumerate(self.lines[1:], 1):
            if line.level in self.second_lines or self._goes_on(rows[-1], line, self.lines[index + 1 : index + 2]):
                rows[-1].append(line)
            else:
                rows.append([line])
        return rows

    def runs_on(self, upper: GridCell, lower: GridCell) -> bool:
        """Whether a text that wraps beside several rows goes on in the lower cell."""
        last, first = GridCell(0, upper.column, phrases=upper.phrases[-1:]), lower.phrases[0].box
        close = first.center_y - last.box.center_y < MAX_RUNNING_PITCH * self.frame.height
        ruled_off = self.frame.rules.between_rows(last.box.center_y, first.center_y, first.center_x)
        worded = len(upper.text.split()) > 2 and not is_entry(upper.text) and not is_entry(lower.text)
        indented = first.left > last.box.left + self.frame.height / 3
        return close and worded and not ruled_off and not indented and self._reads_on(last, lower)

    def _ruled_apart(self, upper: _Printed, lower: _Printed) -> bool:
        return bool(self.frame.rules.between(upper.level, lower.level))

    def _rules_part_figures(self) -> bool:
        """Whether each line of figures has a ruled row to itself, and the other lines hold only labels."""
        valued = self.valued
        first = min((cell.column for line in valued for cell in line.cells[1:] if is_entry(cell.text)), default=0)
        are_labels = all(line in valued or line.cells[-1].column < first for line in self.lines)
        return len(valued) > 1 and are_labels and all(self._ruled_apart(*pair) for pair in pairwise(valued))

    def _share_rules(self) -> bool:
        """Whether most labelled lines of figures have no rule between them."""
        labelled = [line for line in self.valued if line.cells[0].column == 0]
        return 2 * sum(not self._ruled_apart(*pair) for pair in pairwise(labelled)) > len(labelled)

    def _plainly_begins(self, upper: _Printed, lower: _Printed) -> bool:
        """A line with several cells, none of which goes on from the line above."""
        apart = lower.level - upper.level >= STAGGERED * self.frame.height
        fresh = [cell for cell in lower.cells if not self._reads_on(upper.above(cell), cell)]
        figures = any(is_numeric(cell.text) for cell in fresh if cell.column)
        return apart and len(fresh) == len(lower.cells) > 1 and (figures or lower.cells[0].column == 0)

    def _reads_on(self, upper: GridCell | None, lower: GridCell) -> bool:
        """Whether the wording goes on from one line to the next."""
        if upper is None:
            return False
        text = lower.text
        in_bracket = upper.text.count("(") > upper.text.count(")") and text.count(")") > text.count("(")
        is_heading = is_entry(upper.text) and sum(map(str.isalpha, text)) > MAX_ASIDE_LETTERS
        is_aside = _ASIDE.match(text) and not _ASIDE.match(upper.text) and not is_heading
        if in_bracket or is_aside or OPEN_END.search(upper.text):
            return True
        if is_entry(upper.text) or is_entry(text) or not self._is_full(upper, lower):
            return False
        first_word = text.split()[0]
        return first_word[0].islower() and first_word.islower() and lower.column not in self.lower_case

    def _is_full(self, upper: GridCell, lower: GridCell) -> bool:
        """Whether the lower line's first word would not have fitted on the upper one."""
        extent, text = self.extents.get(upper.column, upper.box), lower.text
        word = 1 if is_unspaced(text) else len(text.split()[0]) + 1
        return upper.box.width + lower.box.width * word / len(text) + 2 * self.frame.height > extent.width

    def _goes_on(self, row: list[_Printed], line: _Printed, following: list[_Printed]) -> bool:
        height, pitch = self.frame.height, line.level - row[-1].level
        if self._ruled_apart(row[-1], line):
            return False
        pairs = [(next(filter(None, (own.above(cell) for own in reversed(row))), None), cell) for cell in line.cells]
        stacked = [(upper, cell) for upper, cell in pairs if upper]
        fresh = [(upper, cell) for upper, cell in stacked if not self._reads_on(upper, cell)]
        figures = sum(is_entry(upper.text) and is_entry(cell.text) for upper, cell in fresh)
        labelled = line.cells[0].column == 0
        # Brackets make an aside only right under its figure, and without a label of its own. Else they are a minus.
        is_named = labelled and pairs[0] in fresh and line.cells[0].text[:1].isupper()
        is_named = is_named and pitch >= CLOSER * self.row_pitch
        figures += sum(
            is_entry(upper.text) and is_entry(cell.text) and (upper, cell) not in fresh
            for upper, cell in stacked
            if ("%" in upper.text) == ("%" in cell.text)
            if is_named or (labelled and cell.box.center_y - upper.box.center_y > BLANK_LINE * height)
        )
        if self.by_rules:
            after_blank = pitch > BLANK_LINE * height and labelled and len(line.cells) > 1 and bool(fresh)
            starts_anew = labelled and bool(fresh) and line.cells[0].text[:1].isupper()
            is_heading = starts_anew and not self.frame.boxed and pitch > MAX_WRAP_PITCH * height
            return not (after_blank or is_heading) and (
                not figures or (figures == 1 and len(fresh) == 1 and len(row[0].cells) > 1)
            )
        detached = any(cell.box.center_y - upper.box.center_y > BLANK_LINE * height for upper, cell in fresh)
        all_new = labelled and len(fresh) > max(2, self.frame.width / 2) and pitch < STAGGERED * height
        if figures or all_new or (detached and pitch >= STAGGERED * height):
            return False
        is_beside = not any(row[-1].above(cell) for cell in line.cells)
        if pitch < (STAGGERED_BESIDE if is_beside else STAGGERED) * height:
            return True
        if pitch > MAX_WRAP_PITCH * height:
            return False
        if pitch < TIGHTER * self.row_pitch and len(fresh) < max(3, self.frame.width):
            return True
        # A label that fills its line goes on in a line that is set closer than the rows are, however it begins.
        is_closer = pitch < CLOSER * self.row_pitch and labelled and stacked == pairs[:1]
        opens_next = len(line.cells) == 1 and any(own.level - line.level < CLOSER * self.row_pitch for own in following)
        if is_closer and not (opens_next and len(row[-1].cells) > 1) and self._is_full(*stacked[0]):
            return True
        if any(is_entry(cell.text) for upper, cell in pairs if not upper):
            # The figures stand on the last line of their label.
            return bool(stacked) and not fresh
        if stacked and not fresh:
            return True
        if not labelled:
            wrapped = all(self._is_full(*pair) and pair[0].box.width > MIN_WRAPPED_WIDTH * height for pair in fresh)
            return wrapped and len(stacked) == len(pairs) and 2 * len(fresh) < max(len(own.cells) for own in row)
        if len(line.cells) == 1 and stacked:
            return self._hangs(stacked[0][0], line.cells[0], following)
        return 2 * len(fresh) <= len(stacked) == len(pairs) and pairs[0] not in fresh

    def _hangs(self, upper: GridCell, lower: GridCell, following: list[_Printed]) -> bool:
        """A label's second line is indented under a full one, and the next row is not indented further."""
        step = self.frame.height / 3
        heads_group = any(line.cells[0].box.left > lower.box.left - step for line in following)
        return lower.box.left > upper.box.left + step and self._is_full(upper, lower) and not heads_group


def _second_lines(lines: list[_Printed]) -> set[float]:
    """Returns the levels of the labels' translations, where one follows each line of figures, the last included."""
    firsts, seconds = lines[::2], lines[1::2]
    alternate = all(len(line.cells) > 1 for line in firsts) and all(line.cells[-1].column == 0 for line in seconds)
    return {line.level for line in seconds} if alternate and len(firsts) == len(seconds) > 2 else set()


def _pitch_of_centred_rows(lines: list[_Printed]) -> float:
    """Where figures stand amid labels of several lines, the widest gap between two of them parts the rows."""
    figures = [at for at, line in enumerate(lines) if any(cell.column and is_numeric(cell.text) for cell in line.cells)]
    widest = [
        max(lower.level - upper.level for upper, lower in pairwise(lines[first : last + 1]))
        for first, last in pairwise(figures)
        if last - first > 2
    ]
    return median(widest) if len(widest) > max(2, 0.6 * len(figures)) else 0.0


def _narrow_lone_lines(row: list[_Printed], frame: Frame) -> None:
    """A line that stands alone may span the table, but not once it proves to be part of a row with several cells."""
    if any(len(line.cells) > 1 for line in row):
        for (cell,) in (line.cells for line in row if len(line.cells) == 1 and line.cells[0].column_span > 1):
            sides = (cell.box.left + frame.height / 3, cell.box.right - frame.height / 3)
            first, last = sorted(map(frame.column_at, sides))
            cell.cover(range(first, last + 1))


def _part_overlaps(row: list[GridCell], frame: Frame) -> None:
    """No two cells of a row share a column, and a heading that runs over an edge takes the whole row."""
    row.sort(key=lambda cell: cell.column)
    for before, after in pairwise(row):
        before.column_span = max(1, min(before.column_span, after.column - before.column))
    if len(row) == 1 and row[0].column_span > 1 and not frame.boxed:
        row[0].cover(range(min(row[0].column, 1), frame.width))


def _widen_headings(cells: list[GridCell], frame: Frame) -> None:
    """A word that has a row to itself, in a middle column of numbers, is a heading over all of them."""
    counts = Counter(cell.row for cell in cells)
    for cell in cells:
        if counts[cell.row] == 1 == cell.column_span and 1 < cell.column < frame.width - 1 and not is_entry(cell.text):
            others = [other for other in cells if other.column == cell.column and counts[other.row] > 1]
            if counts[cell.row + 1] > 2 and all(is_entry(other.text) for other in others):
                cell.cover(range(1, frame.width))


def _span_between_rules(cells: list[GridCell], levels: list[float], frame: Frame) -> None:
    """Where the rule between two rows stops short of a column, that column's cell reaches over both."""
    between = [frame.rules.between(upper, lower) for upper, lower in pairwise(levels)]
    opens_with_header = min((cell.row for cell in cells if is_numeric(cell.text)), default=0) > 0
    for column in range(frame.width):
        x = sum(frame.sides(range(column, column + 1))) / 2
        stops = [at + 1 for at, own in enumerate(between) if not own or any(r.left <= x <= r.right for r in own)]
        in_column = [cell for cell in cells if column in cell.columns and cell.phrases]
        for first, stop in pairwise([0, *stops, len(levels)]):
            own = [cell for cell in in_column if first <= cell.row < stop] if stop - first > 1 else []
            is_under_header = bool(own) and first == 0 < own[0].row and opens_with_header
            # A cell that reaches over several rows stands at their top or in their middle.
            is_at_foot = bool(own) and own[0].row == stop - 1 > first + 1
            if (
                own
                and not (is_under_header or is_at_foot)
                and own[0].column == column
                and _are_one(own, stop - first, frame)
            ):
                for other in own[1:]:
                    own[0].phrases, other.phrases = own[0].phrases + other.phrases, []
                _stretch(own[0], range(first, stop), cells)


def _span_running_text(cells: list[GridCell], reader: _Rows) -> None:
    """Only in a column whose cells open with capitals does a small letter show that a text runs on."""
    for column in range(reader.frame.width):
        own = [cell for cell in cells if cell.column == column and cell.phrases]
        several = {cell.row for cell in cells if cell.column != column}
        for upper, lower in reversed(list(pairwise(own))):
            adjoining = upper.row + upper.row_span == lower.row and upper.columns == lower.columns
            if adjoining and upper.row in several and own[0].text[:1].isupper() and reader.runs_on(upper, lower):
                upper.phrases, lower.phrases = upper.phrases + lower.phrases, []
                upper.row_span += lower.row_span


def _are_one(cells: list[GridCell], rows: int, frame: Frame) -> bool:
    if len(cells) == 1:
        return frame.boxed or (cells[0].column < 2 and not is_entry(cells[0].text))
    close = all(lower.box.top - upper.box.bottom < 0.7 * frame.height for upper, lower in pairwise(cells))
    worded = not any(is_entry(cell.text) for cell in cells) and len({cell.columns for cell in cells}) == 1
    reads_on = all(not cell.text[:1].isupper() for cell in cells[1:])
    return frame.boxed and close and worded and (reads_on or len(cells) < rows)


def _span_centred(cells: list[GridCell], levels: list[float], frame: Frame) -> None:
    """Where each label of a column stands in the middle of its rows, it reaches over them."""
    for column in range(min(2, frame.width - 1)):
        own = [cell for cell in cells if column in cell.columns and cell.phrases]
        x, first = sum(frame.sides(range(column, column + 1))) / 2, 0
        plan = []
        for cell, after in zip(own, [*own[1:], None], strict=False):
            fits = [
                stop
                for stop in range(max(cell.row + 1, first + 2), (after.row if after else len(levels)) + 1)
                if _is_centred(cell.box, levels[first], levels[stop - 1], frame)
                and not frame.rules.between_rows(levels[first], levels[stop - 1], x)
            ]
            if fits and cell.row_span == 1 and cell.column_span == 1 and not (column and is_entry(cell.text)):
                plan.append((cell, range(first, fits[0])))
                first = fits[0]
            elif cell.row == first:
                first += cell.row_span
            else:
                break
        else:
            # Labels that stand on the first of their rows are in the middle of others by chance.
            on_rows = all(abs(cell.box.center_y - levels[cell.row]) < frame.height / 4 for cell, _ in plan)
            is_by_chance = bool(own) and own[0].row == 0 and on_rows and (len(plan) < 2 or first < len(levels))
            is_by_chance = is_by_chance and not (plan and plan[0][0] is own[0])
            for cell, rows in plan if first >= len(levels) - 1 and not is_by_chance else ():
                _stretch(cell, rows, cells)


def _is_centred(box: Box, top: float, bottom: float, frame: Frame) -> bool:
    return abs(box.center_y - (top + bottom) / 2) < min(CENTRED * frame.height, (bottom - top) / 4)


def _stretch(cell: GridCell, rows: range, cells: list[GridCell]) -> None:
    others = (other for other in cells if other is not cell and other.phrases and other.shares_column(cell))
    if not any(other.row < rows.stop and rows.start < other.row + other.row_span for other in others):
        cell.row, cell.row_span = rows.start, len(rows)
