"""Chooses the rows of long lists that a question needs as facts."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tercet.document import Document, Table
from tercet.facts.excerpts import excerpt_of, excerpted, long_records
from tercet.facts.index_cache import IndexKind
from tercet.facts.record_tables import Records
from tercet.facts.term_index import TermIndex
from tercet.language.question import Question
from tercet.models.embedder.encoder import Embedder
from tercet.reasoning.records.filters import MATCHING, filters_of
from tercet.reasoning.records.inputs import mentions_in
from tercet.reasoning.records.profile import profile_of

BEST_ROWS, ROWS_A_MENTION = 30, 3
WHOLE_SERIES = 150
"""Rows. A name that has no more brings them all, so that its course over time can be told."""

_OF_RECORDS = IndexKind(Records, (TermIndex,), lambda records: len(records.rows))


class LongLists:
    """The long lists of some documents."""

    def __init__(self, documents: Sequence[Document], embedder: Embedder | None, languages: Sequence[str]) -> None:
        """It is used with these languages in force."""
        self._documents, self._embedder, self._languages = documents, embedder, languages
        self._are_there = any(long_records(table) for document in documents for table in document.tables)

    def __bool__(self) -> bool:
        return self._are_there

    @cached_property
    def records(self) -> dict[int, Records]:
        """The records of each long list, by the identity of its table."""
        return {
            id(table): _OF_RECORDS.load_or_build([document], records.prepared, f"{table.id} {self._languages}")
            for document in self._documents
            for table in document.tables
            if (records := long_records(table))
        }

    def excerpted(self, questions: Sequence[Question]) -> list[Document]:
        """Returns the documents with each long list cut down to its typical rows and those that a question mentions."""

        def excerpt(table: Table) -> Table | None:
            if (records := self.records.get(id(table))) is None:
                return None
            return excerpt_of(records, (row for each in questions for row in self._mentioned(each, records)))

        return [excerpted(document, excerpt) for document in self._documents]

    def _mentioned(self, question: Question, records: Records) -> list[int]:
        if not (records.rows and question.words):
            return []
        mentions = mentions_in(question, records, profile_of(records, self._embedder), self._embedder)
        naming = [each for each in filters_of(mentions) if each.test in MATCHING and len(each.rows)]
        scores, rows = np.zeros(len(records.rows)), []
        named = np.ones(len(records.rows), bool)
        for each in naming:
            scores[each.rows] += each.strength * np.log1p(len(scores) / len(each.rows))
            rows += each.rows[:ROWS_A_MENTION].tolist()
            if each.mention and each.mention.is_whole and records.columns[each.column].kind != "time":
                rows += each.rows.tolist() if len(each.rows) <= WHOLE_SERIES else []
                named &= np.isin(np.arange(len(named)), each.rows)
        rows += np.flatnonzero(named).tolist() if named.sum() <= WHOLE_SERIES else []
        best = np.argsort(-scores, kind="stable")[:BEST_ROWS]
        return [*rows, *best[scores[best] > 0].tolist()]
