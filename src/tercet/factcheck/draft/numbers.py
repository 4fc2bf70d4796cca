"""Finds the numbers that a sentence states, and tells them from those that only name something."""

import re
from dataclasses import replace
from itertools import pairwise

from tercet.facts.clauses import find_mentions
from tercet.facts.headers import unit_kind
from tercet.language.lexicon import in_force, listed_pattern, meanings, phrase_pattern
from tercet.language.numbers import CLAUSE_COMMA, QuantitySpan, decimals
from tercet.language.text import fold
from tercet.language.units import CURRENCIES, parse_unit
from tercet.language.words import with_minor_words, words_of

TIMES = frozenset(("minute", "hour", "day", "week", "weekly", "month", "monthly", "quarter", "year", "age"))
"""Kinds of unit, and concepts of the glossary."""
MAX_NAME_NUMBER = 1000
AROUND = 40
"""Characters on each side of a number."""
OTHER_CURRENCIES = ("Rp", "RM", "TL", "KSh", "Tk")
"""Signs that are written before a number in any language, though only one language's file lists them."""
CLAUSE_END = re.compile(CLAUSE_COMMA + r"|[；;،؛()（）]|,(?!\d)| [–—-] ")
_PER = re.compile(r"(?:\b(?:per|pro|por|par|pour|je|na|на|cada)|每|/) ?$")
_LETTERS_BEFORE = re.compile(r"\b([A-Z]{1,2}\$|[A-Za-z]{2,3})\.? ?(?=\d)")
_LETTERS_AFTER = re.compile(r"(?<=\d)(?:[pcxmt]|(?!st|nd|rd|th|er|re|de|te|[ap]m|FY)[A-Za-z]{2,3})\b")


def numbers_in(text: str, decimal_mark: str) -> list[QuantitySpan]:
    """Finds a text's numbers, dates aside. Unlike `find_quantities` it takes those that touch letters: Rp9.5, 8.45p."""
    spans = _mentioned(text, decimal_mark)
    currencies = {found.end(): found for found in _LETTERS_BEFORE.finditer(text) if _is_currency(found[1])}
    suffixes = {
        f.start(): f for f in _LETTERS_AFTER.finditer(text) if not any(s.start < f.start() < s.end for s in spans)
    }
    for found in (*currencies.values(), *suffixes.values()):
        text = text[: found.start()] + " " * len(found[0]) + text[found.end() :]
    spans = _mentioned(text, decimal_mark) if currencies or suffixes else spans
    return [_with_letters(span, currencies.get(span.start), suffixes.get(span.end)) for span in spans]


def stated_numbers(sentence: str, decimal_mark: str) -> list[QuantitySpan]:
    """Leaves out the numbers that say what a figure is about, as in "aged 6 to 14", "per 1,000" and "Office 365"."""
    spans = numbers_in(sentence, decimal_mark)
    spans = [span for span in spans if not _is_label(sentence, span)]
    doubtful = [span for span in spans if _may_be_label(sentence, span)]
    ranges = [span for span in spans if _is_plain(span) and any(are_joined(sentence, span, end) for end in doubtful)]
    # With no other number, "in Ontario 45 schools closed" must not pass unchecked.
    return [span for span in spans if span not in (*doubtful, *ranges)] or spans[-1:]


def are_joined(sentence: str, first: QuantitySpan, second: QuantitySpan) -> bool:
    """Tells whether only "to" or "and" stands between two numbers."""
    between = fold(sentence[first.end : second.start]).strip()
    joints = (phrase_pattern("period_joints", "to"), phrase_pattern("prose", "list_joint"))
    return between != "," and any(joint.fullmatch(between) for joint in joints)


def _mentioned(text: str, decimal_mark: str) -> list[QuantitySpan]:
    edges = [0, *(found.end() for found in re.finditer(f"{CLAUSE_COMMA}|；", text)), len(text)]
    spans = (
        replace(mention.span, start=start + mention.span.start, end=start + mention.span.end)
        for start, end in pairwise(edges)
        for mention in find_mentions(text[start:end], decimal_mark)
    )
    return [span for span in spans if re.search(r"\d", text[span.start : span.end])]


def _is_currency(letters: str) -> bool:
    unit = parse_unit(letters)
    is_sign = letters in OTHER_CURRENCIES or letters.endswith("$")
    return is_sign or bool(unit and unit.kind in CURRENCIES and letters[0].isupper())


def _with_letters(span: QuantitySpan, currency: re.Match[str] | None, suffix: re.Match[str] | None) -> QuantitySpan:
    quantity = span.quantity
    if currency:
        unit = f"{currency[1]} {quantity.unit}".strip()
        quantity = quantity.model_copy(update={"unit": unit}) if parse_unit(unit) else quantity
        span = replace(span, start=currency.start(), quantity=quantity)
    if suffix:
        # The m of "4.1m people" is a million, and that of "a height of 828m" is not.
        is_scale = currency or (suffix.string[suffix.end() :][:1] == " " and decimals(quantity))
        scale = float(meanings("money_scales").get(suffix[0], 1)) if is_scale else 1.0
        span = replace(span, end=suffix.end(), quantity=span.quantity.model_copy(update={"scale": scale}))
    return span


def _is_plain(span: QuantitySpan) -> bool:
    quantity = span.quantity
    return not decimals(quantity) and quantity.scale == 1 and unit_kind(quantity) in ("", *TIMES)


def _is_label(sentence: str, span: QuantitySpan) -> bool:
    """Tells the base of a rate, as in "per 1,000", and the end of a range such as "aged 6 to 14"."""
    before = fold(sentence[max(0, span.start - AROUND) : span.start])
    is_base = _PER.search(before) and re.fullmatch(r"1[0., ]*", span.quantity.text)
    names = listed_pattern("prose_patterns", "before_name_number")
    return bool(is_base or (_is_plain(span) and names.search(re.sub(r"\d+\D{1,5}$", "", before))))


def _may_be_label(sentence: str, span: QuantitySpan) -> bool:
    """Tells a length of time, and a number that follows a name."""
    if not _is_plain(span) or abs(span.quantity.value) >= MAX_NAME_NUMBER:
        return False
    before, after = sentence[max(0, span.start - AROUND) : span.start], sentence[span.end : span.end + AROUND]
    following = (word for word in with_minor_words(after, words_of(after)) if word.start <= 1)
    senses = {sense.removeprefix("glossary ") for word in following for sense in word.entry.senses}
    if TIMES & {unit_kind(span.quantity), *senses}:
        # A length of time is a figure in "the wait was 5 days".
        verb = re.search(rf"{phrase_pattern('prose', 'link').pattern}(?= ?$)", fold(before))
        return not verb or bool(phrase_pattern("period_joints", "of").fullmatch(verb[0]))
    name = re.search(r"(?<= )\w+ $", before)
    return bool(name and name[0][0].isupper() and not in_force()[0].head.get("capital_nouns") and after[:1] == " ")
