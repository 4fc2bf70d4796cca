"""Operators whose results are of the wrong type, where a question says outright which type it wants."""

from collections.abc import Iterator

from tercet.language.periods import parse_period
from tercet.language.question import KINDS, Question
from tercet.programs.results import Number, Result, Words
from tercet.reasoning.linking.intent import Operator

ASKING_FOR_TIME = ("which_year", "which_month", "which_time")
ASKING_FOR_WORDS = (*ASKING_FOR_TIME, "which", "which_several", "who", "how", "why", "yes_no", "either", "trend")
SUPERLATIVE = ("greatest", "least", "fastest", "slowest")
MAX_LEAD_IN = 4
"""Characters before the question word: "In what year". Further on, "when" only joins a clause."""
MONTHS = 12


def ruled_out(question: Question) -> Iterator[Operator]:
    if question.has("asks_figure"):
        yield from (Operator.NAME, Operator.NAMES, Operator.PICK)
    noun = question.words[question.type_word] if question.type_word is not None else None
    if question.has("asks_name") or (noun and noun.concepts & KINDS and not question.has("amount", "what")):
        yield Operator.EXTREME
    if question.has("amount") and not question.has(*ASKING_FOR_WORDS):
        yield from (Operator.COURSE, Operator.FILTER)
    asking = [
        cue for cue in question.cues_for(*ASKING_FOR_WORDS) if cue.start <= MAX_LEAD_IN or cue.key != "which_time"
    ]
    if question.has("amount") and question.has("which_time") and not asking:
        # In "the year when it was 58%, how many…", the year is not what is asked for.
        yield from (Operator.NAME, Operator.NAMES)
    if asks_first_crossing(question):
        yield from (Operator.PICK, Operator.EXTREME, Operator.VALUE, Operator.NAME)


def is_no_time(question: Question, result: Result) -> bool:
    """A figure for a plain "when?", or a name for "which year?". A cell may hold a year as its number."""
    if not question.has(*ASKING_FOR_TIME) or question.has("amount", "what", "both"):
        return False
    opens = min(cue.start for cue in question.cues_for(*ASKING_FOR_TIME)) <= MAX_LEAD_IN
    if not isinstance(result, Number):
        is_name = isinstance(result, Words) and not any(map(str.isdigit, result.say("en")))
        return opens and is_name and question.has("which_year") and question.has(*SUPERLATIVE)
    return opens and bool(result.unit or result.places or result.value > MONTHS) and not parse_period(result.say("en"))


def asks_first_crossing(question: Question) -> bool:
    compares = question.has("more", "less", "than") and not question.has(*SUPERLATIVE)
    return compares and question.has("first") and question.has(*ASKING_FOR_TIME)
