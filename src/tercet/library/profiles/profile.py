"""What a document is about: its reports' subjects and periods, its terms, and vectors of its titles."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import PurePath

import numpy as np

from tercet.document import (
    Block,
    CaptionedBlock,
    Chart,
    Document,
    Heading,
    Paragraph,
    Period,
    Picture,
    Report,
    Table,
    Value,
)
from tercet.facts.fact import Fact
from tercet.facts.from_document import facts_of
from tercet.facts.headers import FOOTNOTE_MARK
from tercet.facts.index import squeezed
from tercet.language.lexicon import in_language
from tercet.language.periods import find_periods, without_periods
from tercet.language.text import fold
from tercet.library.profiles.places import letters_of, place_key, place_terms
from tercet.library.profiles.subjects import SubjectKind, company_names, forms_of, has_legal_form, kind_of, short_name
from tercet.library.profiles.terms import NO_PERIOD, NO_PLACE, Kind, period_terms, plain_terms, term, terms_of
from tercet.models.embedder.encoder import Embedder
from tercet.models.embedder.spec import WIDTH
from tercet.readers.identity.front_matter import FrontMatter
from tercet.readers.identity.names import initials_of
from tercet.readers.identity.period import find_fiscal_year_end, find_period
from tercet.readers.identity.subject import find_subject

MAX_VECTORS = 48
VECTOR_SCALE = 127
"""Vectors are stored as signed bytes."""
MAX_TITLE = 160
MAX_OPENING_CELLS = 2000
MAX_ANALYSED = 1000
"""Texts of one column. Those of a longer one are sampled, and the rest are indexed only as they are written."""
OPENING = 3
"""Blocks from the start, whose headings say what a report is about."""


class Subject(Value):
    """Of one report."""

    title: str
    place: str
    """The name of the place, company or organisation."""
    period: Period | None
    series: str
    """The same for reports that follow one another: that name, or else their title without its period."""
    kind: SubjectKind = ""
    year_end: int | None = None
    """The last month of its fiscal year."""
    names: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    """A company's, as `company_names` gives them."""

    @property
    def ends(self) -> int:
        return end_of(self.period)


class Stated(Value):
    """What the user has set in place of what was found."""

    subject: str = ""
    period: Period | None = None

    def applied_to(self, document: Document) -> Document:
        changes = {name: value for name, value in self if value}
        reports = tuple(report.model_copy(update=changes) for report in document.reports)
        return document.model_copy(update={"reports": reports})


class Profile(Value):
    subjects: tuple[Subject, ...]
    stated: Stated = Stated()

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


def profile_of(document: Document, stated: Stated, facts: Callable[[], Sequence[Fact]]) -> Profile:
    """`facts` gives the document's facts, which are needed only for a report that states no period."""
    with in_language(document.language):
        subjects = (_subject(document, at, stated, facts) for at in range(len(document.reports)))
        return Profile(subjects=tuple(subjects), stated=stated)


def identity_terms(profile: Profile) -> Iterator[str]:
    """Yields the terms by which a question finds the document's subjects and periods."""
    for subject in profile.subjects:
        yield from period_terms(subject.period, Kind.OWN_PERIOD) if subject.period else [NO_PERIOD]
        yield from (term(Kind.ALIAS, name) for name in subject.aliases)
        if subject.kind == "company" and subject.place:
            yield from (term(Kind.COMPANY, name) for name in subject.names)
            yield term(Kind.WHOLE_NAME, subject.series)
            yield from [term(Kind.REGISTERED, subject.series)] if has_legal_form(subject.place) else []
        else:
            yield from place_terms(subject.place) if subject.place else [NO_PLACE]


def index_of(document: Document, embedder: Embedder | None) -> tuple[Profile, str, bytes]:
    facts = facts_of(document)
    profile = profile_of(document, Stated(), lambda: facts)
    with in_language(document.language):
        terms = " ".join(sorted(set(_terms(document, profile, facts))))
    return profile, terms, vectors_of(document, profile, embedder) if embedder else b""


def vectors_of(document: Document, profile: Profile, embedder: Embedder) -> bytes:
    """Embeds its titles, captions and headings. The result is never empty, which stands for "not embedded yet"."""
    topics = [*filter(None, dict.fromkeys(_topics(document, profile)))][:MAX_VECTORS]
    vectors = embedder.embed(topics) if topics else np.zeros(WIDTH)
    return np.round(vectors * VECTOR_SCALE).astype(np.int8).tobytes()


def _subject(document: Document, at: int, stated: Stated, facts: Callable[[], Sequence[Fact]]) -> Subject:
    report, blocks = document.reports[at], [block for block in document.blocks if block.report == at]
    opening = [block.title if isinstance(block, CaptionedBlock) else block.text for block in blocks[:OPENING]]
    title = FOOTNOTE_MARK.sub("", report.title or next(filter(None, opening), ""))[:MAX_TITLE]
    front = FrontMatter(blocks)
    report = _identified(report, front) if report.subject is None else report
    place, period = stated.subject or report.subject or "", stated.period or report.period
    if not end_of(period):
        own = {block.id for block in blocks}
        period = _implied(title, [fact for fact in facts() if fact.origin.block in own], document)
    kind = kind_of(place, front)
    subject = Subject(title=title, place=place, period=period, series="", kind=kind, year_end=report.fiscal_year_end)
    return subject.model_copy(update=_naming(subject, document.source, blocks))


def _identified(report: Report, front: FrontMatter) -> Report:
    """A document that 0.1.0 stored has no subject and no fiscal year, and took its period from the first date."""
    period = find_period(front) or report.period
    year_end = find_fiscal_year_end(front, period)
    return Report(title=report.title, period=period, subject=find_subject(front), fiscal_year_end=year_end)


def _naming(subject: Subject, file_name: str, blocks: Sequence[Block]) -> dict[str, object]:
    place = subject.place
    if not place:
        # Every company calls its report the same.
        return {"series": "" if subject.kind == "company" else squeezed(without_periods(subject.title))}
    if subject.kind != "company":
        initials = forms_of(initials_of(fold(place))) if subject.kind == "organisation" else []
        return {"series": place_key(place), "aliases": tuple(initials)}
    prose = " ".join(block.text for block in blocks if isinstance(block, Paragraph))
    names, aliases = company_names(place, file_name, prose)
    return {"series": letters_of(short_name(place)), "names": tuple(names), "aliases": tuple(aliases)}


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
    for column in (column for table in document.tables if table.height >= MAX_ANALYSED for column in table.columns):
        yield from plain_terms(column.words())
    for subject in profile.subjects:
        yield from terms_of(subject.title, Kind.TITLE)
    yield from identity_terms(profile)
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
            for words in (list(column.words()) for column in block.columns):
                yield from words[:: len(words) // MAX_ANALYSED + 1]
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
