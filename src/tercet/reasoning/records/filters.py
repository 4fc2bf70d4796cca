"""Enumerates the filters that a question may put to the records. Which of them it means is left to the network."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from itertools import combinations, pairwise, permutations

import numpy as np
from numpy.typing import NDArray

from tercet.facts.cell_values import YEAR, DateSpan
from tercet.facts.record_tables import EMPTY, MONTH, YEAR_LENGTH, Column, Rows, Values, verdict_of
from tercet.programs.results import Number
from tercet.reasoning.records.mentions import NAMED, Figure, Mention, Mentions
from tercet.reasoning.search.operands import constant

NO_COLUMN = -1
MAX_FIGURES, MAX_ANCHORS, MAX_ALTERNATIVES = 3, 3, 5
MAX_UNNAMED = 3
"""Columns whose heading the question does not name, and which a number is compared with all the same."""
STRONG = 0.7
TEXTS_SHOWN = 3


class Test(IntEnum):
    IS = 0
    CONTAINS = auto()
    IS_NOT = auto()
    EITHER = auto()
    EQUAL = auto()
    ABOVE = auto()
    BELOW = auto()
    AT_LEAST = auto()
    AT_MOST = auto()
    BETWEEN = auto()
    OUTSIDE = auto()
    EMPTY = auto()
    FILLED = auto()
    AFTER_ROW = auto()
    BEFORE_ROW = auto()
    SAME_AS_ROW = auto()
    ABOVE_ROW = auto()
    BELOW_ROW = auto()
    ABOVE_COLUMN = auto()
    BELOW_COLUMN = auto()
    SAME_AS_COLUMN = auto()
    FIRST_ROWS = auto()


MATCHING = (Test.IS, Test.CONTAINS, Test.EQUAL)
"""The tests that name their rows."""
SIGNS = {
    Test.EQUAL: (operator.eq, "=", "in"),
    Test.ABOVE: (operator.gt, ">", "after"),
    Test.BELOW: (operator.lt, "<", "before"),
    Test.AT_LEAST: (operator.ge, "≥", "from"),
    Test.AT_MOST: (operator.le, "≤", "up to"),
}
"""Each comparison, with its wording for numbers and for dates."""


@dataclass(frozen=True, eq=False)
class Filter:
    test: Test
    column: int
    rows: Rows
    words: frozenset[int]
    """The question's words that give its value."""
    wording: str
    strength: float
    """A rough guess, which only decides what is tried."""
    mention: Mention | None = None
    other_column: int = NO_COLUMN
    parts: tuple["Filter", ...] = ()
    """The two sides of an "or", or the filter that names the row compared with."""


def filters_of(mentions: Mentions) -> list[Filter]:
    compared = [*_of_figures(mentions), *_of_dates(mentions)]
    naming = [*(_of_text(mentions, each) for each in mentions.texts), *(f for f in compared if f.test == Test.EQUAL)]
    naming.sort(key=lambda each: -each.strength)
    return [
        *naming,
        *(each for each in compared if each.test != Test.EQUAL),
        *_alternatives(mentions, naming),
        *_negations(mentions, naming),
        *_relative(mentions, naming),
        *_of_columns(mentions),
    ]


def _of_text(mentions: Mentions, mention: Mention) -> Filter:
    column, question = mentions.records.columns[mention.column], mentions.question
    if mention.is_whole or len(mention.codes) == 1:
        wording = "is " + " or ".join(f"“{column.texts[code]}”" for code in mention.codes[:TEXTS_SHOWN])
    elif mention.likeness < 1:
        wording = f"is like “{column.texts[mention.codes[0]]}”"
    else:
        first, last = (question.words[end(mention.words)] for end in (min, max))
        wording = f"has “{question.text[first.start : last.end]}”"
    test, rows = Test.IS if mention.is_whole else Test.CONTAINS, column.rows_with(mention.codes)
    return Filter(test, mention.column, rows, mention.words, f"{column.heading} {wording}", mention.strength, mention)


def _of_figures(mentions: Mentions) -> Iterator[Filter]:
    columns = mentions.records.columns
    whole = [each.words for each in mentions.texts if each.is_whole]
    whole += [
        mentions.words_of(span) for span in mentions.dates if any(own.has_months and own.has_numbers for own in columns)
    ]
    figures = [each for each in mentions.figures if not any(each.words < own for own in whole)][:MAX_FIGURES]
    numeric = sorted((at for at, own in enumerate(columns) if own.has_numbers), key=lambda at: -mentions.named[at])
    for figure in figures:
        unnamed = 0
        for at in numeric:
            column, value = columns[at], _amount(figure, columns[at])
            is_named, is_year = mentions.named[at] > NAMED, 1000 < value < 2100 and figure.span.quantity.text.isdigit()
            is_within = np.nanmin(column.numbers) <= (figure.up_to or value) and value <= np.nanmax(column.numbers)
            is_dated = column.kind == "time"
            is_named = is_named and figure.words.isdisjoint(mentions.absent_years)
            if (is_dated and not is_year) or not (is_within or is_named or is_dated):
                continue
            unnamed += not (is_named or is_dated)
            strength = 0.9 if is_dated else 0.35 + 0.5 * mentions.named[at]
            span = (value, figure.up_to or value)
            said = mentions.question.text[figure.span.start : figure.span.end] + "s" * bool(figure.up_to)
            own = _comparisons(
                Filter(Test.EQUAL, at, _NONE, figure.words, said, strength), column, column.numbers, span
            )
            yield from (
                each for each in own if is_named or is_dated or unnamed <= MAX_UNNAMED or each.test == Test.EQUAL
            )
            yield from _ranges(mentions, figures, figure, at) if is_named or is_dated or unnamed <= MAX_UNNAMED else ()
        count = figure.span.quantity.value
        if count.is_integer() and 1 < count < len(mentions.records.rows):
            wording = f"the row is one of the first {count:g}"
            yield Filter(Test.FIRST_ROWS, NO_COLUMN, np.arange(int(count)), figure.words, wording, 0.5)


def _amount(figure: Figure, column: Column) -> float:
    """In the scale that the question is likely to mean."""
    first = column.cell(int(column.has_quantity.argmax()))
    printed = first and first.quantity
    quantity = figure.span.quantity
    return constant(figure.span, Number.printed(printed)).amount if printed else quantity.value * quantity.scale


def _comparisons(base: Filter, column: Column, values: Values, span: tuple[float, float]) -> Iterator[Filter]:
    """`base` has the bound as its wording. A decade or a month is a span of values."""
    for test, (holds, sign, word) in SIGNS.items():
        if test == Test.EQUAL:
            rows = np.flatnonzero((values >= span[0]) & (values <= span[1]))
        else:
            rows = np.flatnonzero(holds(values, span[test in (Test.ABOVE, Test.AT_MOST)]))
        wording = f"{column.heading} {f'is {word}' if column.kind == 'time' else sign} {base.wording}"
        if len(rows) or (base.strength > STRONG and test != Test.EQUAL):
            yield replace(base, test=test, rows=rows, wording=wording, strength=base.strength - 0.1 * (sign != "="))


def _ranges(mentions: Mentions, figures: list[Figure], first: Figure, at: int) -> Iterator[Filter]:
    column = mentions.records.columns[at]
    for last in (last for own, last in pairwise(figures) if own is first and min(last.words) - max(own.words) <= 4):
        given = first.span.quantity
        if not given.unit and given.value < last.span.quantity.value:
            # "50 to 60 thousand" names its scale once.
            scaled = last.span.quantity.model_copy(update={"value": given.value, "text": given.text})
            first = replace(first, span=replace(first.span, quantity=scaled))
        low, high = sorted((_amount(first, column), _amount(last, column)))
        ends = [mentions.question.text[each.span.start : each.span.end] for each in (first, last)]
        for test, passing, wording in (
            (Test.BETWEEN, (column.numbers >= low) & (column.numbers <= high), "between {} and {}"),
            (Test.OUTSIDE, (column.numbers < low) | (column.numbers > high), "not between {} and {}"),
        ):
            if passing.any() and (test == Test.BETWEEN or mentions.question.has("either")):
                wording = f"{column.heading} is {wording.format(*ends)}"
                yield Filter(test, at, np.flatnonzero(passing), first.words | last.words, wording, STRONG)


def _of_dates(mentions: Mentions) -> Iterator[Filter]:
    text, spans = mentions.question.text, mentions.dates[:MAX_FIGURES]
    for at, column in enumerate(mentions.records.columns):
        for span in spans if column.has_months else ():
            words, said = mentions.words_of(span), text[span.start : span.end]
            if not column.has_numbers and any(
                own.kind == "time" and own.has_numbers for own in mentions.records.columns
            ):
                # The year stands in another column, and is left to a filter of its own.
                words = frozenset(own for own in words if not YEAR.fullmatch(mentions.question.words[own].text))
                said = YEAR.sub("", said).strip(" ,")
            base = Filter(Test.EQUAL, at, _NONE, words, said, 1.0)
            tests = _comparisons(base, column, *_days(column, span))
            yield from (each for each in tests if each.test == Test.EQUAL or not mentions.is_within(span))
        for first, last in pairwise(spans if column.has_months else ()):
            start = first.first._replace(year=first.first.year or last.last.year)
            days, (low, high) = _days(column, DateSpan(first.start, last.end, start, last.last))
            wording = f"{column.heading} is from {text[first.start : first.end]} to {text[last.start : last.end]}"
            words = mentions.words_of(first) | mentions.words_of(last)
            yield Filter(Test.BETWEEN, at, np.flatnonzero((days >= low) & (days <= high)), words, wording, 1.0)


def _days(column: Column, span: DateSpan) -> tuple[Values, tuple[float, float]]:
    """The column's dates and the span's ends as numbers, by those parts of a date that both give."""
    has_year, has_day = column.dates[:, 0].any() and span.first.year, column.dates[:, 2].any() and span.first.day
    weights = np.array([YEAR_LENGTH * bool(has_year), MONTH, bool(has_day)])
    days = np.where(column.dates[:, 1] > 0, column.dates @ weights, np.nan)
    return days, (float(weights @ span.first), float(weights @ span.last))


def _alternatives(mentions: Mentions, naming: list[Filter]) -> Iterator[Filter]:
    """Two values of one column, to be taken together or compared. With an "or", they may be of two columns."""
    pairs = [
        sorted(pair, key=lambda each: min(each.words))
        for pair in combinations(naming, 2)
        if not pair[0].words & pair[1].words
        if pair[0].column == pair[1].column or _has_or_between(mentions, *pair)
    ]
    pairs.sort(key=lambda pair: -pair[0].strength * pair[1].strength)
    for first, second in pairs[:MAX_ALTERNATIVES]:
        yield _either(first, second)
    for column in dict.fromkeys(each.column for each in naming):
        own = [each for each in naming if each.column == column and each.strength > STRONG]
        if len(own) > 2 and not any(a.words & b.words for a, b in combinations(own, 2)):
            yield _either(*sorted(own, key=lambda each: min(each.words)))


def _has_or_between(mentions: Mentions, first: Filter, second: Filter) -> bool:
    start, end = sorted((min(first.words), min(second.words)))
    joints = mentions.question.places(*mentions.question.cues_for("either"))
    return min(first.strength, second.strength) > STRONG and any(start < at < end for at in joints)


def _either(*parts: Filter) -> Filter:
    weakest, other = min(parts, key=lambda each: each.strength), parts[-1].column
    return Filter(
        Test.EITHER,
        parts[0].column,
        np.unique(np.concatenate([each.rows for each in parts])),
        frozenset().union(*(each.words for each in parts)),
        " or ".join(each.wording for each in parts),
        weakest.strength,
        weakest.mention,
        NO_COLUMN if other == parts[0].column else other,
        parts,
    )


def _negations(mentions: Mentions, naming: list[Filter]) -> Iterator[Filter]:
    strong = [each for each in naming if each.strength > STRONG]
    pairs = [pair for pair in combinations(strong, 2) if pair[0].column == pair[1].column]
    both = [_either(*pair) for pair in pairs[:1] if not pair[0].words & pair[1].words]
    for each in (*naming[: MAX_ANCHORS + 1], *both):
        passing = np.ones(len(mentions.records.rows), bool)
        passing[each.rows] = False
        if passing.any():
            wording = each.wording.replace(" is ", " is not ", 1) if each.test == Test.IS else f"not ({each.wording})"
            rows = np.flatnonzero(passing)
            yield replace(
                each, test=Test.IS_NOT, rows=rows, wording=wording, strength=0.7 * each.strength, parts=(each,)
            )


def _relative(mentions: Mentions, naming: list[Filter]) -> Iterator[Filter]:
    """The rows before or after one that is named, and those with the same value, a higher or a lower one."""
    columns, positions = mentions.records.columns, np.arange(len(mentions.records.rows))
    for anchor in [each for each in naming if len(each.rows) <= 2][:MAX_ANCHORS]:
        row = anchor.rows[0]
        found: list[tuple[Test, int, NDArray[np.bool_], str]] = [
            (Test.AFTER_ROW, NO_COLUMN, positions > anchor.rows[-1], "the row is after"),
            (Test.BEFORE_ROW, NO_COLUMN, positions < row, "the row is before"),
        ]
        for at, column in ((at, own) for at, own in enumerate(columns) if at != anchor.column):
            is_named = mentions.named[at] > NAMED
            if column.repeats and column.codes[row] != EMPTY and (is_named or mentions.question.has("equal")):
                same = (column.codes == column.codes[row]) & (positions != row)
                found.append((Test.SAME_AS_ROW, at, same, f"{column.heading} is the same as in"))
            if column.order is not None and (is_named or column.kind == "time" or mentions.question.has("than")):
                found.append((Test.ABOVE_ROW, at, column.order > column.order[row], f"{column.heading} > that of"))
                found.append((Test.BELOW_ROW, at, column.order < column.order[row], f"{column.heading} < that of"))
        for test, at, passing, wording in (each for each in found if each[2].any()):
            rows, wording = np.flatnonzero(passing), f"{wording} the one where {anchor.wording}"
            strength = 0.6 * anchor.strength
            yield Filter(test, at, rows, anchor.words, wording, strength, anchor.mention, anchor.column, (anchor,))


def _of_columns(mentions: Mentions) -> Iterator[Filter]:
    """The filters that need no value: an empty cell, a yes, and one number of a row against another."""
    columns = mentions.records.columns
    named = sorted((at for at in range(len(columns)) if mentions.named[at] > NAMED), key=lambda at: -mentions.named[at])
    for at in named[: MAX_UNNAMED + 1]:
        column = columns[at]
        noes = [code for code, text in enumerate(column.texts[:MAX_ALTERNATIVES]) if verdict_of(text) in ("no", "none")]
        lacking = np.isin(column.codes, [EMPTY, *noes]) | (column.kind == "measure" and column.numbers == 0)
        nothing = f"“{column.texts[noes[0]]}”" if noes else "empty or 0" if column.kind == "measure" else "empty"
        if lacking.any() and not lacking.all():
            yield Filter(Test.EMPTY, at, np.flatnonzero(lacking), frozenset(), f"{column.heading} is {nothing}", 0.6)
            wording = f"{column.heading} is not {nothing}"
            yield Filter(Test.FILLED, at, np.flatnonzero(~lacking), frozenset(), wording, 0.6)
    for at, other in permutations([at for at in named if columns[at].order is not None][:MAX_UNNAMED], 2):
        is_first = mentions.headings[at, :, 0].argmax() < mentions.headings[other, :, 0].argmax()
        if is_first and columns[at].kind == columns[other].kind:
            yield from _against(at, other, columns[at].order, columns[other].order, columns[at], columns[other].heading)
    for at, column in enumerate(columns):
        if column.kind == "code" and column.second_numbers is not None:
            yield from _against(at, NO_COLUMN, column.numbers, column.second_numbers, column, "its second number")


def _against(
    at: int, other: int, left: Values | None, right: Values | None, column: Column, name: str
) -> Iterator[Filter]:
    tests = {Test.ABOVE_COLUMN: Test.ABOVE, Test.BELOW_COLUMN: Test.BELOW, Test.SAME_AS_COLUMN: Test.EQUAL}
    if left is None or right is None:
        return
    for test, comparison in tests.items():
        holds, sign, _ = SIGNS[comparison]
        if len(rows := np.flatnonzero(holds(left, right))):
            yield Filter(test, at, rows, frozenset(), f"{column.heading} {sign} {name}", 0.5, other_column=other)


_NONE: Rows = np.empty(0, np.intp)
