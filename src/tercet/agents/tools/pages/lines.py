"""Writes each block as lines: a heading, a sentence, a row or a chart's category, under the id that cites it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tercet.document import Block, Chart, Heading, Mark, Paragraph, Picture, Table
from tercet.facts.from_prose import sentence_spans
from tercet.language.words import words_of
from tercet.reasoning.retrieval.terms import terms_of

MAX_LINE = 1500
"""Characters. A longer text goes on in further lines with the same id, so that any result can be cut between lines."""


class Line(NamedTuple):
    id: str
    block: Block
    page: int | None
    text: str
    words: str
    """What the document itself prints there."""

    @property
    def is_head(self) -> bool:
        """Tells whether it names a table or a chart, and so must stand above any of its rows."""
        return self.id == self.block.id and isinstance(self.block, Table | Chart)

    @property
    def is_title(self) -> bool:
        """Tells whether it is a heading, or names a table or a figure."""
        return self.id == self.block.id


def lines_of(block: Block) -> Iterator[Line]:
    for line in _whole_lines(block):
        text = " ".join(line.text.split())
        for start in range(0, len(text), MAX_LINE):
            yield line._replace(text=text[start : start + MAX_LINE], words="" if start else line.words)


def content_terms(text: str) -> set[str]:
    """Returns the search terms of the words that name something, without grammar and bare numbers."""
    return {term for word in words_of(text) for term in terms_of(word.text) if not term[0].isdigit()}


def is_unread(block: Block) -> bool:
    """Tells whether a block is a picture that may hold data, although none could be read from it."""
    return isinstance(block, Picture) and not block.visual_kind


def kind_of(block: Table | Chart | Picture) -> str:
    if isinstance(block, Table):
        return "table"
    return block.visual_kind.lower() or ("chart" if isinstance(block, Chart) else "UNREAD figure")


def _whole_lines(block: Block) -> Iterator[Line]:
    page = block.location.page
    if isinstance(block, Heading):
        yield Line(block.id, block, page, f"{'#' * block.level} {block.text}", block.text)
        return
    if isinstance(block, Paragraph):
        yield from _sentences(block, block.text)
        return
    if isinstance(block, Picture):
        words = f"; words in it: {block.text}" if block.text else ""
        yield Line(block.id, block, page, f"{_named(block)}{words}", f"{block.title} {block.text}")
    else:
        for line in _rows(block) if isinstance(block, Table) else _categories(block):
            page = line.page
            yield line
    yield from (line._replace(page=page) for line in _sentences(block, " ".join(block.notes)))


def _named(block: Table | Chart | Picture) -> str:
    return ": ".join(filter(None, (kind_of(block), block.title)))


def _sentences(block: Block, text: str) -> Iterator[Line]:
    printed = block.lines if isinstance(block, Paragraph) else ()
    starts = [line.offset for line in printed]
    for index, (start, end) in enumerate(sentence_spans(text)):
        place = printed[max(0, bisect_right(starts, start) - 1)].location if printed else block.location
        yield Line(f"{block.id}.s{index}", block, place.page, text[start:end], text[start:end])


def _rows(table: Table) -> Iterator[Line]:
    page, paths = table.location.page, [" / ".join(table.column_path(column)) for column in range(table.width)]
    columns = " ".join(f"c{column}={path};" for column, path in enumerate(paths) if path)
    head = [_named(table), table.unit and f"unit: {table.unit}", columns and f"columns: {columns}"]
    yield Line(table.id, table, page, "; ".join(filter(None, head)), " ; ".join((table.title, table.unit, *paths)))
    for row, cells in list(enumerate(table.grid))[table.header_rows :]:
        own = [cell for column, cell in enumerate(cells) if cell and cell.text and cell.column == column]
        page = next((cell.location.page for cell in own if cell.location and cell.row == row), page)
        shown = [f"c{cell.column}={cell.text}" if cell.column else cell.text for cell in own]
        if own:
            yield Line(f"{table.id}.r{row}", table, page, " ".join(shown), " ; ".join(cell.text for cell in own))


def _categories(chart: Chart) -> Iterator[Line]:
    page, marks = chart.location.page, defaultdict[int, list[tuple[int, Mark]]](list)
    legend = []
    for index, series in enumerate(chart.series):
        look = ", ".join(filter(None, (series.unit, series.colour, series.shape)))
        legend.append(f"s{index}={series.name * (len(chart.series) > 1 or series.name not in chart.title)} ({look});")
        for mark in series.marks:
            marks[mark.category].append((index, mark))
    axes = [text for text in (chart.category_title, *(axis.title for axis in chart.axes)) if text]
    head = [_named(chart), f"axes: {', '.join(axes)}" if axes else "", f"series: {' '.join(legend)}"]
    words = " ; ".join((chart.title, *axes, *(series.name for series in chart.series)))
    yield Line(chart.id, chart, page, "; ".join(filter(None, head)), words)
    for category, own in sorted(marks.items()):
        values = [
            f"s{index}={'≈' * (mark.reading == 'measured')}{mark.quantity.text}"
            + f" ({mark.colour})" * (mark.colour not in ("", chart.series[index].colour))
            for index, mark in own
        ]
        name = chart.categories[category]
        yield Line(f"{chart.id}.c{category}", chart, page, " ".join((name, *values)), name)
