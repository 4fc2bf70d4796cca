"""Answers a question from a library: find the likely entries, ask them, and say which was used."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import exp, log

from tercet.agents.answer.doubts import OPEN
from tercet.agents.answer.model import Answer, Exchange
from tercet.document import Period
from tercet.facts.fact import Tie
from tercet.language.lexicon import in_language
from tercet.language.words import words_of
from tercet.library.answering.across_places import over_places
from tercet.library.answering.across_reports import answer_across
from tercet.library.answering.revisions import DISAGREEING, REVISED, reconciled
from tercet.library.answering.scope import Extent
from tercet.library.answering.subjects import ask_entry, chance_of
from tercet.library.compare.corrected_figures import caveats_about, describe_correction
from tercet.library.compare.periods import period_of
from tercet.library.corpus import LibraryCorpus
from tercet.library.profiles.places import place_terms, sought_terms
from tercet.library.profiles.profile import end_of
from tercet.library.search.queries import Query, parse_query
from tercet.library.search.rank_documents import Finder, Found
from tercet.library.search.subjects import without_names
from tercet.library.storage.open_entries import Opened, Shelf
from tercet.library.storage.store import Tables
from tercet.models.llm import Settings
from tercet.reasoning.formulas.operands import LIKELY
from tercet.runtime.engines import engine_for

MAX_ASKED = 3
WORTH_ASKING = 2.0
"""An entry that scores further below the first is not asked."""
OWN_REPORT = 1.0
"""What it adds to an entry's score that it is the named subject's report on the last period named."""
SURE = 0.8
"""After an answer with this confidence no further entry is asked."""
NO_ANSWER = 0.15
"""What "not in this document" counts as, beside an answer's confidence."""
AS_LIKELY = 0.75
"""An entry of another subject or period that scores within this may be meant as well."""
MAX_OFFERED = 12


@dataclass(frozen=True)
class Attempt:
    found: Found
    opened: Opened
    answer: Answer
    is_stranger: bool
    """Whether the question is about another subject than the entry."""

    @property
    def worth(self) -> float:
        return self.found.score + log(max(chance_of(self.answer), NO_ANSWER))


class Asker:
    """Answers one question."""

    def __init__(self, tables: Tables, shelf: Shelf, among: Sequence[int] | None, settings: Settings) -> None:
        self._tables, self._shelf, self._settings = tables, shelf, settings
        self._among, self._finder = among, Finder(tables, among)
        self._attempts: dict[int, Attempt] = {}

    def answer(self, question: str, previous: Exchange | None) -> Answer:
        if previous and self._settings.engine == "local" and (whole := self._completed(question, previous.question)):
            return self.answer(whole, None).model_copy(update={"understood_as": whole})
        query = parse_query(question, self._tables)
        ranked = _own_report_first(query, self._finder.rank(query))
        if not ranked:
            return Answer(status="unanswerable", reason="the library is empty; add documents with `tercet add`")
        best = self._best_attempt(query, ranked)
        answer = self._conclude(previous, query, ranked, best)
        passages = answer.passages or tuple(map(best.opened.marked_passage, best.answer.passages))
        return answer.model_copy(update={"passages": passages})

    def _completed(self, question: str, previous: str) -> str | None:
        """A follow-up is completed in the document that the question before it was likeliest about."""
        earlier, later = (parse_query(text, self._tables) for text in (previous, question))
        swapped = None
        if len(earlier.places) == len(later.places) == 1 and not later.words:
            (old,), (new,) = earlier.places, later.places
            previous = swapped = previous[: old.start] + new.text + previous[old.end :]
            if not later.periods:
                return swapped
            with in_language(later.question.language):
                question, earlier = without_names(question, [new]), parse_query(swapped, self._tables)
        if not (ranked := self._finder.rank(earlier)):
            return None
        return self._shelf.open(self._tables, ranked[0].number).engine().completed(question, previous)

    def _best_attempt(self, query: Query, ranked: Sequence[Found]) -> Attempt:
        for found in ranked[:MAX_ASKED]:
            is_worth_asking = ranked[0].score - found.score <= WORTH_ASKING
            if is_worth_asking and chance_of(self._attempt(query, found).answer) >= SURE:
                break
        return max(self._attempts.values(), key=lambda attempt: attempt.worth)

    def _attempt(self, query: Query, found: Found) -> Attempt:
        if found.number not in self._attempts:
            opened = self._shelf.open(self._tables, found.number)
            self._attempts[found.number] = Attempt(found, opened, *ask_entry(query, found.number, opened))
        return self._attempts[found.number]

    def _conclude(self, previous: Exchange | None, query: Query, ranked: Sequence[Found], best: Attempt) -> Answer:
        """Weighs the likeliest entry's answer against what the other entries say."""
        question, extent = query.question.text, Extent(query)
        is_open = extent.spans_reports and not _settles(extent, best)
        if across := self._across(extent, best, is_open):
            used = [self._shelf.open(self._tables, self._tables.number(each.id)) for each in across.documents]
            return self._by_engine(question, previous, across, used)
        if best.is_stranger:
            return best.answer.model_copy(update={"passages": ()})
        opened, local, disagreeing = reconciled(query, best.opened, best.answer, ranked, self._tables, self._shelf)
        answer = self._by_engine(question, previous, local, [opened])
        rivals = _rivals(query, best.found, ranked)
        entries = (self._tables.entry(each.number).in_brief() for each in rivals)
        others = tuple(entry for entry in entries if entry not in answer.documents)
        evidence = (*answer.evidence, *(disagreeing if answer.value == local.value else ()))
        answer = answer.model_copy(update={"other_documents": others, "evidence": evidence})
        is_one_of_many = query.periods and any(each.profile.place == best.found.profile.place for each in rivals)
        if (is_open and not extent.takes_all_years) or is_one_of_many:
            answer = _doubted(answer, [])
        return self._against_other_subjects(query, best, rivals, answer)

    def _against_other_subjects(self, query: Query, best: Attempt, rivals: Sequence[Found], answer: Answer) -> Answer:
        """Where the question names no subject and several have an answer, they share the confidence."""
        if query.places or answer.status != "answered":
            return answer
        firsts = {each.profile.latest.series: each for each in reversed(rivals) if each.profile.place}
        firsts.pop(best.found.profile.latest.series, None)
        asked = (self._attempt(query, each) for each in [*reversed(firsts.values())][: MAX_ASKED - 1])
        others = [each for each in asked if chance_of(each.answer) >= LIKELY and each.answer.answer != answer.answer]
        if not others:
            return answer
        said = "; ".join(f"another report gives {each.answer.answer} for {each.opened.entry.place}" for each in others)
        caveat = (
            f"The question names no subject. This is of {best.opened.entry.place or best.opened.entry.name}; {said}"
        )
        share = 1 / (1 + sum(exp(each.worth - best.worth) for each in others))
        confidence = round(answer.confidence * share, 3)
        return answer.model_copy(update={"caveats": (caveat, *answer.caveats), "confidence": confidence})

    def _across(self, extent: Extent, best: Attempt, is_open: bool) -> Answer | None:
        parts = (self._finder, self._tables, self._shelf)
        if extent.surveyed and (answer := over_places(extent, best.opened, best.answer, *parts)):
            return answer
        return answer_across(extent, *parts) if is_open else None

    def _by_engine(self, question: str, previous: Exchange | None, local: Answer, used: Sequence[Opened]) -> Answer:
        """The local engine chooses the documents. A model, where one is set, starts from those."""
        answer, by_name = local, {each.entry.name: each for each in used}
        if self._settings.engine != "local" and used:
            corpus = LibraryCorpus(self._tables, self._shelf, self._among)
            documents = [corpus.open(each.entry.id).document for each in used]
            answer = engine_for(documents, self._settings, corpus).answer(question, previous)
            by_name = {each.entry.name: each for each in corpus.entries.values()}
            used = [by_name[name] for name in dict.fromkeys(each.document for each in answer.evidence)] or used
            notes = [each for each in local.caveats if each.startswith((REVISED, DISAGREEING))]
            notes = notes if answer.value == local.value else []
            answer = answer.model_copy(update={"caveats": tuple(dict.fromkeys((*notes, *answer.caveats)))})
        evidence = tuple(by_name[each.document].marked(each) for each in answer.evidence)
        passages = tuple(by_name[each.document].marked_passage(each) for each in answer.passages)
        consulted = tuple(opened.entry.in_brief() for opened in used)
        answer = answer.model_copy(update={"evidence": evidence, "passages": passages, "documents": consulted})
        notes = [note for opened in used for note in _against_corrections(answer, local, opened)]
        return _doubted(answer, notes) if notes else answer


def _doubted(answer: Answer, caveats: Sequence[str]) -> Answer:
    confidence = round(answer.confidence * OPEN, 3) if answer.status == "answered" else answer.confidence
    caveats = tuple(dict.fromkeys((*caveats, *answer.caveats)))
    return answer.model_copy(update={"caveats": caveats, "confidence": confidence})


def _own_report_first(query: Query, ranked: list[Found]) -> list[Found]:
    """A report has the years before its own, and of later years only plans, though it names both."""
    last = max((period for period in query.periods if period.year), key=end_of, default=None)
    if not (last and query.places):
        return ranked
    ends = [each.profile.ends for each in ranked if each.place == 1 and each.profile.ends >= end_of(last)]
    is_own = {each.number: each.place == 1 and each.profile.ends == min(ends, default=None) for each in ranked}
    scored = (replace(each, score=each.score + OWN_REPORT * is_own[each.number]) for each in ranked)
    return sorted(scored, key=lambda each: -each.score)


def _against_corrections(answer: Answer, local: Answer, opened: Opened) -> Iterator[str]:
    """A model may cite no fact, or read a picture that was corrected, so the local engine's evidence stands in."""
    if answer.status != "answered" or not opened.corrected_from:
        return
    cited, found = ([each for each in own.evidence if each.document == opened.entry.name] for own in (answer, local))
    if any(opened.facts.get(each.id) and each.reading != "model" for each in cited):
        yield from caveats_about(cited, opened)
    elif answer.value == local.value:
        yield from caveats_about(found, opened)
    else:
        corrected = (opened.facts.get(each.id) for each in found if each.id in opened.corrected_from)
        yield from (f"{describe_correction(fact)}." for fact in corrected if fact)


def _settles(extent: Extent, attempt: Attempt) -> bool:
    """Whether one document gave figures for all the places and periods that the question names."""
    answer, opened, query = attempt.answer, attempt.opened, extent.query
    cited = [fact for each in answer.evidence if (fact := opened.facts.get(each.id))]
    held = {period for fact in cited for period in (fact.period, period_of(fact, opened.subject_of(fact)))}
    held |= {Period(year=each.year) for each in held if each and opened.profile.latest.kind == "company"}
    labels = {label.text for fact in cited for label in fact.labels if label.tie <= Tie.TITLE}
    with in_language(opened.document.language, query.question.language):
        names = labels | {word.text for label in labels for word in words_of(label)}
        named = {term for name in names for term in place_terms(name)}
        others = [place.text for place in query.places if attempt.found.number not in place.homes]
        others += [word.text for word in extent.unknown_places]
        has_places = all(named.intersection(sought_terms(name)) for name in others)
    has_periods = held.issuperset(extent.periods) or (bool(query.periods) and held.issuperset(query.periods))
    return answer.status == "answered" and has_places and has_periods and not extent.takes_all_years


def _rivals(query: Query, used: Found, ranked: Sequence[Found]) -> list[Found]:
    """A year does not say which of its monthly releases is meant."""
    own = used.profile.latest.period
    is_dated = query.periods and (any(each.month for each in query.periods) or not (own and own.month))
    return [
        each
        for each in ranked
        if used.score - each.score < AS_LIKELY
        and (
            (not query.places and each.profile.place != used.profile.place)
            or (not is_dated and each.profile.period != used.profile.period)
        )
    ][:MAX_OFFERED]
