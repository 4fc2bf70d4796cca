"""A document to its facts."""

from collections.abc import Iterator

from tercet.document import Chart, Document, Heading, Paragraph, Picture, Table
from tercet.reasoning.facts import SECTION, Fact, Label, Modality, Origin
from tercet.reasoning.headers import FOOTNOTE_MARK
from tercet.reasoning.prose_facts import prose_facts
from tercet.reasoning.visual_facts import chart_facts, table_facts


def facts_of(document: Document) -> Iterator[Fact]:
    headings: list[Heading] = []
    footnotes = _footnotes(document)
    for block in document.blocks:
        if isinstance(block, Heading):
            headings = [*(outer for outer in headings if outer.level < block.level), block]
            continue
        report = document.reports[block.report]
        sections = [heading.text for heading in headings if heading.text != report.title]
        context = (Label(report.title, SECTION), *(Label(text, SECTION) for text in sections))
        modality: Modality = "table" if isinstance(block, Table) else "chart" if isinstance(block, Chart) else "text"
        title, notes = (" › ".join(sections), ()) if isinstance(block, Paragraph) else (block.title, block.notes)
        origin = Origin(document.source, block.id, modality, title, report.title, report.period, notes)
        if isinstance(block, Table):
            yield from table_facts(block, origin, context)
        elif isinstance(block, Chart):
            yield from chart_facts(block, origin, context)
        prose = (
            block
            if isinstance(block, Paragraph)
            else Paragraph(id=block.id, text=" ".join(notes), location=block.location)
        )
        if not isinstance(block, Picture) or notes:
            as_text = Origin(document.source, block.id, "text", title, report.title, report.period)
            yield from prose_facts(prose, as_text, context, document.decimal_mark, footnotes[block.report])


def _footnotes(document: Document) -> list[dict[str, str]]:
    """For each report, the paragraphs that open with a mark such as [3], by its number."""
    notes: list[dict[str, str]] = [{} for _ in document.reports]
    for block in document.blocks:
        if isinstance(block, Paragraph) and (mark := FOOTNOTE_MARK.match(block.text)):
            notes[block.report][mark[1]] = block.text
    return notes
