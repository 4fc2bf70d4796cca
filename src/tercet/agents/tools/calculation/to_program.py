"""Turns a model's formula into one of the reasoner's programs, whose leaves are the facts that it named."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import cast, get_args

from tercet.agents.tools.calculation.citations import Citations, ModelRead
from tercet.agents.tools.calculation.figures import quantities_in
from tercet.agents.tools.calculation.formula import Call, parse_formula
from tercet.document import Quantity
from tercet.errors import UsageError
from tercet.facts.fact import Fact
from tercet.language.numbers import parse_quantity
from tercet.language.units import parse_unit
from tercet.programs.arithmetic import (
    Arithmetic,
    CompoundGrowth,
    Condition,
    Constant,
    Direction,
    Each,
    Function,
    Holds,
    IllTyped,
    Magnitude,
    Numeric,
    Program,
    Quote,
    Rescale,
    Select,
    Sign,
    value_of,
)
from tercet.programs.members import Count, Filter, Member, NonePass, Rank, Selection, Tally, Trend, ValueAt
from tercet.programs.results import Number

PLAIN_CONSTANTS = (0, 1, 2, 3, 4, 5, 7, 10, 12, 52, 100, 360, 365, 1000, 10_000, 1_000_000)
"""They need no evidence: small counts, bases of indexes and rates, and parts of a year."""
MAX_PLACES = 12

Arguments = Sequence[Call | str]

_ONE, _HUNDRED_PER_CENT = Number(1, places=0), Constant(Number(100, "%", places=0))
_OF_TWO = ("difference", "ratio", "share", "growth", "product")
_COMPARISONS: dict[str, Sign] = {"greater": ">", "less": "<", "equal": "="}
_FILTERS: dict[str, Sign] = {"above": ">", "below": "<", "at_least": "≥", "at_most": "≤"}
_DESCENDING = ("max", "argmax", "top", "nth_highest")


@dataclass(frozen=True)
class Calculation:
    program: Program
    said: str
    """Its result, in words."""
    doubts: tuple[str, ...]

    @property
    def number(self) -> Number | None:
        result = self.program.run()
        return result if isinstance(result, Number) else None

    @property
    def notes(self) -> list[str]:
        unchecked = [leaf.text for leaf in self.program.leaves() if isinstance(leaf, ModelRead)]
        return [*(f"Unverified: {doubt}." for doubt in self.doubts), *(f"Model-read: {text}." for text in unchecked)]


@dataclass(frozen=True)
class _Adjusted(Numeric):
    """Negates a number, or rounds it to some decimals."""

    operand: Numeric
    places: int | None = None

    def run(self) -> Number:
        number = self.operand.run()
        if self.places is None:
            return replace(number, value=-number.value)
        return replace(number, value=round(number.value, self.places), places=self.places)

    def explain(self) -> str:
        inner = self.operand.explain()
        return f"−({inner})" if self.places is None else f"{inner}, to {self.places} decimals"

    def leaves(self) -> tuple[Fact, ...]:
        return self.operand.leaves()


def calculated(formula: str, citations: Citations, language: str) -> Calculation:
    """Builds and runs the program that a formula describes. Raises `UsageError` with a flaw that the model can mend."""
    builder = _Builder(citations)
    try:
        program = builder.build(formula)
        if isinstance(result := program.run(), Number) and not math.isfinite(result.value):
            raise OverflowError
        said = result.say(language)
    except IllTyped as error:
        raise UsageError(str(error)) from error
    except (ArithmeticError, ValueError) as error:
        raise UsageError("the program's result is no finite number") from error
    doubts = [f"the number {each} is not in the question; use cite for it" for each in builder.unsupported]
    return Calculation(program, said, tuple(doubts or ([] if program.leaves() else ["no fact is cited"])))


class _Builder:
    def __init__(self, citations: Citations) -> None:
        self._citations, self._given = citations, quantities_in(citations.question)
        self.unsupported: list[str] = []
        """The program's constants that the question does not give."""
        self._functions: dict[str, Callable[[str, Arguments], Program]] = {
            **dict.fromkeys(get_args(Function), self._arithmetic),
            **dict.fromkeys(("max", "min", "argmax", "argmin"), self._extreme),
            **dict.fromkeys(("top", "bottom", "nth_highest", "nth_lowest"), self._placed),
            **dict.fromkeys(_COMPARISONS, self._comparison),
            **dict.fromkeys(_FILTERS, self._filter),
            "count": self._count,
            "compound": self._compound,
            "convert": self._convert,
            "round": self._round,
            "negative": lambda name, arguments: _Adjusted(self._numbers(name, arguments, 1)[0]),
            "abs": lambda name, arguments: Magnitude(*self._numbers(name, arguments, 1)),
            "direction": lambda name, arguments: Direction(*self._numbers(name, arguments, 1)),
            "trend": lambda name, arguments: Trend(Selection(self._members(name, arguments, 2))),
            "each": lambda _, arguments: Each(tuple(self._all(arguments))),
        }

    def build(self, text: str) -> Program:
        programs = self._all([parse_formula(text)])
        program = programs[0] if len(programs) == 1 else Each(tuple(programs))
        return NonePass(program) if isinstance(program, Filter) and not program.chosen else program

    def _all(self, arguments: Arguments) -> list[Program]:
        return [program for argument in arguments for program in self._one(argument)]

    def _one(self, node: Call | str) -> list[Program]:
        if isinstance(node, Call) and node.function == "cite":
            return self._cited(node.arguments)
        if isinstance(node, Call):
            if node.function not in self._functions:
                raise UsageError(f"there is no function “{node.function}”")
            return [self._functions[node.function](node.function, node.arguments)]
        if not (quantity := parse_quantity(node)):
            place = self._citations.place(node)
            numbers = [fact for fact in place.facts if fact.quantity] if len(place.lines) == 1 else []
            # A sentence or a row with just one number stands for it.
            return [value_of(fact) for fact in (numbers if len(numbers) == 1 else place.own or [place.as_fact()])]
        is_plain = quantity.value in PLAIN_CONSTANTS and not quantity.unit
        if not (is_plain or any(_is_given(quantity, given) for given in self._given)):
            self.unsupported.append(node)
        return [Constant(Number.printed(quantity))]

    def _cited(self, arguments: Arguments) -> list[Program]:
        texts = [argument for argument in arguments if isinstance(argument, str) and argument.strip()]
        if len(texts) < max(2, len(arguments)):
            raise UsageError('cite takes an id and values in quotes, as in cite(page3, "4.5 million")')
        return [self._value_in(texts[0], value) for value in texts[1:]]

    def _value_in(self, name: str, value: str) -> Program:
        citations, place = self._citations, self._citations.place(name)
        marks = dict.fromkeys((".", place.document.document.decimal_mark))
        readings = list(filter(None, (parse_quantity(value.lstrip("≈~ "), mark) for mark in marks)))
        if not readings and (fact := citations.quoted(place, value) or citations.seen(place, value)):
            return Quote(fact, (value,))
        for find in (citations.printed, citations.seen):
            for said in readings:
                if fact := find(place, said):
                    return Magnitude(Select(fact)) if said.value > 0 > fact.amount else Select(fact)
        raise UsageError(f"“{value}” does not stand in {name}; check the id and the unit, or view the page")

    def _round(self, name: str, arguments: Arguments) -> Program:
        (number,), places = self._numbers(name, arguments[:1], 1), arguments[-1] if arguments[1:] else "0"
        return _Adjusted(number, 0 if places == "0" else min(_whole_number(name, places), MAX_PLACES))

    def _numbers(self, name: str, arguments: Arguments, count: int | None = None) -> list[Numeric]:
        numbers: list[Numeric] = []
        for program in self._all(arguments):
            if isinstance(program, Selection):
                numbers += [member.value for member in program.chosen]
            elif isinstance(program, Numeric):
                numbers.append(program)
            else:
                raise UsageError(f"{name} takes numbers, and {program.explain()[:60]} is none; cite picks one")
        if not numbers or len(numbers) != (count or len(numbers)):
            raise UsageError(f"{name} takes {count or 'some'} numbers, not {len(numbers)}")
        return numbers

    def _members(self, name: str, arguments: Arguments, least: int = 1) -> tuple[Member, ...]:
        """Each is named by the labels that the others do not all share."""
        numbers = self._numbers(name, arguments)
        if len(numbers) < least or not all(number.leaves() for number in numbers):
            raise UsageError(f"{name} takes at least {least} facts, and no constants among them")
        _check_alike(numbers)
        facts = [number.leaves()[0] for number in numbers]
        labels = [self._citations.names_of(fact) for fact in facts]
        shared = set.intersection(*map(set, labels)) if len(labels) > 1 else set()
        members = []
        for number, fact, names in zip(numbers, facts, labels, strict=True):
            own = " / ".join(dict.fromkeys(part for part in names if part and part not in shared))
            own = own or next(filter(None, names), fact.text)
            members.append(Member(own, number, fact.period if own == fact.period_text else None))
        return tuple(members)

    def _arithmetic(self, name: str, arguments: Arguments) -> Program:
        numbers = self._numbers(name, arguments, 2 if name in _OF_TWO else None)
        if name in ("sum", "difference") and any(number.run().unit == "%" for number in numbers):
            # As in 1 + growth.
            numbers = [_HUNDRED_PER_CENT if isinstance(n, Constant) and n.run() == _ONE else n for n in numbers]
        return Arithmetic(cast(Function, name), tuple(numbers))

    def _extreme(self, name: str, arguments: Arguments) -> Program:
        rank = Rank(self._members(name, arguments), name in _DESCENDING)
        return rank if name.startswith("arg") else ValueAt(rank)

    def _placed(self, name: str, arguments: Arguments) -> Program:
        place = _whole_number(name, arguments[0])
        return Rank(self._members(name, arguments[1:], place), name in _DESCENDING, place, not name.startswith("nth"))

    def _comparison(self, name: str, arguments: Arguments) -> Program:
        first, second = self._numbers(name, arguments, 2)
        return Holds(_in_unit_of(second, first), Condition(_COMPARISONS[name], _in_unit_of(first, second)))

    def _filter(self, name: str, arguments: Arguments) -> Program:
        (bound,), members = self._numbers(name, arguments[:1], 1), self._members(name, arguments[1:])
        return Filter(members, Condition(_FILTERS[name], _in_unit_of(members[0].value, bound)))

    def _count(self, name: str, arguments: Arguments) -> Program:
        programs = self._all(arguments)
        if len(programs) == 1 and isinstance(programs[0], Selection):
            return Count(programs[0])
        if any(isinstance(argument, Call) and argument.function != "cite" for argument in arguments):
            raise UsageError(f"{name} takes either ids and cited values, or one filter such as above(…)")
        leaves = {(leaf.origin, leaf.id, each.explain()): leaf for each in programs for leaf in each.leaves()}
        return Tally(tuple(leaves.values()), "cited")

    def _compound(self, name: str, arguments: Arguments) -> Program:
        (end, start), years = self._numbers(name, arguments[:-1], 2), _whole_number(name, arguments[-1])
        _check_alike([end, start])
        dated = [leaf.period.year for leaf in (*end.leaves(), *start.leaves()) if leaf.period and leaf.period.year]
        if len(dated) == 2 and dated[0] - dated[1] not in (0, years):
            raise UsageError(f"the two facts are of {dated[0]} and {dated[1]}, which is not {years} years later")
        return CompoundGrowth(end, start, years)

    def _convert(self, name: str, arguments: Arguments) -> Program:
        (number,), wanted = self._numbers(name, arguments[:-1], 1), arguments[-1]
        if not (isinstance(wanted, str) and (unit := parse_unit(wanted))):
            raise UsageError(f'{name} takes a unit last, such as "million"')
        if not number.run().is_like(Number(0, wanted)):
            raise IllTyped(f"{number.explain()} cannot be given in {wanted}: only the scale can change")
        return Rescale(number, unit.scale, wanted)


def _is_given(constant: Quantity, given: Quantity) -> bool:
    if constant.scale != 1:
        return abs(constant.value * constant.scale) == abs(given.value * given.scale)
    return abs(constant.value) == abs(given.value)


def _whole_number(name: str, node: Call | str) -> int:
    if not (isinstance(node, str) and node.isascii() and node.isdigit() and int(node)):
        raise UsageError(f"{name} needs a whole number where it has “{node if isinstance(node, str) else node[0]}”")
    return int(node)


def _check_alike(numbers: Sequence[Numeric]) -> None:
    results = [number.run() for number in numbers]
    first = next((result for result in results if result.unit), results[0])
    if not all(first.is_like(result) for result in results):
        raise IllTyped("the operands have unlike units")


def _in_unit_of(other: Numeric, number: Numeric) -> Numeric:
    """A bare 500 beside cells in millions means 500 million."""
    _check_alike([other, number])
    if isinstance(number, Constant) and not number.number.unit:
        return Constant(replace(number.number, unit=other.run().unit, scale=other.run().scale))
    return number
