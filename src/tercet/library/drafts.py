"""Chooses, for each figure of a draft, the entries of a library that it is checked against."""

from collections.abc import Sequence

from tercet.agents.answer.model import Answer, Evidence
from tercet.agents.local import LocalEngine
from tercet.document import Document
from tercet.factcheck.draft.claims import Claim
from tercet.factcheck.judges import Reports, check_claim
from tercet.factcheck.model import CheckedClaim
from tercet.language.lexicon import in_language
from tercet.library.ask import MAX_ASKED, Asker
from tercet.library.search.queries import parse_query
from tercet.library.search.subjects import without_names
from tercet.library.storage.open_entries import Opened, Shelf
from tercet.library.storage.store import Tables
from tercet.models.llm import Settings


class DraftChecker:
    """Checks one claim, within one reading of the library."""

    def __init__(self, tables: Tables, shelf: Shelf, among: Sequence[int] | None, draft: Document) -> None:
        self._tables, self._shelf, self._used = tables, shelf, dict[str, Opened]()
        self._among = among
        # A draft that was added with its folder would support itself.
        if itself := tables.with_digest(draft.sha256 or ""):
            numbers = among or [tables.number(entry.id) for entry in tables.entries(None, 0)]
            self._among = [number for number in numbers if number not in itself] or among

    def check(self, claim: Claim, settings: Settings) -> CheckedClaim:
        checked = check_claim(claim, Reports(self._engines_for, self._ask), settings)
        figures = [each.model_copy(update={"evidence": self._marked(each.evidence)}) for each in checked.figures]
        return CheckedClaim.of(claim.text, figures, claim.location)

    def _ask(self, claim: Claim, question: str, settings: Settings) -> Answer:
        return Asker(self._tables, self._shelf, self._about(claim, question), settings).answer(question, None)

    def _engines_for(self, claim: Claim, question: str) -> list[tuple[LocalEngine, str]]:
        """Takes the entries that asking would answer from, or would offer."""
        numbers, query = self._about(claim, question), parse_query(question, self._tables)
        if numbers is None or len(numbers) > 1 or query.places:
            answer = self._ask(claim, question, Settings())
            numbers = [self._tables.number(each.id) for each in (*answer.documents, *answer.other_documents)]
        engines = []
        for number in numbers[:MAX_ASKED]:
            opened = self._shelf.open(self._tables, number)
            self._used[opened.entry.name] = opened
            # A company's name has chosen the report, and would only mislead the search within it.
            own = [place for place in query.places if place.is_company and number in place.homes]
            with in_language(query.question.language):
                engines.append((opened.engine(), without_names(query.question.text, own) if query.words else question))
        return engines

    def _about(self, claim: Claim, question: str) -> Sequence[int] | None:
        """A sentence that names no subject is about the last one that the draft named."""
        if parse_query(question, self._tables).places:
            return self._among
        places = next(filter(None, (parse_query(text, self._tables).places for text in claim.before)), ())
        homes = sorted({int(number) for place in places for number in place.homes})
        return [number for number in homes if self._among is None or number in self._among] or self._among

    def _marked(self, evidence: Sequence[Evidence]) -> tuple[Evidence, ...]:
        return tuple(each if each.entry else self._used[each.document].marked(each) for each in evidence)
