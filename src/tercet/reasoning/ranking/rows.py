"""Lays a contest's signals out as the rows that the calibration's network takes, each with the score it starts from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tercet.facts.index import Floats
from tercet.reasoning.networks import log_softmax
from tercet.reasoning.ranking.signals import RANKER_SHARE, Signals

START, ON_REPORT, ON_TABLE = 0, 1, 2
"""The first columns: a quarter of the row's log odds before calibration, and which network corrects them."""
OF_ANSWER = 111
"""How many signals an answer has."""
WRONG_IF_FOUND = {
    "hard_to_read": 1, "is_measured": 0.1, "lacks_words": 0.25, "other_period": 0.2, "other_unit": 0.6,
    "near_miss": 0.45, "unused_condition": 0.6, "is_disputed": 0.45,
}  # fmt: skip
"""Where the fit starts from for each finding. Some are too rare among its questions to be learned from nothing."""
LEVEL_FOR_GROWTH = 3.0
"""In log odds, against a level or another rate, where the growth that is printed beside it is asked for."""
BLANK_LEAD, SETTLED_LEAD = 3.0, 4.0
"""In log odds: where "not in this document" starts, ahead of a cell that stands in for a blank, or behind one named."""


class Described(NamedTuple):
    answers: Sequence[Signals]
    """The likeliest first."""
    question: Signals
    unfound: float
    """The ranker's log odds that the answer is there but among no candidates, against its absence."""


def rows_of(contest: Described) -> Floats:
    """Returns a row for each answer, one for "not in this document", and one for "in it, but not found"."""
    answers, question, unfound = contest
    priors, ranked = ([own[key] for own in answers] for key in ("prior", "ranked"))
    shares, by_ranker = (log_softmax(np.array([*scores, 0, unfound])).clip(-10) for scores in (priors, ranked))
    own = [
        [*(each | {key: np.clip(each[key], -12, 12) / 6 for key in ("prior", "ranked")}).values()] for each in answers
    ]
    general = [
        *question.values(),
        unfound / 4,
        shares[0] / 4,
        max(priors, default=-8) / 6,
        max(ranked, default=-8) / 6,
        1,
    ]
    is_read, on_report = question["is_read"], bool(question["is_read"] or question["is_report"])
    starts = (each["prior"] - LEVEL_FOR_GROWTH * each["level_for_growth"] for each in answers)
    rows = []
    for at, start in enumerate([*starts, *_null_starts(contest)]):
        kind = max(0, at - len(answers) + 1)
        # Each kind of row has columns of its own, so that a signal may speak for one kind and against another.
        parts = np.zeros((3, OF_ANSWER + len(general)))
        parts[kind] = [*(own[0 if kind else at] if own else [0] * OF_ANSWER), *general]
        # On a lone table the ranker's order is as good as any, but a query of records has a scorer of its own.
        on_table = not on_report and bool(kind or answers[at]["is_query"])
        scores = np.array([start, shares[at], by_ranker[at]]) / 4
        rows.append(
            np.concatenate([[start / 4, on_report, on_table], scores * is_read, scores * (not is_read), *parts])
        )
    return np.array(rows, np.float32)


def _null_starts(contest: Described) -> tuple[float, float]:
    """They move with what the checks found about the likeliest answer."""
    absent, unfound = 0.0, contest.unfound * (RANKER_SHARE if contest.question["is_read"] else 1)
    if not contest.answers:
        return absent, unfound
    best = contest.answers[0]
    right = np.prod([1 - best[name] * wrong for name, wrong in WRONG_IF_FOUND.items()]).clip(0.01, 1 - 1e-6)
    if best["blank_asked"]:
        absent = max(absent, best["prior"] + BLANK_LEAD)
    elif best["is_settled"]:
        absent, unfound = (min(start, best["prior"] - SETTLED_LEAD) for start in (absent, unfound))
    return absent, float(np.logaddexp(unfound, best["prior"] + np.log(1 / right - 1)))
