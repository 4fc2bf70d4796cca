"""A question whose places or periods lie in different reports.

The indicator is gathered from each report into one small table, and the question is put to that table. So the
reasoner need not tell one city's "GDP" from another's, and each operand is cited where it is printed.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, product
from math import prod

from tercet.agents.answer.model import Answer
from tercet.agents.local import LocalEngine
from tercet.document import Cell, Document, Period, Report, Table
from tercet.language.lexicon import in_language, period_words
from tercet.library.answering.scope import Extent
from tercet.library.compare.facts import are_comparable
from tercet.library.compare.flags import flags_of
from tercet.library.compare.lines import Line, Point, sure_lines
from tercet.library.compare.periods import label_of
from tercet.library.profiles.profile import end_of
from tercet.library.search.rank_documents import Finder
from tercet.library.search.subjects import Place
from tercet.library.storage.open_entries import Shelf
from tercet.library.storage.store import Tables

REPORTS_EACH = 2
"""For one place and period: its own report, and one that may have revised it."""
MAX_CELLS = 60
NO_INDICATOR = "the question names nothing to compare; name an indicator"
TOO_MANY = f"the question takes more than {MAX_CELLS} figures from different reports"


def answer_across(extent: Extent, finder: Finder, tables: Tables, shelf: Shelf) -> Answer | None:
    """None where it is better left to one report: it compares no places, and no two reports hold its figures."""
    if extent.compares_places and extent.unknown_places:
        text = extent.query.question.text
        return refusal(f"no document is about {', '.join(text[w.start : w.end] for w in extent.unknown_places)}")
    if not extent.indicator:
        return refusal(NO_INDICATOR) if extent.compares_places else None
    places: Sequence[Place | None] = extent.places or (None,)
    if len(places) * len(extent.needed) > MAX_CELLS:
        return refusal(TOO_MANY)
    language = extent.query.question.language
    gathered = (
        sure_lines(tables, shelf, extent.indicator, _reports(extent, place, finder), language) for place in places
    )
    lines = [own[0] if len(own) == 1 else {} for own in gathered]
    names = [place.text if place else extent.indicator for place in places]
    if answer := answer_from(extent, names, lines):
        return answer
    reports = {(own[-1].entry.id, own[-1].subject) for line in lines for own in line.values()}
    if not (extent.compares_places or (len(reports) > 1 and len(extent.periods) > 1)):
        return None
    lacking = [
        f"{name} in {', '.join(_words(each, 'en') for each in absent)}" if absent else name
        for name, line in zip(names, lines, strict=True)
        if (absent := [each for each in extent.needed if each not in line]) or not line
    ]
    if lacking:
        return refusal(f"no figure for “{extent.indicator}” was found for {'; '.join(lacking)}")
    return refusal(f"the figures for “{extent.indicator}” differ in period or unit, or do not answer the question")


def refusal(reason: str) -> Answer:
    return Answer(status="unanswerable", reason=reason)


def answer_from(extent: Extent, names: Sequence[str], lines: Sequence[Line]) -> Answer | None:
    """Puts the question to a table with a row for each line."""
    shared = sorted(set.intersection(*map(set, lines)), key=end_of)
    years = [each for each in shared if not each.month]
    columns = extent.needed or (years if extent.takes_all_years else shared[-1:])
    if not columns or not set(columns) <= set(shared):
        return None
    spots = {
        f"table1.r{row}c{column}": (line, period)
        for (row, line), (column, period) in product(enumerate(lines, 1), enumerate(columns, 1))
    }
    points = {key: line[period][-1] for key, (line, period) in spots.items()}
    reports = {(point.entry.id, point.subject) for point in points.values()}
    if len(reports) < 2 or not all(are_comparable(a.fact, b.fact) for a, b in combinations(points.values(), 2)):
        return None
    table = _table(extent, names, columns, list(points.values()))
    answer = LocalEngine([table]).answer(extent.wording)
    used = [each.id for each in answer.evidence if each.id in points]
    if answer.status != "answered" or not used:
        return None
    caveats = [f"{points[key].printed}: {flag.rstrip('.')}." for key in used for flag in flags_of(*spots[key])]
    if not extent.needed:
        caveats.append(
            f"The question names no period; this covers {', '.join(_words(each, 'en') for each in columns)}."
        )
    # The figures of one report were found together, so they are right or wrong together.
    gathered = prod({points[key].entry.id: points[key].confidence for key in used}.values())
    return answer.model_copy(
        update={
            "evidence": tuple(points[key].source for key in used),
            "passages": (),  # They quote the gathered table, which is in no document.
            "modality": points[used[0]].source.modality,
            "approximate": answer.value is not None and any(points[key].fact.reading == "measured" for key in used),
            "caveats": (*answer.caveats, *caveats),
            "confidence": round(gathered * answer.confidence, 3),
            "documents": tuple(dict.fromkeys(points[key].entry.in_brief() for key in used)),
            "explanation": None,
        }
    )


def _reports(extent: Extent, place: Place | None, finder: Finder) -> list[int]:
    """Those of one series that may have the periods."""
    numbers: list[int] = []
    series, count = None, MAX_CELLS if extent.takes_all_years else REPORTS_EACH
    for own in [tuple(extent.needed[at : at + 1]) for at in range(len(extent.needed) or 1)]:
        found = finder.rank(replace(extent.query, places=(place,) if place else (), periods=own))
        found = [each for each in found if place is None or each.place == 1]
        series = series or next((each.profile.latest.series for each in found), None)
        numbers += [each.number for each in found if place or each.profile.latest.series == series][:count]
    return list(dict.fromkeys(numbers))


def _words(period: Period, language: str) -> str:
    if period.last_month and (label := label_of(period)) != str(period):
        return " ".join(reversed(label.split("-")))
    with in_language(language):
        return period_words(period, language, with_year=True)


def _table(extent: Extent, names: Sequence[str], periods: Sequence[Period], points: list[Point]) -> Document:
    indicator, language = extent.indicator, extent.query.question.language
    headings = (extent.heading, *(_words(period, language) for period in periods))
    header = [Cell(row=0, column=at, text=text) for at, text in enumerate(headings) if text]
    stubs = [Cell(row=at, column=0, text=name) for at, name in enumerate(names, 1)]
    spots = product(range(1, len(names) + 1), range(1, len(periods) + 1))
    figures = [
        Cell(row=row, column=column, text=point.printed, quantity=point.quantity, confidence=point.fact.confidence)
        for (row, column), point in zip(spots, points, strict=True)
    ]
    table = Table(id="table1", caption=indicator, cells=(*header, *stubs, *figures), header_rows=1, header_columns=1)
    return Document(source="", format="library", language=language, reports=(Report(),), blocks=(table,))
