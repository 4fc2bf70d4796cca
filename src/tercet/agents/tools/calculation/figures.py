"""Compares a number that a model wrote with one that the document prints or that code computed."""

from tercet.document import Quantity
from tercet.language.lexicon import meaning, phrase_pattern
from tercet.language.numbers import decimals, find_quantities, infer_decimal_mark
from tercet.language.text import fold
from tercet.programs.results import POINTS_UNIT, TIMES_UNIT, Number


def quantities_in(text: str, decimal_mark: str = ".") -> list[Quantity]:
    return [span.quantity for span in find_quantities(text, infer_decimal_mark([text], decimal_mark))]


def bears_out(known: Number, said: Quantity) -> bool:
    """Tells whether the number is the same, or rounded. A size may stand for a fall, but a minus sign, a scale or a
    unit must be borne out.
    """
    is_like = known.is_like(Number.printed(said)) or (known.unit == POINTS_UNIT and said.unit == "%")
    if (said.value < 0 < known.value) or not is_like:
        return False
    return _rounds_to(known.value * (known.scale / said.scale if said.unit else 1), said)


def result_bears_out(result: Number, said: Quantity) -> bool:
    """Is like `bears_out`, but lets the model name the unit of a quotient, and give one as a percentage."""
    if result.unit not in ("", TIMES_UNIT) or said.value < 0 < result.value:
        return bears_out(result, said)
    return _rounds_to(result.value, said) or (said.unit == "%" and _rounds_to(100 * result.value, said))


def scales_in(text: str) -> set[float]:
    """Returns the scales that a text names, as in "dollars in millions"."""
    sizes = (meaning("scales", found[0]) for found in phrase_pattern("scales").finditer(fold(text)))
    return {float(size) for size in sizes if size}


def _rounds_to(value: float, said: Quantity) -> bool:
    return abs(abs(value) - abs(said.value)) <= 0.5 * 10 ** -decimals(said) + 1e-9 and bool(said.value or not value)
