"""Answers a question from a library: find the likely entries, ask them, and say which was used."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log

from tercet.agents.answer.model import Answer, Exchange
from tercet.facts.fact import Tie
from tercet.language.lexicon import in_language
from tercet.language.text import fold
from tercet.language.words import words_of
from tercet.library.compare.across_places import over_places
from tercet.library.compare.across_reports import answer_across
from tercet.library.compare.corrected_figures import caveats_about, describe_correction
from tercet.library.compare.facts import period_of
from tercet.library.compare.revisions import REVISED, revised
from tercet.library.compare.scope import Extent
from tercet.library.corpus import LibraryCorpus
from tercet.library.profiles.places import place_terms, sought_terms
from tercet.library.records import DISPUTED
from tercet.library.search.queries import Query, parse_query
from tercet.library.search.rank_documents import Finder, Found
from tercet.library.storage.open_entries import Opened, Shelf
from tercet.library.storage.store import Tables
from tercet.models.llm import Settings
from tercet.readers.identity.places import MIN_NAME, is_place
from tercet.runtime.engines import engine_for

MAX_ASKED = 3
WORTH_ASKING = 2.0
"""An entry that scores further below the first is not asked."""
SURE = 0.8
"""After an answer with this confidence no further entry is asked."""
NO_ANSWER = 0.15
"""What "not in this document" counts as, beside an answer's confidence."""
AS_LIKELY = 0.75
"""An entry of another place or period that scores within this may be meant as well."""
MAX_OFFERED = 12


@dataclass(frozen=True)
class Attempt:
    found: Found
    opened: Opened
    answer: Answer

    @property
    def worth(self) -> float:
        chance = self.answer.confidence if self.answer.status == "answered" else 0
        return self.found.score + log(max(chance, NO_ANSWER))


class Asker:
    def __init__(self, tables: Tables, shelf: Shelf, among: Sequence[int] | None, settings: Settings) -> None:
        self._tables, self._shelf, self._settings = tables, shelf, settings
        self._among, self._finder = among, Finder(tables, among)

    def answer(self, question: str, previous: Exchange | None) -> Answer:
        if previous and self._settings.engine == "local" and (whole := self._completed(question, previous.question)):
            return self.answer(whole, None).model_copy(update={"understood_as": whole})
        query = parse_query(question, self._tables)
        ranked = self._finder.rank(query)
        if not ranked:
            return Answer(status="unanswerable", reason="the library is empty; add documents with `tercet add`")
        best = max(self._attempts(question, ranked), key=lambda attempt: attempt.worth)
        answer = self._conclude(question, previous, query, ranked, best)
        passages = answer.passages or tuple(map(best.opened.marked_passage, best.answer.passages))
        return answer.model_copy(update={"passages": passages})

    def _completed(self, question: str, previous: str) -> str | None:
        """A follow-up is completed in the document that the question before it was likeliest about."""
        ranked = self._finder.rank(parse_query(previous, self._tables))
        return (
            self._shelf.open(self._tables, ranked[0].number).engine().completed(question, previous) if ranked else None
        )

    def _conclude(
        self, question: str, previous: Exchange | None, query: Query, ranked: Sequence[Found], best: Attempt
    ) -> Answer:
        """Weighs the likeliest entry's answer against what the other entries say."""
        extent = Extent(query)
        is_open = extent.spans_reports and not _settles(extent, best)
        if across := self._across(extent, best, is_open):
            used = [self._shelf.open(self._tables, self._tables.number(each.id)) for each in across.documents]
            return self._by_engine(question, previous, across, used)
        opened, answer = revised(query, best.opened, best.answer, ranked, self._tables, self._shelf)
        if stranger := _other_place(query, opened, answer):
            reason = (
                f"no document is about “{stranger}”; the nearest is {opened.entry.name}, about {opened.entry.place}"
            )
            return Answer(status="unanswerable", confidence=DISPUTED, reason=reason)
        answer = self._by_engine(question, previous, answer, [opened])
        rivals = (self._tables.entry(each.number) for each in _rivals(query, best.found, ranked))
        others = tuple(entry.in_brief() for entry in rivals if entry.in_brief() not in answer.documents)
        confidence = min(answer.confidence, DISPUTED if others or (is_open and not extent.takes_all_years) else 1)
        return answer.model_copy(update={"other_documents": others, "confidence": confidence})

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
            notes = [caveat for caveat in local.caveats if caveat.startswith(REVISED) and answer.value == local.value]
            answer = answer.model_copy(update={"caveats": tuple(dict.fromkeys((*notes, *answer.caveats)))})
        evidence = tuple(by_name[each.document].marked(each) for each in answer.evidence)
        passages = tuple(by_name[each.document].marked_passage(each) for each in answer.passages)
        consulted = tuple(opened.entry.in_brief() for opened in used)
        answer = answer.model_copy(update={"evidence": evidence, "passages": passages, "documents": consulted})
        if notes := [note for opened in used for note in _against_corrections(answer, local, opened)]:
            caveats = tuple(dict.fromkeys((*notes, *answer.caveats)))
            return answer.model_copy(update={"caveats": caveats, "confidence": min(answer.confidence, DISPUTED)})
        return answer

    def _attempts(self, question: str, ranked: Sequence[Found]) -> list[Attempt]:
        attempts: list[Attempt] = []
        for found in ranked[:MAX_ASKED]:
            if ranked[0].score - found.score <= WORTH_ASKING:
                opened = self._shelf.open(self._tables, found.number)
                attempts.append(Attempt(found, opened, opened.engine().answer(question)))
                if attempts[-1].answer.status == "answered" and attempts[-1].answer.confidence >= SURE:
                    break
        return attempts


def _against_corrections(answer: Answer, local: Answer, opened: Opened) -> Iterator[str]:
    """A model may cite no fact, or read a picture that was corrected, so the local engine's evidence stands in."""
    if answer.status != "answered" or not opened.corrected_from:
        return
    cited, found = ([each for each in own.evidence if each.document == opened.entry.name] for own in (answer, local))
    if any(each.id in opened.facts and each.reading != "model" for each in cited):
        yield from caveats_about(cited, opened)
    elif answer.value == local.value:
        yield from caveats_about(found, opened)
    else:
        yield from (f"{describe_correction(opened.facts[e.id])}." for e in found if e.id in opened.corrected_from)


def _settles(extent: Extent, attempt: Attempt) -> bool:
    """Whether one document gave figures for all the places and periods that the question names."""
    answer, opened, query = attempt.answer, attempt.opened, extent.query
    cited = [opened.facts[each.id] for each in answer.evidence if each.id in opened.facts]
    held = {period_of(fact, opened.subject_of(fact)) for fact in cited}
    labels = {label.text for fact in cited for label in fact.labels if label.tie <= Tie.TITLE}
    with in_language(opened.document.language, query.question.language):
        names = labels | {word.text for label in labels for word in words_of(label)}
        named = {term for name in names for term in place_terms(name)}
        others = [place.text for place in query.places if attempt.found.number not in place.homes]
        others += [word.text for word in extent.unknown_places]
        has_places = all(named.intersection(sought_terms(name)) for name in others)
    has_periods = held.issuperset(extent.periods) or (bool(query.periods) and held.issuperset(query.periods))
    return answer.status == "answered" and has_places and has_periods and not extent.takes_all_years


def _other_place(query: Query, opened: Opened, answer: Answer) -> str:
    """A report may mention the province that it lies in, but its figures are not the province's."""
    is_same_language = query.question.language == opened.document.language
    if query.places or not (opened.entry.place and answer.value is not None and is_same_language):
        return ""
    # A clause that names the report's own place is about that, whatever else its sentence names.
    own = opened.entry.place[:MIN_NAME]
    texts = (each.context if each.modality == "text" and own in each.context else each.text for each in answer.evidence)
    said = fold(" ".join((*(each.title for each in answer.evidence), *texts)))
    places = (word for word in query.strangers if is_place(word) and word.text[:MIN_NAME] not in said)
    return next((query.question.text[word.start : word.end] for word in places), "")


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
