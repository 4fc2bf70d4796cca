"""Words and periods as terms of the search index. Documents and questions go through the same functions.

The terms are stored, so a change here needs a migration that indexes the documents again.
"""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum

from tercet.document import Period
from tercet.language.periods import find_periods
from tercet.language.text import SPACED_WORD, THAI, UNSPACED, fold, is_unspaced, unaccented
from tercet.language.words import Word, words_of

_RUN = re.compile(f"[{UNSPACED}]+")
_THAI = re.compile(f"[{THAI}]")
_CODE, _WORD_OR_NUMBER = re.compile(r"[a-z0-9]+"), re.compile(rf"{SPACED_WORD}|\d+")
_PARTING = re.compile(r"[\s\x00-/:-@\[-`{-\x7f\ud800-\udfff]")
"""What SQLite's tokenizer would cut a term at."""


class Kind(StrEnum):
    """A term's first letter."""

    WORD = "w"
    TITLE = "t"
    PLACE = "p"
    SHORT_NAME = "s"
    ROMANISED = "r"
    COMPANY = "f"
    """Any of its names, also the first words of a long one."""
    WHOLE_NAME = "h"
    REGISTERED = "g"
    """The whole name of a company that is printed with its legal form."""
    ALIAS = "a"
    """A company's name only where it is written with a capital."""
    LANGUAGE = "l"
    OWN_PERIOD = "o"
    COVERED_PERIOD = "c"


OF_IDENTITY = (
    Kind.PLACE,
    Kind.SHORT_NAME,
    Kind.ROMANISED,
    Kind.COMPANY,
    Kind.WHOLE_NAME,
    Kind.REGISTERED,
    Kind.ALIAS,
    Kind.OWN_PERIOD,
)
"""The kinds that follow from a report's subject and period alone."""


def term(kind: Kind, text: str) -> str:
    return kind + _PARTING.sub("·", text.lower())


NO_PLACE, NO_PERIOD = term(Kind.PLACE, "?"), term(Kind.OWN_PERIOD, "?")


def terms_of(text: str, kind: Kind) -> set[str]:
    """A segmenter may cut a question and a document differently, so unspaced text is also kept in short pieces."""
    pieces = (piece for run in _RUN.findall(fold(text)) for piece in _pieces(run))
    return {term(kind, form) for form in (*pieces, *(form for word in words_of(text) for form in _forms(word)))}


def plain_terms(texts: Iterable[str]) -> set[str]:
    """Returns the terms of names and codes as they are written, without the roots and concepts that take time."""
    folded = "\n".join(map(fold, texts))
    pieces = (piece for run in _RUN.findall(folded) for piece in _pieces(run))
    words = {*_CODE.findall(folded), *_WORD_OR_NUMBER.findall(folded)}
    return {term(Kind.WORD, form) for form in (*pieces, *map(unaccented, words))}


def label_terms(text: str) -> set[str]:
    """Returns the terms by which a document that has this label is found: its words and its periods."""
    periods = (each for span in find_periods(text) for each in period_terms(span.period, Kind.COVERED_PERIOD))
    return {*terms_of(text, Kind.WORD), *periods}


def alternatives(word: Word, kind: Kind) -> list[str]:
    """For `Tables.having`."""
    pieces = " ".join(term(kind, piece) for piece in _pieces(word.text)) if is_unspaced(word.text) else ""
    return [*(term(kind, form) for form in _forms(word)), *filter(None, [pieces])]


def is_among(word: Word, terms: set[str]) -> bool:
    return any(terms.issuperset(each.split()) for each in alternatives(word, Kind.WORD))


def period_terms(period: Period, kind: Kind) -> list[str]:
    """By its end: the whole of it, its year, and its month if it has one."""
    year, month = period.last_year or period.year, period.last_month or period.month
    is_whole_year = not month or (period.month, month) == (1, 12)
    keys = [f"{year}m{month}" if not is_whole_year else f"{year}", f"y{year}"] if year else []
    return [term(kind, key) for key in (*keys, *([f"m{month}"] if month else []))]


def _forms(word: Word) -> set[str]:
    return {unaccented(word.text), *word.entry.roots, *(f"={concept}" for concept in word.concepts)} - {""}


def _pieces(run: str) -> Iterator[str]:
    size = 3 if _THAI.match(run) else 2
    return (run[start : start + size] for start in range(len(run) - size + 1))
