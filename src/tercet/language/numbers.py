"""Parses numbers as reports print them, with their signs, separators and units."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from tercet.document import Quantity
from tercet.language.definitions import cldr
from tercet.language.lexicon import in_force, meaning, per_language, phrase_pattern
from tercet.language.text import fold, without_note_marks
from tercet.language.units import PERCENT, Unit, parse_unit, scale_of, units_after

CURRENCY_SIGNS = "$€£¥"
MYRIADS = (1e4, 1e8, 1e12)
MIN_THOUSANDS, MIN_SPREAD = 6, 2
"""So many numbers like 2,840, so far apart, are thousands. Prices and rates with three decimals lie closer."""
MAX_DIGITS = 30
"""Longer runs of digits are identifiers."""

CLAUSE_COMMA = (
    r"，(?!(?<=\d，)(?<!\d{4}，)(?<![.．]\d，)(?<![.．]\d\d，)"
    r"(?:(?<=[０-９]，)[０-９]{3}|0\d\d|(?<=，\d{3}，)\d{3}|\d{3}，\d{3})(?!\d))"
)
"""A full-width comma that does not group digits, as it does in ３７，２１０, 15，000 and 1，234，567."""

_SPACED_THOUSANDS = re.compile(
    r"(?<![\w.,:/-])(?<!\d )(?:[1-9]\d?(?: \d{3})+|[1-9]\d\d(?: \d{3})* 0\d\d(?: \d{3})*)(?![ ,]?\d)", re.ASCII
)
"""As in "37 210 people". Two numbers of three digits each may as well stand side by side."""
_MASK = "\ue000"
_EXPONENT = re.compile(r"-?\d(?:[.,]\d+)?[eE][-+]\d\d?")
_DIGITS_AND_MARKS = re.compile(r"[\d.,][\d.,]{2,}")
_CLEARLY_DOT = re.compile(
    r"(?<![\d.,])(?:\d+\.(?:\d{1,2}|\d{4,})|\d{1,3}(?:,\d{2,3})+,\d{3}|0\.\d+)(?![.,]?\d)|,\d{3}\.\d"
)
_CLEARLY_COMMA = re.compile(r"(?<![\d.,])(?:\d+,\d{1,2}|\d{1,3}(?:\.\d{3}){2,}|0,\d+)(?![.,]?\d)|\.\d{3},\d")
_LIKELY_THOUSANDS = re.compile(r"(?:(?<![\d.,])\d{2,3}|[$£]\d),\d{3}(?![.,]?\d)")
"""Five or six digits with three decimals are rare, so 48,320 is a whole number even in a German table."""
_THOUSANDS_OR_DECIMALS = re.compile(r"(?<![\d.,])\d,\d{3}(?![.,]?\d)")
_HUNDREDS = re.compile(r"(?<![\d.,])(?<!\d )[1-9]\d\d(?![., ]?\d)")


@dataclass(frozen=True)
class QuantitySpan:
    start: int
    end: int
    quantity: Quantity


def infer_decimal_mark(texts: Iterable[str], otherwise: str = "") -> str:
    """Infers the decimal mark from the numbers that can be read only one way, or else takes `otherwise`
    or the language's.
    """
    text = fold(re.sub(CLAUSE_COMMA, "\n", "\n".join(texts)))
    commas, dots = clear_decimal_marks([text])
    if commas != dots:
        return "," if commas > dots else "."
    sizes = [int(found.replace(",", "")) for found in _THOUSANDS_OR_DECIMALS.findall(text)]
    is_spread = len(sizes) >= MIN_THOUSANDS and max(sizes) > MIN_SPREAD * min(sizes)
    whole = _LIKELY_THOUSANDS.search(text) or is_spread or (sizes and _HUNDREDS.search(text))
    return "." if whole else otherwise or usual_decimal_mark()


def clear_decimal_marks(texts: Iterable[str]) -> tuple[int, int]:
    """Counts the numbers that plainly have a decimal comma, and those that plainly have a decimal point."""
    text = " ".join(_DIGITS_AND_MARKS.findall(fold(re.sub(CLAUSE_COMMA, "\n", "\n".join(texts)))))
    return len(_CLEARLY_COMMA.findall(text)), len(_CLEARLY_DOT.findall(text))


def usual_decimal_mark() -> str:
    """Returns the decimal mark of the language in force."""
    own = in_force()[0]
    return cldr.decimal_mark(own.code) if own.head.get("cldr", True) else "."


def parse_quantity(text: str, decimal_mark: str = ".") -> Quantity | None:
    """Parses a text that is one quantity, such as `1,234.5`, `−3.1%`, `(120)`, `$5 million` or `0.4（百分点）`."""
    text = _with_minus_signs(text.strip())
    if not text[-1:].isdigit() or "^" in text or not text.isascii():
        text = without_note_marks(text)
    if _EXPONENT.fullmatch(text):
        text = f"{Decimal(text.replace(',', '.')):f}".replace(".", decimal_mark)
    found = _whole_pattern(decimal_mark).fullmatch(_with_units_masked(fold(text)))
    opened = bool(found and (found["open"] or found["early_open"]))
    if not found or opened != bool(found["close"] or found["late_close"]):
        return None
    return _quantity(text, found, decimal_mark, negative=opened or "-" in (found["late_sign"], found["trailing_minus"]))


def find_quantities(text: str, decimal_mark: str = ".") -> list[QuantitySpan]:
    """Finds every number in running text, with its unit. Dates count too, so leave out what `find_periods` finds."""
    # A comma that parts clauses must not fold into a separator of digits.
    folded = fold(re.sub(CLAUSE_COMMA, "、", _with_minus_signs(text)))
    if decimal_mark == ".":
        folded = _SPACED_THOUSANDS.sub(lambda found: _grouped(found, text), folded)
    matches = _running_pattern(decimal_mark).finditer(_with_units_masked(folded))
    spans: list[QuantitySpan] = []
    for found in matches:
        if quantity := _quantity(text, found, decimal_mark):
            span = QuantitySpan(found.start(), found.end(), quantity)
            spans[-1:] = [whole] if spans and (whole := _in_steps(spans[-1], span, text)) else [*spans[-1:], span]
    return spans


def _grouped(found: re.Match[str], text: str) -> str:
    """After a name, as in "May 5 120 came" or "Table 3 250 firms", the first number belongs to that name."""
    word = re.search(r"(\w+) $", text[max(0, found.start() - 20) : found.start()])
    is_named = word and (meaning("months", fold(word[1])) or (word[1].istitle() and found.start() > len(word[0])))
    return found[0] if is_named and " 0" not in found[0] else found[0].replace(" ", ",")


def _with_minus_signs(text: str) -> str:
    """Japanese reports write △ for minus. Elsewhere it may mean a rise."""
    return text if text.isascii() else phrase_pattern("layout", "minus").sub("-", text)


def _in_steps(first: QuantitySpan, second: QuantitySpan, text: str) -> QuantitySpan | None:
    """4万8200冊 and 1억 2000만 are one number each."""
    large, small = first.quantity, second.quantity
    unit = parse_unit(large.unit)
    in_myriads = unit and not unit.kind and unit.scale in MYRIADS and not text[first.end : second.start].strip()
    if not (in_myriads and 0 < small.value * small.scale < large.scale and large.value.is_integer()):
        return None
    value = math.copysign(abs(large.value) * large.scale / small.scale + small.value, large.value)
    return QuantitySpan(first.start, second.end, small.model_copy(update={"value": value, "text": f"{value:.15g}"}))


def with_unit(quantity: Quantity, unit: str) -> Quantity:
    """Gives a quantity the unit of its header or axis, unless it prints its own.

    A scale that the quantity's own unit does not name comes from a number format that shows thousands or millions.
    It gives way to the header's scale. Where the header names none, the number is written in full.
    """
    if quantity.scale > 1 and quantity.unit in ("", *CURRENCY_SIGNS):
        digits = quantity.text if scale_of(unit) > 1 else plain_digits(quantity.value * quantity.scale)
        quantity = quantity.model_copy(update={"value": float(digits), "text": digits, "scale": 1.0})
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
    return quantity.model_copy(update={"unit": unit, "scale": scale_of(unit)})


def plain_digits(value: float) -> str:
    """Writes a number without an exponent, and without the noise of binary fractions: 0.1 + 0.2 is 0.3."""
    # Twelve digits hide the noise, but a large amount keeps its cents.
    digits = min(15, max(12, Decimal(value).adjusted() + 3))
    return f"{Decimal(f'{value + 0.0:.{digits}g}'):f}"


def parse_count(text: str) -> int | None:
    """Parses a small whole number in digits or words, such as 3, three, third or 十二."""
    folded = fold(text)
    if folded.isascii() and folded.isdigit() and len(folded) <= MAX_DIGITS:
        return int(folded)
    value = meaning("numerals", folded)
    return int(value) if value else None


def count_pattern() -> str:
    """Returns a regular expression for what `parse_count` takes: one or two digits, or a number word."""
    return rf"(?:(?<!\d)\d{{1,2}}(?!\d)|{phrase_pattern('numerals').pattern})"


def decimals(quantity: Quantity) -> int:
    """Counts the decimal places that the number was printed with."""
    return _decimals(quantity.text, abs(quantity.value))


@lru_cache(maxsize=65536)
def _decimals(text: str, size: float) -> int:
    digits = re.sub(r"\D", "", fold(text))
    for places in range(len(digits) + 1):
        if abs(int(digits or 0) / 10**places - size) <= 1e-12 * size:
            return places if size else max(len(digits) - 1, 0)
    return len(repr(size).partition(".")[2].rstrip("0"))


def _with_units_masked(folded: str) -> str:
    pieces, done = [], 0
    for _, unit in units_after(_before_unit(), folded):
        if unit.start() >= done:
            pieces += [folded[done : unit.start()], _MASK * len(unit[0])]
            done = unit.end()
    return "".join(pieces) + folded[done:]


@per_language()
def _before_unit() -> re.Pattern[str]:
    return re.compile(rf"\d(?![.,]?\d){phrase_pattern('prose', 'approximately').pattern}?[ )]*\(?")


def _unit_after_number() -> str:
    """After a currency sign, `m` is a million."""
    return f"{_MASK}+|(?(currency){phrase_pattern('money_scales').pattern}|(?!))"


def _digits_pattern(decimal_mark: str, groupers: str) -> str:
    mark = re.escape(decimal_mark)
    grouper = "[" + ("," if decimal_mark == "." else ".") + groupers + "]"
    lakhs = r"[1-9]\d?(?:,\d\d)+,\d{3}(?!\d)|" if decimal_mark == "." else ""
    own = rf"(?:{lakhs}[1-9]\d{{0,2}}(?:{grouper}\d{{3}})+(?!\d)|\d+)(?:{mark}\d+)?|{mark}\d+"
    # Texts in a language with decimal commas often mix the two; a number that allows one reading gets it.
    other = "." if decimal_mark == "," else ","
    foreign = rf"\d+\{other}(?:\d{{1,2}}|\d{{4,}})|[1-9]\d{{0,2}}(?:{mark}\d{{3}})+\{other}\d+|0\{other}\d+"
    foreign += rf"|[1-9]\d{{0,2}}(?:{mark}\d{{3}}){{2,}}"
    return rf"(?P<digits>(?P<foreign>{foreign if usual_decimal_mark() == ',' else '(?!)'})(?![.,]?\d)|{own})"


def _leading_unit() -> str:
    """Turkish %6,5 and Swahili milioni 3."""
    return rf"(?:(?P<lead>{phrase_pattern('layout', 'before_number').pattern}) ?)?"


@per_language()
def _whole_pattern(decimal_mark: str) -> re.Pattern[str]:
    digits = _digits_pattern(decimal_mark, " '")
    return re.compile(
        rf"(?P<sign>[-+])? ?(?P<early_open>\((?=[{CURRENCY_SIGNS}]))?(?P<currency>[{CURRENCY_SIGNS}])? ?"
        rf"(?P<open>\()? ?(?:(?P<percent>%) ?)?{_leading_unit()}(?P<late_sign>[-+])?{digits} ?"
        rf"(?P<close>\))? ?(?:(?P<bracket>\()?(?P<unit>{_unit_after_number()})(?(bracket)\)))?(?P<late_close>\))?"
        r"(?P<trailing_minus>-)? ?(?:\*+|\[\d+\]|\(?[epr]\)?)?"
    )


@per_language()
def _running_pattern(decimal_mark: str) -> re.Pattern[str]:
    digits = _digits_pattern(decimal_mark, " '" if "," in (decimal_mark, usual_decimal_mark()) else "'")
    about = phrase_pattern("prose", "approximately").pattern
    return re.compile(
        rf"(?:(?<![a-z\d.])|(?<=yoy|qoq|mom)(?=[-+]))(?:(?<!%)(?P<sign>[-+]))?"
        rf"(?P<currency>[{CURRENCY_SIGNS}])?{_leading_unit()}(?=\d){digits}"
        rf"(?:{about}? ?(?P<unit>{_unit_after_number()})|(?=[px]\b)|(?![a-z\d]|[.,]\d{{1,2}}[a-z]))"
    )


def _quantity(text: str, found: re.Match[str], decimal_mark: str, negative: bool = False) -> Quantity | None:
    if len(found["digits"]) > MAX_DIGITS:
        return None
    mark = decimal_mark if not found["foreign"] else "." if decimal_mark == "," else ","
    if re.search("[٫٬]", text[found.start("digits") : found.end("digits")]):
        mark = "."  # Arabic separators say which they are, whatever the rest of the document uses.
    whole, _, fraction = found["digits"].partition(mark)
    value = float(re.sub(r"\D", "", whole) + "." + fraction)
    sign = "-" if negative or found["sign"] == "-" else ""
    unit = text[found.start("unit") : found.end("unit")] if found["unit"] else ""
    if found["lead"] or found.groupdict().get("percent"):
        lead = text[slice(*found.span("lead"))] or "%"
        # RMB36.9 billion are 36.9 billion RMB.
        unit = f"{unit} {lead}" if scale_of(unit) > 1 else f"{lead} {unit}".strip()
    if unit and not unit.isascii() and (parsed := parse_unit(unit)) and parsed == Unit(PERCENT):
        unit = unit if unit == "％" else "%"
    if found["currency"]:
        unit = f"{found['currency']} {unit}".strip()
    printed = sign + text[found.start("digits") : found.end("digits")]
    return Quantity(value=-value if sign else value, text=printed, unit=unit, scale=scale_of(unit))
