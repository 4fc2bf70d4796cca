"""Indicators by place and period, gathered from many reports into one table of cited figures."""

from collections.abc import Iterator, Sequence

from tercet import progress
from tercet.document import Period
from tercet.facts.index import MONEY
from tercet.language.lexicon import in_language, phrase_pattern
from tercet.language.periods import without_periods
from tercet.language.text import fold
from tercet.language.words import with_minor_words, words_of
from tercet.library.compare.facts import differ
from tercet.library.compare.series import Point, points_of
from tercet.library.profiles.profile import end_of, filled
from tercet.library.records import Column, Comparison, Figure
from tercet.library.search.queries import Query, parse_query
from tercet.library.search.rank_documents import Finder, Found
from tercet.library.storage.open_entries import Shelf
from tercet.library.storage.store import Tables

MAX_DOCUMENTS = 200
MIN_WORDS, MIN_MEANING = 0.5, 0.5
"""An entry with less of the indicator's words and of its meaning is not opened."""

Line = dict[Period, list[Point]]
"""One place's figures. Of several for a period, the latest report's is last."""


def compare(tables: Tables, shelf: Shelf, indicators: Sequence[str], among: Sequence[int] | None) -> Comparison:
    finder, notes = Finder(tables, among), []
    lines: list[tuple[str, Line]] = []
    for text in indicators:
        query = parse_query(text, tables)
        found = [
            each.number
            for each in finder.rank(query, MAX_DOCUMENTS + 1)
            if (may_have(each) or among) and (each.place == 1 or not query.places)
        ]
        if len(found) > MAX_DOCUMENTS:
            notes.append(f"More than {MAX_DOCUMENTS} documents may have “{text}”; name a place, or choose documents.")
        name = _bare(query)
        own = [_within(line, query) for line in gather(tables, shelf, name, found[:MAX_DOCUMENTS])]
        own = [line for line in own if line]
        lines += [each for line in sorted(own, key=_place) for each in _by_length(name, line)]
        notes += [] if own else [f"No figure for “{text}” was found; `tercet outline` lists a report's indicators."]
        notes += _across(name, own)
    periods = filled({period for _, line in lines for period in line})
    columns = [
        Column(indicator=name, place=_place(line), unit=latest_of(line).quantity.unit, figures=_figures(line, periods))
        for name, line in lines
    ]
    return Comparison(periods=tuple(map(str, periods)), columns=tuple(columns), notes=tuple(notes))


def may_have(found: Found) -> bool:
    return found.words >= MIN_WORDS or found.meaning >= MIN_MEANING


def gather(tables: Tables, shelf: Shelf, indicator: str, numbers: Sequence[int], language: str = "") -> list[Line]:
    points: list[Point] = []
    for number in progress.track("Comparing", sorted(numbers)):
        opened = shelf.open(tables, number)
        for at in range(len(opened.profile.subjects)):
            points += points_of(indicator, language, opened, at)
    lines: dict[str, Line] = {}
    # Of two copies of one report, the one that the user corrected counts.
    for point in sorted(points, key=lambda p: (not p.narrower, p.subject.ends, p.source.corrected_from is not None)):
        lines.setdefault(point.subject.series or point.source.document, {}).setdefault(point.period, []).append(point)
    return list(lines.values())


def flags_of(line: Line, period: Period) -> Iterator[str]:
    *earlier, point = line[period]
    if point.narrower:
        yield f"may be narrower: the report names it “{point.narrower}”"
    rivals = (each for each in earlier if each.narrower == point.narrower and differ(each.fact, point.fact))
    for other in {each.printed: each for each in rivals}.values():
        verb = "revised from" if other.subject.ends < point.subject.ends else "another copy has"
        yield f"{verb} {other.printed} ({other.where})"
    latest = latest_of(line)
    if point.quantity.unit != latest.quantity.unit and (change := _change(point, latest)):
        outcome = "converted" if change == "scale" else "not converted"
        yield f"another {'unit' if change == 'scale' else change}: printed as {point.printed}; {outcome}"
    if point.fact.baseline == "month":
        yield "the change on the month before"
    before = [line[each][-1] for each in sorted(line, key=end_of) if end_of(each) < end_of(period)][-1:]
    for other in before:
        for old, new in zip(_bases(other), _bases(point), strict=True):
            if old and new and old != new and other.fact.origin != point.fact.origin:
                yield f"another basis: {new}, after {old}"
    if point.fact.reading == "measured":
        yield f"measured on a chart, to within ±{point.fact.bound or 0:g}"
    if point.source.corrected_from is not None:
        was = point.source.corrected_from
        yield f"corrected by the user from {was}" if was else "added by the user"


def _figures(line: Line, periods: Sequence[Period]) -> tuple[Figure | None, ...]:
    latest = latest_of(line)

    def figure(period: Period) -> Figure:
        point = line[period][-1]
        value, text, unit = point.quantity.value, point.digits, point.quantity.unit
        if _change(point, latest) in ("", "scale"):
            unit = latest.quantity.unit
        if _change(point, latest) == "scale":
            text = f"{point.fact.amount / latest.quantity.scale:.12g}"
            value = float(text)
        return Figure(value=value, text=text, unit=unit, evidence=point.source, flags=tuple(flags_of(line, period)))

    return tuple(figure(period) if period in line else None for period in periods)


def _change(point: Point, latest: Point) -> str:
    if point.kind == latest.kind:
        return "scale" if point.quantity.scale != latest.quantity.scale else ""
    return "currency" if {point.kind, latest.kind} <= set(MONEY) else "unit"


def _bases(point: Point) -> tuple[str, str]:
    """Its prices or adjustment, and what it is measured against. Each is empty where the report does not say."""
    fact = point.fact
    # In a sentence, "at constant prices" speaks of the growth and not of the level before it.
    own = fact.context if fact.origin.modality == "text" and fact.role == "level" else fact.text
    with in_language(fact.origin.language):
        pattern = phrase_pattern("prose", "basis")
        texts = (own, fact.origin.title, *fact.notes, *fact.origin.notes)
        found = ({each[0] for each in pattern.finditer(fold(text))} for text in texts)
        said = next((own.pop() for own in found if len(own) == 1), "")
    before = f"on the {fact.baseline} before" if fact.baseline else ""
    return said, f"against {fact.base_period}" if fact.base_period else before


def _across(name: str, lines: Sequence[Line]) -> list[str]:
    units = {(latest_of(line).kind, latest_of(line).quantity.scale): latest_of(line).quantity.unit for line in lines}
    listed = ", ".join(unit or "none" for unit in units.values())
    return [f"The columns of “{name}” differ in unit or currency: {listed}."] if len(units) > 1 else []


def _bare(query: Query) -> str:
    text = query.question.text
    for place in reversed(query.places):
        text = f"{text[: place.start]} {text[place.end :]}"
    with in_language(query.question.language):
        text = " ".join(without_periods(text).split())
        content = [word for word in with_minor_words(text, words_of(text)) if not word.entry.is_stop]
    return text[content[0].start : content[-1].end] if content else query.question.text


def _by_length(name: str, line: Line) -> Iterator[tuple[str, Line]]:
    """A month beside a quarter or a year would look like a collapse, so each length has a column of its own."""
    parts: dict[str, Line] = {}
    for period, own in line.items():
        length = "several months" if period.last_month else "monthly" if period.month else "yearly"
        parts.setdefault(length, {})[period] = own
    yield from ((f"{name}, {length}" if len(parts) > 1 else name, part) for length, part in sorted(parts.items()))


def _within(line: Line, query: Query) -> Line:
    """Only the years that the indicator names, if it names any."""
    runs = [(each.year, each.last_year or each.year) for each in query.periods if each.year]
    return {p: own for p, own in line.items() if not runs or any(a <= (p.year or 0) <= b for a, b in runs)}


def latest_of(line: Line) -> Point:
    return line[max(line, key=end_of)][-1]


def _place(line: Line) -> str:
    point = latest_of(line)
    return (
        point.subject.place
        or " ".join(without_periods(point.subject.title).split()).strip(" ,")
        or point.source.document
    )
