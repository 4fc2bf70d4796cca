"""The base class of programs, and the programs that look figures up, compute with them and compare them."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean, median, multimode
from typing import Literal

from tercet.facts.fact import Fact
from tercet.language.units import PERCENT, parse_unit
from tercet.programs.results import POINTS_UNIT, TIMES_UNIT, Number, Result, Several, Verdict, Words

SHOWN_OPERANDS = 12


class IllTyped(ValueError):
    """A program that means nothing: a sum of unlike units, a division by zero."""


class Program(ABC):
    """A node of the tree that gives an answer. Its leaves are facts."""

    @abstractmethod
    def run(self) -> Result: ...

    @abstractmethod
    def explain(self) -> str:
        """Writes out the calculation with its operands."""

    @abstractmethod
    def leaves(self) -> tuple[Fact, ...]:
        """Returns every fact that the result rests on, the decisive ones first."""


class Numeric(Program):
    """A program whose result is a number."""

    @abstractmethod
    def run(self) -> Number: ...

    @cached_property
    def amount(self) -> float:
        """Returns the result multiplied by its scale."""
        number = self.run()
        return number.value * number.scale


@dataclass(frozen=True)
class Select(Numeric):
    """Looks up the figure of one fact."""

    fact: Fact

    def run(self) -> Number:
        return self._number

    @cached_property
    def _number(self) -> Number:
        assert self.fact.quantity
        return Number.printed(self.fact.quantity)

    def explain(self) -> str:
        return self.run().as_printed()

    def leaves(self) -> tuple[Fact, ...]:
        return (self.fact,)


@dataclass(frozen=True)
class Constant(Numeric):
    """A number that the question gives."""

    number: Number

    def run(self) -> Number:
        return self.number

    def explain(self) -> str:
        return self.number.as_printed()

    def leaves(self) -> tuple[Fact, ...]:
        return ()


@dataclass(frozen=True)
class Quote(Program):
    """Words of a sentence or a cell, or one of a fact's labels."""

    fact: Fact
    items: tuple[str, ...]

    def run(self) -> Words:
        return Words(self.items)

    def explain(self) -> str:
        return " | ".join(f"“{item}”" for item in self.items)

    def leaves(self) -> tuple[Fact, ...]:
        return (self.fact,)


@dataclass(frozen=True)
class _Of:
    operand: Numeric

    def leaves(self) -> tuple[Fact, ...]:
        return self.operand.leaves()


@dataclass(frozen=True)
class Magnitude(_Of, Numeric):
    """Drops the sign of a number, for a question such as "by how much did it fall?"."""

    def run(self) -> Number:
        number = self.operand.run()
        return replace(number, value=abs(number.value))

    def explain(self) -> str:
        return f"|{self.operand.explain()}|"


@dataclass(frozen=True)
class Rescale(_Of, Numeric):
    """Restates a number in another scale, such as millions in billions."""

    scale: float
    unit: str

    def run(self) -> Number:
        number = self.operand.run()
        shift = round(math.log10(self.scale / number.scale))
        places = None if number.places is None else max(0, number.places + shift)
        return Number(number.value * number.scale / self.scale, self.unit, self.scale, places)

    def explain(self) -> str:
        return f"{self.operand.explain()} in units of {self.scale:,.0f}"


@dataclass(frozen=True)
class IndexGrowth(_Of, Numeric):
    """Turns an index on a base of 100 into growth."""

    def run(self) -> Number:
        number = self.operand.run()
        return replace(number, value=number.value - 100, unit="%")

    def explain(self) -> str:
        return f"{self.operand.explain()} − 100"


@dataclass(frozen=True)
class Direction(_Of, Program):
    """Tells from a number's sign whether something rose or fell."""

    def run(self) -> Verdict:
        value = round(self.operand.run().value, 9)
        return Verdict("rose" if value > 0 else "fell" if value < 0 else "flat")

    def explain(self) -> str:
        return f"sign of {self.operand.explain()}"


Sign = Literal[">", "<", "≥", "≤", "=", "≠"]


@dataclass(frozen=True)
class Condition:
    """A comparison of an amount with a bound, or with the two ends of a range."""

    sign: Sign
    bound: Numeric
    slack: float = 0.0
    """Within which two amounts are equal: what rounding or measuring leaves open."""

    up_to: Numeric | None = None

    def holds(self, amount: float) -> bool:
        if self.up_to and amount > self.up_to.amount:
            return False
        gap = round(amount - self.bound.amount, 9)
        equal = abs(gap) <= self.slack
        return {">": gap > 0, "<": gap < 0, "≥": gap >= 0, "≤": gap <= 0, "=": equal, "≠": not equal}[self.sign]

    def __str__(self) -> str:
        return f"{self.sign} {self.bound.explain()}" + (f" and ≤ {self.up_to.explain()}" if self.up_to else "")


@dataclass(frozen=True)
class Holds(_Of, Program):
    """Tells whether a number meets a condition."""

    condition: Condition

    def run(self) -> Verdict:
        return Verdict.of(self.condition.holds(self.operand.amount))

    def explain(self) -> str:
        return f"{self.operand.explain()} {self.condition}?"

    def leaves(self) -> tuple[Fact, ...]:
        return *self.operand.leaves(), *self.condition.bound.leaves()


Function = Literal["difference", "ratio", "share", "growth", "product", "sum", "mean", "median", "mode"]


@dataclass(frozen=True)
class Arithmetic(Numeric):
    """Applies a function, such as a difference, ratio or sum, to its operands."""

    function: Function
    operands: tuple[Numeric, ...]

    def run(self) -> Number:
        return self._number

    @cached_property
    def _number(self) -> Number:
        numbers = [operand.run() for operand in self.operands]
        # A sign or a unit is often printed with the first number of a column alone.
        first = next((number for number in numbers if number.unit), numbers[0])
        if self.function not in ("ratio", "product") and not all(first.is_like(number) for number in numbers):
            raise IllTyped("the operands have unlike units")
        values = [number.value * (number.scale / first.scale if number.unit else 1) for number in numbers]
        if self.function in ("sum", "difference", "mean") and _measure_different_things(numbers, self.leaves()):
            raise IllTyped("one column has a unit that the other lacks")
        if self.function in ("ratio", "share", "growth") and not values[1]:
            raise IllTyped("the divisor is zero")
        exact = all(n.places is not None and (n.scale == first.scale or not n.unit) for n in numbers)
        kept = replace(first, places=max(number.places or 0 for number in numbers) if exact else None)
        return self._apply(values, kept, alike=first.is_like(numbers[0]) and first.is_like(numbers[-1]))

    def _apply(self, values: list[float], kept: Number, alike: bool) -> Number:
        first, last, unit = values[0], values[-1], parse_unit(kept.unit)
        match self.function:
            case "difference":
                return replace(
                    kept, value=first - last, unit=POINTS_UNIT if unit and unit.kind == PERCENT else kept.unit
                )
            case "sum":
                return replace(kept, value=math.fsum(values))
            case "mode":
                if len(set(values)) == len(values):
                    raise IllTyped("no value occurs twice")
                return replace(kept, value=multimode(values)[0])
            case "mean" | "median":
                return replace(kept, value=(fmean if self.function == "mean" else median)(values), places=None)
            case "product":
                return _product(*(operand.run() for operand in self.operands))
            case "ratio":
                top, bottom = (operand.run() for operand in self.operands)
                if top.unit and not bottom.unit and top.scale > 1 and not _same_column(self.leaves()):
                    return replace(top, value=top.value / bottom.value, places=None)
                return Number(first / last, TIMES_UNIT if alike else "")
            case "share":
                return Number(100 * first / last, "%")
            case "growth":
                # A loss that deepens has grown; one that turns into a profit has not fallen.
                return Number(100 * (first - last) / (last if first < 0 else abs(last)), "%")

    def explain(self) -> str:
        parts = [_as_operand(operand) for operand in self.operands[:SHOWN_OPERANDS]]
        parts += ["…"] * (len(self.operands) > SHOWN_OPERANDS)
        first, last, added = parts[0], parts[-1], " + ".join(parts)
        crosses_zero = self.function == "growth" and self.operands[1].amount < 0 <= self.operands[0].amount
        return {
            "difference": f"{first} − {last}",
            "ratio": f"{first} ÷ {last}",
            "share": f"{first} ÷ {last} × 100",
            "growth": f"({first} − {last}) ÷ {f'|{last}|' if crosses_zero else last} × 100",
            "product": f"{first} × {last}",
            "sum": added,
            "mean": f"({added}) ÷ {len(self.operands)}",
        }.get(self.function, f"{self.function} of {', '.join(parts)}")

    def leaves(self) -> tuple[Fact, ...]:
        return tuple(leaf for operand in self.operands for leaf in operand.leaves())


@dataclass(frozen=True)
class CompoundGrowth(Numeric):
    """Computes the average yearly growth between two amounts, in percent."""

    end: Numeric
    start: Numeric
    years: int

    def run(self) -> Number:
        if min(self.end.amount, self.start.amount, self.years) <= 0:
            raise IllTyped("compound growth needs positive amounts, some years apart")
        return Number(100 * ((self.end.amount / self.start.amount) ** (1 / self.years) - 1), "%")

    def explain(self) -> str:
        return f"(({_as_operand(self.end)} ÷ {_as_operand(self.start)})^(1/{self.years}) − 1) × 100"

    def leaves(self) -> tuple[Fact, ...]:
        return *self.end.leaves(), *self.start.leaves()


@dataclass(frozen=True)
class _OfAll:
    operands: tuple[Program, ...]

    def explain(self) -> str:
        return ", ".join(operand.explain() for operand in self.operands)

    def leaves(self) -> tuple[Fact, ...]:
        return tuple(leaf for operand in self.operands for leaf in operand.leaves())


@dataclass(frozen=True)
class Each(_OfAll, Program):
    """Several values, in the order asked."""

    def run(self) -> Several:
        return Several(tuple(operand.run() for operand in self.operands))


@dataclass(frozen=True)
class AllHold(_OfAll, Program):
    """A statement that makes several claims."""

    def run(self) -> Verdict:
        return Verdict.of(all(operand.run() == Verdict("yes") for operand in self.operands))


@dataclass(frozen=True)
class Negation(Program):
    """Reverses a yes or a no."""

    claim: Program

    def run(self) -> Verdict:
        return Verdict.of(self.claim.run() == Verdict("no"))

    def explain(self) -> str:
        return f"not: {self.claim.explain()}"

    def leaves(self) -> tuple[Fact, ...]:
        return self.claim.leaves()


@dataclass(frozen=True)
class Choice(Program):
    """The option of a multiple-choice question that a program bears out."""

    option: str
    ground: Program

    def run(self) -> Words:
        return Words((self.option,), verbatim=True)

    def explain(self) -> str:
        return self.ground.explain()

    def leaves(self) -> tuple[Fact, ...]:
        return self.ground.leaves()


ZERO = Constant(Number(0, places=0))


def value_of(fact: Fact) -> Program:
    """Returns the program that looks a fact up: its figure if it has one, and otherwise its words."""
    return Select(fact) if fact.quantity else Quote(fact, (fact.words,))


def _product(first: Number, second: Number) -> Number:
    """A percentage of an amount is an amount, and so is a multiple of it."""
    for amount, factor in ((first, second), (second, first)):
        if amount.unit != "%" and (factor.unit == "%" or (amount.unit and not factor.unit)):
            return replace(amount, value=amount.value * factor.value / (100 if factor.unit == "%" else 1), places=None)
    if first.unit == second.unit == "%":
        return Number(first.value * second.value / 100, "%")
    return Number(first.value * second.value)


def _measure_different_things(numbers: list[Number], facts: tuple[Fact, ...]) -> bool:
    """Staff and tonnes in one row. A sign, unlike a unit in words, is often printed in the first column alone."""
    in_words = {number.unit[:1].isalpha() for number in numbers}
    has_none = not all(number.unit for number in numbers)
    return has_none and len(in_words) > 1 and len({fact.period for fact in facts}) == 1 and not _same_column(facts)


def _same_column(facts: tuple[Fact, ...]) -> bool:
    return len({(fact.origin, fact.place and fact.place[1]) for fact in facts}) == 1


def _as_operand(operand: Numeric) -> str:
    text = operand.explain()
    return text if isinstance(operand, Select | Constant) and not text.startswith("-") else f"({text})"
