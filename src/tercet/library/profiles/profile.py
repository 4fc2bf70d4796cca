"""What a document is about: its reports' places and periods, its terms, and vectors of its titles."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import PurePath

import numpy as np

from tercet.document import CaptionedBlock, Chart, Document, Heading, Paragraph, Period, Picture, Table, Value
from tercet.facts.fact import Fact
from tercet.facts.from_document import facts_of
from tercet.facts.headers import FOOTNOTE_MARK
from tercet.facts.index import squeezed
from tercet.language.lexicon import in_language
from tercet.language.periods import find_periods, without_periods
from tercet.library.profiles.places import place_key, place_terms
from tercet.library.profiles.terms import NO_PERIOD, NO_PLACE, Kind, period_terms, term, terms_of
from tercet.models.embedder.encoder import Embedder
from tercet.models.embedder.spec import WIDTH
from tercet.readers.identity.front_matter import FrontMatter
from tercet.readers.identity.subject import find_subject

MAX_VECTORS = 48
VECTOR_SCALE = 127
"""Vectors are stored as signed bytes."""
MAX_TITLE = 160
MAX_OPENING_CELLS = 2000
MAX_GAP = 50
"""Periods. A longer gap is not filled."""
OPENING = 3
"""Blocks from the start, whose headings say what a report is about."""


class Subject(Value):
    """Of one report."""

    title: str
    place: str
    period: Period | None
    series: str
    """The same for reports that follow one another: their place, or else their title without its period."""

    @property
    def ends(self) -> int:
        return end_of(self.period)


class Profile(Value):
    subjects: tuple[Subject, ...]

    @property
    def latest(self) -> Subject:
        return max(self.subjects, key=lambda subject: subject.ends)

    @property
    def ends(self) -> int:
        return self.latest.ends

    @property
    def place(self) -> str:
        return ", ".join(dict.fromkeys(subject.place for subject in self.subjects if subject.place))

    @property
    def period(self) -> str:
        periods = sorted({subject.period for subject in self.subjects if subject.period}, key=end_of)
        first, last = (str(periods[0]).partition("..")[0], str(periods[-1])) if periods else ("", "")
        return f"{first}..{last.rpartition('..')[2]}" if len(periods) > 1 else last


def end_of(period: Period | None) -> int:
    """In months; 0 without a year."""
    year = period and (period.last_year or period.year)
    return 12 * year + (period.last_month or period.month or 12) if period and year else 0


def filled(periods: set[Period]) -> list[Period]:
    """With the years, or the months, that are missing between them."""
    filled = set(periods)
    years = sorted(each.year for each in periods if each.year and each == Period(year=each.year))
    months = sorted(end_of(each) - 1 for each in periods if each.month and not (each.last_month or each.last_year))
    for first, last in pairwise(years):
        filled |= {Period(year=year) for year in range(first, last) if last - first <= MAX_GAP}
    # The same month of each year is a yearly series.
    for first, last in pairwise(months):
        step = 12 if len({month % 12 for month in months}) == 1 else 1
        filled |= {
            Period(year=n // 12, month=n % 12 + 1) for n in range(first, last, step) if last - first <= MAX_GAP * step
        }
    return sorted(filled, key=lambda period: (end_of(period), -(period.month or 0), str(period)))


def index_of(document: Document, embedder: Embedder | None) -> tuple[Profile, str, bytes]:
    facts = facts_of(document)
    with in_language(document.language):
        profile = Profile(subjects=tuple(_subject(document, at, facts) for at in range(len(document.reports))))
        terms = " ".join(sorted(set(_terms(document, profile, facts))))
    return profile, terms, vectors_of(document, profile, embedder) if embedder else b""


def vectors_of(document: Document, profile: Profile, embedder: Embedder) -> bytes:
    """Embeds its titles, captions and headings. The result is never empty, which stands for "not embedded yet"."""
    topics = [*filter(None, dict.fromkeys(_topics(document, profile)))][:MAX_VECTORS]
    vectors = embedder.embed(topics) if topics else np.zeros(WIDTH)
    return np.round(vectors * VECTOR_SCALE).astype(np.int8).tobytes()


def _subject(document: Document, at: int, facts: Sequence[Fact]) -> Subject:
    report, blocks = document.reports[at], [block for block in document.blocks if block.report == at]
    opening = [block.title if isinstance(block, CaptionedBlock) else block.text for block in blocks[:OPENING]]
    title = FOOTNOTE_MARK.sub("", report.title or next(filter(None, opening), ""))[:MAX_TITLE]
    # Documents that were stored by 0.1.0 have no subject.
    place = find_subject(FrontMatter(blocks)) if report.subject is None else report.subject
    own = {block.id for block in blocks}
    period = (
        report.period
        if end_of(report.period)
        else _implied(title, [f for f in facts if f.origin.block in own], document)
    )
    series = place_key(place) if place else squeezed(without_periods(title))
    return Subject(title=title, place=place, period=period, series=series)


def _implied(title: str, facts: Sequence[Fact], document: Document) -> Period | None:
    """That of its opening words; else the latest that its figures have; else that in its file's name."""
    counts = Counter(fact.period for fact in facts if fact.quantity and end_of(fact.period))
    usual = [period for period, count in counts.items() if 2 * count >= max(counts.values())]
    stem = PurePath(document.source).stem.replace("_", " ")
    opened, named = ([span.period for span in find_periods(text) if span.period.year] for text in (title, stem))
    return next(iter([*opened, *sorted(usual, key=end_of)[-1:], *named]), None)


def _terms(document: Document, profile: Profile, facts: Sequence[Fact]) -> Iterator[str]:
    texts = {*_texts(document), re.sub(r"[\W_]", " ", PurePath(document.source).stem)}
    yield term(Kind.LANGUAGE, document.language)
    for text in texts:
        yield from terms_of(text, Kind.WORD)
    for subject in profile.subjects:
        yield from terms_of(subject.title, Kind.TITLE)
        yield from place_terms(subject.place) if subject.place else [NO_PLACE]
        yield from period_terms(subject.period, Kind.OWN_PERIOD) if subject.period else [NO_PERIOD]
    yield from (term(Kind.WORD, f"{abs(fact.quantity.value):.12g}") for fact in facts if fact.quantity)
    named = {span.period for text in texts for span in find_periods(text)}
    for period in named | {period for fact in facts for period in (fact.period, fact.base_period) if period}:
        yield from period_terms(period, Kind.COVERED_PERIOD)
        if period.last_year:
            yield from period_terms(Period(year=period.year), Kind.COVERED_PERIOD)


def _texts(document: Document) -> Iterator[str]:
    for block in document.blocks:
        if isinstance(block, CaptionedBlock):
            yield from (block.caption, *block.notes)
        if isinstance(block, Heading | Paragraph | Picture):
            yield block.text
        elif isinstance(block, Table):
            yield from (text for column in block.columns for text in column.words())
        elif isinstance(block, Chart):
            yield from (block.category_title, *block.categories, *(axis.title for axis in block.axes))
            yield from (series.name for series in block.series)


def _topics(document: Document, profile: Profile) -> Iterator[str]:
    """The most telling first."""
    yield from (subject.title for subject in profile.subjects)
    yield from (block.caption for block in document.blocks if isinstance(block, CaptionedBlock))
    yield from (block.text for block in document.blocks if isinstance(block, Heading))
    for table in document.tables[:OPENING]:
        opening = islice(table.cells, MAX_OPENING_CELLS)
        yield " ".join(dict.fromkeys(cell.text for cell in opening if not cell.quantity))[:MAX_TITLE]
    paragraphs = [block.text for block in document.blocks if isinstance(block, Paragraph)]
    yield from (text[:MAX_TITLE] for text in paragraphs[:OPENING])
