"""Combines filters, and enumerates the ways to choose among the rows that pass: the first, the highest, the next."""

from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum, auto
from itertools import combinations
from typing import NamedTuple

import numpy as np

from tercet.facts.record_tables import EMPTY, Rows
from tercet.reasoning.records.filters import MATCHING, NO_COLUMN, SIGNS, STRONG, Filter, Test
from tercet.reasoning.records.mentions import NAMED, Mentions

MAX_FILTERS = 3
MAX_PAIRS, MAX_TRIPLES = 40, 12
MAX_KEYS = 8
"""Columns that the rows are sorted by."""
MAX_PLACE = 10


class Step(IntEnum):
    ALL = 0
    FIRST = auto()
    LAST = auto()
    NEXT = auto()
    PREVIOUS = auto()
    HIGHEST = auto()
    LOWEST = auto()
    NTH = auto()
    NTH_LAST = auto()
    NTH_HIGHEST = auto()
    NTH_LOWEST = auto()
    TOP = auto()
    BOTTOM = auto()
    COMMONEST = auto()
    RAREST = auto()
    HIGHEST_SUM = auto()
    LOWEST_SUM = auto()
    HIGHEST_MEAN = auto()
    LOWEST_MEAN = auto()
    NEVER = auto()
    """The groups that have no row that a negated filter leaves out."""


class Selection(NamedTuple):
    filters: tuple[int, ...]
    """Their positions among the question's filters."""
    passing: Rows
    rows: Rows
    """Those that the step chooses."""
    step: Step = Step.ALL
    key: int = NO_COLUMN
    """The column that is sorted by."""
    group: int = NO_COLUMN
    """The column whose texts the rows are grouped by."""
    place: int = 1


def selections_of(
    mentions: Mentions, filters: Sequence[Filter], steps: Collection[Step], tried: Collection[int]
) -> Iterator[Selection]:
    """Yields the selections that take one of these steps, and whose filters are at the `tried` positions."""
    chooser = _Chooser(mentions, filters, steps)
    for positions, rows in _conjunctions(
        filters, [at for at in range(len(filters)) if at in tried], len(mentions.records.rows)
    ):
        whole = Selection(positions, rows, rows)
        yield from (each for each in (whole, *chooser.within(whole)) if each.step in steps)


def _conjunctions(filters: Sequence[Filter], tried: list[int], count: int) -> Iterator[tuple[tuple[int, ...], Rows]]:
    yield (), np.arange(count)
    yield from (((at,), filters[at].rows) for at in tried)
    fitting = {pair for pair in combinations(tried, 2) if _go_together(*(filters[at] for at in pair))}
    strong = [at for at in tried if filters[at].strength > STRONG]
    triples = [own for own in combinations(strong[: 2 * MAX_TRIPLES], 3) if fitting.issuperset(combinations(own, 2))]
    for candidates, most in ((sorted(fitting), MAX_PAIRS), (triples, MAX_TRIPLES)):
        by_strength = sorted(candidates, key=lambda own: -sum(filters[at].strength for at in own))
        kept = 0
        for positions in by_strength[: 3 * most]:
            rows = filters[positions[0]].rows
            for at in positions[1:]:
                passing = np.zeros(count, bool)
                passing[filters[at].rows] = True
                rows = rows[passing[rows]]
            if kept < most and (len(rows) or all(filters[at].strength > STRONG for at in positions)):
                kept += 1
                yield positions, rows


def _go_together(first: Filter, second: Filter) -> bool:
    if first.words & second.words:
        return False
    if first.column == second.column:
        return first.test in (Test.IS, Test.CONTAINS) and second.test in (Test.CONTAINS, Test.IS_NOT)
    plain = (*MATCHING, Test.EITHER)
    return first.test in plain or second.test in plain or (first.test in SIGNS and second.test in SIGNS)


class _Chooser:
    def __init__(self, mentions: Mentions, filters: Sequence[Filter], steps: Collection[Step]) -> None:
        self._filters, self._steps, self._columns = filters, set(steps), mentions.records.columns
        self._count, self._named = len(mentions.records.rows), [prior > NAMED for prior in mentions.named]
        ordered = (at for at, column in enumerate(self._columns) if column.order is not None)
        self._keys = sorted(ordered, key=lambda at: -mentions.named[at])[:MAX_KEYS]
        self._groups = [at for at, column in enumerate(self._columns) if column.repeats and len(column.texts) > 1]
        measures = [at for at in self._keys if self._columns[at].kind == "measure"]
        self._measures = [at for at in measures if self._named[at] or len(measures) <= 2][:2]
        self._numerals = [
            (each.value, each.is_ordinal, frozenset(mentions.question.places(each)))
            for each in mentions.question.numerals
            if 1 < each.value <= MAX_PLACE
        ][:1]

    def within(self, whole: Selection) -> Iterator[Selection]:
        filters, rows = [self._filters[at] for at in whole.filters], whole.rows
        if not len(rows):
            return
        if filters and all(each.test in MATCHING for each in filters):
            for step, row in ((Step.NEXT, rows[-1] + 1), (Step.PREVIOUS, rows[0] - 1)):
                if 0 <= row < self._count:
                    yield whole._replace(rows=np.array([row]), step=step)
        if len(rows) > 1:
            yield whole._replace(rows=rows[:1], step=Step.FIRST)
            yield whole._replace(rows=rows[-1:], step=Step.LAST)
            is_plain = len(filters) < 2 and all(each.test in (*MATCHING, Test.EITHER) for each in filters)
            tested = {each.column for each in filters}
            keys = [
                at
                for at in self._keys
                if is_plain or self._named[at] or at in tested or self._columns[at].kind == "time"
            ]
            yield from self._extremes(whole, keys)
            yield from self._by_place(whole, filters, keys) if is_plain else ()
            yield from self._of_groups(whole, filters, is_plain) if len(rows) > 2 else ()

    def _extremes(self, whole: Selection, keys: list[int]) -> Iterator[Selection]:
        for key in keys if not self._steps.isdisjoint((Step.HIGHEST, Step.LOWEST)) else ():
            values = self._columns[key].order[whole.rows]  # type: ignore[index]
            low, high = np.fmin.reduce(values), np.fmax.reduce(values)
            if low < high:
                yield Selection(whole.filters, whole.rows, whole.rows[values == high], Step.HIGHEST, key)
                yield Selection(whole.filters, whole.rows, whole.rows[values == low], Step.LOWEST, key)

    def _by_place(self, whole: Selection, filters: list[Filter], keys: list[int]) -> Iterator[Selection]:
        """For "the second highest" and "the top three"."""
        for place, is_ordinal, words in self._numerals:
            if place > len(whole.rows) or any(words & each.words for each in filters):
                continue
            placed = whole._replace(place=place)
            if is_ordinal:
                yield placed._replace(rows=whole.rows[place - 1 : place], step=Step.NTH)
                yield placed._replace(rows=whole.rows[::-1][place - 1 : place], step=Step.NTH_LAST)
            for key in keys[: MAX_KEYS // 2]:
                values = self._columns[key].order[whole.rows]  # type: ignore[index]
                steps = (Step.NTH_HIGHEST, Step.NTH_LOWEST) if is_ordinal else (Step.TOP, Step.BOTTOM)
                for step, sign in zip(steps, (-1, 1), strict=True):
                    if step in self._steps and np.isfinite(values).sum() >= place:
                        order = np.argsort(sign * values, kind="stable")[:place]
                        rows = whole.rows[values == values[order[-1]]] if is_ordinal else whole.rows[order]
                        yield placed._replace(rows=rows, step=step, key=key)

    def _of_groups(self, whole: Selection, filters: list[Filter], is_plain: bool) -> Iterator[Selection]:
        tested = {each.column for each in filters if each.test == Test.EITHER}
        for group in (at for at in self._groups if is_plain or self._named[at] or at in tested):
            codes = self._columns[group].codes[whole.rows]
            rows, codes = whole.rows[codes != EMPTY], codes[codes != EMPTY]
            counts = np.bincount(codes)
            grouped = whole._replace(group=group)
            if len(filters) == 1 and filters[0].test == Test.IS_NOT and filters[0].column != group:
                is_kept = ~np.isin(codes, self._columns[group].codes[filters[0].parts[0].rows])
                yield from [grouped._replace(rows=rows[is_kept], step=Step.NEVER)] if is_kept.any() else []
            if not len(rows) or counts.max() in (1, len(rows)):
                continue
            scores = [(Step.COMMONEST, NO_COLUMN, np.where(counts, counts, np.nan))]
            for key in self._measures if self._columns[group].kind != "measure" else ():
                values = self._columns[key].numbers[rows]
                known = np.bincount(codes, np.isfinite(values))
                sums = np.where(known, np.bincount(codes, np.nan_to_num(values)), np.nan)
                scores += [(Step.HIGHEST_SUM, key, sums), (Step.HIGHEST_MEAN, key, sums / known.clip(1))]
            for step, key, own in scores:
                low, high = np.fmin.reduce(own), np.fmax.reduce(own)
                if low < high:
                    yield grouped._replace(rows=rows[own[codes] == high], step=step, key=key)
                    yield grouped._replace(rows=rows[own[codes] == low], step=Step(step + 1), key=key)
