"""Which rows of a table are part of which: by indentation, by 其中 and `#`, and by their sums."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise, takewhile

from tercet.language.layout import is_group_heading, is_total, split_part_marker
from tercet.language.periods import parse_period
from tercet.language.text import fold

SUM_SLACK = 0.003
"""Parts are rounded, so they miss their whole by up to this share."""
MAX_PARTS = 40
MAX_TERMS = 12
MAX_TOTAL_WORD, MIN_WRAPPED = 10, 24
"""Characters."""
HANG_SLACK = 2
"""In narrow spaces."""
_YEAR = re.compile(r"\d{4}")


@dataclass(frozen=True)
class Row:
    index: int
    label: str
    indent: float
    value: float | None
    is_heading: bool
    """It has no values, and only names the rows under it."""
    is_percent: bool = False

    @property
    def is_marked(self) -> bool:
        return split_part_marker(self.label)[0]


def find_parents(rows: Sequence[Row]) -> dict[int, int]:
    parents = {}
    open_rows: list[tuple[float, Row]] = []
    for at, (depth, row) in enumerate(zip(_depths(rows), rows, strict=True)):
        # A sum without a label ends a list, if the next row is no longer indented.
        ends_list = at and row.index > rows[at - 1].index + 1 and row.indent < rows[at - 1].indent
        while open_rows and (open_rows[-1][0] >= depth or (ends_list and open_rows[-1][1].indent >= row.indent)):
            open_rows.pop()
        if open_rows:
            parents[row.index] = open_rows[-1][1].index
        # A total that closes a list heads no rows, unless they are indented under it.
        closes = at > 1 and is_total(row.label) and not row.is_heading
        heading = next((level for level, (_, own) in enumerate(open_rows) if closes and _sums_up(row, own)), None)
        if heading is not None:
            del open_rows[heading:]
        elif not closes or any(after.indent > row.indent or after.is_marked for after in rows[at + 1 : at + 2]):
            open_rows.append((depth, row))
    parents = _years_of_months(rows) | parents
    return parents | _wholes_of_rates(rows, parents) | _first_lines(rows, parents) | _outer_headings(rows, parents)


def _years_of_months(rows: Sequence[Row]) -> dict[int, int]:
    """A series prints its year only with its first month or quarter: "2023 Nov", "Dec", "2024 Jan"."""
    parents, dated, month = {}, None, 0
    for row in rows:
        period = parse_period(row.label) if dated or _YEAR.search(row.label) else None
        if period and period.month and period.year:
            dated, month = row, period.month
        elif period and period.month and period.month > month and dated:
            parents[row.index], month = dated.index, period.month
        else:
            dated = None
    return parents


def _outer_headings(rows: Sequence[Row], parents: dict[int, int]) -> dict[int, int]:
    """Of two headings in a row, such as "Assets" and "Current:", the first is over the second and its siblings."""
    outer = {
        first.index
        for before, first, second, third in zip([None, *rows], rows, rows[1:], rows[2:], strict=False)
        if first.is_heading and second.is_heading and not third.is_heading and not (before and before.is_heading)
        if second.index not in parents and first.index not in parents
    }
    found, above, is_next = {}, None, False
    for row in (row for row in rows if row.is_heading and row.index not in parents):
        if row.index in outer:
            above, is_next = row, True
        elif above and (is_next or (not row.label.isupper() and (above.label.isupper() or len(outer) > 1))):
            found[row.index], is_next = above.index, False
        else:
            above = None
    return found


def _wholes_of_rates(rows: Sequence[Row], parents: dict[int, int]) -> dict[int, int]:
    """A rate whose label recurs, such as "Growth (%)", is that of the amount above it, even without an indent."""
    counts = Counter(row.label for row in rows)
    wholes, amount = {}, None
    for row in rows:
        if not row.is_percent:
            amount = row if counts[row.label] == 1 and not row.is_heading else None
        elif amount and counts[row.label] > 1 and parents.get(row.index) == parents.get(amount.index):
            wholes[row.index] = amount.index
    return wholes


def _first_lines(rows: Sequence[Row], parents: dict[int, int]) -> dict[int, int]:
    """A line without values that heads no rows still names the next, whose label it may begin."""
    heads = set(parents.values())
    return {
        row.index: line.index
        for line, row in pairwise(rows)
        if line.is_heading and line.index not in heads and not row.is_heading and row.index not in parents
        if len(line.label) > MIN_WRAPPED and row.indent >= line.indent and not is_total(row.label)
    }


def _sums_up(total: Row, heading: Row) -> bool:
    """Whether the total repeats the heading, as "Total costs" does "Costs:", and so ends its rows."""
    name = fold(heading.label).strip(" :")
    return heading.is_heading and name in fold(total.label) and len(total.label) - len(name) < MAX_TOTAL_WORD


def _depths(rows: Sequence[Row]) -> list[float]:
    # A centred or spaced-out "total" is not indented under anything.
    depths = [0 if is_total(row.label) else row.indent for row in rows]
    several_headings = sum(row.is_heading for row in rows) > 1
    whole = 0
    for at, row in enumerate(rows):
        if row.is_heading and (several_headings or at == 0 or is_group_heading(row.label)):
            depths[at] -= 0.75
        elif at > 1 and depths[at] > depths[at - 1] and _is_result(rows[max(0, at - MAX_TERMS) : at + 1]):
            depths[at] = depths[at - 1]
        elif row.is_marked and at > 0:
            following = rows[at : at + MAX_PARTS]
            depths[at] = _indent_of_words(following)
            if (
                depths[at] <= rows[whole].indent
                and not rows[whole].is_heading
                and depths[whole] <= rows[0].indent + 0.5
            ):
                parts = _parts_that_sum(following, rows[whole].value)
                depths[at : at + parts] = [depths[whole] + 0.5] * parts
        whole = whole if row.is_marked else at
    return depths


def _is_result(rows: Sequence[Row]) -> bool:
    """Whether the last row is what those above come to. Statements indent such a row, though it is part of none."""
    *above, last = rows
    if not last.value or above[-1].is_heading or last.is_marked:
        return False
    values = [row.value for row in reversed(above) if row.value is not None]
    sums = list(accumulate(values))
    results = (result for at in range(1, len(values)) for result in (sums[at], values[at] - sums[at - 1]))
    return any(abs(result - last.value) < 1e-6 * abs(last.value) for result in results)


def _indent_of_words(rows: Sequence[Row]) -> float:
    """A marker often hangs out to the left, and the row's siblings line up with the words after it."""
    first = rows[0]
    marker = first.label.removesuffix(split_part_marker(first.label)[1])
    reach = first.indent + sum(1 if character.isascii() else 2 for character in marker) + HANG_SLACK
    deeper = takewhile(lambda row: row.indent > first.indent, rows[1:])
    return min((row.indent for row in deeper if not row.is_marked and row.indent <= reach), default=first.indent)


def _parts_that_sum(rows: Sequence[Row], whole: float | None) -> int:
    """Only the first part carries the marker. The others are known where they add up to the whole."""
    total = 0.0
    for count, row in enumerate(rows, 1):
        if not whole or row.value is None or (count > 1 and row.is_marked):
            break
        total += row.value
        if abs(total - whole) <= SUM_SLACK * abs(whole):
            return count
    return 1
