"""Chooses what to show of a document within a number of tokens: the surroundings of hits, or its outline."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tercet.agents.tools.pages.lines import Line, is_unread, kind_of
from tercet.agents.tools.pages.paged import PagedDocument
from tercet.document import Chart, Heading, Paragraph, Picture, Table
from tercet.models.llm.tokens import tokens_in

WHOLE_BLOCK, WHOLE_SHARE = 220, 0.45
"""A block of no more tokens is shown whole. So is one of the best two, if it takes no more than this of the room."""
MAX_BLOCKS = 12
NEW_BLOCK = 25
"""Tokens for the line that names a block's page and section."""
MAX_TITLE = 90
_FACT_END = re.compile(r"(?<=\d)[cn]\d+$")


class Hit(NamedTuple):
    document: PagedDocument
    id: str
    """Of a sentence, cell, mark or block."""

    @property
    def lines(self) -> list[Line]:
        block = self.id.partition(".")[0]
        if isinstance(self.document.blocks.get(block), Chart) and (mark := re.search(r"\.s\d+(c\d+)$", self.id)):
            return self.document.named(f"{block}.{mark[1]}")
        return self.document.named(_FACT_END.sub("", self.id))[:1] or self.document.named(block)[:1]


def excerpt(hits: Iterable[Hit], room: int) -> str:
    """Writes the hits that fit, with the best blocks first. Small blocks are shown whole, and others in part."""
    chosen: dict[tuple[PagedDocument, str], dict[int, Line]] = {}
    left = room
    for document, line in ((hit.document, line) for hit in hits for line in hit.lines):
        key, choices = (document, line.block.id), [_with_headers(line, document)]
        if key not in chosen:
            if len(chosen) == MAX_BLOCKS:
                continue
            whole, most = document.named(line.block.id), max(WHOLE_BLOCK, WHOLE_SHARE * room * (len(chosen) < 2))
            choices[:0] = [whole] if len(whole) < most and _size(whole) <= most else []
        for lines in choices:
            new = {id(each): each for each in lines if id(each) not in chosen.get(key, {})}
            if (cost := _size(new.values()) + NEW_BLOCK * (key not in chosen)) <= left:
                chosen[key], left = chosen.get(key, {}) | new, left - cost
                break
    return "\n".join(text for document in dict.fromkeys(own for own, _ in chosen) for text in _shown(document, chosen))


def _with_headers(line: Line, document: PagedDocument) -> list[Line]:
    """A row needs its table's head, and the row that it stands under."""
    block, lines = line.block, [head for head in document.named(line.block.id)[:1] if head.is_head]
    row = line.id.removeprefix(f"{block.id}.r")
    if isinstance(block, Table) and row.isdecimal() and int(row) in block.row_parents:
        lines += document.named(f"{block.id}.r{block.row_parents[int(row)]}")[:1]
    return [*lines, line]


def _shown(document: PagedDocument, chosen: dict[tuple[PagedDocument, str], dict[int, Line]]) -> Iterator[str]:
    """The pages come in the order of their best hits, and each page's lines in reading order."""
    pages: dict[int | None, list[Line]] = {}
    for (own, _), lines in chosen.items():
        for line in lines.values() if own is document else ():
            if not line.is_head or len(lines) == 1:
                pages.setdefault(line.page, []).append(line)
    yield from [document.label] if document.tag else []
    lines_shown = [line for lines in pages.values() for line in document.in_order(lines)]
    for line, text, after in zip(
        lines_shown, document.written(lines_shown, True), [*lines_shown[1:], None], strict=True
    ):
        hidden = len(document.named(line.block.id)) - len(chosen[document, line.block.id])
        is_cut = hidden and not isinstance(line.block, Paragraph) and not (after and after.block is line.block)
        yield f"{text}\n({hidden} more lines in {document.prefix}{line.block.id})" if is_cut else text


def _size(lines: Iterable[Line]) -> int:
    return sum(tokens_in(f"[{line.id}] {line.text}\n") for line in lines)


def outline_of(document: PagedDocument, pages: Sequence[int], room: int) -> list[str]:
    """Lists each page's headings, tables and figures. To fit, titles are cut, and minor entries left out."""
    levels = sorted({block.level for block in document.document.blocks if isinstance(block, Heading)}, reverse=True)
    for level, length in [(6, MAX_TITLE), *((level, MAX_TITLE // 2) for level in levels[:-1] or levels)]:
        entries = [f"page{page}: {items}" for page in pages if (items := _contents(document, page, level, length))]
        if tokens_in(*entries) <= room:
            break
    return entries


def _contents(document: PagedDocument, page: int, level: int, length: int) -> str:
    items = []
    for block in (line.block for line in document.on_page(page) if line is document.named(line.block.id)[0]):
        if isinstance(block, Heading) and block.level <= level:
            items.append(f"{'#' * block.level} {block.text[:length]}")
        elif isinstance(block, Table | Chart) or (
            isinstance(block, Picture) and (block.title or is_unread(block) or length == MAX_TITLE)
        ):
            kind = "" if isinstance(block, Table) else kind_of(block)
            items.append(f"[{document.prefix}{block.id}] {kind} {block.title[:length]}")
    return " ".join("; ".join(item.strip() for item in items).split())


def fitted(texts: Iterable[str], count: int, room: int, offset: int) -> str:
    """Joins as many texts as fit the room, and says how to get the rest. They start at `offset` of all `count`."""
    kept = []
    for text in texts:
        if (room := room - tokens_in(text) - 1) < 0:
            break
        kept.append(text)
    end = offset + len(kept)
    return "\n".join((*kept, *[f"({count - end} more lines; ask again with offset={end})"] * (end < count)))
