"""Chooses the rows of long lists that a question needs as facts."""

from collections.abc import Sequence

import numpy as np

from tercet.document import Document, Table
from tercet.facts.excerpts import excerpt_of, excerpted, long_records
from tercet.facts.record_tables import Records
from tercet.language.question import Question
from tercet.models.embedder.encoder import Embedder
from tercet.reasoning.records.filters import MATCHING, filters_of
from tercet.reasoning.records.inputs import mentions_in
from tercet.reasoning.records.profile import profile_of

BEST_ROWS, ROWS_A_MENTION = 30, 3
WHOLE_SERIES = 150
"""Rows. A name that has no more brings them all, so that its course over time can be told."""


class LongLists:
    """The long lists of some documents."""

    def __init__(self, documents: Sequence[Document], embedder: Embedder | None) -> None:
        self._documents, self._embedder = documents, embedder
        tables = (table for document in documents for table in document.tables)
        self._records = {id(table): records for table in tables if (records := long_records(table))}

    def __bool__(self) -> bool:
        return bool(self._records)

    def excerpted(self, questions: Sequence[Question]) -> list[Document]:
        """Returns the documents with each long list cut down to its typical rows and those that a question mentions."""

        def excerpt(table: Table) -> Table | None:
            if (records := self._records.get(id(table))) is None:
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
