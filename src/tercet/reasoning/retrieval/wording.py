"""Puts an analyst's shorthand, such as "capex" or "top line", into the words that the documents use for it."""

import re
from collections.abc import Callable, Sequence

from tercet.language.definitions.files import ENGLISH, codes, language
from tercet.language.text import fold, is_unspaced

OTHER_SENSE = "plain"
"""The key of the phrases in which a listed word means something else, as in "staff turnover"."""


def in_documents_words(question: str, languages: Sequence[str], is_printed: Callable[[str], bool]) -> str:
    """Replaces each listed phrase that the documents do not print by the first of its equivalents that they do."""
    known = [code for code in dict.fromkeys((*languages, ENGLISH, "zh")) if code in codes()]
    groups: dict[str, list[str]] = {}
    for code in known:
        for key, phrases in language(code).section("equivalents").items():
            groups.setdefault(key, []).extend(phrases)
    keys = {fold(phrase): key for key, phrases in groups.items() for phrase in phrases}
    asked = [phrase for phrase in sorted(keys, key=len, reverse=True) if phrase in fold(question)]
    pattern = "|".join(re.escape(own) if is_unspaced(own) else rf"(?<![a-z]){re.escape(own)}(?![a-z])" for own in asked)
    for found in reversed(list(re.finditer(pattern, fold(question)))) if asked else ():
        key = keys[found[0]]
        is_replaced = key != OTHER_SENSE and not is_printed(found[0])
        if is_replaced and (printed := next((phrase for phrase in groups[key] if is_printed(fold(phrase))), None)):
            question = question[: found.start()] + printed + question[found.end() :]
    return question
