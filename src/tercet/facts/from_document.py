"""Turns a whole document into facts, block by block."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from tercet.document import Chart, Document, Heading, Paragraph, Picture, Table
from tercet.facts.excerpts import long_records, with_rows
from tercet.facts.fact import Fact, Label, Modality, Origin, Tie
from tercet.facts.from_chart import chart_facts
from tercet.facts.from_prose import prose_facts, sentence_spans
from tercet.facts.from_table import table_facts
from tercet.facts.headers import FOOTNOTE_MARK
from tercet.facts.record_tables import Records
from tercet.language.layout import is_note, is_notes_heading
from tercet.language.lexicon import in_language

MAX_NOTES_HEADING = 40
"""Characters."""
_CELL_ID = re.compile(r"([\w-]+)\.r(\d{1,9})c\d+")


class _Setting(NamedTuple):
    """What stands around a block."""

    block: Paragraph | Table | Chart | Picture
    headings: tuple[Heading, ...]
    before: str
    """The text before it, whose last sentence tends to say what a table without a caption shows."""
    is_under_notes: bool


def facts_of(document: Document) -> list[Fact]:
    facts = BlockFacts(document)
    return [fact for block in facts.settings for fact in facts.of(block)]


class BlockFacts:
    """Makes the facts of a document's blocks, each when it is first asked for."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._made: dict[str, list[Fact]] = {}
        self._lists: dict[str, Records | None] = {}

    def of(self, block_id: str) -> list[Fact]:
        if block_id not in self._made:
            with in_language(self._document.language):
                self._made[block_id] = list(self._facts(self.settings[block_id]))
        return self._made[block_id]

    def of_rows(self, block_id: str, rows: Iterable[int]) -> list[Fact]:
        """As `of`, but of a long list it makes only the facts of these rows, which must be in order."""
        setting = self.settings[block_id]
        if block_id not in self._lists:
            self._lists[block_id] = long_records(setting.block) if isinstance(setting.block, Table) else None
        if (records := self._lists[block_id]) is None:
            return self.of(block_id)
        height = records.table.height
        excerpt = with_rows(records, takewhile(lambda row: row < height, (row for row in rows if row)))
        with in_language(self._document.language):
            return list(self._facts(setting._replace(block=excerpt)))

    def around(self, block_id: str, fact_ids: Iterable[str]) -> list[Fact]:
        """As `of`, but of a long list it makes only the facts of the rows that these stand in."""
        cells = (_CELL_ID.fullmatch(own) for own in fact_ids)
        return self.of_rows(block_id, sorted({int(cell[2]) for cell in cells if cell and cell[1] == block_id}))

    @cached_property
    def settings(self) -> dict[str, _Setting]:
        """By block id, in reading order. Headings have none."""
        settings, headings, before, under_notes = {}, tuple[Heading, ...](), "", None
        with in_language(self._document.language):
            for block in self._document.blocks:
                if (
                    isinstance(block, Heading | Paragraph)
                    and len(block.text) < MAX_NOTES_HEADING
                    and is_notes_heading(block.text)
                ):
                    under_notes = block.report
                elif isinstance(block, Heading):
                    under_notes = None
                if isinstance(block, Heading):
                    headings = (*(outer for outer in headings if outer.level < block.level), block)
                else:
                    settings[block.id] = _Setting(block, headings, before, under_notes == block.report)
                    before = block.text if isinstance(block, Paragraph) else " ".join(block.notes)
        return settings

    @cached_property
    def _footnotes(self) -> list[dict[str, str]]:
        return _footnotes(self._document)

    def _facts(self, setting: _Setting) -> Iterator[Fact]:
        document, block = self._document, setting.block
        report = document.reports[block.report]
        sections = [heading.text for heading in setting.headings if heading.text != report.title]
        context = tuple(Label(text, Tie.SECTION) for text in (report.title, *reversed(sections)))
        modality: Modality = "table" if isinstance(block, Table) else "chart" if isinstance(block, Chart) else "text"
        title, notes = (" › ".join(sections), ()) if isinstance(block, Paragraph) else (block.title, block.notes)
        origin = Origin(
            document.source, block.id, modality, title, report.title, report.period, notes, document.language
        )
        if isinstance(block, Table):
            last = [setting.before[start:end] for start, end in sentence_spans(setting.before)][-1:]
            yield from table_facts(
                block, origin, (*context, Label("" if block.caption else "".join(last), Tie.SECTION))
            )
        elif isinstance(block, Chart):
            yield from chart_facts(block, origin, context)
        prose = (
            block
            if isinstance(block, Paragraph)
            else Paragraph(id=block.id, text=" ".join(notes), location=block.location)
        )
        as_text = replace(origin, modality="text", notes=())
        noting = setting.is_under_notes or is_note(prose.text) or bool(FOOTNOTE_MARK.match(prose.text))
        for fact in prose_facts(prose, as_text, context, document.decimal_mark, self._footnotes[block.report]):
            yield replace(fact, is_note=True) if fact.is_passage and (noting or prose is not block) else fact


class FactsById(Mapping[str, Fact]):
    """A document's facts. Looking one up makes only those of its block."""

    def __init__(self, document: Document) -> None:
        self._facts = BlockFacts(document)

    def __getitem__(self, fact_id: str) -> Fact:
        near = self._facts.around(fact_id.partition(".")[0], [fact_id])
        return {fact.id: fact for fact in near}[fact_id]

    def __iter__(self) -> Iterator[str]:
        return iter({fact.id: None for block in self._facts.settings for fact in self._facts.of(block)})

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _footnotes(document: Document) -> list[dict[str, str]]:
    """For each report, the paragraphs that open with a mark such as [3], by its number."""
    notes: list[dict[str, str]] = [{} for _ in document.reports]
    for block in document.blocks:
        if isinstance(block, Paragraph) and (mark := FOOTNOTE_MARK.match(block.text)):
            notes[block.report][mark[1]] = block.text
    return notes
