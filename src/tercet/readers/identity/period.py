"""Finds the period that a report covers, by a vote among the years that its parts name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from tercet.document import CaptionedBlock, Heading, Paragraph, Period
from tercet.language.layout import is_report_title
from tercet.language.lexicon import phrase_pattern
from tercet.language.periods import find_periods, without_periods
from tercet.language.text import fold
from tercet.readers.identity.closing_dates import (
    MONTHS_ENDED,
    REACH,
    Closing,
    closings_after,
    closings_of_ranges,
    months_in,
)
from tercet.readers.identity.front_matter import MAX_LINE, OPENING, FrontMatter
from tercet.readers.structure.headings import SENTENCE_LIKE

TITLE, CLOSING_DATE, COVER, DATELINE, RUNNING_HEAD, METADATA, TEXT = 6.0, 5.0, 3.0, 1.5, 3.0, 1.5, 3.0
"""The votes of each kind of evidence."""
CREATED, YEAR_BEFORE_CREATED = 1.5, 0.5
IMPRINT, LATEST, YEAR_REVIEWED, STRETCH = 3.0, 1.5, 4.5, 5.0
SUBTITLE = 7.0
"""For the year before the date of issue, under a title without a year. It must outvote that date."""
MIN_VOTES = 3.0
AFTER_ISSUE = 0.5
"""What is left of a year's votes for each year that it lay ahead when the report was issued, as in an outlook."""
LEADING_WORD = 8
"""Bytes, such as "During", before the year with which a sentence opens."""
SUBTITLE_LINES = 6
"""The lines of a cover, from its top, that may name the year under review."""
MAX_DATED_TEXTS = 300
IMPRINT_PAGES = 4
_DIGITS = re.compile(r"\d\d")


def find_period(front: FrontMatter) -> Period | None:
    """Returns the period from which "this year" and undated figures count."""
    titled = next(iter(_named(front.title)), None)
    if titled and titled.year and front.first_page is None:
        return titled
    closings = _closings_of_cover(front)
    if named := next((closing for closing in closings if _is_named_by(front.title, closing)), None):
        return named.period
    closed = _latest(closings)
    year = _elected_year(front, closed) if front.has_cover else None
    if year is None:
        return _in_year(titled, _period_of_opening(front)) or (closed if front.title else None)
    if stated := next((period for period in (titled, closed) if period and _last_year(period) == year), None):
        return stated
    # A single month on a cover is the date of issue more often than the period.
    stretches = (period for line in front.cover_lines for period in _named(line) if period.last_month)
    subtitled = next((period for period in stretches if _last_year(period) == year), None)
    return subtitled or _in_year(titled if titled and not titled.year else None, Period(year=year))


def find_fiscal_year_end(front: FrontMatter, period: Period | None) -> int | None:
    """Returns the month that follows "year ended" most often in the report's own year and the one before.

    One such date is enough only on the cover: in the text it may be that of a statistic.
    """
    year = _last_year(period) if period else None
    if front.is_of_company:
        for closing in closings_of_ranges(front.cover_lines):
            if closing.length == 12 and closing.year == year:
                return closing.month
    dates = closings_after("year_ended", [" ".join(front.cover), *front.running_heads, *front.texts])
    months = Counter(date.month for date in dates if year and date.year in (year, year - 1))
    return next((month for month, count in months.most_common(1) if count > 1), None)


def _elected_year(front: FrontMatter, closed: Period | None) -> int | None:
    """The year with the most votes. That the text names it most often is not enough."""
    votes: dict[int, float] = defaultdict(float)
    dated = [text for text in front.texts if _DIGITS.search(text)][:MAX_DATED_TEXTS]
    mentions = _years(dated)
    imprint = _imprint_year(front)
    issued = _issue_year(front, imprint)
    if issued and closed and front.is_of_company:
        # Accounts come out after their closing date, though a range on their cover opens with an earlier one.
        issued = max(issued, _last_year(closed) or issued)
    for weight, years in (*_ballots(front, dated, closed), *_ballots_of_issue(front, mentions, imprint, issued)):
        for year, count in years.items():
            votes[year] += weight * count / max(years.values())
    for year in votes:
        votes[year] += TEXT * mentions[year] / max(mentions.values(), default=1)
        votes[year] *= AFTER_ISSUE ** (year - issued) if issued and year > issued else 1
    return max((year for year in votes if votes[year] >= MIN_VOTES), key=lambda year: (votes[year], year), default=None)


def _imprint_year(front: FrontMatter) -> int | None:
    """The latest year that the first pages give after "©" or "published", or as a date on a line of its own."""
    last_page = (front.first_page or 0) + IMPRINT_PAGES
    texts = [
        each.text for each in front.blocks if isinstance(each, Paragraph) and (each.location.page or 0) < last_page
    ]
    texts = [text for text in (*texts, *front.running_heads) if _DIGITS.search(text)][:MAX_DATED_TEXTS]
    cue = phrase_pattern("identity", "imprint")
    notices = [text.partition("©")[2][: MAX_LINE // 2] for text in texts if "©" in text]
    lines = [text for text in texts if len(text.encode()) <= MAX_LINE]
    notices += [line for line in lines if cue.search(fold(line[:REACH]))]
    return max(_years(notices or [line for line in lines if _is_date(line)][:1]), default=None)


def _issue_year(front: FrontMatter, imprint: int | None) -> int | None:
    """The later of the years in which the file was made and with which its cover, or else its imprint, is dated."""
    dates = [period.year for line in front.cover_lines if _is_date(line) for period in _named(line)]
    return max(filter(None, [*(dates[:1] or [imprint]), _creation_year(front)]), default=None)


def _creation_year(front: FrontMatter) -> int | None:
    found = re.match(r"(?:D:)?(\d{4})", front.metadata.get("CreationDate", ""))
    return int(found[1]) if found else None


def _closings_of_cover(front: FrontMatter) -> list[Closing]:
    """The first of each kind that the cover states. A phrase and its date may be two lines."""
    text = " ".join(front.cover)
    kinds = [closings_after(key, [text]) for key in MONTHS_ENDED]
    # Elsewhere a range of dates may be that of a forecast or of a survey's fieldwork.
    if front.is_of_company:
        kinds.append(closings_of_ranges(front.cover_lines))
    return [closing for kind in kinds for closing in islice(kind, 1)]


def _latest(closings: list[Closing]) -> Period | None:
    return max(closings, key=lambda closing: (closing.year, closing.month)).period if closings else None


def _is_named_by(title: str, closing: Closing) -> bool:
    """Whether a title's quarter or half may be the fiscal name of one that has ended: that of 2024 may lie in 2023."""
    periods = _named(title)
    year = next(filter(None, map(_last_year, periods)), closing.year)
    return year - closing.year in (0, 1) and closing.length < 12 and closing.length in map(months_in, periods)


def _ballots(front: FrontMatter, dated: list[str], closed: Period | None) -> Iterator[tuple[float, Counter[int]]]:
    """Yields each kind of evidence: its weight, and how often it names each year."""
    yield TITLE, _years([front.title])
    yield CLOSING_DATE, Counter([closed.last_year or closed.year] if closed and closed.year else [])
    # Accounts give the year before as often as their own.
    closings = [closing.year for key in MONTHS_ENDED for closing in closings_after(key, dated)]
    usual = [year for year, count in Counter(closings).items() if count > 1 and 3 * count >= len(closings)]
    yield COVER, Counter(sorted(usual)[-1:])
    lines = [line for line in front.cover_lines if line != front.title and _years([line])]
    yield COVER, _years([line for line in lines if is_report_title(line)][:1])
    yield COVER, _years([line for line in lines if _is_date(line)][:1])
    # A quarter or a run of months is what a report covers, and never its date of issue.
    stretches = (period for line in front.display_lines if line != front.title for period in _named(line))
    yield (
        STRETCH,
        Counter([each.year for each in stretches if each.year and each.last_month and not each.last_year][:1]),
    )
    yield DATELINE, _years(lines[:3] or [text for text in front.cover if _years([text])][:1])
    heads = {text: share for text, share in front.running_heads.items() if _years([text])}
    yield RUNNING_HEAD * min(1, 3 * max(heads.values(), default=0)), _years(list(heads)[:2])
    yield METADATA, _years([front.metadata.get("Title", "").replace("_", " ")])


def _ballots_of_issue(
    front: FrontMatter, mentions: Counter[int], imprint: int | None, issued: int | None
) -> Iterator[tuple[float, Counter[int]]]:
    """Yields the evidence that rests on when the report was issued."""
    if imprint and all(year > imprint for year in _years([front.title, *front.cover_lines])):
        yield IMPRINT, Counter([imprint])
    # A review of a year is issued in the next, and opens with the year that it is about.
    opening = next((text for text in front.cover if len(text.encode()) > MAX_LINE), "")
    for span in find_periods(opening[:REACH])[:1]:
        is_leading = len(opening[: span.start].encode()) <= LEADING_WORD
        if is_leading and (year := span.period.year) and span.period == Period(year=year):
            yield YEAR_REVIEWED if issued == year + 1 else COVER, Counter([year])
    if issued and not _years([front.title]):
        subtitles = [line for line in front.display_lines[:SUBTITLE_LINES] if not _is_date(line)]
        if [period for line in subtitles for period in _named(line)][:1] == [Period(year=issued - 1)]:
            yield SUBTITLE, Counter([issued - 1])
    # Earlier years are named for comparison, and often more than the report's own.
    usual = [year for year, count in mentions.items() if 4 * count >= max(mentions.values())]
    if issued and all(year > issued for year in _years([front.title])):
        yield LATEST, Counter(sorted(year for year in usual if issued - 1 <= year <= issued)[-1:])
    created = _creation_year(front)
    # A file may be saved again years later, so its date only backs a year that the text names.
    for weight, age in ((CREATED, 0), (YEAR_BEFORE_CREATED, 1)):
        if created and created - age in mentions:
            yield weight, Counter([created - age])


def _named(text: str) -> list[Period]:
    return [span.period for span in find_periods(text) if span.year_offset is None]


def _last_year(period: Period) -> int | None:
    return period.last_year or period.year


def _years(texts: Iterable[str]) -> Counter[int]:
    return Counter(year for text in texts for period in _named(text) if (year := _last_year(period)))


def _is_date(line: str) -> bool:
    """Whether a line is little more than a period with its month."""
    return any(period.month for period in _named(line)) and sum(map(str.isalpha, without_periods(line))) < 15


def _period_of_opening(front: FrontMatter) -> Period | None:
    """The one that the captions and the opening sentences name most."""
    captions = [block.caption for block in front.blocks if isinstance(block, CaptionedBlock)]
    opening = [block.text for block in front.blocks[:OPENING] if isinstance(block, Heading | Paragraph)]
    texts = [*captions, *(text for text in opening if SENTENCE_LIKE.search(text) or _named(front.title))]
    dated = [span.period for text in texts for span in find_periods(text)[:1] if span.period.year]
    dated = [Period(year=period.last_year) if period.last_year and len(set(dated)) > 1 else period for period in dated]
    return Counter(dated).most_common(1)[0][0] if dated else None


def _in_year(months: Period | None, dated: Period | None) -> Period | None:
    """A title may name only its months, as "Prices in May" does."""
    return months.model_copy(update={"year": dated.year}) if months and dated and not months.year else months or dated
