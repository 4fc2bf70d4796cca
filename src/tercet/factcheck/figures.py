"""The `Figure` that a draft states, and whether a number of a report agrees with it."""

import re
from dataclasses import dataclass
from typing import Literal

from tercet.document import Quantity
from tercet.language.lexicon import phrase_pattern
from tercet.language.numbers import decimals
from tercet.language.text import fold
from tercet.language.units import BASIS_POINTS, PERCENT, POINTS, parse_unit
from tercet.programs.results import FLOAT_NOISE, Number

Hedge = Literal["exactly", "roughly", "more", "less"]

RATES = (PERCENT, POINTS, BASIS_POINTS)
KEPT_DIGITS = 2
"""The fewest digits that plain rounding leaves: 1,500 may be 1,480, but 20 is not 23."""
ROUGHLY = 0.06
""""About 40" may be off by this share of itself, but by no more than one in its last digit other than 0."""
BOUND_REACH, MAX_BOUND_REACH = 0.15, 0.5
""""More than 100" may be less than the truth by the first share of itself, and a round one by up to the second."""
_DIGITS = re.compile(r"\d+(?:[.,' ]\d+)*")


@dataclass(frozen=True)
class Figure:
    """A number in a claim, with the question that it answers."""

    text: str
    """As written, with its unit."""
    quantity: Quantity
    kind: str
    """Of its unit; empty if it has none."""
    question: str
    hedge: Hedge = "exactly"
    direction: int = 0
    """1 or -1, if its words say that something is higher or lower by so much."""
    is_move: bool = False
    """Whether it is plainly a rate by which something rose or fell."""
    course: int = 0
    """1 or -1, if something is said to have risen or fallen to this figure or from it."""
    is_reached: bool = False
    """Whether it moved to this figure, and the sentence names nothing that it moved from."""
    tone: int = 0
    """-1 if the sentence speaks of a loss or a fall, and 1 if only of a profit."""
    other_end: float | None = None
    """Where it is one end of a range."""

    @property
    def digits(self) -> int:
        """Counts its digits, without the zeros at either end."""
        return len(re.sub(r"\D", "", fold(self.quantity.text)).strip("0"))

    @property
    def size(self) -> float:
        return abs(self.quantity.value) * self._factor

    @property
    def slack(self) -> float:
        """Returns how far the true size may lie from this one by rounding."""
        places, whole = decimals(self.quantity), f"{abs(self.quantity.value):.0f}"
        finest = 10.0 ** (-places if places else max(0, len(whole) - KEPT_DIGITS)) * self._factor
        plain = min(self._step, finest) / 2
        return max(plain, min(ROUGHLY * self.size, self._step)) if self.hedge == "roughly" else plain

    @property
    def _factor(self) -> float:
        return self.quantity.scale / (100 if self.kind == BASIS_POINTS else 1)

    @property
    def _step(self) -> float:
        """Returns what one more in its last decimal, or else in its last digit other than 0, would add."""
        places, whole = decimals(self.quantity), f"{abs(self.quantity.value):.0f}"
        zeros = len(whole) - len(whole.rstrip("0") or "0")
        return 10.0 ** (-places if places else zeros) * self._factor

    def admits(self, size: float, bound: float = 0.0) -> bool:
        """Tells whether a size, known to within `bound`, may be stated as this figure."""
        gap = size - self.size
        if self.hedge in ("more", "less"):
            reach = max(BOUND_REACH * self.size, min(self._step, MAX_BOUND_REACH * self.size))
            return -bound <= (gap if self.hedge == "more" else -gap) <= reach + bound
        return abs(gap) <= self.slack + bound + FLOAT_NOISE * size

    def may_be_in(self, text: str) -> bool:
        """Tells whether a text prints this figure's digits, in any scale and with either decimal mark."""
        printed = (re.sub(r"\D", "", found) for run in _DIGITS.findall(text) for found in {run, *run.split()})
        return any(self._has_digits(digits.lstrip("0")) for digits in printed)

    def _has_digits(self, digits: str) -> bool:
        if not digits or not self.size:
            return not (digits or self.size)
        leading = float(f"0.{digits}") * 10 ** len(f"{self.size * 1e6:.0f}") / 1e6
        return self.admits(leading) or self.admits(leading / 10)


def kind_of(number: Number) -> str:
    unit = parse_unit(number.unit)
    return unit.kind if unit else number.unit.lstrip("@")


def sign_of(phrase: str) -> int:
    """Returns 1 if a phrase such as "rose to" speaks of a rise, -1 if of a fall, and otherwise 0."""
    folded = fold(phrase)
    return next((sign for key, sign in (("fall", -1), ("rise", 1)) if phrase_pattern("cues", key).search(folded)), 0)
