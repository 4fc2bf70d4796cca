"""Whether a number of a report agrees with a draft's figure, in size, scale and direction."""

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto

from tercet.document import Document, Heading, Paragraph, Period
from tercet.factcheck.figures import RATES, Figure, kind_of, sign_of
from tercet.facts.fact import Fact, Tie
from tercet.language.lexicon import in_language, phrase_pattern
from tercet.language.periods import find_periods
from tercet.language.text import fold
from tercet.language.units import BASIS_POINTS, CURRENCIES, PERCENT, is_unit_line, scale_of, stated_unit
from tercet.language.words import cues_of
from tercet.programs.results import Number

SCALES = (1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e12)
MIN_COPIED = 3
"""Digits."""
LAST_EARLY_MONTH = 2
BLOCKS_ABOVE = 5
"""How far above a table its line "in thousands" may stand."""


class Agreement(Enum):
    SAME = auto()
    OPEN_SCALE = auto()
    """The digits are the same, and the report's table names no scale."""
    OTHER_SCALE = auto()
    REVERSED = auto()
    """The size is the same, but one rose and the other fell."""
    DIFFERENT = auto()

    @property
    def may_hold(self) -> bool:
        return self in (Agreement.SAME, Agreement.OPEN_SCALE)


def agreement(figure: Figure, number: Number, fact: Fact | None = None) -> Agreement:
    """Compares a figure with a number that a fact prints or, without a fact, that was computed or given by a model."""
    factor = number.scale / (100 if kind_of(number) == BASIS_POINTS else 1)
    size, bound = abs(number.value) * factor, (fact.bound or 0) * factor if fact else 0
    # 8.461 is one number in both texts, whichever way we read its dot.
    is_copied = (
        fact and fact.quantity and (fact.quantity.text, number.scale) == (figure.quantity.text, figure.quantity.scale)
    )
    if figure.admits(size, bound) or (is_copied and figure.hedge == "exactly" and figure.digits >= MIN_COPIED):
        return Agreement.REVERSED if _is_reversed(figure, number, fact) else Agreement.SAME
    if figure.kind in RATES or not size:
        return Agreement.DIFFERENT
    is_open = fact and fact.origin.modality != "text" and number.scale == 1
    if is_open and any(figure.admits(size * scale, bound * scale) for scale in SCALES):
        return Agreement.OPEN_SCALE
    is_shifted = figure.digits > 1 and any(figure.admits(size * 10.0**power) for power in range(-9, 10))
    is_shifted |= abs(number.value) == abs(figure.quantity.value) and min(number.scale, figure.quantity.scale) > 1
    return Agreement.OTHER_SCALE if is_shifted else Agreement.DIFFERENT


def number_of(fact: Fact, documents: Sequence[Document]) -> Number:
    """Returns a fact's number. A whole amount in a table without a scale takes that of a line just above the table."""
    assert fact.quantity
    number = Number.printed(fact.quantity)
    is_bare = number.scale == 1 and not number.places and kind_of(number) in ("", *CURRENCIES)
    if not is_bare or fact.origin.modality != "table" or phrase_pattern("layout", "unscaled").search(fold(fact.name)):
        return number
    document = next(each for each in documents if each.source == fact.origin.document)
    unit = _unit_above(document, fact.origin.block)
    return replace(number, unit=f"{number.unit} {unit}".strip(), scale=scale_of(unit)) if unit else number


def rescaled(fact: Fact, number: Number, documents: Sequence[Document]) -> list[Number]:
    """Returns an unscaled cell or mark in each scale that its caption, notes, headers or page name."""
    document = next(each for each in documents if each.source == fact.origin.document)
    at = next(at for at, block in enumerate(document.blocks) if block.id == fact.origin.block)
    above = [each for each in document.blocks[max(0, at - BLOCKS_ABOVE) : at] if isinstance(each, Heading | Paragraph)]
    texts = [fact.origin.title, *fact.origin.notes, *(label.text for label in fact.labels), *(b.text for b in above)]
    with in_language(document.language):
        scales = {scale_of(unit): unit for text in texts if (unit := stated_unit(text))}
    return [
        replace(number, unit=unit if number.unit in unit else f"{number.unit} {unit}", scale=scale)
        for scale, unit in scales.items()
        if scale > 1
    ]


def is_comparable(figure: Figure, number: Number, fact: Fact | None = None) -> bool:
    """A rate is no amount, and dollars are no euros. A cell without a unit may be anything; prose prints its units."""
    kind = kind_of(number)
    if not kind and fact and fact.origin.modality == "text" and number.scale == 1:
        return figure.kind not in (PERCENT, *CURRENCIES)
    if figure.kind in RATES:
        return kind in RATES or (not kind and number.scale == 1)
    return kind not in RATES and not (kind in CURRENCIES and figure.kind and figure.kind != kind)


def is_of_another_period(fact: Fact, named: Sequence[Period]) -> bool:
    """Tells whether a fact is plainly of none of the dated periods that a claim names."""
    own = fact.period
    if not (named and own and own.year):
        return False
    if fact.origin.modality != "text":
        return bool(fact.period_text) and all(_are_apart(own, each) for each in named)
    # A clause's period is inferred, so it counts only where the paragraph says nothing of the years named.
    paragraph = next(label.text for label in fact.labels if label.tie == Tie.DISTANT)
    with in_language(fact.origin.language):
        printed = [span.resolve(fact.origin.report_period) for span in find_periods(paragraph)]
    return all(_years(each).isdisjoint(_years(other)) for each in named for other in (own, *printed))


def _are_apart(own: Period, named: Period) -> bool:
    if own.month and named.month and bool(own.last_month) == bool(named.last_month):
        return (own.month, own.last_month) != (named.month, named.last_month) or _years(own).isdisjoint(_years(named))
    # A financial year that ends early in the next is often named for the one in which it began.
    ends_early = own.month and own.month <= LAST_EARLY_MONTH and not own.last_month
    return _years(named).isdisjoint({*_years(own), *([(own.year or 0) - 1] if ends_early else ())})


def _years(period: Period) -> set[int]:
    return set(range(period.year, (period.last_year or period.year) + 1)) if period.year else set()


def _unit_above(document: Document, block_id: str) -> str:
    at = next(at for at, block in enumerate(document.blocks) if block.id == block_id)
    for block in reversed(document.blocks[max(0, at - BLOCKS_ABOVE) : at]):
        if not isinstance(block, Heading | Paragraph):
            break
        with in_language(document.language):
            if is_unit_line(block.text) and scale_of(unit := stated_unit(block.text)) > 1:
                return unit
    return ""


def _is_reversed(figure: Figure, number: Number, fact: Fact | None) -> bool:
    if number.value < 0:
        # Accounts print costs in brackets, so a plain amount agrees with a negative one, unless it is called a profit.
        is_signed = figure.kind in RATES or figure.tone > 0
        return figure.direction > 0 or (is_signed and figure.direction == 0 and figure.tone >= 0)
    if figure.direction < 0 and number.value:
        is_move = fact is None or fact.role in ("growth", "change")
        return figure.quantity.value < 0 or is_move or (figure.is_move and -1 not in _moves_in(fact))
    # "Rose 5%" or "rose to 5", where the report's clause speaks only of a fall.
    is_prose = fact is not None and fact.origin.modality == "text"
    return is_prose and _moves_in(fact) == {-(figure.course or figure.direction * figure.is_move)}


def _moves_in(fact: Fact | None) -> set[int]:
    if fact is None:
        return set()
    text = fact.context if fact.origin.modality == "text" else f"{fact.origin.title} {fact.text}"
    with in_language(fact.origin.language):
        return {sign_of(text[cue.start : cue.end]) for cue in cues_of(text)} - {0}
