"""Runs the reasoner on questions with known answers, and marks which of its answers are right."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tercet.document import Document
from tercet.language.lexicon import in_language
from tercet.language.numbers import find_quantities
from tercet.language.request import parse_request
from tercet.language.text import fold, tidy
from tercet.models.embedder.encoder import Embedder
from tercet.models.reader.network import Reader
from tercet.programs.results import Number, Result, Several, Verdict
from tercet.reasoning.ranking.rows import Described, rows_of
from tercet.reasoning.reasoner import Reasoner
from training.corpus.questions import Asked
from training.reasoner.lessons import bare, matcher

Judge = Callable[[Result], bool] | None
"""None where the document holds no answer."""
MEASURED = 0.02
COURSES = {"rose": "increased", "fell": "decreased"}
"""The labels' words, and tercet's."""


@dataclass
class Marked:
    group: str
    """Contests of one group are held out together, when the fit is tested."""
    question: str
    described: Described
    is_right: np.ndarray
    answers: list[str]

    @cached_property
    def rows(self) -> np.ndarray:
        return rows_of(self.described)


def marked_contests(
    document: Document, questions: Sequence[tuple[str, Judge]], embedder: Embedder, reader: Reader | None, group: str
) -> Iterator[Marked]:
    reasoner = Reasoner([document], embedder, lambda: reader)
    with in_language(document.language):
        for question, judge in questions:
            request = parse_request(tidy(question), document.language)
            place = reasoner.place_of(request.where)
            if links := reasoner.link(request.text if place is None else request.without_places, place):
                contest = reasoner.contest(links, reasoner.all_candidates(links))
                results = [answer[0].candidate.result for answer in contest.answers]
                right = [bool(judge and judge(result)) for result in results]
                marks = np.array([*right, judge is None, judge is not None and not any(right)])
                yield Marked(group, question, contest.described, marks, [result.say("en") for result in results])


def judge_of(asked: Asked, language: str) -> Judge:
    """A number must have the answer's digits and sign, and its scale if both state one."""
    if not asked.answers:
        return None
    exact = matcher(asked.answers, (), language, ordered=False)

    def is_right(result: Result) -> bool:
        if asked.operation == "trend" and (course := COURSES.get(asked.answers[0])):
            return result.say("en").startswith(course)
        if isinstance(result, Verdict):
            return result.say("en") in asked.answers
        if isinstance(result, Number) and asked.operation != "span":
            return any(_is_amount(result, answer, language, asked.modality == "chart") for answer in asked.answers)
        if isinstance(result, Several) or exact(result):
            return exact(result)
        return any(_is_wording(result.say(own), answer) for answer in asked.answers for own in (language, "en"))

    return is_right


def _is_amount(number: Number, answer: str, language: str, is_rough: bool) -> bool:
    with in_language("en", language):
        found = find_quantities(re.sub(r"^[^\d-]*(-?)[^\d-]*", r"\1", answer.replace("−", "-")))
    if not found or " | " in answer:
        return False
    gold = found[0].quantity
    slack = MEASURED if is_rough else 2e-5
    if math.isclose(number.value, gold.value, rel_tol=slack, abs_tol=0.0051):
        return True
    return (
        math.isclose(number.value * number.scale, gold.value * gold.scale, rel_tol=max(slack, 2e-3))
        and number.scale != gold.scale
    )


def _is_wording(said: str, answer: str) -> bool:
    """A few words more or fewer do not make another answer."""
    own, gold = bare(said), bare(answer)
    has_same_numbers = re.findall(r"\d+", fold(said)) == re.findall(r"\d+", fold(answer))
    return has_same_numbers and (
        (gold in own and len(own) <= 2 * len(gold) + 6) or (own in gold and len(own) >= 0.7 * len(gold))
    )
