"""Drafts to a `Document`: the steps that all formats share, in order."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from tercet.document import Block, Chart, Document, Heading, Image, Paragraph, Picture, Table
from tercet.errors import ReadError
from tercet.language.lexicon import USUAL, detect_language, in_force, in_language
from tercet.language.numbers import clear_decimal_marks, infer_decimal_mark
from tercet.readers.drafts import Contents, Draft, FigureDraft, TableDraft, TextDraft, VisualDraft
from tercet.readers.figures import ReadFigure, finish_figure, read_figure
from tercet.readers.identity.reports import split_reports
from tercet.readers.identity.titles import mark_titles
from tercet.readers.structure.captions import attach_captions
from tercet.readers.structure.headings import mark_headings
from tercet.readers.structure.long_lists import build_list
from tercet.readers.structure.table_warnings import doubts
from tercet.readers.structure.tables import build_table, trim
from tercet.workers import shared

LANGUAGE_SAMPLE = 5000


def assemble(contents: Contents, source: str, format_name: str) -> Document:
    drafts = [trim(draft) if isinstance(draft, TableDraft) else draft for draft in _with_figures_read(contents.drafts)]
    words = islice((text for draft in drafts for text in _words(draft)), LANGUAGE_SAMPLE)
    language = detect_language(" ".join(words)[:LANGUAGE_SAMPLE])
    with in_language(language):
        return compacted(_document(drafts, contents, source, format_name)).model_copy(update={"language": language})


def compacted(document: Document) -> Document:
    """Returns the document with its long tables kept in columns."""
    blocks = (block.compacted() if isinstance(block, Table) else block for block in document.blocks)
    return document.model_copy(update={"blocks": tuple(blocks)})


def _document(drafts: list[Draft], contents: Contents, source: str, format_name: str) -> Document:
    drafts = [draft for draft in drafts if not isinstance(draft, TableDraft) or draft.cells]
    drafts = mark_titles(drafts, contents.metadata) if contents.is_laid_out else mark_headings(attach_captions(drafts))
    if not drafts:
        raise ReadError(
            "; ".join(contents.warnings) or "no text, table or figure was found in it; check that it is the right file"
        )
    texts = [text for draft in drafts for text in _texts(draft)]
    decimal_mark = infer_decimal_mark(texts)
    blocks, images = _blocks(drafts, decimal_mark)
    reports = split_reports(blocks, contents)
    return Document(
        source=source,
        format=format_name,
        decimal_mark=decimal_mark,
        reports=tuple(report for report, _ in reports),
        warnings=(
            *contents.warnings,
            *_figure_warnings(drafts, blocks),
            *doubts(blocks, contents, texts, decimal_mark),
        ),
        blocks=tuple(block.model_copy(update={"report": at}) for at, (_, own) in enumerate(reports) for block in own),
        images=images,
    )


def _with_figures_read(drafts: Sequence[Draft]) -> list[Draft]:
    figures = [draft for draft in drafts if isinstance(draft, FigureDraft)]
    panels = shared("Reading figures", read_figure, figures)
    read: dict[int, Sequence[Draft]] = dict(zip(map(id, figures), panels, strict=True))
    return [done for draft in drafts for done in read.get(id(draft), [draft])]


def _texts(draft: Draft) -> Iterator[str]:
    yield draft.text if isinstance(draft, TextDraft) else draft.caption
    if isinstance(draft, TableDraft):
        yield from draft.unparsed_texts()


def _words(draft: Draft) -> Iterator[str]:
    yield from (text for text in _texts(draft) if any(map(str.isalpha, text)))
    if isinstance(draft, ReadFigure) and isinstance(chart := draft.content, Chart):
        yield from (chart.caption, *(each.name for each in chart.series), *(axis.title for axis in chart.axes))
        yield from (chart.category_title, *chart.categories)


def _blocks(drafts: Sequence[Draft], decimal_mark: str) -> tuple[list[Block], dict[str, Image]]:
    """An image counts as `img` whatever it shows, so its id stays the same when it is read better."""
    counts: Counter[str] = Counter()
    blocks, images = [], {}
    block: Block
    for draft in drafts:
        if isinstance(draft, ReadFigure):
            kind, block = "img", finish_figure(draft)
        elif isinstance(draft, TableDraft):
            build = build_list if draft.whole else build_table
            kind, block = "img" if draft.image else "table", build(draft, _own_mark(draft, decimal_mark))
        elif isinstance(draft, TextDraft) and draft.level:
            kind, block = "h", Heading(text=draft.text, level=draft.level, location=draft.location)
        else:
            assert isinstance(draft, TextDraft)
            kind, block = "p", Paragraph(text=draft.text, lines=draft.lines, location=draft.location)
        panel = draft.panel if isinstance(draft, VisualDraft) else 0
        counts[kind] += not panel
        blocks.append(block.model_copy(update={"id": f"{kind}{counts[kind]}" + (f"-{panel + 1}" if panel else "")}))
        if isinstance(draft, VisualDraft) and draft.image and not panel:
            images[blocks[-1].id] = draft.image
    return blocks, images


def _own_mark(table: TableDraft, decimal_mark: str) -> str:
    """A table that was pasted in, or translated, may keep another convention than the text around it."""
    figures = [text for text in table.unparsed_texts() if not any(map(str.isalpha, text))]
    if in_force()[0].code not in USUAL:
        return infer_decimal_mark(figures, decimal_mark)
    # In English one 1,2 is a pair of references sooner than a number.
    commas, dots = clear_decimal_marks(figures)
    return "," if commas > 1 and not dots else "." if dots and not commas else decimal_mark


def _figure_warnings(drafts: Sequence[Draft], blocks: Sequence[Block]) -> Iterator[str]:
    for draft, block in zip(drafts, blocks, strict=True):
        if isinstance(draft, FigureDraft) and isinstance(block, Picture) and not block.visual_kind:
            outcome = "could not be read" if draft.problem else "gave no data"
            yield f"{block.id} ({draft.name}) {outcome}: {block.reason}"
