"""Numbers as reports print them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache

from tercet.document import Quantity
from tercet.language.lexicon import meanings, phrase_pattern
from tercet.language.text import fold
from tercet.language.units import scale_of, unit_pattern

CURRENCY_SIGNS = "$€£¥"
MAX_DIGITS = 30
"""Longer runs of digits are identifiers."""

_EXPONENT = re.compile(r"-?\d(?:[.,]\d+)?[eE][-+]\d\d?")
_CLEARLY_DOT = re.compile(r"(?<![\d.,])(?:\d+\.(?:\d{1,2}|\d{4,})|\d{1,3}(?:,\d{3}){2,}|0\.\d+)(?![.,]?\d)|,\d{3}\.\d")
_CLEARLY_COMMA = re.compile(r"(?<![\d.,])(?:\d+,\d{1,2}|\d{1,3}(?:\.\d{3}){2,}|0,\d+)(?![.,]?\d)|\.\d{3},\d")


@dataclass(frozen=True)
class QuantitySpan:
    start: int
    end: int
    quantity: Quantity


def infer_decimal_mark(texts: Iterable[str]) -> str:
    """A dot or a comma, by the numbers that can be read only one way."""
    text = fold("\n".join(text.replace("，", "\n") for text in texts))
    return "," if len(_CLEARLY_COMMA.findall(text)) > len(_CLEARLY_DOT.findall(text)) else "."


def parse_quantity(text: str, decimal_mark: str = ".") -> Quantity | None:
    """The quantity, if the whole text is one: `1,234.5`, `−3.1%`, `(120)`, `$5 million`, `0.4（百分点）`."""
    text = text.strip()
    if _EXPONENT.fullmatch(text):
        text = f"{Decimal(text.replace(',', '.')):f}".replace(".", decimal_mark)
    found = _whole_pattern(decimal_mark).fullmatch(fold(text))
    opened = bool(found and (found["open"] or found["early_open"]))
    if not found or opened != bool(found["close"] or found["late_close"]):
        return None
    return _quantity(text, found, decimal_mark, negative=opened or "-" in (found["late_sign"], found["trailing_minus"]))


def find_quantities(text: str, decimal_mark: str = ".") -> list[QuantitySpan]:
    """Every number in running text, with its unit. Dates are numbers too: leave out what `find_periods` finds."""
    # A full-width comma only ever parts clauses, so it must not fold into a separator of digits.
    matches = _running_pattern(decimal_mark).finditer(fold(text.replace("，", "、")))
    return [
        QuantitySpan(found.start(), found.end(), quantity)
        for found in matches
        if (quantity := _quantity(text, found, decimal_mark))
    ]


def with_unit(quantity: Quantity, unit: str) -> Quantity:
    """The quantity with a header's or an axis's unit, unless it prints its own."""
    if quantity.unit in tuple(CURRENCY_SIGNS) and scale_of(unit) > 1:
        # "$5,200" under "in thousands" has its currency from the cell and its scale from the header.
        unit = (
            unit
            if quantity.unit in unit
            else f"{quantity.unit} {phrase_pattern('scales').findall(fold(unit))[0]}"
            if phrase_pattern("scales").search(fold(unit))
            else unit
        )
    elif quantity.unit or not unit:
        return quantity
    return Quantity(value=quantity.value, text=quantity.text, unit=unit, scale=scale_of(unit))


def parse_count(text: str) -> int | None:
    """A small whole number in digits or words: 3, three, third, 十二."""
    folded = fold(text)
    if folded.isascii() and folded.isdigit() and len(folded) <= MAX_DIGITS:
        return int(folded)
    value = meanings("numerals").get(folded)
    return int(value) if value else None


def count_pattern() -> str:
    return rf"(?:(?<!\d)\d{{1,2}}(?!\d)|{phrase_pattern('numerals').pattern})"


def decimals(quantity: Quantity) -> int:
    """How many decimal places the number was printed with."""
    return _decimals(quantity.text, abs(quantity.value))


@lru_cache(maxsize=65536)
def _decimals(text: str, size: float) -> int:
    digits = re.sub(r"\D", "", fold(text))
    for places in range(len(digits) + 1):
        if abs(int(digits or 0) / 10**places - size) <= 1e-12 * size:
            return places if size else max(len(digits) - 1, 0)
    return len(repr(size).partition(".")[2].rstrip("0"))


def _unit_after_number() -> str:
    """After a currency sign, `m` is a million."""
    return f"{unit_pattern()}|(?(currency){phrase_pattern('money_scales').pattern}|(?!))"


def _digits_pattern(decimal_mark: str, groupers: str) -> str:
    mark = re.escape(decimal_mark)
    grouper = "[" + ("," if decimal_mark == "." else ".") + groupers + "]"
    return rf"(?P<digits>(?:[1-9]\d{{0,2}}(?:{grouper}\d{{3}})+(?!\d)|\d+)(?:{mark}\d+)?|{mark}\d+)"


@cache
def _whole_pattern(decimal_mark: str) -> re.Pattern[str]:
    digits = _digits_pattern(decimal_mark, " '")
    return re.compile(
        rf"(?P<sign>[-+])? ?(?P<early_open>\((?=[{CURRENCY_SIGNS}]))?(?P<currency>[{CURRENCY_SIGNS}])? ?"
        rf"(?P<open>\()? ?(?P<late_sign>[-+])?{digits} ?"
        rf"(?P<close>\))? ?(?:(?P<bracket>\()?(?P<unit>{_unit_after_number()})(?(bracket)\)))?(?P<late_close>\))?"
        r"(?P<trailing_minus>-)? ?(?:\*+|\[\d+\]|\(?[epr]\)?)?"
    )


@cache
def _running_pattern(decimal_mark: str) -> re.Pattern[str]:
    digits = _digits_pattern(decimal_mark, " " if decimal_mark == "," else "")
    about = phrase_pattern("prose", "approximately").pattern
    return re.compile(
        rf"(?<![a-z\d.])(?:(?<!%)(?P<sign>[-+]))?(?P<currency>[{CURRENCY_SIGNS}])?(?=\d){digits}"
        rf"(?:{about}? ?(?P<unit>{_unit_after_number()})|(?![a-z\d]|[.,]\d{{1,2}}[a-z]))"
    )


def _quantity(text: str, found: re.Match[str], decimal_mark: str, negative: bool = False) -> Quantity | None:
    if len(found["digits"]) > MAX_DIGITS:
        return None
    whole, _, fraction = found["digits"].partition(decimal_mark)
    value = float(re.sub(r"\D", "", whole) + "." + fraction)
    sign = "-" if negative or found["sign"] == "-" else ""
    unit = text[found.start("unit") : found.end("unit")] if found["unit"] else ""
    if found["currency"]:
        unit = f"{found['currency']} {unit}".strip()
    printed = sign + text[found.start("digits") : found.end("digits")]
    return Quantity(value=-value if sign else value, text=printed, unit=unit, scale=scale_of(unit))
