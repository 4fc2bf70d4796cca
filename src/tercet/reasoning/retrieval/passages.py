"""Cuts a document into passages: sentences, table rows and chart series, each with its headings, caption and period."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tercet.document import Block, Chart, Document, Heading, Location, Paragraph, Picture, Table
from tercet.facts.fact import Modality
from tercet.facts.from_prose import sentence_spans
from tercet.language.layout import is_missing

MAX_SENTENCE, MAX_VALUES = 420, 300
MAX_HEADING, MAX_CAPTION, MAX_LEAD, MAX_LABEL = 70, 150, 80, 110
"""Bytes, so that they mean about the same in every script. A longer sentence or row makes several passages."""
_CLAUSE_END = re.compile(r"[;；]|[,，、](?!\d)")


class Slot(NamedTuple):
    """Where a cell or a mark stands in a passage's text."""

    id: str
    start: int
    end: int


@dataclass(frozen=True, slots=True, eq=False)
class Passage:
    id: str
    """That of its sentence, or of its first cell or mark."""
    document: Document
    block: Block
    modality: Modality
    context: str
    """What the text is about: the report's period, the section, and the caption or how earlier sentences open."""
    text: str
    start: int = 0
    """For prose: where the text begins in its paragraph."""
    slots: tuple[Slot, ...] = ()
    place: Location | None = None

    @property
    def location(self) -> Location:
        if isinstance(self.block, Paragraph):
            return self.block.locate(self.start, self.start + len(self.text))
        return self.place or self.block.location

    @property
    def labels(self) -> str:
        """The text without the numbers of its cells or marks, which nobody searches for."""
        ends = (0, *(slot.end for slot in self.slots))
        starts = (
            *(slot.start if _is_number(self.text[slot.start : slot.end]) else slot.end for slot in self.slots),
            None,
        )
        return "".join(self.text[end:start] for end, start in zip(ends, starts, strict=True))


def passages_of(document: Document) -> Iterator[Passage]:
    headings: list[Heading] = []
    lead_in = ""
    for block in document.blocks:
        if isinstance(block, Heading):
            headings, lead_in = [*(outer for outer in headings if outer.level < block.level), block], ""
            continue
        period = document.reports[block.report].period
        sections = [_clipped(heading.text, MAX_HEADING) for heading in headings[-2:]]
        dated = [str(period)] if period else []
        if isinstance(block, Paragraph):
            passages = list(_sentences(document, block, block.text, [*dated, *sections[-1:]]))
            lead_in = passages[-1].text if passages else ""
            yield from passages
            continue
        title = _clipped(block.title or lead_in, MAX_CAPTION)
        context = [*dated, *(text for text in sections[-1 if block.title else -2 :] if text not in title), title]
        if isinstance(block, Table):
            yield from _rows(document, block, _joined([*context, block.unit * (block.unit not in title)]))
        elif isinstance(block, Chart):
            yield from _series(document, block, _joined(context))
        elif isinstance(block, Picture) and not block.visual_kind:
            yield Passage(block.id, document, block, "chart", _joined(context), _clipped(block.text, MAX_VALUES))
        yield from _sentences(document, block, " ".join(block.notes), [*dated, _clipped(title, MAX_HEADING)])


def _joined(parts: Sequence[str]) -> str:
    return " › ".join(filter(None, parts))


def _clipped(text: str, size: int) -> str:
    return text if len(text) * 3 <= size else text.encode()[:size].decode(errors="ignore")


def _is_number(text: str) -> bool:
    return sum(map(str.isalpha, text)) < 2


def _sentences(document: Document, block: Block, text: str, context: list[str]) -> Iterator[Passage]:
    leads: list[str] = []
    for index, (start, end) in enumerate(sentence_spans(text)):
        lead = _clipped(text[start:end], MAX_LEAD)
        for first, last in _parts(text, start, end):
            # "It", "of which" and "that year" point back to the paragraph's opening or to the sentence before.
            before = dict.fromkeys([*leads[:1], *(leads[-1:] if first == start else [lead])])
            own = _joined([*context, *before])
            yield Passage(f"{block.id}.s{index}", document, block, "text", own, text[first:last], first)
        leads.append(lead)


def _parts(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A long sentence in about equal parts, cut between clauses where it has any."""
    count = -(-len(text[start:end].encode()) // MAX_SENTENCE)
    for left in range(count, 1, -1):
        aim = start + (end - start) // left
        slack = (aim - start) // 3
        cuts = [
            (abs(found.end() - aim) / (1 + 3 * (found[0] in ";；")), found.end())
            for found in _CLAUSE_END.finditer(text, aim - slack, aim + slack)
        ]
        cut = min(cuts)[1] if cuts else max(text.rfind(" ", aim - slack, aim), 0) or aim
        yield start, cut
        start = cut
    yield start, end


def _rows(document: Document, table: Table, context: str) -> Iterator[Passage]:
    paths = [tuple(_clipped(text, MAX_LABEL) for text in table.column_path(at)) for at in range(table.width)]
    corner = " ".join(dict.fromkeys(text for path in paths[: table.header_columns] for text in path))
    context = _joined([context, _clipped(corner, MAX_HEADING) * (corner not in context)])
    for row in table.body_rows:
        cells = {cell.column: cell for cell in table.grid[row][table.header_columns :] if cell}.values()
        cells = [cell for cell in cells if cell.column >= table.header_columns and not is_missing(cell.text)]  # type: ignore[assignment]
        values = [(table.cell_id(cell), paths[cell.column], _clipped(cell.text, MAX_VALUES)) for cell in cells]
        name = " / ".join(_clipped(text, MAX_LABEL) for text in table.row_path(row)[-3:])
        label = table.grid[row][0]
        if not values and label and row not in table.row_parents.values():
            values = [(table.cell_id(label), (), _clipped(label.text, MAX_VALUES))]
            name = ""
        place = next((cell.location for cell in table.grid[row] if cell), None)
        for text, slots in _listed(name, values):
            yield Passage(slots[0].id, document, table, "table", context, text, 0, slots, place)


def _series(document: Document, chart: Chart, context: str) -> Iterator[Passage]:
    for index, series in enumerate(chart.series):
        values = [(chart.mark_id(index, m), (chart.categories[m.category],), m.quantity.text) for m in series.marks]
        name = f"{series.name} ({series.unit})" if series.unit and series.unit not in series.name else series.name
        for text, slots in _listed(_clipped(name.strip(), MAX_LABEL), values):
            yield Passage(slots[0].id, document, chart, "chart", context, text, 0, slots)


def _listed(name: str, values: Sequence[tuple[str, tuple[str, ...], str]]) -> Iterator[tuple[str, tuple[Slot, ...]]]:
    """Writes values as `name | header: value; …`. A header that spans several is written before the first only."""
    opening = f"{name} | " if name else ""
    text, slots, last = opening, list[Slot](), tuple[str, ...]()
    for value_id, path, value in values:
        if len(slots) > 1 and len(text.encode()) > len(opening.encode()) + MAX_VALUES:
            yield text, tuple(slots)
            text, slots, last = opening, [], ()
        shared = next((at for at, pair in enumerate(zip(last, path[:-1], strict=False)) if pair[0] != pair[1]), None)
        own = path[min(len(last), len(path) - 1) if shared is None else shared :]
        text += "; " * bool(slots) + (f"{' / '.join(own)}: " if own else "")
        slots.append(Slot(value_id, len(text), len(text) + len(value)))
        text, last = text + value, path
    if slots:
        yield text, tuple(slots)
