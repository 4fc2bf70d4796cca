"""Entries opened for use: the document with its corrections, and its engine. The latest few stay open."""

import threading
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from tercet.agents.answer.citing import evidence_of
from tercet.agents.answer.model import Evidence, Passage
from tercet.agents.local import LocalEngine, reasoning
from tercet.document import Document
from tercet.document.columns import CellColumns
from tercet.facts.fact import Fact
from tercet.facts.from_document import BlockFacts, FactsById
from tercet.library.corrections.overlay import corrected
from tercet.library.corrections.placement import placed
from tercet.library.profiles.profile import Profile, Subject
from tercet.library.records import Entry
from tercet.library.storage.store import Tables
from tercet.runtime.kept_open import count_kept

KEPT_OPEN = 16


@dataclass(eq=False)
class Opened:
    entry: Entry
    profile: Profile
    document: Document
    _engines: dict[int | None, LocalEngine] = field(default_factory=dict)

    def engine(self, report: int | None = None) -> LocalEngine:
        """For the whole file, or for one of its reports."""
        report = report if len(self.document.reports) > 1 else None
        with reasoning:
            if report not in self._engines:
                blocks = tuple(block for block in self.document.blocks if report in (None, block.report))
                self._engines[report] = LocalEngine([self.document.model_copy(update={"blocks": blocks})])
            return self._engines[report]

    @cached_property
    def facts(self) -> Mapping[str, Fact]:
        return FactsById(self.document)

    def beside(self, block_id: str, fact_id: str) -> list[Fact]:
        """Returns a block's facts; of a long list, only those in the row of this one."""
        return self._blocks.around(block_id, [fact_id])

    @cached_property
    def _blocks(self) -> BlockFacts:
        return BlockFacts(self.document)

    def subject_of(self, fact: Fact) -> Subject:
        reports = [(report.title, report.period) for report in self.document.reports]
        return self.profile.subjects[reports.index((fact.origin.report_title, fact.origin.report_period))]

    def cite(self, fact: Fact, language: str = "und") -> Evidence:
        return self.marked(evidence_of(fact, [self.document], language))

    def marked(self, evidence: Evidence) -> Evidence:
        was = self.corrected_from.get(evidence.id)
        correction = {} if was is None else {"reading": "corrected", "corrected_from": was}
        return evidence.model_copy(update={"entry": self.entry.id, **correction})

    def marked_passage(self, passage: Passage) -> Passage:
        return passage.model_copy(update={"entry": self.entry.id})

    @cached_property
    def corrected_from(self) -> dict[str, str]:
        """What was read, by the id of each corrected cell and mark."""
        document = self.document
        # Columns hold no correction: a long table that has one is kept as cells.
        tables = (table for table in document.tables if not isinstance(table.cells, CellColumns))
        cells = {t.cell_id(c): c.corrected_from for t in tables for c in t.cells if c.corrected_from is not None}
        return cells | {
            chart.mark_id(at, mark): mark.corrected_from
            for chart in document.charts
            for at, series in enumerate(chart.series)
            for mark in series.marks
            if mark.corrected_from is not None
        }


class Shelf:
    def __init__(self) -> None:
        self._open: OrderedDict[tuple[int, str], Opened] = OrderedDict()
        self._lock = threading.Lock()

    def open(self, tables: Tables, number: int) -> Opened:
        """Kept by the entry's stamp, so another process's change is seen at once."""
        stamp = number, tables.stamp(number)
        with self._lock:
            if stamp in self._open:
                self._open.move_to_end(stamp)
                return self._open[stamp]
        entry, read = tables.entry(number), tables.document(number)
        document = corrected(read, placed(tables.corrections(number), read))
        profile = tables.profile(number)
        opened = Opened(entry, profile, profile.stated.applied_to(document).model_copy(update={"source": entry.name}))
        with self._lock:
            opened = self._open.setdefault(stamp, opened)
            kept = min(KEPT_OPEN, count_kept([each.document] for each in reversed(self._open.values())))
            while len(self._open) > kept:
                self._open.popitem(last=False)
        return opened

    def close_changed(self, tables: Tables) -> set[str]:
        """Closes the entries that were changed or removed, and returns the digests of the files that are gone."""
        with self._lock:
            closed = [self._open.pop(stamp) for stamp in [*self._open] if not tables.has_stamp(*stamp)]
        digests = filter(None, (opened.document.sha256 for opened in closed))
        return {digest for digest in digests if not tables.with_digest(digest)}
