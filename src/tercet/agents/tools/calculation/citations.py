"""Finds what a model cites: a fact by its id, or a value within a sentence, row, block or page."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from rapidfuzz import fuzz

from tercet.agents.tools.calculation.figures import bears_out, quantities_in, scales_in
from tercet.agents.tools.corpus import Corpus
from tercet.agents.tools.pages.excerpts import Hit
from tercet.agents.tools.pages.lines import Line
from tercet.agents.tools.pages.paged import PagedDocument
from tercet.document import Block, Chart, Heading, Location, Paragraph, Picture, Quantity, Table
from tercet.errors import UsageError
from tercet.facts.fact import Fact, Modality, Origin
from tercet.language.lexicon import phrase_pattern
from tercet.language.text import fold
from tercet.programs.results import Number

SEEN_ONLY, AMONG_WORDS = 0.7, 0.9
"""The chance that a model read an image rightly; and the same where its page prints the number too."""
MAX_QUOTE = 300
_TAGGED = re.compile(r"(d\d+)\.(.+)")
_PAGE = re.compile(r"page ?([0-9]{1,6})")
_PLACE = r"[rs]([0-9]{1,7})c([0-9]{1,7})"
_CELL = re.compile(rf"([^.]+)\.{_PLACE}")
_RANGE = re.compile(rf"([^.]+)\.{_PLACE}:(?:d\d+\.)?(?:\1\.)?{_PLACE}")
_NIL = re.compile(r"-+|nil")
_DENIALS = (("cues", "not"), ("verdicts", "no"))


class ModelRead(Fact):
    """What a model says that an image shows."""

    __slots__ = ()


@dataclass(eq=False)
class Place:
    """What one id names."""

    document: PagedDocument
    id: str
    lines: list[Line]
    own: list[Fact]
    """The fact with this id, or those of this range. Empty for a row, a block or a page."""
    page: int | None

    @cached_property
    def facts(self) -> list[Fact]:
        """All that it holds. A sentence holds its numbers."""
        if self.own and not self.own[0].is_passage:
            return self.own
        ids = {line.id for line in self.lines}
        blocks = dict.fromkeys(line.block.id for line in self.lines if not isinstance(line.block, Heading))
        facts = (fact for block in blocks for fact in self.document.facts.of(block))
        return [fact for fact in facts if any(line.id in ids for line in Hit(self.document, fact.id).lines)]

    @property
    def block(self) -> Block | None:
        return None if _PAGE.fullmatch(self.id) else self.lines[0].block

    @property
    def may_say_none(self) -> bool:
        """Tells whether it may stand for a zero: a dash in a cell, or a sentence that denies or has no other figure."""
        if isinstance(self.block, Table) and (found := _CELL.fullmatch(self.id)):
            cell = self.block.grid[int(found[2])][int(found[3])]
            return bool(cell and _NIL.fullmatch(fold(cell.text)))
        if len(self.lines) != 1:
            return False
        words = fold(self.lines[0].words)
        if isinstance(self.block, Table) and any(map(_NIL.fullmatch, words.split(" ; ")[1:])):
            return True
        denies = any(phrase_pattern(*listed).search(words) for listed in _DENIALS)
        return isinstance(self.block, Paragraph) and (denies or not any(fact.quantity for fact in self.facts))

    def as_fact(self, text: str = "", quantity: Quantity | None = None, read: float | None = None) -> Fact:
        """Makes a fact that points at the whole place. `read` is the confidence in one that a model read."""
        document, block = self.document.document, self.block
        report = document.reports[block.report if block else 0]
        is_prose = isinstance(block, Heading | Paragraph) or (block is None and read is None)
        modality: Modality = "text" if is_prose else "table" if isinstance(block, Table) else "chart"
        title = block.title if isinstance(block, Table | Chart | Picture) else ""
        origin = Origin(document.source, block.id if block else self.id, modality, title, report.title, report.period)
        page = self.page if self.document.has_pages else None
        location = block.location if block and block.location.page == page else Location(page=page)
        text = text or " ".join(line.words for line in self.lines).strip(" ;")[:MAX_QUOTE] or self.id
        kind, words = Fact if read is None else ModelRead, "" if quantity else text
        return kind(self.id, origin, text, location, (), quantity, words, confidence=read or 1)


class Citations:
    """Its methods raise `UsageError` with a flaw that the model can mend."""

    def __init__(self, corpus: Corpus, question: str) -> None:
        self._corpus, self.question = corpus, question
        self.document = ""
        """The name of the document that an id without a tag belongs to."""
        self.viewed: set[tuple[PagedDocument, str]] = set()
        """The ids of the pages and blocks whose images the model was given."""
        self.sees_all = False
        """Whether the model may have seen any image, as where no record is kept between calls."""

    def split(self, name: str, document: str = "") -> tuple[PagedDocument, str]:
        """Returns the document that an id belongs to, and the id without its tag."""
        tagged = _TAGGED.fullmatch(name)
        return self._corpus.open(tagged[1] if tagged else document or self.document), tagged[2] if tagged else name

    def place(self, name: str) -> Place:
        document, own_id = self.split(name.strip("[] "))
        if (page := _PAGE.fullmatch(own_id)) and 1 <= (number := int(page[1])) <= document.page_count:
            return Place(document, f"page{number}", document.on_page(number), [], number)
        own = list(_facts_named(document, own_id))
        lines = [line for fact in own for line in Hit(document, fact.id).lines] or document.named(own_id)
        if not lines:
            raise UsageError(f"there is no fact with the id “{name}”")
        return Place(document, own_id, lines, own, lines[0].page)

    def was_viewed(self, place: Place) -> bool:
        """Tells whether the model saw the place's page, or the figure or table that it is or holds."""
        blocks = {line.block.id.partition("-")[0] for line in place.lines}
        seen = {name.partition("-")[0] for document, name in self.viewed if document is place.document}
        return self.sees_all or f"page{place.page}" in seen or bool(blocks & seen)

    def printed(self, place: Place, said: Quantity) -> Fact | None:
        """Finds the number in what was read from the place. A fact with just these digits goes before a rounded one."""
        fitting = [own for fact in place.facts if (own := self._as_said(fact, said, place))]
        exact = [fact for fact in fitting if _has_digits(fact, said) or math.isclose(abs(fact.amount), _size(said))]
        # Among a whole page's numbers, too many would round to the one that was said.
        if found := exact or (fitting if place.own or len(place.lines) == 1 else []):
            return max(found, key=lambda fact: fuzz.token_set_ratio(self.question, fact.text))
        if any(_has_digits(fact, said) for fact in place.facts):
            return None  # It stands there, but with another unit or sign.
        others = (self._as_said(fact, said, place) for fact in self._other_numbers(place) if _has_digits(fact, said))
        return next(filter(None, others), None)

    def seen(self, place: Place, said: Quantity | str) -> Fact | None:
        """Takes the model's word for what an image shows, if it was given that image."""
        if not self.was_viewed(place):
            return None
        if isinstance(said, str):
            return place.as_fact(said, None, SEEN_ONLY)
        is_printed = place.page in place.document.pages_with(said.text.lstrip("-"))
        return place.as_fact(_written(said), said, AMONG_WORDS if is_printed else SEEN_ONLY)

    def quoted(self, place: Place, words: str) -> Fact | None:
        """Finds the cell, sentence or line of the place that holds these words."""
        wanted = fold(words).strip(" .。")
        facts = sorted((fact for fact in place.facts if wanted in fold(fact.text)), key=lambda fact: len(fact.text))
        lines = [line for line in place.lines if wanted in " ".join(fold(line.words).split())]
        return next(iter(facts), replace(place, id=lines[0].id, lines=lines[:1]).as_fact() if lines else None)

    def names_of(self, fact: Fact) -> tuple[str, ...]:
        """Returns a fact's row and column headers, its category and series, or its subject and period."""
        document = next(own for own in self._corpus.opened if own.document.source == fact.origin.document)
        block, cell = document.blocks.get(fact.origin.block), _CELL.fullmatch(fact.id)
        if cell and isinstance(block, Table):
            own = (block.grid[int(cell[2])][at] for at in range(block.header_columns) if at != block.unit_column)
            return *dict.fromkeys(each.text for each in own if each and each.text), *block.column_path(int(cell[3]))
        if cell and isinstance(block, Chart):
            series = block.series[int(cell[2])]
            return block.categories[int(cell[3])], series.name or series.colour
        return fact.name, fact.period_text

    def _other_numbers(self, place: Place) -> Iterator[Fact]:
        """The numbers that are no facts: those in labels and headings, and among the words of an unread figure."""
        mark = place.document.document.decimal_mark
        if place.own and not place.own[0].is_passage:
            for fact in place.own:
                labels = " ; ".join((fact.words, *self.names_of(fact)))
                yield from (replace(fact, quantity=quantity) for quantity in quantities_in(labels, mark))
            return
        for line in place.lines:
            own = replace(place, id=line.id, lines=[line])
            for quantity in quantities_in(line.words, mark):
                is_unread = isinstance(line.block, Picture) and line.id == line.block.id
                yield own.as_fact(_written(quantity), quantity, AMONG_WORDS) if is_unread else own.as_fact("", quantity)

    def _as_said(self, fact: Fact, said: Quantity, place: Place) -> Fact | None:
        """A number that was read without a scale takes the model's, if its page names that scale."""
        if (known := fact.quantity) is None:
            return None
        if bears_out(Number.printed(known), said):
            # A figure's words give a number without the unit that the model saw beside it.
            is_bare = isinstance(fact, ModelRead) and not known.unit
            return replace(fact, quantity=said, text=_written(said)) if is_bare else fact
        scaled = known.model_copy(update={"unit": said.unit, "scale": said.scale})
        if known.scale == 1 < said.scale and bears_out(Number.printed(known), said.model_copy(update={"scale": 1.0})):
            page = " ".join(line.words for line in place.document.on_page(place.page or 1))
            return replace(fact, quantity=scaled) if said.scale in scales_in(page) else None
        return None


def _has_digits(fact: Fact, said: Quantity) -> bool:
    return fact.quantity is not None and abs(fact.quantity.value) == abs(said.value)


def _size(quantity: Quantity) -> float:
    return abs(quantity.value * quantity.scale)


def _written(quantity: Quantity) -> str:
    return Number.printed(quantity).as_printed()


def _facts_named(document: PagedDocument, name: str) -> Iterator[Fact]:
    block = document.blocks.get(name.partition(".")[0])
    if block is None or isinstance(block, Heading):
        return
    if span := _RANGE.fullmatch(name):
        (top, bottom), (left, right) = (sorted((int(span[at]), int(span[at + 2]))) for at in (2, 3))
        facts = document.facts.of_rows(block.id, range(top, bottom + 1))
        cells = ((_CELL.fullmatch(fact.id), fact) for fact in facts)
        within = [f for cell, f in cells if cell and top <= int(cell[2]) <= bottom and left <= int(cell[3]) <= right]
        yield from [fact for fact in within if fact.quantity] or within
    elif own := [fact for fact in document.facts.around(block.id, [name]) if fact.id == name]:
        yield own[0]
    elif isinstance(block, Table):
        # A header is no fact, but may be the answer.
        for cell in (cell for cell in block.cells if cell.text and block.cell_id(cell) == name):
            whole = Place(document, name, document.named(block.id), [], block.location.page).as_fact(cell.text)
            yield replace(whole, location=cell.location or block.location)
