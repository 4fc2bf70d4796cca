"""What running a program gives, and how an answer writes it."""

import math
import re
from dataclasses import dataclass

from tercet.document import Period, Quantity
from tercet.language.lexicon import period_words, word_for
from tercet.language.numbers import CURRENCY_SIGNS, decimals
from tercet.language.text import fold, is_unspaced
from tercet.language.units import parse_unit
from tercet.language.words import translate

COMPUTED_DECIMALS = 2
SMALL_DIGITS = 4


@dataclass(frozen=True)
class Number:
    value: float
    unit: str = ""
    scale: float = 1.0
    places: int | None = None
    """The decimals of the printed numbers that it is exact in. None for a quotient."""

    @classmethod
    def printed(cls, quantity: Quantity) -> "Number":
        return cls(quantity.value, quantity.unit, quantity.scale, decimals(quantity))

    @property
    def digits(self) -> str:
        if self.places is not None:
            return f"{round(self.value, self.places) + 0.0:.{self.places}f}"
        small = 0 < abs(self.value) < 1
        places = SMALL_DIGITS - 1 - math.floor(math.log10(abs(self.value))) if small else COMPUTED_DECIMALS
        return f"{self.value + 0.0:.{places}f}".rstrip("0").rstrip(".")

    def say(self, language: str) -> str:
        unit = self.unit_in(language)
        if unit[:1] and unit[0] in CURRENCY_SIGNS:
            return f"{'-' * (self.value < 0)}{unit[0]}{self.digits.lstrip('-')}{unit[1:]}"
        return self.digits + (" " if unit[:1].isalpha() and not is_unspaced(unit) else "") + unit

    def unit_in(self, language: str) -> str:
        return word_for(self.unit[1:], language) if self.unit.startswith("@") else self.unit.replace("％", "%")

    def same_as(self, other: "Result") -> bool:
        """The same but for rounding, as a sentence may round what a table prints in full."""
        if not isinstance(other, Number) or self._kind() != other._kind():
            return False
        slack = max(0.5 * 10 ** -(2 if n.places is None else n.places) * n.scale for n in (self, other))
        slack = slack if self.places != other.places or self.scale != other.scale else 0
        return abs(self.value * self.scale - other.value * other.scale) <= slack + 1e-9

    def _kind(self) -> str:
        unit = parse_unit(self.unit)
        return unit.kind if unit else self.unit.lstrip("@")


POINTS_UNIT, TIMES_UNIT = "@points", "@times"
"""Units that the language files word."""


@dataclass(frozen=True)
class Words:
    """Labels, or a span of text."""

    items: tuple[str, ...]

    def say(self, language: str) -> str:
        return " | ".join(translate(item, language) for item in self.items)

    def same_as(self, other: "Result") -> bool:
        def plain(words: Words) -> str:
            return re.sub(r"\W", "", fold("".join(words.items)))

        return isinstance(other, Words) and plain(self) == plain(other)


@dataclass(frozen=True)
class Times:
    periods: tuple[tuple[Period, str], ...]
    """Each with its printed form."""
    with_year: bool

    def say(self, language: str) -> str:
        plain = [not (period.last_year or period.last_month) for period, _ in self.periods]
        return " | ".join(
            period_words(period, language, self.with_year) if is_plain else printed
            for (period, printed), is_plain in zip(self.periods, plain, strict=True)
        )

    def same_as(self, other: "Result") -> bool:
        return isinstance(other, Times) and [p for p, _ in self.periods] == [p for p, _ in other.periods]


@dataclass(frozen=True)
class Verdict:
    """Yes, no, or a direction: a key of the language files' `answers`."""

    key: str

    def say(self, language: str) -> str:
        return word_for(self.key, language)

    def same_as(self, other: "Result") -> bool:
        return isinstance(other, Verdict) and self.key.partition("_")[0] == other.key.partition("_")[0]


@dataclass(frozen=True)
class Numbers:
    items: tuple[Number, ...]

    def say(self, language: str) -> str:
        return " | ".join(item.say(language) for item in self.items)

    def same_as(self, other: "Result") -> bool:
        return self == other


Result = Number | Numbers | Words | Times | Verdict
