"""Works out a number's period, role and baseline from the headers around its cell or mark."""

from dataclasses import dataclass

from tercet.document import Period, Quantity
from tercet.facts.headers import Header, join_periods, role_of, unit_kind
from tercet.facts.roles import Baseline, Role
from tercet.language.lexicon import per_language
from tercet.language.numbers import CURRENCY_SIGNS, with_unit
from tercet.language.relative_periods import ending_with
from tercet.language.units import PERCENT


@dataclass(frozen=True)
class Meaning:
    period: Period | None
    period_text: str
    role: Role
    baseline: Baseline | None
    base_period: Period | None
    neutral: float | None


@per_language(4096)
def meaning_of(
    headers: tuple[Header, ...], caption: Header, report: Period | None, unit: str, is_slice: bool
) -> Meaning:
    """Combines what the headers, innermost first, say of a number. The caption counts only where they say nothing."""
    quantity = Quantity(value=0, text="", unit=unit)
    relative = unit_kind(quantity) in ("", PERCENT)
    index = next((header for header in (*headers, caption) if header.is_index), None)
    is_share = is_slice or any(header.is_share for header in headers)
    compared = any(header.moves or (header.baseline and relative and not header.year_offset) for header in headers)
    if unit_kind(quantity) == PERCENT and not is_share and not compared:
        is_share, compared = caption.is_share, caption.moves and not caption.is_share
    # "Increase" without a unit heads amounts as often as rates, so it stays a plain label.
    is_amount = not unit and any(header.counts_move for header in headers)
    moves = compared and not is_amount and not (index and unit_kind(quantity) != PERCENT)
    role = role_of(quantity, moves, is_share)
    dated = [header for header in headers if header.period]
    baseline = next((header.baseline for header in (*headers, caption) if header.baseline), None)
    period = join_periods([*(header.period for header in dated), caption.period, report])
    if period and dated:
        period = ending_with(period, next((own.length for own in (*headers, caption) if own.length), None))
    if period and period.year and not moves and any(header.year_offset for header in headers):
        period = period.model_copy(update={"year": period.year + min(header.year_offset for header in headers)})
    return Meaning(
        period=period,
        period_text=" ".join(dict.fromkeys(header.period_text for header in reversed(dated))),
        role=role,
        baseline=baseline if moves or index else None,
        base_period=index.base_period if index else None,
        neutral=0 if role in ("growth", "change") else 100 if index else None,
    )


def with_implied_unit(quantity: Quantity, meaning: Meaning) -> Quantity:
    """Gives a growth rate the unit % if it prints none."""
    return with_unit(quantity, "%") if meaning.role == "growth" else quantity


def spaced_unit(unit: str) -> str:
    """Returns a unit as it is written after a number: after a space if it is a Latin word, in brackets if a currency
    sign.
    """
    if unit[:1] and unit[0] in CURRENCY_SIGNS:
        return f" ({unit})"
    return f" {unit}" if unit[:1].isascii() and unit[:1].isalpha() else unit
