"""Puts an analyst's shorthand, such as "capex" or "top line", into the words that the documents use for it."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from tercet.language.definitions.files import ENGLISH, codes, language
from tercet.language.text import fold, is_unspaced

OTHER_SENSE = "plain"
"""The key of the phrases in which a listed word means something else, as in "staff turnover"."""


def equivalents_in(question: str, languages: Sequence[str]) -> dict[tuple[int, int], list[str]]:
    """Returns, for each listed phrase by where it stands, all that mean the same."""
    groups, keys = _listed(tuple(code for code in dict.fromkeys((*languages, ENGLISH, "zh")) if code in codes()))
    folded = fold(question)
    asked = [phrase for phrase in keys if phrase in folded]
    pattern = "|".join(re.escape(own) if is_unspaced(own) else rf"(?<![a-z]){re.escape(own)}(?![a-z])" for own in asked)
    found = re.finditer(pattern or "(?!)", folded)
    return {each.span(): groups[keys[each[0]]] for each in found if keys[each[0]] != OTHER_SENSE}


def in_documents_words(question: str, languages: Sequence[str], is_printed: Callable[[str], bool]) -> str:
    """Replaces each listed phrase that the documents do not print by the first of its equivalents that they do."""
    for (start, end), alike in reversed(equivalents_in(question, languages).items()):
        if printed := next((phrase for phrase in (question[start:end], *alike) if is_printed(fold(phrase))), None):
            question = question[:start] + printed + question[end:]
    return question


@cache
def _listed(known: tuple[str, ...]) -> tuple[dict[str, list[str]], dict[str, str]]:
    """The phrases by key, and the key of each folded phrase, the longest first."""
    groups: dict[str, list[str]] = {}
    for code in known:
        for key, phrases in language(code).section("equivalents").items():
            groups.setdefault(key, []).extend(phrases)
    keys = {fold(phrase): key for key, phrases in groups.items() for phrase in phrases}
    return groups, {phrase: keys[phrase] for phrase in sorted(keys, key=len, reverse=True)}
