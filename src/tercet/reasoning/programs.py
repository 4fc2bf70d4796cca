"""Programs: small trees whose leaves are facts. Running, explaining and citing one all walk the same tree."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import fmean
from typing import Literal

from tercet.language.units import PERCENT, parse_unit
from tercet.reasoning.facts import Fact
from tercet.reasoning.results import POINTS_UNIT, TIMES_UNIT, Number, Numbers, Result, Times, Verdict, Words

SHOWN_MEMBERS = 8
TURN = 0.25
"""Of a series' range: how far it must come back for its peak or trough to be a turn."""


class Program(ABC):
    @abstractmethod
    def run(self) -> Result: ...

    @abstractmethod
    def explain(self) -> str:
        """The calculation, with its operands."""

    @abstractmethod
    def leaves(self) -> tuple[Fact, ...]:
        """Every fact that the result rests on, the decisive ones first."""


class Numeric(Program):
    @abstractmethod
    def run(self) -> Number: ...


@dataclass(frozen=True)
class Select(Numeric):
    fact: Fact

    def run(self) -> Number:
        assert self.fact.quantity
        return Number.printed(self.fact.quantity)

    def explain(self) -> str:
        return self.run().say("en")

    def leaves(self) -> tuple[Fact, ...]:
        return (self.fact,)


@dataclass(frozen=True)
class Quote(Program):
    """Words of a sentence or a cell."""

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
    def run(self) -> Number:
        number = self.operand.run()
        return replace(number, value=abs(number.value))

    def explain(self) -> str:
        return f"|{self.operand.explain()}|"


@dataclass(frozen=True)
class Rescale(_Of, Numeric):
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
    """An index on a base of 100, as growth."""

    def run(self) -> Number:
        number = self.operand.run()
        return replace(number, value=number.value - 100, unit="%")

    def explain(self) -> str:
        return f"{self.operand.explain()} − 100"


@dataclass(frozen=True)
class Direction(_Of, Program):
    def run(self) -> Verdict:
        value = round(self.operand.run().value, 9)
        return Verdict("rose" if value > 0 else "fell" if value < 0 else "flat")

    def explain(self) -> str:
        return f"sign of {self.operand.explain()}"


@dataclass(frozen=True)
class Condition:
    sign: int
    """1 for above, -1 for below."""
    bound: float
    """With its scale."""
    source: Fact | None = None
    """Where the bound is a figure of the document."""

    def holds(self, amount: float) -> bool:
        return self.sign * round(amount - self.bound, 9) > 0

    def __str__(self) -> str:
        return f"{'>' if self.sign > 0 else '<'} {self.bound:,.10g}"


@dataclass(frozen=True)
class Holds(_Of, Program):
    condition: Condition

    def run(self) -> Verdict:
        number = self.operand.run()
        return Verdict("yes" if self.condition.holds(number.value * number.scale) else "no")

    def explain(self) -> str:
        return f"{self.operand.explain()} {self.condition}?"


Operator = Literal["difference", "ratio", "share", "growth", "sum", "mean"]


@dataclass(frozen=True)
class Arithmetic(Numeric):
    operator: Operator
    operands: tuple[Numeric, ...]

    def run(self) -> Number:
        numbers = [operand.run() for operand in self.operands]
        first = numbers[0]
        values = [number.value * number.scale / first.scale for number in numbers]
        exact = all(number.places is not None and number.scale == first.scale for number in numbers)
        places = max(number.places or 0 for number in numbers) if exact else None
        unit = parse_unit(first.unit)
        match self.operator:
            case "difference":
                in_points = unit is not None and unit.kind == PERCENT
                return Number(values[0] - values[1], POINTS_UNIT if in_points else first.unit, first.scale, places)
            case "sum":
                return Number(math.fsum(values), first.unit, first.scale, places)
            case "mean":
                return Number(fmean(values), first.unit, first.scale)
            case "ratio":
                return Number(values[0] / values[1], TIMES_UNIT)
            case "share":
                return Number(100 * values[0] / values[1], "%")
            case "growth":
                return Number(100 * (values[0] - values[1]) / abs(values[1]), "%")

    def explain(self) -> str:
        parts = [operand.explain() for operand in self.operands]
        parts = [f"({part})" if part.startswith("-") else part for part in parts]
        first, last, added = parts[0], parts[-1], " + ".join(parts)
        return {
            "difference": f"{first} − {last}",
            "ratio": f"{first} ÷ {last}",
            "share": f"{first} ÷ {last} × 100",
            "growth": f"({first} − {last}) ÷ {last} × 100",
            "sum": added,
            "mean": f"({added}) ÷ {len(parts)}",
        }[self.operator]

    def leaves(self) -> tuple[Fact, ...]:
        return tuple(leaf for operand in self.operands for leaf in operand.leaves())


@dataclass(frozen=True)
class Each(Program):
    """Several values, in the order asked."""

    operands: tuple[Numeric, ...]

    def run(self) -> Numbers:
        return Numbers(tuple(operand.run() for operand in self.operands))

    def explain(self) -> str:
        return ", ".join(operand.explain() for operand in self.operands)

    def leaves(self) -> tuple[Fact, ...]:
        return tuple(leaf for operand in self.operands for leaf in operand.leaves())


@dataclass(frozen=True)
class Member:
    fact: Fact
    name: str

    def __str__(self) -> str:
        return f"{self.name} {Select(self.fact).explain()}"


@dataclass(frozen=True)
class _Over:
    members: tuple[Member, ...]
    by_period: bool
    """Whether they differ in period, and stand in its order, rather than in name."""

    def chosen(self) -> list[Member]:
        return list(self.members)

    def leaves(self) -> tuple[Fact, ...]:
        return tuple(dict.fromkeys(member.fact for member in (*self.chosen(), *self.members)))

    def _names(self) -> Words | Times:
        if not self.by_period:
            return Words(tuple(member.name for member in self.chosen()))
        years = {member.fact.period.year for member in self.members if member.fact.period}
        return Times(tuple((m.fact.period, m.name) for m in self.chosen() if m.fact.period), len(years) > 1)

    def _listed(self, members: list[Member]) -> str:
        rest = len(members) - SHOWN_MEMBERS
        return ", ".join(map(str, members[:SHOWN_MEMBERS])) + (f" and {rest} more" if rest > 0 else "")


@dataclass(frozen=True)
class Rank(_Over, Program):
    """The member at a place, or all that tie for it."""

    descending: bool
    place: int = 1

    def ordered(self) -> list[Member]:
        return sorted(self.members, key=lambda member: member.fact.amount, reverse=self.descending)

    def chosen(self) -> list[Member]:
        amount = self.ordered()[self.place - 1].fact.amount
        return [member for member in self.members if member.fact.amount == amount]

    def run(self) -> Words | Times:
        return self._names()

    def explain(self) -> str:
        place = "" if self.place == 1 else f"number {self.place} from the "
        return f"{place}{'highest' if self.descending else 'lowest'} of {self._listed(self.ordered())}"


@dataclass(frozen=True)
class ValueAt(Numeric):
    rank: Rank

    def run(self) -> Number:
        return Select(self.rank.chosen()[0].fact).run()

    def explain(self) -> str:
        return self.rank.explain()

    def leaves(self) -> tuple[Fact, ...]:
        return self.rank.leaves()


@dataclass(frozen=True)
class Filter(_Over, Program):
    condition: Condition
    only_first: bool = False
    stepwise: bool = False
    """Whether it is each member's change from the one before that is tested."""

    def chosen(self) -> list[Member]:
        amounts = [member.fact.amount for member in self.members]
        tested = [later - earlier for earlier, later in pairwise(amounts)] if self.stepwise else amounts
        passing = [
            member
            for member, amount in zip(self.members[self.stepwise :], tested, strict=True)
            if self.condition.holds(amount)
        ]
        return passing[:1] if self.only_first else passing

    def run(self) -> Words | Times:
        return self._names()

    def explain(self) -> str:
        which, tested = "first" if self.only_first else "those", "with a change " * self.stepwise
        return f"{which} of {len(self.members)} {tested}{self.condition}: {self._listed(self.chosen()) or 'none'}"

    def leaves(self) -> tuple[Fact, ...]:
        return tuple(dict.fromkeys(filter(None, (*super().leaves(), self.condition.source))))


@dataclass(frozen=True)
class Count(Numeric):
    among: Filter

    def run(self) -> Number:
        return Number(len(self.among.chosen()), places=0)

    def explain(self) -> str:
        return f"count {self.among.explain()}"

    def leaves(self) -> tuple[Fact, ...]:
        return self.among.leaves()


@dataclass(frozen=True)
class Trend(_Over, Program):
    def run(self) -> Verdict:
        amounts = [member.fact.amount for member in self.members]
        steps = [later - earlier for earlier, later in pairwise(amounts)]
        if not any(steps):
            return Verdict("flat")
        if min(steps) > 0 or max(steps) < 0:
            return Verdict("rose_throughout" if steps[0] > 0 else "fell_throughout")
        turn, ends = TURN * (max(amounts) - min(amounts)), (amounts[0], amounts[-1])
        up, down = max(amounts) - max(ends), min(ends) - min(amounts)
        if max(up, down) > turn or ends[0] == ends[1]:
            return Verdict("rose_then_fell" if up > down else "fell_then_rose")
        return Verdict("rose_overall" if ends[1] > ends[0] else "fell_overall")

    def explain(self) -> str:
        return f"course of {self._listed(list(self.members))}"
