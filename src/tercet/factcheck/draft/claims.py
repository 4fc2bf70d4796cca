"""Finds the claims of a draft, which are its sentences and table rows that state figures."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TextIO

from tercet import limits
from tercet.document import Document, Heading, Location, Paragraph, Table
from tercet.errors import UsageError
from tercet.factcheck.draft.sentence import Sentence, asking_for
from tercet.factcheck.figures import Figure
from tercet.facts.clauses import find_mentions
from tercet.facts.fact import Fact, Tie
from tercet.facts.from_document import BlockFacts
from tercet.facts.from_prose import sentence_spans
from tercet.facts.headers import naming_words, unit_kind
from tercet.language.detection import detect_language
from tercet.language.lexicon import in_language, phrase_pattern
from tercet.language.numbers import QuantitySpan, find_quantities, infer_decimal_mark
from tercet.language.periods import PeriodSpan, find_periods
from tercet.language.text import fold, is_unspaced
from tercet.language.words import WEAK_WEIGHT
from tercet.readers.assemble import assemble
from tercet.readers.fetch.source import Source
from tercet.readers.formats import detect_format, read_contents
from tercet.runtime.read_cache import read_document

MAX_SENTENCE = 700
"""Characters. A longer one is checked in parts, so that each question stays within the limit."""
_PART = re.compile(rf"\S.{{0,{MAX_SENTENCE}}}(?:$|[;,] |[；，])|\S.{{0,{MAX_SENTENCE}}}(?: |$)|.{{1,{MAX_SENTENCE}}}")
_ABBREVIATION = re.compile(r"(?:\b(?:vs|no|nr|rs|rp|mr|mrs|ms|dr|st|inc|corp|co|ltd|bzw|ee|uu)|\b[a-z]\.[a-z])\.$")
_PICTURE = re.compile(r"!\[[^\]\n]*\]\([^)\n]*\)|<(?:img|svg)\b[^>]*>", re.IGNORECASE)


@dataclass(frozen=True)
class Claim:
    text: str
    figures: tuple[Figure, ...]
    location: Location
    before: tuple[str, ...] = ()
    """What may say whom it is about, nearest first: its paragraph's earlier sentences, and the headings."""
    period: str = ""
    """Where it names no period: the one with which its paragraph opens, or else its heading's."""

    def dated(self) -> "Claim":
        """Returns the claim with its implied period in each question."""
        figures = (replace(figure, question=f"{self.period}, {figure.question}") for figure in self.figures)
        return replace(self, figures=tuple(figures)) if self.period else self


def read_draft(draft: str | os.PathLike[str] | Document | TextIO) -> Document:
    """Reads a draft from a path, a URL or a stream of text."""
    if isinstance(draft, str | os.PathLike):
        return read_document(os.fspath(draft))
    return draft if isinstance(draft, Document) else read_text(draft.read())


def read_text(text: str) -> Document:
    """Reads a draft that is given as plain text or Markdown. Nothing that it links to is opened, and nothing cached."""
    source = Source("draft", _PICTURE.sub("", text).encode(errors="replace"), is_packed=True)
    limits.TEXT.check(len(source.data))
    if not source.data.strip():
        raise UsageError("the draft is empty; give its text")
    name = "markdown" if detect_format(source) == "markdown" or "**" in text else "text"
    return assemble(read_contents(source, name), source.name, name)


def claims_in(draft: Document) -> list[Claim]:
    """Returns the claims in the draft's order, or raises `UsageError` if they have too many figures."""
    claims, count = [], 0
    for claim in _claims(draft):
        count += len(claim.figures)
        limits.FIGURES.check(count)
        claims.append(claim)
    return claims


def _claims(draft: Document) -> Iterator[Claim]:
    headings: list[Heading] = []
    facts = BlockFacts(draft)
    for block in draft.blocks:
        if isinstance(block, Heading):
            headings = [outer for outer in headings if outer.level < block.level]
        above = tuple(heading.text for heading in reversed(headings))
        if isinstance(block, Heading):
            headings.append(block)
        if isinstance(block, Table):
            yield from _of_rows(facts.of(block.id), draft.language, above)
        text = block.text if isinstance(block, Heading | Paragraph) else " ".join(block.notes)
        if re.search(r"\d", text):
            paragraph = block if isinstance(block, Paragraph) else Paragraph(text=text, location=block.location)
            yield from _of_paragraph(paragraph, draft, above)


def _of_paragraph(paragraph: Paragraph, draft: Document, headings: tuple[str, ...]) -> list[Claim]:
    language = detect_language(paragraph.text, draft.language)
    with in_language(language):
        spans = _sentences(paragraph.text)
    claims, earlier = [], list[str]()
    for start, end in spans:
        text = paragraph.text[start:end].strip()
        own = detect_language(text, language)
        with in_language(own):
            mark = infer_decimal_mark([text], draft.decimal_mark if own == draft.language else "")
            if figures := _with_subject(Sentence(text, mark).figures(), text, earlier, mark):
                period = "" if find_periods(text) else _period_in((*earlier[:1], *headings))
                claims.append(Claim(text, figures, paragraph.locate(start, end), (*earlier[:-4:-1], *headings), period))
        earlier.append(text)
    return claims


def _sentences(text: str) -> list[tuple[int, int]]:
    """A dot within a figure or a date, as in "3 Mio. Euro", ends no sentence; nor does that of "approx." or "vs."."""
    whole: list[QuantitySpan | PeriodSpan] = [*find_quantities(text, infer_decimal_mark([text])), *find_periods(text)]
    inside = {at for span in whole for at in range(span.start, span.end)}
    shortened = {found.end() for found in phrase_pattern("prose", "roughly").finditer(fold(text))}
    spans: list[tuple[int, int]] = []
    for start, end in sentence_spans(text):
        cut = spans[-1][1] if spans else 0
        goes_on = cut in inside or cut in shortened or _ABBREVIATION.search(fold(text[max(0, cut - 6) : cut]))
        spans[-1:] = [(spans[-1][0], end)] if spans and goes_on else [*spans[-1:], (start, end)]
    return [part.span() for start, end in spans for part in _PART.finditer(text, start, end)]


def _with_subject(figures: tuple[Figure, ...], text: str, earlier: list[str], mark: str) -> tuple[Figure, ...]:
    """ "It rose 5%" is about what the sentence before was about."""
    names = [word for word in naming_words(text) if word.weight > WEAK_WEIGHT and not word.entry.is_unit]
    if not earlier or any(not word.text[0].isdigit() for word in names):
        return figures
    subject = next((mention.subject for mention in find_mentions(earlier[-1], mark)), "")
    return tuple(replace(figure, question=f"{subject}: {figure.question}") if subject else figure for figure in figures)


def _period_in(texts: tuple[str, ...]) -> str:
    return next((text[span.start : span.end] for text in texts for span in find_periods(text) if span.period.year), "")


def _of_rows(facts: list[Fact], language: str, headings: tuple[str, ...]) -> list[Claim]:
    rows: dict[int, list[Fact]] = {}
    for fact in facts:
        if fact.quantity and fact.place and not fact.is_header and fact.origin.modality == "table":
            rows.setdefault(fact.place[0], []).append(fact)
    with in_language(language):
        return [
            Claim("; ".join(cell.text for cell in cells), tuple(map(_of_cell, cells)), cells[0].location, headings)
            for cells in rows.values()
        ]


def _of_cell(cell: Fact) -> Figure:
    assert cell.quantity
    names = [label.text for label in cell.labels if label.text and label.tie <= Tie.TITLE]
    period = [cell.period_text] if cell.period_text and not any(cell.period_text in name for name in names) else []
    about = ", ".join(dict.fromkeys([*reversed(names), *period]))[-MAX_SENTENCE:]
    is_move = cell.role in ("growth", "change")
    return Figure(
        text=cell.quantity.text,
        quantity=cell.quantity,
        kind=unit_kind(cell.quantity),
        question=f"{about}: {asking_for(cell.quantity, is_unspaced(about))}?",
        direction=-1 if cell.quantity.value < 0 else int(is_move),
    )
