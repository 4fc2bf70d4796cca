"""Puts an analyst's shorthand, such as "capex" or "top line", into the words that the documents use for it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

from tercet.language.definitions.files import ENGLISH, codes, language
from tercet.language.periods import find_periods
from tercet.language.text import fold, is_unspaced
from tercet.language.words import is_stop_word, words_of

Test = Callable[[str], bool]
OTHER_SENSE = "plain"
"""The key of the phrases in which a listed word means something else, as in "staff turnover"."""
_INITIALS = re.compile(r"(?<![A-Za-z])[A-Z]{3,5}(?![A-Za-z])")


def equivalents_in(question: str, languages: Sequence[str]) -> dict[tuple[int, int], list[str]]:
    """Returns, for each listed phrase by where it stands, all that mean the same."""
    groups, keys = _listed(tuple(code for code in dict.fromkeys((*languages, ENGLISH, "zh")) if code in codes()))
    folded = fold(question)
    asked = [phrase for phrase in keys if phrase in folded]
    pattern = "|".join(re.escape(own) if is_unspaced(own) else rf"(?<![a-z]){re.escape(own)}(?![a-z])" for own in asked)
    found = re.finditer(pattern or "(?!)", folded)
    return {each.span(): groups[keys[each[0]]] for each in found if keys[each[0]] != OTHER_SENSE}


def spelt_out(question: str, names: Mapping[str, str]) -> str:
    """Replaces each abbreviation by the row's or series' name that has its letters as initials."""

    def in_full(short: re.Match[str]) -> str:
        # GDP, USA and EPS have a meaning of their own, whatever else has their initials.
        name = names.get(short[0].lower(), short[0])
        own, its = ({concept for word in words_of(text) for concept in word.concepts} for text in (short[0], name))
        return name if not own or own & its else short[0]

    return _INITIALS.sub(in_full, question)


def by_initials(names: Iterable[str]) -> dict[str, str]:
    """Returns the names that their initials tell apart. Initials that stand in a name themselves are left alone."""
    distinct = {name: re.sub(r"\(.*|\[.*", "", name).strip(" *:") for name in names}
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for name in distinct.values():
        words = re.findall(r"[a-z]+", fold(name)) if name.isascii() and not any(map(str.isdigit, name)) else []
        for own in (words, [word for word in words if not is_stop_word(word)]):
            found["".join(word[0] for word in own)].setdefault(fold(name), name)
    printed = {short.lower() for name in distinct for short in _INITIALS.findall(name)}
    return {
        short: name for short, own in found.items() if len(own) == 1 and short not in printed for name in own.values()
    }


def in_documents_words(question: str, languages: Sequence[str], is_printed: Test, names_a_row: Test) -> str:
    """Replaces each listed phrase that the documents do not print by an equivalent that they do, best a row's."""
    for (start, end), alike in reversed(equivalents_in(question, languages).items()):
        if not is_printed(fold(question[start:end])):
            # In place of "YoY", "a year ago" would name the period asked about.
            undated = [phrase for phrase in alike if not find_periods(phrase)]
            printed = (phrase for test in (names_a_row, is_printed) for phrase in undated if test(fold(phrase)))
            question = question[:start] + next(printed, question[start:end]) + question[end:]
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
