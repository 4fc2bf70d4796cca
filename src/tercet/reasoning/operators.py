"""What a question's cues ask of a number, whichever facts it comes from."""

from collections.abc import Iterable, Iterator

from tercet.language.lexicon import phrase_pattern
from tercet.language.question import SELECTING, Question
from tercet.language.text import fold
from tercet.language.units import parse_unit
from tercet.reasoning.facts import Fact
from tercet.reasoning.programs import Condition, Direction, Holds, Magnitude, Numeric, Program, Rescale
from tercet.reasoning.scoring import Features

OPERATOR_CUES = (*SELECTING, "difference", "sum", "ratio", "first", "respectively", "than_other", "why")
"""Cues that a program must give a use, by its operator or as part of a label."""


def unused_cues(question: Question, used: Iterable[str]) -> Features:
    keys = {cue.key for cue in question.cues} - set(used)
    return {"unused_cue": float(bool(keys.intersection(OPERATOR_CUES)))}


def doubt(facts: Iterable[Fact]) -> Features:
    return {"doubt": 1 - min(fact.confidence for fact in facts)}


def comparison(question: Question) -> int:
    """1 if it asks for the greater and -1 for the lesser. "Fell the most" asks for the lesser."""
    greater = question.has("greatest", "fastest", "more", "faster")
    lesser = question.has("least", "slowest", "less", "slower")
    sign = -1 if lesser and (not greater or question.has("least", "slowest")) else int(greater)
    low_point = question.has("reached")
    return -sign if question.direction < 0 and not low_point else sign


def condition(question: Question, fact: Fact) -> Condition | None:
    """Above or below the question's number; without one, above or below no change."""
    assert fact.quantity
    sign = int(question.has("more", "faster", "half")) - int(question.has("less", "slower"))
    if question.threshold is None:
        sign = question.direction or sign
        return Condition(sign, fact.neutral) if sign and fact.neutral is not None else None
    bound = question.threshold.quantity
    amount = bound.value * (bound.scale if bound.unit else fact.quantity.scale)
    sign = sign or -1
    if fact.neutral is not None and question.direction and (fact.neutral == 0 or bound.unit == "%"):
        return Condition(sign * question.direction, fact.neutral + question.direction * abs(amount))
    return Condition(sign, amount)


def as_asked(question: Question, number: Numeric) -> Numeric:
    """In the scale asked for; and as a size alone where the question already says that it fell."""
    value = number.run()
    if value.value < 0 and (question.direction < 0 or phrase_pattern("prose", "loss").search(fold(question.text))):
        number = Magnitude(number)
    asked, own = question.unit, parse_unit(value.unit)
    if asked and own and asked.scale != own.scale and asked.kind in ("", own.kind) and asked.scale > 1:
        return Rescale(number, asked.scale, question.unit_text)
    return number


def judgements(question: Question, change: Numeric) -> Iterator[Program]:
    """What can be said of a rise or fall, other than its size."""
    if "direction" in question.kinds:
        yield Direction(change)
    if "yes_no" in question.kinds and not question.threshold and (sign := question.direction or comparison(question)):
        yield Holds(change, Condition(sign, 0))
