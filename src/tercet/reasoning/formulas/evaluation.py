"""Turns a formula into a program, whose leaves are the facts that were found for its line items."""

from dataclasses import dataclass, replace
from math import prod

from tercet.document import Period
from tercet.errors import UsageError
from tercet.facts.fact import Fact
from tercet.programs.arithmetic import Arithmetic, CompoundGrowth, Constant, IllTyped, Numeric
from tercet.programs.forms import InUnit
from tercet.programs.results import TIMES_UNIT, Number
from tercet.reasoning.formulas.formula import ASKED, Definition, Formula, parse_definition
from tercet.reasoning.formulas.operands import Lookup, Missing, Operands
from tercet.reasoning.formulas.parser import NoFormula, latest_in
from tercet.reasoning.formulas.terms import LineItem, Named, Operation, Term, Timed, parts_of
from tercet.reasoning.ratios import Ratios

MAX_OPERANDS = 40
"""Each may take a search of its own."""
OTHER_DEFINITION = 0.3


@dataclass(frozen=True)
class Computed:
    program: Numeric
    lookups: dict[Fact, Lookup]
    """For each of the program's leaves."""
    definitions: tuple[str, ...]
    """Those that were used, in words."""
    unused: list[str]
    """Line items that the question names and the definitions lack, so that it may mean another definition."""

    @property
    def chance(self) -> float:
        """That every operand is the right one, and the definition too."""
        return prod(lookup.chance for lookup in set(self.lookups.values())) * (OTHER_DEFINITION if self.unused else 1)


class Evaluation:
    def __init__(self, formula: Formula, ratios: Ratios, operands: Operands, wants_percent: bool) -> None:
        self._formula, self._ratios, self._operands, self._wants_percent = formula, ratios, operands, wants_percent
        self._definitions: dict[str, str] = {}
        self._count = 0

    def computed(self, latest: Period | None) -> Computed:
        """`latest` is the period to take if the question names none. Raises `Missing` or `IllTyped`."""
        terms = [self._formula.term, *(own.term for own in self._formula.definitions.values())]
        period = next(filter(None, map(latest_in, terms)), latest)
        program = self._program(self._formula.term, period, "", ())
        if program.run().unit == TIMES_UNIT:
            has_hundred = any(part == Number(100, places=0) for term in terms for part in parts_of(term))
            program = InUnit(program, "%", 1) if has_hundred else self._in_unit(program, "%" * self._wants_percent)
        if not (leaves := program.leaves()):
            raise IllTyped("no operand comes from the document")
        lookups = {fact: self._operands.lookups[fact] for fact in leaves}
        definitions = tuple(f"{name} = {text}" for name, text in self._definitions.items())
        return Computed(program, lookups, definitions, self._operands.unused(self._formula.set_aside))

    def _program(self, term: Term, period: Period | None, qualifier: str, within: tuple[str, ...]) -> Numeric:
        """`within` has the names whose definitions the term is part of."""
        match term:
            case Number():
                return Constant(term)
            case LineItem():
                self._count += 1
                if self._count > MAX_OPERANDS:
                    raise IllTyped(f"it has more than {MAX_OPERANDS} operands")
                return self._operands.value(replace(term, qualifier=f"{qualifier} {term.qualifier}".strip()), period)
            case Operation():
                left, right = (self._program(each, period, qualifier, within) for each in (term.left, term.right))
                return _operation(term, left, right)
            case Named():
                if term.key in within:
                    raise IllTyped(f"“{term.key}” is defined by itself")
                return self._named(term, period, f"{qualifier} {term.qualifier}".strip(), (*within, term.key))
            case Timed():
                periods = _periods(term, period)
                # The latest comes first, since the others are likely to stand in its row.
                values = [self._program(term.term, each, qualifier, within) for each in reversed(periods)]
                return self._over_time(term, periods, values, is_whole=term is self._formula.term)

    def _named(self, term: Named, period: Period | None, qualifier: str, within: tuple[str, ...]) -> Numeric:
        ratio, stated = self._ratios.ratios.get(term.key), self._formula.definitions.get(term.key)
        name, first_missing = ratio.names[0] if ratio else term.key, None
        for own in [stated] if stated else [self._definition(name, text) for text in ratio.formulas] if ratio else []:
            try:
                # A name that the question defines is whole as it stands.
                program = self._program(own.term, period, "" if stated else qualifier, within)
            except Missing as missing:
                first_missing = first_missing or missing
                continue
            if term.key != ASKED:
                self._definitions[name] = own.text.strip(" .?。？,，")
            is_plain = stated and ratio and ratio.unit == "%"
            return self._in_unit(program, ratio.unit) if ratio and ratio.unit and not is_plain else program
        raise first_missing or Missing(f"“{name}”")

    def _definition(self, name: str, text: str) -> Definition:
        try:
            return Definition(parse_definition(text, self._ratios), text)
        except NoFormula as error:
            raise UsageError(f"the formula of “{name}” cannot be read, as {error}: {text}") from error

    def _over_time(self, term: Timed, periods: list[Period | None], values: list[Numeric], is_whole: bool) -> Numeric:
        last, first = values[0], values[-1]
        match term.function:
            case "at":
                return last
            case "mean" | "sum":
                return Arithmetic(term.function, tuple(reversed(values)))
            case "compound":
                years = [(each.year or 0) if each else 0 for each in periods]
                return CompoundGrowth(last, first, years[-1] - years[0])
        in_percent = is_whole and self._wants_percent and last.run().unit not in ("%", TIMES_UNIT)
        return Arithmetic("growth" if term.function == "growth" or in_percent else "difference", (last, first))

    @staticmethod
    def _in_unit(program: Numeric, unit: str) -> Numeric:
        return InUnit(program, unit, 100 if unit == "%" and program.run().unit != "%" else 1)


def _operation(term: Operation, left: Numeric, right: Numeric) -> Numeric:
    if term.function in ("sum", "difference"):
        # In "1 - tax rate" the rate is a fraction.
        units = [each.run().unit for each in (left, right)]
        if "%" in units and Number(1, places=0) in (term.left, term.right):
            left, right = (
                InUnit(each, TIMES_UNIT, 0.01) if unit == "%" else each
                for each, unit in zip((left, right), units, strict=True)
            )
    if term.function == "ratio" and isinstance(term.right, Number) and not term.right.unit and term.right.value:
        return InUnit(Arithmetic("ratio", (left, right)), left.run().unit, 1, left.run().scale)
    return Arithmetic(term.function, (left, right))


def _periods(term: Timed, around: Period | None) -> list[Period | None]:
    """Fills in the periods that a mean or a change implies: the year before, or as many as its count of years says."""
    periods: list[Period | None] = [*term.periods] or [around]
    if term.function == "at":
        return periods[-1:]
    if len(periods) == 1:
        if not (last := periods[0]) or not last.year:
            raise Missing("the period that is meant")
        is_count = term.function in ("mean", "sum")
        steps = range((term.years or 2) - 1 if is_count else term.years or 1, -1, -1)
        periods = [last.model_copy(update={"year": last.year - step}) for step in steps]
    elif len(periods) == 2 and term.function in ("mean", "sum") and (term.years or 0) > 2:
        return _periods(replace(term, periods=term.periods[-1:]), around)
    return periods if term.function in ("mean", "sum") else [periods[0], periods[-1]]
