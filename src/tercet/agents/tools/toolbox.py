"""The six tools. A model reads their docstrings and the descriptions of their arguments, so those are kept short."""

import re
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from tercet.agents.local import checked, reasoning
from tercet.agents.tools.calculation.citations import Citations
from tercet.agents.tools.calculation.to_program import Calculation, calculated
from tercet.agents.tools.corpus import Corpus
from tercet.agents.tools.pages.excerpts import Hit, excerpt, fitted, outline_of
from tercet.agents.tools.pages.keywords import PAGES_NAMED, keyword_hits, where_printed
from tercet.agents.tools.pages.paged import PagedDocument
from tercet.agents.tools.pages.pictures import WHOLE
from tercet.document import Box, Chart, Table
from tercet.errors import UsageError
from tercet.language.lexicon import in_language
from tercet.models.llm import Image

SEARCH_ROOM, OUTLINE_ROOM, READING_ROOM = 1500, 3000, 6000
"""The most tokens in one result."""
MIN_REGION = 0.02
LEADING_HITS = 2
_PAGES = re.compile(r"(?:page ?)?([0-9]{1,6})(?: *[-–] *(?:page ?)?([0-9]{1,6}))?")


def _as_text(given: Any) -> Any:
    return ",".join(map(str, given)) if isinstance(given, list) else str(given) if isinstance(given, int) else given


Name = Annotated[str, Field(description="Such as d2")]
Pages = Annotated[str, BeforeValidator(_as_text), Field(description="Such as 3 or 7-9,12; the file's first is 1")]
Offset = Annotated[int, Field(ge=0)]
Region = Annotated[Sequence[float], Field(description="To enlarge: left, top, right, bottom, each from 0 to 1")]


class Toolbox:
    """The tools for one conversation, and a record of what they have shown. They raise `UsageError` for a bad call."""

    def __init__(self, corpus: Corpus, question: str = "", language: str = "und") -> None:
        self.corpus, self._question, self._language = corpus, question, language
        self.room = READING_ROOM
        """The tokens that the next result may take. The caller lowers it as its context fills."""
        self.citations = Citations(corpus, question)
        self.searches: dict[str, list[Hit]] = {}
        """The hits of each query."""
        self.calculations: list[Calculation] = []

    @property
    def tools(self) -> list[Callable[..., str | tuple[str, Image]]]:
        return [self.outline, self.search, self.read_pages, self.view, self.get_data, self.calculate]

    def outline(self, pages: Pages = "", document: Name = "", offset: Offset = 0) -> str:
        """List the headings, tables and figures by page. Among several documents, with none named, list those."""
        room = min(self.room, OUTLINE_ROOM)
        with reasoning:
            if not document and len(self.corpus) > 1:
                return fitted(self.corpus.listing(offset), len(self.corpus), room, offset)
            own = self.corpus.open(document)
            entries = outline_of(own, _page_numbers(pages or f"1-{own.page_count}", own), room)
            return f"{own.label}\n{fitted(entries[offset:], len(entries), room, offset)}".strip()

    def search(self, query: str, document: Name = "") -> str:
        """Find passages and headings by words and meaning. Use a few words, as the document would print them."""
        with reasoning:
            within = self.corpus.open(document) if document else None
            hits = self.corpus.search(query := checked(query.strip('"“” ')), within)
            searched = [within] if within else list(dict.fromkeys(hit.document for hit in hits)) or self.corpus.opened
            with in_language(*(own.document.language for own in searched), self._language):
                literal = [hit for own in searched for hit in keyword_hits(query, own)]
                self.searches[query] = hits = [*hits[:LEADING_HITS], *literal, *hits[LEADING_HITS:]]
                found = excerpt(hits, min(self.room, SEARCH_ROOM)) or "Nothing was found."
                return "\n".join((found, *where_printed(query, searched)))

    def read_pages(self, pages: Pages, document: Name = "", offset: Offset = 0) -> str:
        """Read whole pages as text, with their tables and charts."""
        with reasoning:
            own = self.corpus.open(document)
            numbers = _page_numbers(pages, own)
            lines = [line for number in numbers for line in own.on_page(number)]
            text = fitted(own.written(lines[offset:]), len(lines), self.room, offset)
            blank = [str(number) for number in numbers if not own.on_page(number)][:PAGES_NAMED]
            return f"{text}\nNothing was read from page {', '.join(blank)}.".strip() if blank else text

    def view(self, page: int = 0, figure: str = "", region: Region = (), document: Name = "") -> tuple[str, Image]:
        """See a page, or a figure or table such as img3, as an image: for unread figures, layout and odd readings."""
        part = _box_of(region)
        with reasoning:
            own, name = self.citations.split(figure.strip() or f"page{page}", document)
            if name in own.blocks:
                image, shown = own.pictures.of_block(own.blocks[name], part), own.named(name)[0].page
            elif re.fullmatch(r"page[1-9][0-9]*", name):
                (shown,) = _page_numbers(name, own)
                image = own.pictures.of_page(shown, part)
            else:
                raise UsageError("give a page, or the id of a figure or table; `outline` lists them")
        self.citations.viewed.add((own, name))
        return f"{own.prefix}{name}{f', on page {shown}' * (name in own.blocks)}{', in part' * bool(region)}", image

    def get_data(self, block: str, document: Name = "", offset: Offset = 0) -> str:
        """Get all rows of a table or chart, such as table4."""
        with reasoning:
            own, name = self.citations.split(block.strip(), document)
            if not isinstance(own.blocks.get(name), Table | Chart):
                raise UsageError(f"there is no table or chart “{block}” with data; `outline` lists them")
            lines = own.named(name)[1:] or own.named(name)
            return fitted(own.written(lines[offset:], with_sections=True), len(lines), self.room, offset)

    def calculate(self, program: str, document: Name = "") -> str:
        """Run a program over ids, and get its result."""
        with reasoning, in_language(*(own.document.language for own in self.corpus.opened), self._language):
            self.citations.document = document
            done = calculated(program, self.citations, self._language)
            self.calculations.append(done)
            return "\n".join((f"{done.program.explain()} = {done.said}", *done.notes))


def _page_numbers(pages: str, document: PagedDocument) -> list[int]:
    spans = [_PAGES.fullmatch(part.strip().removeprefix(document.prefix)) for part in pages.split(",")]
    bounds = [(int(span[1]), int(span[2] or span[1])) for span in spans if span]
    if len(bounds) < len(spans) or not all(1 <= first <= min(last, document.page_count) for first, last in bounds):
        raise UsageError(f"the pages are 1 to {document.page_count}; name them as 3 or 7-9,12")
    return list(dict.fromkeys(n for first, last in bounds for n in range(first, min(last, document.page_count) + 1)))


def _box_of(region: Sequence[float]) -> Box:
    box = Box(*region) if len(region) == 4 else None
    if region and not (box and all(0 <= side <= 1 for side in box) and min(box.width, box.height) >= MIN_REGION):
        raise UsageError("a region is left, top, right and bottom, each from 0 to 1, such as [0, 0.5, 0.5, 1]")
    return box or WHOLE
