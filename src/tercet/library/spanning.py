"""A question whose places or periods lie in different reports.

The indicator is gathered from each report into one small table, and the question is put to that table. So the
reasoner need not tell one city's "GDP" from another's, and each operand is cited where it is printed.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from tercet.agents.answer import Answer
from tercet.agents.local import LocalEngine
from tercet.document import Cell, Document, Period, Report, Table
from tercet.language.lexicon import in_language, period_words, section
from tercet.language.question import KINDS
from tercet.library.comparing import Line, flags_of, gather
from tercet.library.finding import Finder
from tercet.library.profiles import end_of
from tercet.library.queries import Place, Query
from tercet.library.series import Point
from tercet.library.shelf import Shelf
from tercet.library.store import Tables
from tercet.reasoning.confidence import DISPUTED

REPORTS_EACH = 2
"""For one place and period: its own report, and one that may have revised it."""
MAX_CELLS = 36
GATHERED = 0.9
"""The chance that every figure is of the indicator meant."""
COMPARING = (
    "more",
    "less",
    "greatest",
    "least",
    "faster",
    "slower",
    "fastest",
    "slowest",
    "difference",
    "ratio",
    "than",
)
OF_ONE_FIGURE = ("fastest", "slowest", "faster", "slower", "rise", "fall")
"""Between places at one time, these cues name the figure: "which grew faster"."""


def periods_of(query: Query) -> list[Period]:
    spans = (span for span in query.question.moments if span.period.year and not span.period.last_year)
    return sorted({span.period for span in spans}, key=end_of)


def spans_reports(query: Query) -> bool:
    return len(_distinct(query.places)) > 1 or len(periods_of(query)) > 1


def answer_across(query: Query, finder: Finder, tables: Tables, shelf: Shelf) -> Answer | None:
    """None where the question is no comparison of places, and no two reports hold its figures."""
    places, periods = _distinct(query.places) or [None], periods_of(query)
    if len(places) * max(len(periods), 1) > MAX_CELLS or not query.words:
        return None
    indicator = _indicator(query, is_over_time=len(periods) > 1)
    gathered = (gather(tables, shelf, indicator, _reports(query, place, periods, finder)) for place in places)
    lines = [own[0] if len(own) == 1 else {} for own in gathered]
    answer = _answer(query, indicator, [place.text if place else indicator for place in places], lines)
    if answer or len(places) < 2 or not query.question.has(*COMPARING):
        return answer
    lacking = [
        place.text
        for place, line in zip(places, lines, strict=True)
        if place and not (line and set(periods) <= set(line))
    ]
    when = "".join(f" in {_words(period, 'en')}" for period in periods[:1] if len(periods) == 1)
    lack = f"no figure for “{indicator}”{when} was found for {', '.join(lacking)}"
    reason = lack if lacking else f"the places' figures for “{indicator}” differ in period or unit"
    return Answer(status="unanswerable", confidence=DISPUTED, reason=f"{reason}; `tercet compare` shows what there is")


def _answer(query: Query, indicator: str, names: Sequence[str], lines: Sequence[Line]) -> Answer | None:
    periods = periods_of(query)
    shared = sorted(set.intersection(*map(set, lines)), key=end_of)
    if not shared or not set(periods) <= set(shared):
        return None
    # "Which year between 2016 and 2023" needs the years between; two places at no stated time, their latest.
    columns = [each for each in shared if end_of(periods[0]) <= end_of(each) <= end_of(periods[-1])] if periods else []
    columns = columns or shared[-1:]
    spots = {
        f"table1.r{row}c{column}": (line, period)
        for (row, line), (column, period) in product(enumerate(lines, 1), enumerate(columns, 1))
    }
    points = {key: line[period][-1] for key, (line, period) in spots.items()}
    reports = {(point.entry.id, point.subject) for point in points.values()}
    if len(reports) < 2 or len({point.kind for point in points.values()}) > 1:
        return None
    table = _table(indicator, names, columns, list(points.values()), query.question.language)
    answer = LocalEngine([table]).answer(query.question.text)
    used = [each.id for each in answer.evidence if each.id in points]
    if answer.status != "answered" or not used:
        return None
    caveats = [f"{points[key].printed}: {flag}." for key in used for flag in flags_of(*spots[key])]
    caveats += [] if periods else [f"This is for {_words(columns[0], 'en')}, the latest period that all have."]
    is_doubtful = any(points[key].narrower for key in used)
    return answer.model_copy(
        update={
            "evidence": tuple(points[key].source for key in used),
            "modality": points[used[0]].source.modality,
            "approximate": answer.value is not None and any(points[key].fact.reading == "measured" for key in used),
            "caveats": (*answer.caveats, *caveats),
            "confidence": round(min(GATHERED * answer.confidence, DISPUTED if is_doubtful else 1), 3),
            "documents": tuple(dict.fromkeys(points[key].entry.in_brief() for key in used)),
            "explanation": None,
        }
    )


def _distinct(places: Sequence[Place]) -> list[Place | None]:
    return list({place.homes.tobytes(): place for place in places}.values())


def _indicator(query: Query, is_over_time: bool) -> str:
    """The question without its places, its periods, and the words that say what is to be done."""
    question = query.question
    kind = None if question.type_word is None else question.words[question.type_word]
    kept = [(word.start, word.end) for word in query.words if not (word == kind and word.concepts & KINDS)]
    inside = {at for start, end in kept for at in range(start, end)}
    words = "".join(each if at in inside else " " for at, each in enumerate(question.text)).split()
    with in_language(question.language):
        is_rate = question.has("rate") or (not is_over_time and question.has(*OF_ONE_FIGURE))
        return " ".join([*words, section("cues")["rate"][0].strip("*")] if is_rate else words)


def _reports(query: Query, place: Place | None, periods: Sequence[Period], finder: Finder) -> list[int]:
    """Those of one series that may have the periods."""
    numbers: list[int] = []
    series = None
    for own in [tuple(periods[at : at + 1]) for at in range(len(periods) or 1)]:
        found = finder.rank(replace(query, places=(place,) if place else (), periods=own))
        found = [each for each in found if place is None or each.place == 1]
        series = series or next((each.profile.latest.series for each in found), None)
        numbers += [each.number for each in found if each.profile.latest.series == series][:REPORTS_EACH]
    return list(dict.fromkeys(numbers))


def _words(period: Period, language: str) -> str:
    with in_language(language):
        return period_words(period, language, with_year=True)


def _table(
    indicator: str, names: Sequence[str], periods: Sequence[Period], points: list[Point], language: str
) -> Document:
    header = [Cell(row=0, column=at, text=_words(period, language)) for at, period in enumerate(periods, 1)]
    stubs = [Cell(row=at, column=0, text=name) for at, name in enumerate(names, 1)]
    spots = product(range(1, len(names) + 1), range(1, len(periods) + 1))
    figures = [
        Cell(row=row, column=column, text=point.printed, quantity=point.quantity, confidence=point.fact.confidence)
        for (row, column), point in zip(spots, points, strict=True)
    ]
    table = Table(id="table1", caption=indicator, cells=(*header, *stubs, *figures), header_rows=1, header_columns=1)
    return Document(source="", format="library", language=language, reports=(Report(),), blocks=(table,))
