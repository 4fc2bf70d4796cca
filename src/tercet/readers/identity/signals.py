"""Scores a name as a report's subject, by adding up weak signals of where and how often it is printed."""

import math
import re

from tercet.language.layout import is_report_title
from tercet.language.lexicon import detect_language, in_force, listed_pattern, phrase_pattern
from tercet.language.periods import find_periods, without_periods
from tercet.language.text import fold
from tercet.language.units import unit_pattern
from tercet.readers.identity.countries import (
    countries_in,
    countries_speaking,
    country_called,
    governments_in,
    is_country,
)
from tercet.readers.identity.credits import Credits
from tercet.readers.identity.front_matter import OPENING_LENGTH, FrontMatter
from tercet.readers.identity.names import COMPANIES, Kind, Name, count_mentions, initials_of, without_legal_form
from tercet.readers.identity.places import MIN_NAME

OF_KIND = {
    Kind.LISTED_COMPANY: 5.0,
    Kind.COMPANY: 2.0,
    Kind.BODY: 1.5,
    Kind.PLACE: 2.5,
    Kind.COUNTRY: 1.3,
    Kind.OTHER: -2.5,
}
"""What a name scores for its kind."""
IN_TITLE, ON_COVER, IN_COVER_PROSE, IN_RUNNING_HEAD, IN_METADATA = 2.5, 1.5, 0.7, 2.0, 1.0
"""What it scores for each part that names it. Its mentions in the text add their logarithm."""
AS_HEADING = 4.0
"""For a company in the title, or a place that heads a line of the cover: it then beats the publisher."""
IN_FULL = 1.0
"""For a company whose whole name, with its legal form, is on the cover or in a running head."""
ADDRESS, COPYRIGHT, AUTHOR, SOURCES, VOICE, OWN_LINE, POSSESSIVE = 4.0, 4.0, 3.0, 5.0, 2.5, 2.0, 1.5
"""The signs that a name is that of an organisation which stands behind the report."""
MAX_BACKING, BACKING_WITH_KIND = 6.0, 0.5
"""The most that these signs add, and their share for a name whose wording already shows an organisation."""
MAX_PLAIN = 1.5
"""The most that a name scores, however prominent, if nothing shows it to be a place or an organisation."""
DOMINANCE, OWN_LANGUAGE, GOVERNMENT, FOREIGN = 2.0, 1.0, 2.0, -3.0
"""For a country: its share of all countries' mentions, its language, its web addresses, and having no tie at all."""
LEADING_COUNTRY, MIN_LEADING = 3.0, 4
"""For a country on the cover that has most of all countries' mentions, and at least so many."""
COMPANY_REPORT = 1.5
"""In a filing or a note on a company, plain names gain this, bodies in its text lose it, and places lose it twice."""
BYSTANDER = -4.0
"""For a name that many reports print without being about it, such as a stock exchange's."""
FREQUENT = 3000
"""Characters. A company names itself at least once in so many."""
LONGEST_LOCATIVE = 10
"""Characters."""
_NUMBERED = re.compile(r"(?<![a-z]{5})(?<!\d)\d+$|\d{3}$")
"""Such as "Q3" or "Table 2"."""
_PARTING = re.compile(r" [-–—] |[|:•,/]")


class Signals:
    """The parts of a report in which names are looked up."""

    def __init__(self, front: FrontMatter) -> None:
        heads = front.usual_heads
        metadata = [front.metadata.get(key, "") for key in ("Title", "Author")]
        self.prominent = [front.title, *heads, *front.cover, *metadata]
        self.text = "\n".join([*front.texts, *front.running_heads])
        self.credits = Credits("\n".join(dict.fromkeys([*front.cover, *front.running_heads])) + f"\n{self.text}")
        self.countries = countries_in(self.text)
        self._folded, self._title, self._author = fold(self.text), fold(front.title), fold(metadata[1])
        self._language = detect_language(self.text[:OPENING_LENGTH])
        self.governments = governments_in(self._folded, self._language)
        parts = {
            IN_TITLE: [front.title],
            ON_COVER: front.cover_lines,
            IN_COVER_PROSE: front.cover,
            IN_RUNNING_HEAD: heads,
            IN_METADATA: metadata,
        }
        self._parts = [(weight, fold("\n".join(texts))) for weight, texts in parts.items()]
        self._countries_of_parts = [(weight, countries_in("\n".join(texts))) for weight, texts in parts.items()]
        self._cover_and_heads = fold("\n".join([*front.cover, *heads]))
        self._labels = fold("\n".join([*front.display_lines, *heads]))
        self._line_openings = {_pieces(line)[0] for line in front.display_lines}
        self._heading_countries = {country_called(opening) for opening in self._line_openings}
        # A country in a title is its setting after "in". Elsewhere it may be a topic: "Voters distrust Ruritania".
        locatives = phrase_pattern("identity", "locative").finditer(self._title)
        self._setting = countries_in("\n".join(front.title[found.end() :] for found in locatives))
        self._own_lines = {piece for line in (*front.display_lines, *heads) for piece in _pieces(line)}
        self._own_lines -= {*_pieces(front.title)}
        self._speaking = countries_speaking(self._language)
        self._is_report_title = is_report_title(front.title)
        self._is_of_company, self._is_analysts_note = front.is_of_company, front.is_analysts_note

    def score(self, name: Name) -> float:
        if name.kind is Kind.COUNTRY:
            return self._score_country(name.text)
        short = _short_form(name)
        if len(short) < MIN_NAME or (name.kind is not Kind.PLACE and _is_common(short, name.kind, self.text)):
            return 0
        bystanders = phrase_pattern("identity", "bystanders")
        if bystanders.fullmatch(short) and not self.credits.has_copyright(short):
            return 0
        mentions = count_mentions(short, self._folded) + self._mentions_by_initials(name)
        prominence = math.log(mentions + 0.5) + sum(
            weight for weight, part in self._parts if count_mentions(short, part)
        )
        if name.kind is Kind.OTHER and self._is_analysts_note and self._title.startswith(short) and mentions > 2:
            name = name._replace(kind=Kind.LISTED_COMPANY)
        if name.kind is Kind.PLACE or (name.kind is Kind.OTHER and self._is_used_as_place(name.text, mentions)):
            # Any word has a capital at the start of a title, so only a known place heads it by standing there.
            opens_title = name.kind is Kind.PLACE and self._title.startswith(f"{short} ")
            return OF_KIND[Kind.PLACE] + prominence + self._as_place(short, short in self._title, opens_title)
        score = OF_KIND[name.kind] + prominence
        score += BYSTANDER * bool(bystanders.search(fold(name.text)) or self.credits.is_partner(short))
        backing = self._backing(short, fold(name.text), mentions)
        if name.kind is Kind.OTHER:
            if self._is_of_company and mentions > 2 and self._is_proper_noun(name.text):
                backing += COMPANY_REPORT * (2 if mentions * FREQUENT >= len(self.text) else 1)
            return min(score, MAX_PLAIN + backing) + backing
        return score + BACKING_WITH_KIND * backing + self._as_organisation(name, short)

    def is_covered_company(self, name: Name) -> bool:
        """Tells whether the report is an analyst's note, and the name that of a company on its cover."""
        if not self._is_analysts_note or name.kind not in COMPANIES or self.is_publisher(name):
            return False
        short = _short_form(name)
        return short in self._labels and count_mentions(short.partition(" ")[0], self._folded) > 2

    def is_publisher(self, name: Name) -> bool:
        """Tells whether a web address or a copyright line credits a name that has no ticker."""
        short = _short_form(name)
        has_address = self.credits.has_address(short) or self.credits.has_address(short.partition(" ")[0])
        return name.kind is not Kind.LISTED_COMPANY and (has_address or self.credits.has_copyright(short))

    def _score_country(self, name: str) -> float:
        mentions = self.countries[name]
        parts = {weight for weight, named in self._countries_of_parts if name in named}
        score = OF_KIND[Kind.COUNTRY] + math.log(mentions + 0.5) + sum(parts)
        score += DOMINANCE * mentions / (self.countries.total() + 2)
        if name in dict(self.governments.most_common(1)):
            score += GOVERNMENT
        elif name in self._speaking:
            # English is the language of reports on every country.
            score += OWN_LANGUAGE * (self._language != "en")
        elif parts <= {IN_COVER_PROSE}:
            score += FOREIGN
        is_leading = mentions >= MIN_LEADING and 2 * mentions > self.countries.total()
        if is_leading and (name in self._heading_countries or name in self._setting):
            score += LEADING_COUNTRY * (not self._is_of_company)
        return score + self._as_place(fold(name), IN_TITLE in parts, self._title.startswith(f"{fold(name)} "))

    def _as_place(self, folded: str, is_in_title: bool, opens_title: bool) -> float:
        is_heading = opens_title or folded in self._line_openings
        is_heading |= folded in {fold(country) for country in self._heading_countries}
        is_heading |= is_in_title and self._is_report_title
        return AS_HEADING * is_heading - 2 * COMPANY_REPORT * self._is_of_company

    def _as_organisation(self, name: Name, short: str) -> float:
        is_in_title = bool(count_mentions(short, self._title))
        if name.kind not in COMPANIES:
            if is_in_title:
                return AS_HEADING if self._is_of_company else IN_FULL
            return -COMPANY_REPORT * (self._is_of_company and short not in self._labels)
        is_heading = is_in_title or (name.kind is Kind.LISTED_COMPANY and short in self._labels)
        is_heading |= self._is_of_company and _pieces(name.text)[0] in self._line_openings
        is_heading &= not self.credits.is_partner(short)
        return AS_HEADING * is_heading + IN_FULL * (fold(name.text) in self._cover_and_heads)

    def _backing(self, short: str, whole: str, mentions: int) -> float:
        signs = (
            ADDRESS * self.credits.has_address(short),
            COPYRIGHT * self.credits.has_copyright(short),
            AUTHOR * (self._author in (short, whole) and mentions > 2),
            SOURCES * self.credits.share_of_sources(short),
            VOICE * self.credits.has_voice(short),
            POSSESSIVE * (self._is_of_company and count_mentions(f"{short}'s", self._folded) > 1),
            OWN_LINE * (whole in self._own_lines and mentions > 1),
        )
        return min(sum(signs), MAX_BACKING)

    def _mentions_by_initials(self, name: Name) -> int:
        if name.kind in (Kind.PLACE, Kind.OTHER):
            return 0
        initials = initials_of(fold(name.text)).upper()
        is_defined = len(initials) == 2 and f"({initials})" in self.text
        return count_mentions(initials, self.text) if len(initials) > 2 or is_defined else 0

    def _is_proper_noun(self, name: str) -> bool:
        """Whether a name is in a line of the cover or inside a sentence. At its start, any word has a capital."""
        printed = re.escape(name)
        return fold(name) in self._labels or bool(re.search(rf"{printed}(?<=[\w,] {printed})", self.text))

    def _is_used_as_place(self, name: str, mentions: int) -> bool:
        """Whether a name on the cover, which no list knows, often follows a word such as "in"."""
        if fold(name) not in self._labels or not (name.istitle() or (name.isupper() and len(name) > 5)):
            return False
        if in_force()[0].head.get("capital_nouns"):
            return False
        starts = (found.start() for found in re.finditer(rf" {re.escape(name.title())}\b(?!['’-]| [A-Z])", self.text))
        before = (self.text[max(0, start - LONGEST_LOCATIVE) : start].rpartition(" ")[2] for start in starts)
        locative = phrase_pattern("identity", "locative")
        located = sum(bool(word.islower() and locative.fullmatch(word)) for word in before)
        return located > 0 and 5 * located >= mentions


def _pieces(line: str) -> list[str]:
    return [piece.strip(" ©.") for piece in _PARTING.split(fold(without_periods(line)))]


def _short_form(name: Name) -> str:
    """Folded. The mentions of Japan are not those of Japan Ltd."""
    short = fold(without_legal_form(name.text))
    return short if name.kind in COMPANIES and not is_country(short) else fold(name.text)


def _is_common(short: str, kind: Kind, text: str) -> bool:
    """Whether capitalised words are ordinary ones, as in "Annual Report" or "the Parent Company"."""
    words = re.findall(r"\w+", short)
    if kind is Kind.LISTED_COMPANY or short.upper() == short:
        return False
    if kind is not Kind.OTHER and len(words) > 1:
        return False
    if is_report_title(short) or phrase_pattern("identity", "company_report").search(short):
        return True
    if kind is Kind.OTHER and (find_periods(short) or _NUMBERED.search(short) or unit_pattern().fullmatch(short)):
        return True
    plain = listed_pattern("places", "plain")
    return all(plain.fullmatch(word) or re.search(rf" {word}(?: |[,.;](?!\w))", text) for word in words)
