"""Programs that put a number into the form that was asked for: another unit, another scale, fewer decimals."""

from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal

from tercet.facts.fact import Fact
from tercet.language.definitions.files import ENGLISH, language
from tercet.language.numbers import CURRENCY_SIGNS
from tercet.language.request import Form
from tercet.language.text import fold
from tercet.language.units import BASIS_POINTS, parse_unit
from tercet.programs.arithmetic import Each, Numeric, Program, Rescale
from tercet.programs.results import POINTS_UNIT, Number


@dataclass(frozen=True)
class InUnit(Numeric):
    """Names the unit of a quotient, as a ratio's definition does."""

    operand: Numeric
    unit: str
    factor: float
    scale: float = 1.0

    def run(self) -> Number:
        return Number(self.operand.run().value * self.factor, self.unit, self.scale)

    def explain(self) -> str:
        return self.operand.explain() + (f" × {self.factor:g}" if self.factor != 1 else "")

    def leaves(self) -> tuple[Fact, ...]:
        return self.operand.leaves()


@dataclass(frozen=True)
class Rounded(Numeric):
    """Rounds a half away from zero, as people do. It adds no decimals to a printed figure."""

    operand: Numeric
    decimals: int

    def run(self) -> Number:
        number = self.operand.run()
        if number.places is not None and number.places <= self.decimals:
            return number
        exact = Decimal(f"{number.value:.15g}").scaleb(self.decimals)
        value = float(exact.to_integral_value(ROUND_HALF_UP).scaleb(-self.decimals))
        return replace(number, value=value, places=self.decimals)

    def explain(self) -> str:
        return self.operand.explain()

    def leaves(self) -> tuple[Fact, ...]:
        return self.operand.leaves()


def in_form(program: Program, form: Form) -> Program:
    """Rescales and rounds a number, or each of several. Any other result stays as it is."""
    if isinstance(program, Each):
        return replace(program, operands=tuple(in_form(each, form) for each in program.operands))
    if not isinstance(program, Numeric):
        return program
    number, asked = program.run(), form.unit
    own = parse_unit(number.unit)
    is_alike = asked and own and (not asked.kind or own.kind in ("", asked.kind))
    if asked and own and is_alike and 1 < asked.scale != number.scale and not lacks_scale(number, form):
        program = Rescale(
            program, asked.scale, _money_unit(asked.kind or own.kind, asked.scale, form) or form.unit_text
        )
    elif asked and asked.kind == BASIS_POINTS and number.unit == POINTS_UNIT:
        program = InUnit(program, form.unit_text, 100)
    is_finer = form.decimals is not None and Rounded(program, form.decimals).run() != program.run()
    return Rounded(program, form.decimals) if is_finer and form.decimals is not None else program


def lacks_scale(number: Number, form: Form) -> bool:
    """Whether a scale is asked for, and the number seems to have lost its own, as 581 does for "in billions"."""
    scale = form.unit.scale if form.unit else 1
    return scale > 1 == number.scale and number.unit not in ("%", POINTS_UNIT) and 0 < abs(number.value) < scale / 100


def _money_unit(kind: str, scale: float, form: Form) -> str:
    """Writes "USD billions" as "$ billion", so that the answer reads "$8.7 billion"."""
    english = language(ENGLISH)
    sign = next((name for name in english.section("units").get(kind, ()) if name in CURRENCY_SIGNS), "")
    word = next((own[0] for size, own in english.section("scales").items() if float(size) == scale), "")
    return f"{sign} {word}" if sign and word and kind != "yuan" and word in fold(form.unit_text) else ""
