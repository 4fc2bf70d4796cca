"""An indicator's figures in one report, for every period that the report has."""

from collections.abc import Iterator, Set
from dataclasses import dataclass

from tercet.agents.answer.model import Evidence
from tercet.agents.local import reasoning
from tercet.cache import derived_from
from tercet.document import Period, Quantity
from tercet.facts.fact import OWN, Fact, Tie
from tercet.facts.header_roles import spaced_unit
from tercet.facts.headers import naming_words, unit_kind
from tercet.language.definitions.cldr import NAMED
from tercet.language.detection import detect_language
from tercet.language.lexicon import in_language, phrase_pattern, section
from tercet.language.numbers import decimals
from tercet.language.text import fold
from tercet.language.words import OF_CUES
from tercet.library.compare.corrected_figures import correction_of
from tercet.library.compare.facts import period_of
from tercet.library.profiles.profile import Subject
from tercet.library.records import Entry
from tercet.library.storage.open_entries import Opened
from tercet.programs.arithmetic import Select
from tercet.reasoning.checks.corroboration import GENERIC, agreeing_with
from tercet.reasoning.checks.mismatches import TELLING
from tercet.reasoning.linking.intent import Operator
from tercet.reasoning.linking.links import MATCHED, Links
from tercet.reasoning.outcomes import Outcome

MIN_CHANCE = 0.3
MIN_CHANCE_IF_NAMED = 0.04
"""Enough for a figure whose name is the indicator and nothing more."""
FACTS_COMPARED = 200


@dataclass(frozen=True)
class Point:
    fact: Fact
    quantity: Quantity
    period: Period
    kind: str
    """Of its unit."""
    source: Evidence
    entry: Entry
    subject: Subject
    narrower: str
    """The report's name for it, if that says more than the indicator: "urban population" for "population"."""

    @property
    def digits(self) -> str:
        return f"{self.quantity.value:.{decimals(self.quantity)}f}"

    @property
    def printed(self) -> str:
        return self.digits + spaced_unit(self.quantity.unit)

    @property
    def where(self) -> str:
        return f"{self.entry.name}, {self.fact.id}"


def points_of(indicator: str, language: str, opened: Opened, report: int) -> list[Point]:
    """The figure that answers the indicator as a question, and the series that it or its repeats stand in.

    `language` is that of the question that the indicator was taken from, if any.
    """
    reasoner, subject = opened.engine(report).reasoner, opened.profile.subjects[report]
    if reasoner.index is None:
        return []
    with reasoning, derived_from([opened.document.sha256]), in_language(*reasoner.index.languages):
        question = _as_question(indicator, language or reasoner.index.languages[0])
        links, outcomes = reasoner.solve(question, Operator.VALUE)
        if (best := _best_figure(links, outcomes)) is None:
            return []
        chosen = _fact_of(best)
        anchors = [chosen, *agreeing_with(links, best), *_repeats(links, chosen)]
        # A corrected value no longer repeats the chosen one, but its series is still the indicator's.
        anchors += [_corrected(links, anchor, opened) for anchor in anchors]
        narrower = chosen.name if _says_more(links, chosen) else ""
        points: dict[Period, Point] = {}
        series = (other for anchor in anchors for other in _over_time(links, anchor))
        for stated in (chosen, *series, *_namesakes(outcomes, chosen)):
            fact = _corrected(links, stated, opened)
            period = period_of(fact, subject)
            if fact.quantity and period and period not in points:
                kind, source = unit_kind(fact.quantity), opened.cite(fact, links.question.language)
                points[period] = Point(fact, fact.quantity, period, kind, source, opened.entry, subject, narrower)
    return list(points.values())


def _corrected(links: Links, fact: Fact, opened: Opened) -> Fact:
    """Returns the user's correction of the same figure in another block, or else the fact itself."""
    right = correction_of(fact, opened)
    number = links.index.numbers.get((right.origin, right.id)) if right else None
    return right if right and number is not None and _is_explained(links, number) else fact


def _as_question(indicator: str, hint: str) -> str:
    """The ranker has learnt from questions, and takes a bare name for a search for a passage."""
    with in_language(detect_language(indicator, hint)):
        return f"{indicator} {section('cues')['amount'][0].strip('*')}?"


def _best_figure(links: Links, outcomes: list[Outcome]) -> Outcome | None:
    figures = [each for each in outcomes if each.candidates and _is_figure(each)]
    # Only a figure or "not in this document" can answer, so the chances are shared among those.
    total = sum(each.chance for each in (*figures, *(each for each in outcomes if not each.candidates)))
    explained = [
        each
        for each in figures
        if _is_explained(links, each.best.linked.facts[0])
        and (_fact_of(each).neutral is not None or not links.question.has("rate"))
    ]
    named = (
        each
        for each in explained
        if each.chance >= MIN_CHANCE_IF_NAMED * total
        and _fact_of(each).role == _fact_of(explained[0]).role
        and _is_named(links, _fact_of(each))
    )
    return next(named, None) or next((each for each in explained if each.chance >= MIN_CHANCE * total), None)


def _fact_of(outcome: Outcome) -> Fact:
    return outcome.best.program.leaves()[0]


def _is_figure(outcome: Outcome) -> bool:
    return isinstance(outcome.best.program, Select) and _fact_of(outcome).quantity is not None


def _is_explained(links: Links, number: int) -> bool:
    telling = [at for at, word in enumerate(links.question.words) if word.weight > TELLING]
    return bool(links.explains[number, telling].min(initial=1) >= MATCHED / 2)


def _is_named(links: Links, fact: Fact) -> bool:
    words = [word for label in fact.labels if label.tie in OWN for word in naming_words(label.text)]
    said = {each for word in words for each in (word.stem, *word.concepts)}
    asked = [word for word in links.question.words if word.weight > TELLING]
    return all(said & {word.stem, *word.concepts} for word in asked) and not _says_more(links, fact)


def _says_more(links: Links, fact: Fact) -> bool:
    """Whether its name has a term of the glossary that the indicator lacks, or is one part of a breakdown."""
    asked = {each for word in links.question.words for each in (word.stem, *word.concepts)} | GENERIC | OF_CUES
    return _is_one_part(fact, asked) or any(
        word.concepts and not asked & {word.stem, *word.concepts} and not min(word.concepts).startswith(NAMED)
        for label in fact.labels
        if label.tie in OWN
        for word in naming_words(phrase_pattern("prose", "basis").sub("", fold(label.text)))
        if word.weight > TELLING and not word.is_name
    )


def _is_one_part(fact: Fact, asked: Set[str]) -> bool:
    """The column is the indicator, and the row something that neither it nor the report's title names: a district."""

    def words(tie: Tie) -> list[set[str]]:
        own = (word for label in fact.labels if label.tie == tie for word in naming_words(label.text))
        return [{word.stem, *word.concepts} for word in own if word.weight > TELLING]

    titled = {word.stem for word in naming_words(fact.origin.report_title)}
    is_listed = any(each.kind == "siblings" for each in fact.memberships) and fact.origin.modality != "text"
    is_other = words(Tie.NAME) and not any(each & asked or each & titled for each in words(Tie.NAME))
    return bool(is_listed and is_other and any(each & asked for each in words(Tie.SERIES)))


def _repeats(links: Links, fact: Fact) -> Iterator[Fact]:
    """The same figure for the same period, in a table or chart that the indicator fits too."""
    for number in links.best(links.index.is_number, FACTS_COMPARED):
        other = links.index.facts[number]
        is_same = (other.amount, other.period, other.role) == (fact.amount, fact.period, fact.role)
        if is_same and other.origin != fact.origin and _is_explained(links, number) and not _says_more(links, other):
            yield other


def _namesakes(outcomes: list[Outcome], fact: Fact) -> Iterator[Fact]:
    """Prose may give one figure for the month and one for the year so far."""
    for other in (_fact_of(each) for each in outcomes if each.candidates and _is_figure(each)):
        ours, theirs = ((e.name, e.role, e.baseline, unit_kind(e.quantity), e.origin.modality) for e in (fact, other))
        if ours == theirs and other.period_text and fact.origin.modality == "text":
            yield other


def _over_time(links: Links, fact: Fact) -> Iterator[Fact]:
    index = links.index
    for number in index.families_of.get(index.numbers[fact.origin, fact.id], ()):
        if index.families[number].kind == "period":
            yield from (index.facts[member] for member in index.families[number].members)
