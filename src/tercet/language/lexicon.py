"""Keeps track of the languages that text is being read in, and looks words up in their files.

Reports mix in English, so English is known beside any other language.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import ParamSpec, TypeVar

from tercet.document import Period
from tercet.language.definitions import cldr
from tercet.language.definitions.cldr import Lists
from tercet.language.definitions.files import ENGLISH, Language, codes, language
from tercet.language.detection import detect_language
from tercet.language.text import fold

__all__ = ["detect_language"]

USUAL = (ENGLISH, "zh")
"""Known together, and where no language is in force."""
BORROWED = (
    "scales", "money_scales", "units", "periods", "period_joints", "short_months", "layout", "glossary",
    "prose_patterns", "identity", "statements", "equivalents",
)  # fmt: skip
"""The sections of English that hold beside a language in Latin script, where "most" or "than" may mean otherwise."""
INFLECTED = ("units", "scales", "months", "numerals", "ordinals", "quarters", "layout")
"""The sections whose patterns allow endings."""

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_in_force: ContextVar[tuple[str, ...]] = ContextVar("languages", default=USUAL)


@contextmanager
def in_language(*wanted: str) -> Iterator[None]:
    """Reads text as being in these languages while the context lasts. Where two disagree, the first wins."""
    known = [code for code in wanted if code in codes()]
    token = _in_force.set(USUAL if set(known) <= set(USUAL) else tuple(dict.fromkeys([*known, ENGLISH])))
    try:
        yield
    finally:
        _in_force.reset(token)


def in_force() -> tuple[Language, ...]:
    """Returns the languages that `in_language` has set, the main one first."""
    return tuple(map(language, _in_force.get()))


def per_language(size: int | None = None) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Caches a function as `lru_cache` does, but separately for each set of languages in force."""

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        cached: Callable[..., Result] = lru_cache(size)(lambda _, *values, **named: function(*values, **named))

        @wraps(function)
        def call(*values: Arguments.args, **named: Arguments.kwargs) -> Result:
            return cached(_in_force.get(), *values, **named)

        return call

    return decorate


@per_language()
def sources(name: str) -> tuple[Language, ...]:
    """Returns the languages in force whose section of this name applies."""
    first, *others = in_force()
    shadowed = first.is_latin and first.code != ENGLISH and name not in BORROWED
    return (first, *(each for each in others if not (shadowed and each.code == ENGLISH)))


@per_language()
def section(name: str) -> Lists:
    """Returns a section's phrases by key, joined over the languages in force."""
    joined: Lists = {}
    for each in sources(name):
        for key, phrases in each.section(name).items():
            joined.setdefault(key, []).extend(phrases)
    return joined


@per_language()
def meanings(name: str) -> dict[str, str]:
    """Returns a section inverted, as a map from each folded phrase to its key."""
    lists = (each.section(name) for each in reversed(sources(name)))
    return {fold(phrase): key for own in lists for key, phrases in own.items() for phrase in phrases}


@per_language(65536)
def meaning(name: str, folded: str) -> str | None:
    """Returns the key under which a section lists the phrase, in this or another inflected form."""
    if folded in meanings(name):
        return meanings(name)[folded]
    found = (each.book(name).whole(folded) for each in sources(name) if each.code not in USUAL)
    return next((min(match.keys) for match in found if match), None)


@per_language()
def phrase_pattern(name: str, *keys: str) -> re.Pattern[str]:
    """Builds a pattern for folded text that matches any phrase under these keys of a section, or under all keys."""
    branches = (
        each.spelling.pattern((phrase for key in keys or lists for phrase in lists.get(key, ())), name in INFLECTED)
        for each in sources(name)
        if (lists := each.section(name))
    )
    return re.compile(f"(?:{'|'.join(filter(None, branches)) or '(?!)'})")


@per_language()
def listed_pattern(name: str, key: str) -> re.Pattern[str]:
    """Builds a pattern that matches any of the regular expressions listed under a key."""
    return re.compile("|".join(section(name).get(key, ())) or "(?!)")


def word_for(key: str, code: str) -> str:
    """Returns the language's word for an answer such as `yes` or `rose`, or the English one if it is unknown."""
    return str(language(code).data["answers"][key])


def period_words(period: Period, code: str, with_year: bool) -> str:
    """Writes a year or a month as the language does."""
    if not period.month:
        return word_for("year", code).format(year=period.year)
    year, own = period.year if with_year else None, language(code)
    if template := own.data["answers"].get("year_month" if year else "month"):
        return str(template.format(year=year, month=period.month))
    return cldr.month_name(period.month, year, own.code)
