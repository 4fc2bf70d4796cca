"""The terms by which a question's name for the place of a report is recognised."""

import re

from tercet.language.definitions.cldr import COUNTRY, NAMED, OWN_KEYS
from tercet.language.lexicon import listed_pattern, meanings
from tercet.language.text import fold, is_unspaced, unaccented
from tercet.language.words.phonetic import romanised
from tercet.language.words.segmentation import phrases_in
from tercet.library.profiles.terms import Kind, term
from tercet.readers.identity.places import MIN_NAME

PROVINCE = "+"
"""Marks the key of a province, which may share its name with a city: 吉林省 and 吉林市."""
PLACE_KINDS = frozenset(("country", "region", "province", "district", "city"))
"""Concepts of the glossary."""
_NOT_LETTERS = re.compile(r"[\s\x00-/:-@\[-`{-\x7f]")


def place_key(name: str) -> str:
    """The same for 成都市 and 成都, and for a country in any language."""
    folded = fold(name).strip()
    if concept := next((key for key in _concepts(name) if key.startswith(NAMED)), ""):
        return f"={concept}"
    return _bare(folded) + PROVINCE * bool(listed_pattern("places", "province").search(folded))


def kinds_of(name: str) -> frozenset[str]:
    """What this place may be. Only a country's name, or an ending such as 省, tells."""
    if any(key.startswith(COUNTRY) or key in OWN_KEYS.values() for key in _concepts(name)):
        return frozenset({"country"})
    if place_key(name).endswith(PROVINCE):
        return frozenset({"province", "region"})
    if listed_pattern("places", "district").search(fold(name)):
        return frozenset({"district", "region"})
    return PLACE_KINDS - {"country", *(("province", "district") if is_unspaced(name) else ())}


def place_terms(name: str) -> set[str]:
    bare = _bare(fold(name))
    terms = {term(Kind.PLACE, place_key(name)), term(Kind.SHORT_NAME, bare)}
    return terms if bare.isascii() else terms | {term(Kind.ROMANISED, _romanised(bare))}


def sought_terms(name: str) -> list[str]:
    """Two names in Han characters may sound alike, so their sounds are compared only with Latin letters."""
    bare = _bare(fold(name))
    if place_key(name).endswith(PROVINCE) or (bare != fold(name).strip() and not bare.isascii()):
        return [term(Kind.PLACE, place_key(name))]
    across = term(Kind.ROMANISED, bare) if bare.isascii() else term(Kind.SHORT_NAME, _romanised(bare))
    return [term(Kind.PLACE, place_key(name)), term(Kind.SHORT_NAME, bare), across] if len(bare) >= MIN_NAME else []


def letters_of(name: str) -> str:
    """Folds a name, and drops its accents, spaces and punctuation."""
    return _NOT_LETTERS.sub("", unaccented(fold(name)))


def _concepts(name: str) -> list[str]:
    """Those that the whole name stands for."""
    folded = fold(name).strip()
    whole = [match.main[1] for match in phrases_in("glossary", folded) if match.end - match.start == len(folded)]
    return [*filter(None, [meanings("home").get(folded)]), *whole]


def _bare(folded: str) -> str:
    short = listed_pattern("places", "rank").sub("", folded)
    return letters_of(short if len(short.strip()) >= MIN_NAME else folded)


def _romanised(name: str) -> str:
    return _NOT_LETTERS.sub("", romanised(name))
