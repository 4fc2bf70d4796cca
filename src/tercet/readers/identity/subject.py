"""Finds what a report is about: of the companies, places and bodies that it names, the one that scores best."""

import re
from collections import Counter
from collections.abc import Iterator

from tercet.document import CaptionedBlock, Heading
from tercet.language.layout import is_report_title
from tercet.language.lexicon import phrase_pattern
from tercet.language.periods import without_periods
from tercet.language.text import fold, is_unspaced
from tercet.readers.identity.countries import is_country, uninflected
from tercet.readers.identity.front_matter import FrontMatter
from tercet.readers.identity.names import COMPANIES, Kind, Name, count_mentions, labelled_names, names_in
from tercet.readers.identity.places import place_in
from tercet.readers.identity.signals import Signals

MIN_SCORE = 2.6
HEADINGS_READ = 3
"""Blocks from the start of a report without pages."""
MAX_NAMES = 150
NEAR = 2.5
"""Scores that differ by less are about the same."""
_BEFORE_COLON = re.compile(r"^(\w{2,12}) ?[:：(（]")


def find_subject(front: FrontMatter) -> str:
    """Returns the subject as the report prints it, or nothing if no name stands out. A country has its usual name."""
    if not front.has_cover:
        return _subject_without_cover(front)
    scores = _scores(front)
    best = max(scores, key=scores.__getitem__, default=None)
    if best and scores[best] >= MIN_SCORE:
        return best.text
    is_bulletin = is_report_title(front.title) and not phrase_pattern("identity", "company_report").search(
        fold(front.title)
    )
    return place_in(front.title, front.prose) if is_bulletin else ""


def _subject_without_cover(front: FrontMatter) -> str:
    """A web page or a sheet names its subject in its first headings, or else as a company in its opening."""
    opening = front.blocks[:HEADINGS_READ]
    captions = [block.title for block in opening[:1] if isinstance(block, CaptionedBlock)]
    titles = [front.title or "".join(captions), *(block.text for block in opening if isinstance(block, Heading))]
    for title in filter(None, titles):
        companies = (name.text for name in names_in(title, front.prose) if name.kind is Kind.COMPANY)
        if subject := next(companies, "") or place_in(title, front.prose):
            return uninflected(subject)
    names = (name for text in front.cover[:HEADINGS_READ] for name in names_in(text, front.prose))
    return next((name.text for name in names if name.kind is Kind.LISTED_COMPANY), "")


def _scores(front: FrontMatter) -> dict[Name, float]:
    signals = Signals(front)
    names = [*dict.fromkeys([*_places(front, signals), *_other_names(front, signals)])]
    # A broker's name is all over its note, and would beat that of the company.
    if any(map(signals.is_covered_company, names)):
        names = [name for name in names if not signals.is_publisher(name)]
    return _without_parts_of_names({name: signals.score(name) for name in names})


def _places(front: FrontMatter, signals: Signals) -> Iterator[Name]:
    if (place := place_in(front.title)) and (is_unspaced(place) or not is_country(fold(uninflected(place)))):
        yield Name(place, Kind.PLACE)
    yield from (Name(country, Kind.COUNTRY) for country in signals.countries + signals.governments)


def _other_names(front: FrontMatter, signals: Signals) -> Iterator[Name]:
    credits = signals.credits
    lines = dict.fromkeys([*signals.prominent, *credits.notices, *credits.bylines, *credits.sources])
    named = dict.fromkeys(name for line in lines for name in names_in(without_periods(line), signals.text))
    # In a title every word may have a capital: "Acme Reports Record Sales".
    openings = [" ".join(line.split()[:count]) for line in (front.title, *front.running_heads) for count in (2, 1)]
    openings += [word for name in named if (word := name.text.partition(" ")[0]).isupper()][:MAX_NAMES]
    # A cover may show its owner's name only as a logo.
    inside = Counter(name for line in front.texts for name in names_in(line, signals.text))
    names = (
        *labelled_names("\n".join(front.cover)),
        *[*named][:MAX_NAMES],
        *(
            Name(text, Kind.OTHER)
            for text in (*credits.names_of_hosts(), *openings)
            if text[:1].isupper() and text[-1].isalpha()
        ),
        # Without capitals, only a colon or a bracket shows where a name that opens the title ends.
        *(Name(text, Kind.OTHER) for text in _BEFORE_COLON.findall(front.title)),
        *(name for name, count in inside.most_common(MAX_NAMES) if count > 1 and not _is_unspaced_body(name)),
        *[name for name in inside if name.kind in (Kind.COMPANY, Kind.BODY) and not _is_unspaced_body(name)][
            :MAX_NAMES
        ],
    )
    return (name for name in names if not _is_country(name.text))


def _is_country(name: str) -> bool:
    """A name is found without its last dot, which "U.S." needs."""
    return is_country(fold(uninflected(name))) or is_country(f"{fold(name)}.")


def _is_unspaced_body(name: Name) -> bool:
    """In running text without spaces, a word such as 银行 ends a phrase more often than a name."""
    return name.kind is Kind.BODY and is_unspaced(name.text)


def _without_parts_of_names(scores: dict[Name, float]) -> dict[Name, float]:
    """Drops a place or a short form that owes its mentions to a company of about the same score."""
    lowest = max(scores.values(), default=0) - NEAR
    companies = [fold(name.text) for name, score in scores.items() if name.kind in COMPANIES and score > lowest]
    return {
        name: score
        for name, score in scores.items()
        if name.kind in COMPANIES or not any(count_mentions(fold(name.text), company) for company in companies)
    }
