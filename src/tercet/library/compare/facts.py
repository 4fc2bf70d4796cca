"""Compares facts of different blocks or reports."""

from tercet.facts.fact import Fact
from tercet.facts.headers import unit_kind
from tercet.language.numbers import decimals
from tercet.language.units import CURRENCIES


def differ(one: Fact, other: Fact) -> bool:
    """Whether two figures in one kind of unit differ by more than rounding, or the measuring of a chart, explains."""
    return are_comparable(one, other) and abs(one.amount - other.amount) > max(_slack(one), _slack(other))


def are_comparable(one: Fact, other: Fact) -> bool:
    """Whether their units are of one kind. A statement prints its currency sign on the first row alone."""
    kinds = {unit_kind(one.quantity), unit_kind(other.quantity)}
    return len(kinds) == 1 or ("" in kinds and not kinds.isdisjoint(CURRENCIES))


def _slack(fact: Fact) -> float:
    assert fact.quantity
    return float(max(fact.bound or 0, 0.5001 * 10 ** -decimals(fact.quantity)) * fact.quantity.scale)
