"""Finds the countries that a text names, in any inflected form."""

import re
from collections import Counter
from functools import cache

from tercet.language.definitions import cldr
from tercet.language.definitions.files import language
from tercet.language.lexicon import in_force, per_language, phrase_pattern
from tercet.language.text import fold, is_unspaced
from tercet.language.words.segmentation import phrases_in

_GOVERNMENT_HOST = re.compile(r"\.(?:gov|govt|gob|gouv|go|gc)\.([a-z]{2})\b")


def countries_in(text: str) -> Counter[str]:
    """Counts the mentions of each country, by its name. "us" and "turkey" are none."""
    mentions = (found for found in _pattern().finditer(fold(text)) if not text[slice(*found.span())].islower())
    return Counter(name for found in mentions if (name := _country_of(found[0])))


def governments_in(folded: str, code: str) -> Counter[str]:
    """Counts the web addresses of each country's government, such as those in gov.uk, by its name in a language."""
    domains = (domain.upper().replace("UK", "GB") for domain in _GOVERNMENT_HOST.findall(folded))
    return Counter(name for each in domains if (name := _names(code).get(cldr.OWN_KEYS.get(each, cldr.COUNTRY + each))))


def countries_speaking(code: str) -> set[str]:
    """Returns the countries in which the language is official, by their names in it."""
    return {name for key, name in _names(code).items() if key in cldr.places_speaking(code)}


def is_country(folded: str) -> bool:
    return folded in _spellings()


def country_called(folded: str) -> str:
    """Returns the usual name of the country that a text such as "republic of korea" names, or else nothing."""
    forms = [*phrase_pattern("identity", "state_forms").finditer(folded)]
    return _spellings().get(folded) or _spellings().get(folded[forms[-1].end() :].strip() if forms else "", "")


def uninflected(place: str) -> str:
    """Returns a country's usual name, such as "Россия" for "РОССИИ", and any other place as it is."""
    folded = fold(place)
    return place if is_unspaced(place) or not _pattern().fullmatch(folded) else _country_of(folded) or place


@per_language(4096)
def _country_of(folded: str) -> str:
    main, spellings = in_force()[0], _spellings()
    if folded in spellings:
        return spellings[folded]
    keys = (key for match in phrases_in("glossary", folded) for key in sorted(match.keys))
    names = [_names(main.code)[key] for key in keys if key in _names(main.code)]
    names += [spellings[root] for root in sorted(main.spelling.roots(folded)) if root in spellings]
    return next(iter(names), "")


@cache
def _names(code: str) -> dict[str, str]:
    """Each country's name, by its key in the glossary. Continents, whose keys are numbers, are left out."""
    keys = (key for key in cldr.places("en") if key != "world" and not key[-1].isdigit())
    glossary, home = language(code).section("glossary"), language(code).section("identity").get("home", [])
    return {key: home[0] if {*home} & {*glossary[key]} else glossary[key][0] for key in keys if glossary.get(key)}


@per_language()
def _spellings() -> dict[str, str]:
    """The country that each folded name stands for. A language's words for "our country" are among them."""
    spellings: dict[str, str] = {}
    for own in reversed(in_force()):
        glossary, home = own.section("glossary"), own.section("identity").get("home", [])
        spellings |= {fold(each): name for key, name in _names(own.code).items() for each in glossary[key]}
        spellings |= {fold(each): home[0] for each in home}
    return {spelling: name for spelling, name in spellings.items() if not spelling.endswith("*")}


@per_language()
def _pattern() -> re.Pattern[str]:
    return re.compile(in_force()[0].spelling.pattern(_spellings(), inflected=True))
