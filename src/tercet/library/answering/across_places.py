"""A question over places or companies that it does not name: "which city had the highest GDP?".

It may mean those that one report lists, or those that the library's reports are about.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from tercet.agents.answer.doubts import OPEN
from tercet.agents.answer.model import Answer
from tercet.document import Period
from tercet.facts.fact import PATH, Fact, Tie
from tercet.facts.headers import unit_kind
from tercet.language.lexicon import in_language
from tercet.language.periods import find_periods
from tercet.language.words import words_of
from tercet.library.answering.across_reports import (
    MAX_CELLS,
    NO_INDICATOR,
    REPORTS_EACH,
    TOO_MANY,
    answer_from,
    refusal,
)
from tercet.library.answering.scope import COMPANY, Extent
from tercet.library.compare.lines import MAX_DOCUMENTS, Line, latest_of, may_have, sure_lines
from tercet.library.profiles.places import PLACE_KINDS, kinds_of
from tercet.library.profiles.profile import Subject, end_of
from tercet.library.search.rank_documents import Finder
from tercet.library.storage.open_entries import Opened, Shelf
from tercet.library.storage.store import Tables
from tercet.readers.identity.places import is_place
from tercet.reasoning.checks.mismatches import in_words

MIN_RANKED = 3
"""Operands that show an answer to be the best of a list, even if its name repeats the indicator."""


def over_places(
    extent: Extent, opened: Opened, own: Answer, finder: Finder, tables: Tables, shelf: Shelf
) -> Answer | None:
    """None where `own`, the answer of the likeliest report, should stand."""
    if _lists_places(extent, opened, own):
        return None
    answer = _survey(extent, finder, tables, shelf)
    if COMPANY in extent.surveyed and opened.profile.latest.kind != "company":
        return answer if answer.status == "answered" else None
    is_foreign = extent.query.question.language != opened.document.language
    is_mentioned = is_foreign or any(finder.mentions(word).any() for word in extent.indicator_words)
    return None if answer.status != "answered" and is_mentioned and _may_be_of_places(extent, opened, own) else answer


def _may_be_of_places(extent: Extent, opened: Opened, answer: Answer) -> bool:
    """A report may list places that no glossary knows. But "2021" is none, nor is "the GDP of Chengdu"."""
    if answer.answer is None:
        return False
    if answer.value is not None:
        return len(answer.evidence) > 1 and not extent.query.question.has("which", "which_several")
    asked = {each for word in extent.query.words for each in word.concepts} - PLACE_KINDS
    with in_language(opened.document.language, extent.query.question.language):
        said = {each for word in words_of(answer.answer) for each in word.concepts}
        is_other = find_periods(answer.answer) or (said & asked and len(answer.evidence) < MIN_RANKED)
    return not is_other and not any(each.place and each.place in answer.answer for each in opened.profile.subjects)


def _lists_places(extent: Extent, opened: Opened, answer: Answer) -> bool:
    """Whether one report's answer rests on the figures of places other than its own."""
    own = [subject.place for subject in opened.profile.subjects if subject.place]
    cited = filter(None, (opened.facts.get(each.id) for each in answer.evidence))
    with in_language(opened.document.language):
        return any(_is_of_a_place(fact, own, extent.surveyed) for fact in cited)


def _is_of_a_place(fact: Fact, own: Sequence[str], kinds: frozenset[str]) -> bool:
    """Its label is a known place's name, or stands under a heading such as "District"."""
    labels = [label for label in fact.labels if not any(place in label.text for place in own)]
    names = [label.text for label in labels if label.tie in PATH and kinds_of(label.text) & kinds]
    headings = (word for label in labels if label.tie <= Tie.TITLE for word in words_of(label.text))
    is_listed = fact.origin.modality != "text" and any(word.concepts & kinds for word in headings)
    is_known = any(is_place(word) for name in names for word in words_of(name))
    return is_known or (is_listed and fact.name != fact.period_text)


def _survey(extent: Extent, finder: Finder, tables: Tables, shelf: Shelf) -> Answer:
    if not extent.indicator:
        return refusal(NO_INDICATOR)
    names, numbers = _places(extent, finder, tables)
    if len(names) * max(len(extent.needed), 1) > MAX_CELLS:
        return refusal(TOO_MANY)
    found = sure_lines(tables, shelf, extent.indicator, numbers, extent.query.question.language)
    gathered = {point.subject.series for line in found for own in line.values() for point in own}
    lines: dict[str, Line] = {name: {} for series, name in names.items() if series not in gathered}
    lines |= {latest_of(line).owner: line for line in found if latest_of(line).subject.series in names}
    lines, kind = dict(sorted(lines.items())), "companies" if COMPANY in extent.surveyed else "places"
    periods = extent.needed or _best_covered(lines.values())
    kept = {name: {p: line[p] for p in periods} for name, line in lines.items() if line and line.keys() >= {*periods}}
    if len(kept) < 2:
        when = f" in {', '.join(map(in_words, extent.needed))}" * bool(extent.needed)
        return refusal(f"fewer than two such {kind} have a figure for “{extent.indicator}”{when}")
    if (answer := answer_from(extent, [*kept], [*kept.values()])) is None:
        return refusal(f"the figures for “{extent.indicator}” differ in unit, or do not answer the question")
    caveats = [f"Among the {kind} that the library has reports on: {', '.join(kept)}."]
    if lacking := [name for name in lines if name not in kept]:
        caveats.append(f"Left out, as no figure was found: {', '.join(lacking)}.")
    confidence = round(answer.confidence * (OPEN if lacking or _asks_otherwise(extent, [*kept.values()]) else 1), 3)
    return answer.model_copy(update={"caveats": (*caveats, *answer.caveats), "confidence": confidence})


def _asks_otherwise(extent: Extent, lines: Sequence[Line]) -> bool:
    """For a month of no year, or with a number in another unit than the figures have."""
    question, kind = extent.query.question, latest_of(lines[0]).kind
    units = {unit_kind(span.quantity) for span in question.quantities} - {"", kind}
    return bool(units or any(not period.year for period in extent.query.periods))


def _places(extent: Extent, finder: Finder, tables: Tables) -> tuple[dict[str, str], list[int]]:
    """Those of the kind asked about, each by its key, and their reports that may have the indicator."""
    query = replace(extent.query, words=extent.indicator_words)
    names: dict[str, str] = {}
    reports: defaultdict[str, list[int]] = defaultdict(list)
    ranked = finder.rank(query, MAX_DOCUMENTS)
    # In a small library a place without the indicator is named as left out. In a large one it is not even opened.
    for found in ranked if len(ranked) <= MAX_CELLS else filter(may_have, ranked):
        with in_language(tables.entry(found.number).language):
            for subject in found.profile.subjects:
                if subject.place and _kinds(subject) & extent.surveyed:
                    names.setdefault(subject.series, subject.place)
                    reports[subject.series].append(found.number)
    count = REPORTS_EACH * max(len(extent.needed), 1)
    return dict(sorted(names.items())), [*{number for own in reports.values() for number in own[:count]}]


def _kinds(subject: Subject) -> frozenset[str]:
    if subject.kind in ("company", "organisation"):
        return frozenset([COMPANY] if subject.kind == "company" else [])
    return kinds_of(subject.place)


def _best_covered(lines: Iterable[Line]) -> list[Period]:
    """The latest of the periods that most places have."""
    counts = Counter(period for line in lines for period in line)
    return sorted(counts, key=lambda period: (counts[period], end_of(period), not period.month))[-1:]
