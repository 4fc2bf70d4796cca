"""The language files in `data/`, read as one lexicon."""

import re
import tomllib
from functools import cache
from importlib import resources
from typing import Any

from tercet.document import Period
from tercet.language.text import any_of, fold

UNKNOWN_LANGUAGE = "und"
MIN_SCRIPT_SHARE = 0.15
"""Of all letters. Low, because one Han character says as much as several Latin letters."""
MIN_TELLTALE_SHARE = 0.05
"""Of all words."""


@cache
def languages() -> dict[str, dict[str, Any]]:
    files = sorted(resources.files("tercet.language").joinpath("data").iterdir(), key=lambda file: file.name)
    return {file.name.removesuffix(".toml"): tomllib.loads(file.read_text("utf-8")) for file in files}


@cache
def section(name: str) -> dict[str, list[str]]:
    """A section's lists, joined over all languages, since reports and questions mix them."""
    joined: dict[str, list[str]] = {}
    for language in languages().values():
        for key, phrases in language.get(name, {}).items():
            joined.setdefault(key, []).extend(phrases)
    return joined


@cache
def meanings(name: str) -> dict[str, str]:
    """A section the other way round: each folded phrase with its key."""
    return {fold(phrase): key for key, phrases in section(name).items() for phrase in phrases}


@cache
def phrase_pattern(name: str, *keys: str) -> re.Pattern[str]:
    """Matches, in folded text, any phrase under these keys of a section; under all keys if none is given."""
    lists = section(name)
    return re.compile(any_of([phrase for key in keys or lists for phrase in lists[key]]))


def word_for(key: str, language: str) -> str:
    """How an answer says `yes`, `rose` and the like; in English where the language is unknown."""
    return str(languages().get(language, languages()["en"])["answers"][key])


def period_words(period: Period, language: str, with_year: bool) -> str:
    """A year or a month as the language writes it."""
    if not period.month:
        return word_for("year", language).format(year=period.year)
    names = languages().get(language, {}).get("months") or languages()["en"]["months"]
    template = word_for("year_month" if with_year and period.year else "month", language)
    return template.format(year=period.year, month=period.month, month_name=names[str(period.month)][0])


def detect_language(text: str) -> str:
    folded = fold(text)
    letters = sum(character.isalpha() for character in folded)

    def commonness(code: str) -> int:
        language = languages()[code]
        if len(re.findall(language["script"], folded)) < max(1, MIN_SCRIPT_SHARE * letters):
            return 0
        count = len(re.findall(language["telltale"], folded))
        return count if count >= MIN_TELLTALE_SHARE * len(folded.split()) else 0

    best = max(languages(), key=commonness)
    return best if commonness(best) else UNKNOWN_LANGUAGE
