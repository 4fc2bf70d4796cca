"""Follows one figure through time: along its row or series, and into other blocks that print the same series."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from tercet.document import Period, Quantity
from tercet.facts.fact import PATH, Fact, Tie
from tercet.facts.headers import naming_words
from tercet.library.compare.facts import are_comparable, differ
from tercet.library.compare.periods import months_in, period_of
from tercet.library.storage.open_entries import Opened
from tercet.reasoning.checks.corroboration import are_namesakes

MIN_DIGITS = 3
"""A figure with fewer may equal another by chance."""
MIN_ROWS, MAX_ROWS, TWIN_SHARE = 4, 100, 0.7
"""Two tables are twins if they share so many of their rows' names."""

Series = dict[Period, Fact]


@dataclass
class Match:
    """A series that may be an indicator's."""

    anchor: Fact
    """The figure that was found. The others stand beside it."""
    series: Series
    chance: float
    narrower: str = ""
    """The report's name for it, if that says more than the indicator: "urban population" for "population"."""
    is_outflow: bool = False
    """Whether it is a positive amount, though a statement may print it in brackets."""
    currency: Quantity | None = None
    """A figure of its statement that has the currency, which is printed on a few rows alone."""
    lacks_scale: bool = False


def series_of(anchor: Fact, opened: Opened) -> Series:
    """Returns the figures of the anchor's block that differ from it in their period alone."""
    subject = opened.subject_of(anchor)
    if not (own := period_of(anchor, subject)) or not own.year:
        return {}
    alike = [fact for fact in opened.beside(anchor.origin.block, anchor.id) if is_of_a_kind(fact, anchor)]
    groups = [[fact for fact in alike if _words(fact) == _words(anchor)]]
    if anchor.origin.modality == "table" and anchor.place and anchor.period_text:
        # Where each column has a period of its own, the rest of its header, such as "unaudited", does not matter.
        row = [fact for fact in alike if fact.place and fact.place[0] == anchor.place[0] and fact.period_text]
        groups += [row] if len({period_of(fact, subject) for fact in row}) == len(row) else []
    series = {own: anchor}
    for group in groups:
        if anchor.place and len({period_of(fact, subject) for fact in group}) < len(group):
            group = [fact for fact in group if _is_in_line(fact, anchor)]
        periods = [period_of(fact, subject) for fact in group]
        counts = Counter(periods)
        series = {p: f for p, f in zip(periods, group, strict=True) if p and p.year and counts[p] == 1} | series
    return series


def is_of_a_kind(fact: Fact, other: Fact) -> bool:
    """Whether both are levels, rates or shares, in one kind of unit."""
    if not (fact.quantity and other.quantity) or fact.is_header or fact.origin.modality != other.origin.modality:
        return False
    ours, theirs = ((each.role, each.baseline, each.base_period) for each in (fact, other))
    return ours == theirs and are_comparable(fact, other)


def has_same_name(fact: Fact, other: Fact) -> bool:
    return is_of_a_kind(fact, other) and _words(fact) == _words(other)


def agree(series: Series, other: Series) -> bool:
    """Whether they share a period, and have the same figure for each that they share."""
    pairs = [(series[period], other[period]) for period in series.keys() & other.keys()]
    return bool(pairs) and all(_is_repeat(*pair) for pair in pairs)


def extended(series: Series, blocks: Iterable[str], opened: Opened) -> Series:
    """Adds the periods that these blocks have for the same series, as a five-year summary or a chart may."""
    telling = [fact for fact in series.values() if _digits(fact) >= MIN_DIGITS]
    # The quarters of an annual report's notes would only crowd its years.
    lengths = {12} if set(map(months_in, series)) == {12} else range(1, 13)
    for block in dict.fromkeys(blocks):
        facts = (fact for fact in opened.beside(block, "") if fact.quantity and fact.period_text and not fact.is_header)
        repeats = (
            fact for fact in facts if any(_is_repeat(own, fact) and _are_named_alike(own, fact) for own in telling)
        )
        if (repeat := next(repeats, None)) is None:
            continue
        other = series_of(repeat, opened)
        if agree(series, other):
            series = {period: fact for period, fact in other.items() if months_in(period) in lengths} | series
        elif len(other) > len(series) > 1 and _holds_all(other, series):
            # One calls its quarters by the fiscal year, and the other by the calendar.
            series = other
    return series


def in_next_table(anchor: Fact, series: Series, opened: Opened) -> Series:
    """A release may print its statement twice running: for the quarter, and for the year. Returns the second's row."""
    for table, following in pairwise(opened.document.tables):
        if table.id == anchor.origin.block and table.report == following.report:
            ours, theirs = ({own.row_path(row)[-1:] for row in own.body_rows[:MAX_ROWS]} for own in (table, following))
            is_twin = MIN_ROWS <= len(ours & theirs) >= TWIN_SHARE * len(ours | theirs)
            twins = (fact for fact in opened.beside(following.id, "") if has_same_name(fact, anchor)) if is_twin else ()
            other = next((series_of(fact, opened) for fact in twins), {})
            return other if set(map(months_in, other)).isdisjoint(map(months_in, series)) else {}
    return {}


def _are_named_alike(fact: Fact, other: Fact) -> bool:
    ours, theirs = (_words(each, (Tie.NAME,)) for each in (fact, other))
    return (bool(ours) and ours == theirs) or are_namesakes(fact, other)


def _holds_all(series: Series, part: Series) -> bool:
    return all(any(_is_repeat(fact, other) for other in series.values()) for fact in part.values())


def _is_repeat(fact: Fact, other: Fact) -> bool:
    return fact.role == other.role and are_comparable(fact, other) and not differ(fact, other)


def _digits(fact: Fact) -> int:
    return sum(map(str.isdigit, fact.quantity.text.strip("-0.,"))) if fact.quantity else 0


def _is_in_line(fact: Fact, anchor: Fact) -> bool:
    """In its row, if that is how its periods run, and otherwise in its column."""
    assert anchor.place
    axis = any(label.tie in (Tie.NAME, Tie.GROUP) and anchor.period_text in label.text for label in anchor.labels)
    return fact.place is not None and fact.place[axis] == anchor.place[axis]


def _words(fact: Fact, ties: Sequence[Tie] = PATH) -> frozenset[str]:
    """What names it, apart from its period."""
    ties = (Tie.NAME,) if fact.origin.modality == "text" else ties
    words = (word for label in fact.labels if label.tie in ties for word in naming_words(label.text))
    return frozenset(word.text for word in words if word.weight)
