"""Operators whose results are of the wrong type, where a question says outright which type it wants."""

from collections.abc import Iterator

from tercet.language.question import Question
from tercet.reasoning.operators import Operator

ASKING_FOR_TIME = ("which_year", "which_month", "which_time")
ASKING_FOR_WORDS = (*ASKING_FOR_TIME, "which", "which_several", "who", "how", "why", "yes_no", "either", "trend")
SUPERLATIVE = ("greatest", "least", "fastest", "slowest")


def ruled_out(question: Question) -> Iterator[Operator]:
    if question.has("asks_figure"):
        yield from (Operator.NAME, Operator.NAMES, Operator.PICK)
    if question.has("asks_name"):
        yield Operator.EXTREME
    if question.has("amount") and not question.has(*ASKING_FOR_WORDS):
        yield from (Operator.COURSE, Operator.FILTER)
    if asks_first_crossing(question):
        yield from (Operator.PICK, Operator.EXTREME, Operator.VALUE, Operator.NAME)


def asks_first_crossing(question: Question) -> bool:
    compares = question.has("more", "less", "than") and not question.has(*SUPERLATIVE)
    return compares and question.has("first") and question.has(*ASKING_FOR_TIME)
