"""Enumerates and runs what may be taken from the chosen rows: texts, counts, totals, differences, a yes or a no."""

from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum, auto
from itertools import combinations
from typing import NamedTuple

import numpy as np

from tercet.facts.record_tables import EMPTY, Rows, Values
from tercet.reasoning.records.filters import MATCHING, NO_COLUMN, Filter, Test
from tercet.reasoning.records.mentions import NAMED, Mentions
from tercet.reasoning.records.selections import Selection, Step

MAX_LISTED = 50
MAX_TOTALLED = 4
"""Columns."""
FEW_ROWS = 64
"""So few are handled faster as lists than as arrays."""


class Output(IntEnum):
    TEXTS = 0
    YEAR = auto()
    TWO_TEXTS = auto()
    COUNT = auto()
    DISTINCT = auto()
    SUM = auto()
    MEAN = auto()
    MEDIAN = auto()
    RANGE = auto()
    SHARE = auto()
    """Of the rows or, with a column, of its sum."""
    GAP = auto()
    """Between the two sides of an "or": in their counts or, with a column, in its sums."""
    CHANGE = auto()
    IS_MORE = auto()
    IS_LESS = auto()
    IS_SAME = auto()
    MORE_OR_LESS = auto()
    EXISTS = auto()
    COLUMN_GAP = auto()
    COLUMN_SUM = auto()
    CELL_GAP = auto()
    """Between the two numbers of a cell, such as a score or a run of years."""


Value = float | bool | str | tuple[int, ...] | tuple[str, ...]
"""Texts of one column are given by their codes."""


class Query(NamedTuple):
    selection: int
    output: Output
    column: int
    value: Value
    other_column: int = NO_COLUMN


def queries_of(
    mentions: Mentions, filters: Sequence[Filter], selections: Sequence[Selection], outputs: Collection[Output]
) -> list[Query]:
    """Returns the well-typed queries that end in one of these outputs, each with its value."""
    runner = _Runner(mentions, filters, outputs)
    return [query for at, each in enumerate(selections) for query in runner.of(at, each) if query.output in outputs]


def well_typed(mentions: Mentions) -> set[Output]:
    """Returns the outputs that may answer the question. A rise is a difference, and no output is a rate of growth."""
    question = mentions.question
    labels = {at for each in mentions.texts for at in each.words}
    labels.update(np.flatnonzero(mentions.headings[..., 1:3].max(axis=(0, 2))).tolist())
    keys = {cue.key for cue in question.cues if labels.isdisjoint(question.places(cue))}
    if keys & {"rate", "compound"}:
        return set()
    return {Output.GAP, Output.CHANGE, Output.COLUMN_GAP} if keys & {"rise", "fall", "change"} else set(Output)


def blank_lookups(mentions: Mentions, selections: Sequence[Selection]) -> list[Query]:
    """Returns a query without texts for each empty cell of a named row and column. The best of them means "absent"."""
    columns = [(at, own) for at, own in enumerate(mentions.records.columns) if mentions.named[at] > NAMED]
    lone = [(at, each.rows[0]) for at, each in enumerate(selections) if each.step == Step.ALL and len(each.rows) == 1]
    return [
        Query(at, Output.TEXTS, column, ()) for at, row in lone for column, own in columns if own.codes[row] == EMPTY
    ]


def sides_of(selection: Selection, filters: Sequence[Filter]) -> list[Rows]:
    """Returns the rows on either side of the selection's "or", or nothing if it has no two sides."""
    own = (filters[at] for at in selection.filters)
    parts = next((each.parts for each in own if each.test == Test.EITHER and len(each.parts) == 2), ())
    return [np.intersect1d(part.rows, selection.rows, assume_unique=True) for part in parts]


def options_of(mentions: Mentions) -> tuple[str, ...]:
    """Returns the words for the greater and the lesser in a question that offers both, as in "more or less"."""
    question = mentions.question
    for keys in (("more", "less"), ("since", "before")) if question.has("either") else ():
        if all(cues := [question.cues_for(key) for key in keys]):
            return tuple(question.text[own[0].start : own[0].end] for own in cues)
    return ()


class _Runner:
    def __init__(self, mentions: Mentions, filters: Sequence[Filter], outputs: Collection[Output]) -> None:
        self._filters, self._outputs, self._columns = filters, outputs, mentions.records.columns
        self._count, question = len(mentions.records.rows), mentions.question
        by_name = sorted(range(len(self._columns)), key=lambda at: -mentions.named[at])
        self._named = [at for at in by_name if mentions.named[at] > NAMED]
        numeric = [at for at in by_name if self._columns[at].has_numbers]
        self._numeric = numeric[:MAX_TOTALLED]
        self._named_numeric = [at for at in self._numeric if at in self._named]
        self._in_order = sorted(self._named[:3], key=lambda at: mentions.headings[at, :, 0].argmax())
        self._asks_two = question.has("both")
        self._options = options_of(mentions)
        self._asks_share = question.has("share", "percent")
        self._dated = [at for at, own in enumerate(self._columns) if own.has_months and own.has_numbers]
        self._paired = [at for at, own in enumerate(self._columns) if own.second_numbers is not None]
        times = [at for at in numeric if self._columns[at].kind == "time"]
        pairs = (*combinations(self._named_numeric[:3], 2), *combinations(times[:2], 2))
        self._pairs = [(a, b) for a, b in dict.fromkeys(pairs) if self._columns[a].kind == self._columns[b].kind]

    def of(self, at: int, selection: Selection) -> Iterator[Query]:
        rows, step = selection.rows, selection.step
        if selection.group != NO_COLUMN:
            yield from self._texts(at, rows, [selection.group])
            count = len(np.unique(self._columns[selection.group].codes[rows]))
            yield from [Query(at, Output.DISTINCT, selection.group, count)] if step == Step.NEVER else []
            return
        if step == Step.ALL:
            yield Query(at, Output.COUNT, NO_COLUMN, len(rows))
            yield from [Query(at, Output.EXISTS, NO_COLUMN, len(rows) > 0)] if selection.filters else []
        if not len(rows):
            return
        yield from self._texts(at, rows, range(len(self._columns)))
        if len(rows) == 1:
            yield from self._of_row(at, int(rows[0]), step)
        if step in (Step.ALL, Step.TOP, Step.BOTTOM):
            yield from self._totals(at, selection)
        if step == Step.ALL and (sides := sides_of(selection, self._filters)) and all(map(len, sides)):
            yield from self._comparisons(at, sides)

    def _texts(self, at: int, rows: Rows, columns: Sequence[int]) -> Iterator[Query]:
        for column in columns if Output.TEXTS in self._outputs else ():
            codes = self._columns[column].codes
            if len(rows) == 1:
                found = [codes.item(rows.item(0))]
            elif len(rows) <= FEW_ROWS or len(set(codes[rows[: 4 * FEW_ROWS]].tolist())) <= MAX_LISTED:
                found = list(dict.fromkeys(codes[rows].tolist()))
            else:
                continue
            if EMPTY in found:
                found.remove(EMPTY)
            if 0 < len(found) <= MAX_LISTED:
                yield Query(at, Output.TEXTS, column, tuple(found))

    def _of_row(self, at: int, row: int, step: Step) -> Iterator[Query]:
        columns = self._columns
        for column in self._dated:
            if year := columns[column].dates.item(row, 0):
                yield Query(at, Output.YEAR, column, (str(year),))
        for column in self._paired if step in (Step.ALL, Step.FIRST, Step.LAST) else ():
            gap = abs(columns[column].numbers[row] - columns[column].second_numbers[row])  # type: ignore[index]
            yield from [Query(at, Output.CELL_GAP, column, gap)] if gap == gap else []
        for first, second in self._pairs if step == Step.ALL else ():
            a, b = columns[first].numbers.item(row), columns[second].numbers.item(row)
            if a == a and b == b:
                yield Query(at, Output.COLUMN_GAP, first, abs(a - b), second)
                yield from [Query(at, Output.COLUMN_SUM, first, a + b, second)] if columns[first].kind != "time" else []
        for first, second in combinations(self._in_order if self._asks_two and step == Step.ALL else (), 2):
            codes = {own: columns[own].codes[row] for own in (first, second)}
            if EMPTY not in codes.values():
                texts = tuple(columns[own].texts[code] for own, code in codes.items())
                yield Query(at, Output.TWO_TEXTS, first, texts, second)

    def _totals(self, at: int, selection: Selection) -> Iterator[Query]:
        rows, is_part = selection.rows, self._asks_share and bool(selection.filters) and selection.step == Step.ALL
        if is_part:
            yield Query(at, Output.SHARE, NO_COLUMN, 100 * len(rows) / self._count)
        for column in self._named if selection.filters else range(len(self._columns)):
            if Output.DISTINCT in self._outputs and self._columns[column].repeats and selection.step == Step.ALL:
                count = np.count_nonzero(np.bincount(self._columns[column].codes[rows] + 1)[1:])
                yield Query(at, Output.DISTINCT, column, int(count))
        is_plain = all(self._filters[own].test in (*MATCHING, Test.EITHER) for own in selection.filters)
        for column in (
            self._numeric if is_plain and len(selection.filters) < 2 else self._named_numeric or self._numeric[:1]
        ):
            numbers, is_time = self._columns[column].numbers, self._columns[column].kind == "time"
            values = _known(numbers[rows])
            total = float(values.sum())
            if is_part and len(values) and not is_time and (whole := np.nansum(numbers)) > 0:
                yield Query(at, Output.SHARE, column, 100 * total / whole)
            if len(values) > 1:
                yield Query(at, Output.RANGE, column, float(values.max() - values.min()))
            if len(values) > 1 and not is_time:
                yield Query(at, Output.SUM, column, total)
                yield Query(at, Output.MEAN, column, total / len(values))
                if Output.MEDIAN in self._outputs and column in self._named:
                    yield Query(at, Output.MEDIAN, column, float(np.median(values)))

    def _comparisons(self, at: int, sides: list[Rows]) -> Iterator[Query]:
        amounts = {NO_COLUMN: [float(len(rows)) for rows in sides]} if max(map(len, sides)) > 1 else {}
        for column in self._numeric:
            values = [_known(self._columns[column].numbers[rows]) for rows in sides]
            if all(len(own) == 1 if self._columns[column].kind == "time" else len(own) for own in values):
                amounts[column] = [float(own.sum()) for own in values]
        for column, (first, second) in amounts.items():
            yield Query(at, Output.GAP, column, abs(first - second))
            yield from [Query(at, Output.CHANGE, column, second - first)] if second < first else []
            yield Query(at, Output.IS_MORE, column, first > second)
            yield Query(at, Output.IS_LESS, column, first < second)
            if self._options and first != second:
                yield Query(at, Output.MORE_OR_LESS, column, self._options[first < second])
        for column in self._named if max(map(len, sides)) == 1 else ():
            first, second = (self._columns[column].codes[rows[0]] for rows in sides)
            yield from (
                [Query(at, Output.IS_SAME, column, bool(first == second))] if EMPTY not in (first, second) else []
            )


def _known(values: Values) -> Values:
    return np.asarray(values[values == values])
