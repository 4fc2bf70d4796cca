"""Makes a fact of each mark of a chart, with its category, series and colour, and of the chart's own parts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from tercet.document import Chart, Period
from tercet.facts.fact import Fact, Label, Membership, Origin, Tie
from tercet.facts.header_roles import meaning_of, spaced_unit, with_implied_unit
from tercet.facts.headers import Header, dated_header, read_header
from tercet.language.dates import infer_day_first
from tercet.language.layout import is_total, split_caption_subjects
from tercet.language.periods import full_year

MIN_RUN, RUN_SHARE, MAX_STEP = 3, 0.7, 6
"""Two-digit labels are years where so many of them, and this share of all, stand less than so far apart."""
SHORT_MONTH = 3
_SHORT_YEARS = re.compile(r"(\d\d)(?:/(\d\d))?\**")


def chart_facts(chart: Chart, origin: Origin, context: tuple[Label, ...]) -> Iterator[Fact]:
    caption = read_header(chart.caption)
    subject = split_caption_subjects(chart.caption)[0]
    categories = _without_lone_month(_dated_categories(chart.categories, caption.period or origin.report_period))
    headers = _without_lone_month([read_header(series.name) for series in chart.series])
    named = [header for header in headers if header.names_something]
    titles = [Label(text, Tie.TITLE) for text in (caption.name, chart.category_title, *(a.title for a in chart.axes))]
    for index, (series, header) in enumerate(zip(chart.series, headers, strict=True)):
        # "Growth" beside one series of bars is the growth of those.
        implied = named[0].name if len(named) == 1 else subject
        is_peer = len(chart.series) > 2 and len({(each.unit, each.shape) for each in chart.series}) == 1
        name = header.name if header.names_something or header.period or is_peer else f"{implied} {header.name}".strip()
        values = ", ".join(f"{chart.categories[mark.category]} {mark.quantity.text}" for mark in series.marks)
        for mark in series.marks:
            category, printed = categories[mark.category], chart.categories[mark.category]
            is_slice = series.shape == "slice"
            meaning = meaning_of((category, header), caption, origin.report_period, mark.quantity.unit, is_slice)
            quantity, colour = with_implied_unit(mark.quantity, meaning), mark.colour or series.colour
            labels = (
                Label(category.name or printed, Tie.NAME),
                Label(name, Tie.SERIES if len(chart.series) > 1 else Tie.SERIES_GROUP),
                *titles,
                Label(colour, Tie.LOOK),
                Label(series.shape, Tie.LOOK),
                Label(quantity.unit, Tie.UNIT),
                *context,
            )
            memberships = [] if is_total(header.name) else [Membership((origin,), printed, "everything")]
            if not is_total(category.name):
                memberships.append(Membership((origin, index), printed, "siblings"))
            if not is_total(header.name):
                memberships.append(Membership((origin, "at", mark.category), header.name or colour, "across"))
            yield Fact(
                id=chart.mark_id(index, mark),
                origin=origin,
                text=f"{' / '.join(filter(None, (name, printed)))}: {quantity.text}{spaced_unit(quantity.unit)}",
                location=chart.location,
                labels=labels,
                quantity=quantity,
                reading=mark.reading,
                bound=mark.bound,
                confidence=mark.confidence,
                image_box=mark.image_box,
                mark=f"{'point' if series.shape == 'line' else series.shape} {printed}",
                context=values,
                memberships=tuple(memberships),
                place=(mark.category, index),
                colour=colour,
                **vars(meaning),
            )
    yield from _parts(chart, origin, (Label(caption.name, Tie.TITLE), Label(chart.number, Tie.TITLE), *context))


def _parts(chart: Chart, origin: Origin, context: tuple[Label, ...]) -> Iterator[Fact]:
    """Their names are the glossary's, which links them to any language."""
    parts = {
        "title": chart.caption,
        "x axis": chart.category_title,
        "y axis": " | ".join(filter(None, (axis.title or axis.unit for axis in chart.axes))),
        "legend": " | ".join(series.name for series in chart.series if series.name),
        "chart type": chart.visual_kind,
    }
    for name, words in parts.items():
        if words:
            yield Fact(
                id=f"{chart.id}.{name.replace(' ', '-')}",
                origin=origin,
                text=f"{name}: {words}",
                location=chart.location,
                labels=(Label(name, Tie.NAME), *context),
                words=words,
                mark=name,
                is_header=True,
            )


def _in_full(categories: Sequence[str], context: Period | None) -> Sequence[str]:
    """`08`, `09`, `10` and `08/09`, `09/10` are years, though no one of them says so."""
    found = [short for text in categories if (short := _SHORT_YEARS.fullmatch(text))]
    if len(found) < max(MIN_RUN, RUN_SHARE * len(categories)):
        return categories
    years = [int(short[1]) for short in found]
    seasons = all(short[2] and (int(short[2]) - int(short[1])) % 100 == 1 for short in found)
    ends_now = bool(context and context.year and context.year - full_year(years[-1]) in (0, 1))
    is_padded = any(short[1][0] == "0" for short in found)
    counted = not any(short[2] for short in found) and (is_padded or ends_now) and max(years) > 12
    if not (seasons or (counted and all((b - a) % 100 < MAX_STEP for a, b in pairwise(years)))):
        return categories
    return [f"{full_year(int(text[:2]))}{text[2:]}" if _SHORT_YEARS.fullmatch(text) else text for text in categories]


def _without_lone_month(headers: list[Header]) -> list[Header]:
    """Among Carretera and Ferrocarril, Mar is the sea."""
    dated = [header for header in headers if header.period]
    if len(dated) == 1 < len(headers) and dated[0].name.isalpha() and len(dated[0].name) <= SHORT_MONTH:
        return [replace(header, period=None, period_text="") for header in headers]
    return headers


def _dated_categories(categories: Sequence[str], context: Period | None) -> list[Header]:
    """Months take the year last printed before them."""
    headers: list[Header] = []
    year = None
    day_first = infer_day_first(categories)[0]
    for header in (dated_header(text, day_first) for text in _in_full(categories, context)):
        year = header.period.year or year if header.period else year
        if header.period and header.period.month and year:
            header = replace(header, period=header.period.model_copy(update={"year": year}))
        headers.append(header)
    return headers
