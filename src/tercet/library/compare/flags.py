"""Says what a reader of a comparison must know about a figure: a revision, another basis, a doubt."""

from collections.abc import Iterator

from tercet.document import Period
from tercet.facts.from_prose import FORECAST_NOTE
from tercet.language.lexicon import in_language, phrase_pattern
from tercet.language.text import fold
from tercet.library.compare.facts import differ
from tercet.library.compare.lines import Line, Point
from tercet.library.compare.periods import months_in
from tercet.library.profiles.profile import end_of

ANY_FISCAL_YEAR = 12
"""Months by which a fiscal quarter's name may lie ahead of the calendar."""


def flags_of(line: Line, period: Period) -> Iterator[str]:
    *earlier, point = line[period]
    if point.narrower:
        yield f"may be narrower: the report names it “{point.narrower}”"
    rivals = (each for each in earlier if each.is_sure and _disagree(each, point))
    for other in {each.printed: each for each in rivals}.values():
        verb = "revised from" if other.subject.ends < point.subject.ends else "another report has"
        yield f"{verb} {other.printed} ({other.where})"
    if _is_forecast(point):
        yield "a forecast or a target, not a result"
    if point.fact.baseline == "month":
        yield "the change on the month before"
    before = [each for each in line if end_of(each) < end_of(period) and months_in(each) == months_in(period)]
    for other in (line[each][-1] for each in sorted(before, key=end_of)[-1:]):
        for old, new in zip(_bases(other), _bases(point), strict=True):
            if old and new and old != new and other.fact.origin != point.fact.origin:
                yield f"another basis: {new}, after {old}"
    if point.fact.reading == "measured":
        yield f"measured on a chart, to within ±{point.fact.bound or 0:g}"
    if (was := point.source.corrected_from) is not None:
        yield f"corrected by the user from {was}" if was else "added by the user"
    yield from point.doubts


def _disagree(one: Point, other: Point) -> bool:
    return one.amount != other.amount and differ(one.fact, other.fact)


def _is_forecast(point: Point) -> bool:
    slack = ANY_FISCAL_YEAR if point.subject.kind == "company" and point.period.last_month else 0
    return FORECAST_NOTE in point.fact.notes or 0 < point.subject.ends < end_of(point.period) - slack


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
