"""A document's lines, by page and by id."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from tercet.agents.tools.pages.lines import Line, content_terms, lines_of
from tercet.agents.tools.pages.pictures import Pictures
from tercet.document import Block, Chart, Document, Heading, Picture, Table
from tercet.facts.from_document import BlockFacts
from tercet.language.lexicon import in_language
from tercet.language.text import fold

PART_LENGTH = 3000
"""Characters. A file without pages is cut into parts of about this length, which stand for pages."""
MAX_SECTION = 80


class PagedDocument:
    def __init__(self, document: Document, tag: str, original: Callable[[], bytes | None]) -> None:
        """`tag` is `d2` among several documents, and otherwise empty. `original` gives the file, if it is at hand."""
        self.document, self.tag, self.prefix = document, tag, f"{tag}." if tag else ""
        self.facts, self.pictures = BlockFacts(document), Pictures(document, original)
        self.has_pages = any(block.location.page for block in document.blocks)

    @cached_property
    def lines(self) -> list[Line]:
        """In reading order. Each has a page."""
        lines, page, length = [], 1, 0
        for line in (line for block in self.document.blocks for line in lines_of(block)):
            if self.has_pages:
                page = line.page or page
            elif length > PART_LENGTH:
                page, length = page + 1, 0
            length += len(line.text)
            lines.append(line._replace(page=page))
        return lines

    @cached_property
    def page_count(self) -> int:
        return max(len(self.pictures.page_sizes), *self._by_page, 1)

    @cached_property
    def blocks(self) -> dict[str, Block]:
        return {block.id: block for block in self.document.blocks}

    @cached_property
    def folded_words(self) -> list[str]:
        """What each line prints, as phrases are compared with it."""
        return [" ".join(fold(line.words).split()) for line in self.lines]

    @cached_property
    def title_terms(self) -> list[tuple[Line, set[str]]]:
        """Each heading, table and figure, with the terms of its title."""
        with in_language(self.document.language):
            return [
                (
                    line,
                    content_terms(line.block.title if isinstance(line.block, Table | Chart | Picture) else line.words),
                )
                for line in self.lines
                if line.is_title
            ]

    @property
    def label(self) -> str:
        """Names the document in one line. Only among several is its file named, and never its folder."""
        file = re.split(r"[/\\]", self.document.source.partition("?")[0])[-1] if self.tag else ""
        about = "; ".join(filter(None, (file, self.document.title, file and self.document.reports[0].about)))
        pages = f"{self.page_count} pages" if self.has_pages else f"no pages of its own, cut into {self.page_count}"
        return " ".join(f"Document {self.tag}: {about} ({pages})".replace(" :", ":", 1).split())

    def pages_with(self, phrase: str) -> list[int]:
        """Returns the pages whose text layer has these words. It may have what the reading lost, but also what is
        hidden, so its text is never given out.
        """
        pattern = re.compile(rf"(?<![\d.,]){re.escape(' '.join(phrase.casefold().split()))}(?![.,]?\d)")
        return [page for page, text in enumerate(self.pictures.page_texts, 1) if pattern.search(text)]

    def on_page(self, page: int) -> list[Line]:
        return self._by_page.get(page, [])

    def after(self, line: Line) -> list[Line]:
        """Returns the next line, if there is one."""
        position = self._positions[id(line)] + 1
        return self.lines[position : position + 1]

    def named(self, name: str) -> list[Line]:
        """Returns the lines of the block, sentence, row or category with this id."""
        return self._by_id.get(name, [])

    def written(self, lines: Iterable[Line], with_sections: bool = False) -> Iterator[str]:
        """Writes each line with its id, after its page and its table's or chart's head wherever those change."""
        last: Line | None = None
        for line in lines:
            is_new_block = last is None or last.block is not line.block
            before = []
            section = self._sections[line.block.id] if with_sections else ""
            if last is None or last.page != line.page or (section and section != self._sections[last.block.id]):
                before.append(f"--- {self.prefix}page{line.page}{f' › {section}' * bool(section)} ---")
            if is_new_block and not line.is_head:
                before += [self._with_id(head) for head in self.named(line.block.id)[:1] if head.is_head]
            yield "\n".join((*before, self._with_id(line)))
            last = line

    def in_order(self, lines: Iterable[Line]) -> Sequence[Line]:
        return sorted(lines, key=lambda line: self._positions[id(line)])

    def _with_id(self, line: Line) -> str:
        return f"[{self.prefix}{line.id}] {line.text}"

    @cached_property
    def _positions(self) -> dict[int, int]:
        return {id(line): position for position, line in enumerate(self.lines)}

    @cached_property
    def _by_page(self) -> dict[int, list[Line]]:
        pages = defaultdict(list)
        for line in self.lines:
            pages[line.page or 1].append(line)
        return dict(pages)

    @cached_property
    def _by_id(self) -> dict[str, list[Line]]:
        named = defaultdict(list)
        for line in self.lines:
            for name in {line.id, line.block.id}:
                named[name].append(line)
        return dict(named)

    @cached_property
    def _sections(self) -> dict[str, str]:
        """The heading that each block stands under."""
        sections, heading = {}, ""
        for block in self.document.blocks:
            sections[block.id] = "" if isinstance(block, Heading) else heading
            heading = " ".join(block.text.split())[:MAX_SECTION] if isinstance(block, Heading) else heading
        return sections
