"""Indicators by subject and period, gathered from many reports into one table of cited figures."""

from collections import Counter
from collections.abc import Iterator, Sequence

from tercet.document import Period
from tercet.facts.index import MONEY
from tercet.language.lexicon import in_language
from tercet.language.periods import without_periods
from tercet.language.words import with_minor_words, words_of
from tercet.library.compare.facts import are_comparable
from tercet.library.compare.flags import flags_of
from tercet.library.compare.lines import MAX_DOCUMENTS, Line, Point, gather, latest_of, lines_of, may_have
from tercet.library.compare.periods import in_order, label_of, months_in
from tercet.library.profiles.profile import end_of
from tercet.library.records import Candidate, Column, Comparison, Figure
from tercet.library.search.queries import Query, parse_query
from tercet.library.search.rank_documents import Finder
from tercet.library.search.subjects import without_names
from tercet.library.storage.open_entries import Shelf
from tercet.library.storage.store import Tables

MAX_NAMED = 12
"""Documents that a note lists."""


def compare(tables: Tables, shelf: Shelf, indicators: Sequence[str], among: Sequence[int] | None) -> Comparison:
    finder, notes = Finder(tables, among), list[str]()
    queries = [parse_query(text, tables) for text in indicators]
    chosen = [_entries_for(query, finder, bool(among)) for query in queries]
    wanted: dict[str, list[int]] = {}
    for query, numbers in zip(queries, chosen, strict=True):
        wanted.setdefault(_bare(query), []).extend(numbers[:MAX_DOCUMENTS])
    gathered = gather(tables, shelf, wanted)
    parts: list[tuple[str, Line, Point]] = []
    candidates: list[Candidate] = []
    for query, numbers in zip(queries, chosen, strict=True):
        name, entries = _bare(query), {tables.entry(number).id: tables.entry(number).name for number in numbers}
        points = [point for point in gathered[name] if point.entry.id in entries]
        lines = lines_of([point for point in points if _is_within(point.period, query)])
        lines.sort(key=lambda line: latest_of(line).owner.casefold())
        candidates += [candidate for line in lines for candidate in _candidates(name, line)]
        sure = [own for line in lines if (own := {p: each for p, each in line.items() if each[-1].is_sure})]
        parts += [(*part, _unit_for(line, sure)) for line in sure for part in _by_length(name, line)]
        lacking = sorted(entries[key] for key in entries.keys() - {point.entry.id for point in points})
        notes += _notes(query.question.text, len(numbers), lines, lacking)
        if len(units := dict.fromkeys(_unit_for(line, sure).quantity.unit or "none" for line in sure)) > 1:
            notes.append(f"The columns of “{name}” differ in unit or currency: {', '.join(units)}.")
    periods = in_order({period for _, line, _ in parts for period in line})
    return Comparison(
        periods=tuple(map(str, periods)),
        labels=tuple(map(label_of, periods)),
        columns=tuple(_column(*part, periods) for part in parts),
        candidates=tuple(candidates),
        notes=tuple(notes),
    )


def _entries_for(query: Query, finder: Finder, are_chosen: bool) -> list[int]:
    ranked = finder.rank(query, MAX_DOCUMENTS + 1)
    return [each.number for each in ranked if (may_have(each) or are_chosen) and (each.place == 1 or not query.places)]


def _notes(text: str, count: int, lines: Sequence[Line], lacking: Sequence[str]) -> Iterator[str]:
    if count > MAX_DOCUMENTS:
        yield f"More than {MAX_DOCUMENTS} documents may have “{text}”; name a subject, or choose documents."
    if not lines:
        yield f"No figure for “{text}” was found; try the report's own words."
    elif lacking:
        names = ", ".join([*lacking[:MAX_NAMED], *["…"] * (len(lacking) > MAX_NAMED)])
        yield f"No figure for “{text}” was found in: {names}."


def _candidates(name: str, line: Line) -> Iterator[Candidate]:
    for period in in_order(set(line)):
        if not (point := line[period][-1]).is_sure:
            figure = _figure(line, period, point)
            yield Candidate(indicator=name, place=latest_of(line).owner, period=label_of(period), figure=figure)


def _column(name: str, line: Line, standard: Point, periods: Sequence[Period]) -> Column:
    figures = tuple(_figure(line, period, standard) if period in line else None for period in periods)
    return Column(indicator=name, place=latest_of(line).owner, unit=standard.quantity.unit, figures=figures)


def _unit_for(line: Line, lines: Sequence[Line]) -> Point:
    """Returns a figure in the unit for this line's column: the commonest of its kind, so that columns compare."""
    own = latest_of(line)
    if not (own.kind or own.quantity.scale > 1):
        return own
    # A figure with no scale beside others in millions has more likely lost its scale than been printed in full.
    alike = [
        each
        for each in map(latest_of, lines)
        if each is own or (each.kind == own.kind and min(each.quantity.scale, own.quantity.scale) > 1)
    ]
    scales = Counter(each.quantity.scale for each in alike)
    units = Counter(each.quantity.unit for each in alike)
    return max(alike, key=lambda each: (scales[each.quantity.scale], each.quantity.scale, units[each.quantity.unit]))


def _figure(line: Line, period: Period, standard: Point) -> Figure:
    point, flags = line[period][-1], list(flags_of(line, period))
    text, unit = point.digits, standard.quantity.unit
    is_unscaled = point.quantity.scale == 1 < standard.quantity.scale and point.fact.origin.modality != "text"
    if not are_comparable(point.fact, standard.fact) or is_unscaled:
        change = "currency" if {point.kind, standard.kind} <= set(MONEY) and not is_unscaled else "unit"
        flags.append(f"another {change}: printed as {point.printed}; not converted")
        unit = point.quantity.unit
    elif point.quantity.scale != standard.quantity.scale:
        flags.append(f"another unit: printed as {point.printed}; converted")
        text = f"{point.amount / standard.quantity.scale:.12g}"
    return Figure(
        value=float(text), text=text, unit=unit, evidence=point.source, confidence=point.confidence, flags=tuple(flags)
    )


def _bare(query: Query) -> str:
    """The indicator without the subjects and periods that it names."""
    with in_language(query.question.language):
        text = " ".join(without_periods(without_names(query.question.text, query.places)).split())
        content = [word for word in with_minor_words(text, words_of(text)) if not word.entry.is_stop]
    if not content:
        return query.question.text
    return text[content[0].start : content[-1].end + text.startswith((")", "）"), content[-1].end)]


def _by_length(name: str, line: Line) -> Iterator[tuple[str, Line]]:
    """A month beside a quarter or a year would look like a collapse, so each length has a column of its own."""
    has_later_quarters = any(months_in(period) == 3 and period.month != 1 for period in line)
    has_totals = any(period.month == 1 and period.last_month not in (None, 3) for period in line)
    names = {1: "monthly", 12: "yearly"} | ({3: "quarterly"} if has_later_quarters or not has_totals else {})
    parts: dict[str, Line] = {}
    for period, own in line.items():
        parts.setdefault(names.get(months_in(period), "several months"), {})[period] = own
    yield from ((f"{name}, {length}" if len(parts) > 1 else name, part) for length, part in sorted(parts.items()))


def _is_within(period: Period, query: Query) -> bool:
    """Whether it lies in one of the periods that the indicator names, if it names any."""
    named = [each for each in query.periods if each.year]
    return not named or any(0 <= end_of(each) - end_of(period) <= months_in(each) - months_in(period) for each in named)
