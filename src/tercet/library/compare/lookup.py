"""Looks an indicator up in one report, by the engine's own retrieval, reading and confidence."""

from collections.abc import Set

from tercet.agents.local import reasoning
from tercet.cache import derived_from
from tercet.facts.fact import OWN, Fact, Tie
from tercet.facts.headers import naming_words
from tercet.language.definitions.cldr import NAMED
from tercet.language.detection import detect_language
from tercet.language.lexicon import in_language, phrase_pattern, section
from tercet.language.periods import find_periods
from tercet.language.text import fold
from tercet.language.words import OF_CUES
from tercet.library.compare.corrected_figures import correction_of
from tercet.library.compare.line_items import in_statement, lacks_scale, line_item
from tercet.library.compare.series import Match, Series, agree, extended, has_same_name, in_next_table, series_of
from tercet.library.storage.open_entries import Opened
from tercet.programs.arithmetic import Select
from tercet.reasoning.checks.corroboration import GENERIC
from tercet.reasoning.checks.mismatches import TELLING
from tercet.reasoning.formulas.operands import LIKELY
from tercet.reasoning.linking.intent import Operator
from tercet.reasoning.linking.links import MATCHED, Links
from tercet.reasoning.reasoner import Reasoner

MIN_CHANCE = 0.2
"""A figure that is less likely is not even a candidate."""
PASSAGES_COMPARED = 20
NAMED_ODDS = 6
"""For a figure whose name is the indicator and nothing more."""


def look_up(indicator: str, language: str, opened: Opened, report: int) -> Match | None:
    """`language` is that of the question that the indicator was taken from, if any."""
    reasoner, period = opened.engine(report).focused_on(indicator).reasoner, opened.profile.subjects[report].period
    language = detect_language(indicator, language or reasoner.languages[0])
    with reasoning, derived_from([opened.document.sha256]), in_language(*reasoner.languages):
        item = line_item(indicator, language, reasoner)
        found = in_statement(item, period, reasoner, opened) if item else None
        if not found or found[0].chance < LIKELY:
            results = filter(None, (found, _anywhere(indicator, language, reasoner, opened)))
            found = max(results, key=lambda each: each[0].chance, default=None)
        if not found:
            return None
        match, links = found
        match.lacks_scale = bool(item and lacks_scale(item, match.anchor, opened.document))
        if right := correction_of(match.anchor, opened):
            # A corrected value no longer repeats the one that was found, but its series is still the indicator's.
            match.series |= series_of(right, opened)
        match.series |= in_next_table(match.anchor, match.series, opened)
        passages = reasoner.retriever.best(links.question, PASSAGES_COMPARED)
        match.series = extended(match.series, (each.block.id for each in passages if each.slots), opened)
        return match


def _anywhere(indicator: str, language: str, reasoner: Reasoner, opened: Opened) -> tuple[Match, Links] | None:
    # The networks have learnt from questions, and take a bare name for a search for a passage.
    with in_language(language):
        question = f"{indicator} {section('cues')['amount'][0].strip('*')}?"
    if not (links := reasoner.link(question, only=Operator.VALUE)):
        return None
    matches, rest = _matches(links, reasoner, opened)
    odds = [each.chance * (NAMED_ODDS if _is_named(links, each.anchor) else 1) for each in matches]
    if not matches or (chance := max(odds) / (sum(odds) + rest)) < MIN_CHANCE:
        return None
    best = matches[odds.index(max(odds))]
    narrower = best.anchor.name if _says_more(links, best.anchor) else ""
    return Match(best.anchor, best.series, chance, narrower), links


def _matches(links: Links, reasoner: Reasoner, opened: Opened) -> tuple[list[Match], float]:
    """Pools the chances of figures that belong to one series. Also returns the chance that none is the indicator."""
    matches: list[Match] = []
    rest = 0.0
    for outcome in reasoner.outcomes(links, reasoner.all_candidates(links)):
        if not outcome.candidates:
            rest += outcome.chance
        elif isinstance(outcome.best.program, Select) and (fact := outcome.best.program.fact).quantity:
            is_asked = _is_explained(links, outcome.best.linked.facts[0])
            if not is_asked or (fact.neutral is None and links.question.has("rate")):
                continue
            series = series_of(fact, opened)
            if match := next((each for each in matches if _continues(each, fact, series)), None):
                match.series, match.chance = series | match.series, match.chance + outcome.chance
            elif series:
                matches.append(Match(fact, series, outcome.chance))
    return matches, rest


def _continues(match: Match, fact: Fact, series: Series) -> bool:
    """Whether it repeats the match's figures, or has the same name in the same section and other periods."""
    if series.keys() & match.series.keys():
        return agree(match.series, series)
    ours, theirs = ([label.text for label in each.labels if label.tie == Tie.SECTION] for each in (fact, match.anchor))
    is_beside = fact.origin.title == match.anchor.origin.title and ours == theirs
    return is_beside and has_same_name(fact, match.anchor)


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
    asked |= _dating_stems(links, fact)
    return _is_one_part(fact, asked) or any(
        word.concepts and not asked & {word.stem, *word.concepts} and not min(word.concepts).startswith(NAMED)
        for label in fact.labels
        if label.tie in OWN
        for word in naming_words(phrase_pattern("prose", "basis").sub("", fold(label.text)))
        if word.weight > TELLING and not word.is_name
    )


def _dating_stems(links: Links, fact: Fact) -> set[str]:
    """Words such as "consolidated" that stand beside the period in every dated column, and so narrow nothing."""
    own = (each for each in links.index.facts if each.origin == fact.origin and each.origin.modality == "table")
    headers = {label.text for each in own for label in each.labels if label.tie == Tie.SERIES}
    stems = [{word.stem for word in naming_words(header)} for header in headers if find_periods(header)]
    return set.intersection(*stems) if len(stems) > 1 else set()


def _is_one_part(fact: Fact, asked: Set[str]) -> bool:
    """The column is the indicator, and the row something that neither it nor the report's title names: a district."""

    def words(tie: Tie) -> list[set[str]]:
        own = (word for label in fact.labels if label.tie == tie for word in naming_words(label.text))
        return [{word.stem, *word.concepts} for word in own if word.weight > TELLING]

    titled = {word.stem for word in naming_words(fact.origin.report_title)}
    is_listed = any(each.kind == "siblings" for each in fact.memberships) and fact.origin.modality != "text"
    is_other = words(Tie.NAME) and not any(each & asked or each & titled for each in words(Tie.NAME))
    return bool(is_listed and is_other and any(each & asked for each in words(Tie.SERIES)))
