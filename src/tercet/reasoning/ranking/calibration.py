"""Gives each possible answer its chance of being right, by one network that was fitted on unseen publishers.

It weighs what the ranker, the reader and the checks say of an answer. None of those sets a chance by itself.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tercet.language.text import fold
from tercet.programs.results import Words
from tercet.reasoning.linking.intent import Operator
from tercet.reasoning.linking.links import Links
from tercet.reasoning.networks import Array, Network, load_network, log_softmax
from tercet.reasoning.outcomes import Outcome, Scored
from tercet.reasoning.ranking.features import NULLS
from tercet.reasoning.ranking.rows import ON_REPORT, ON_TABLE, START, Described, rows_of
from tercet.reasoning.ranking.signals import of_answer, of_question, prior_of
from tercet.reasoning.search.candidates import Candidate

MEMBERS, HIDDEN = 5, 24
"""Networks whose scores are averaged, and the width of each."""
CANDIDATES_GROUPED, ANSWERS_WEIGHED, OPERATORS_WEIGHED = 80, 9, 2
"""Beside the likeliest answers, the best two by each of the likeliest operators are weighed."""
RARER_ABSENCE = 0.4
"""In log odds. A seventh of the questions that it was fitted to have no answer; a tenth is assumed in use."""
MIN_ABSENT = 0.25
"""With a smaller chance, "not in this document" would mislead more than a doubtful answer does."""
HOPELESS = 20
"""An answer so many times less likely than its absence is not even a guess."""
SAME_SPAN = 0.6
"""Of a span's length: a part so long is the same answer."""
CEILING = 0.99
"""No score can show that a fact was mislabelled."""


class Contest:
    """The likeliest answers to a question, each with the programs that give it."""

    def __init__(self, links: Links, scored: Sequence[Scored], unfound: float) -> None:
        """`unfound` is the ranker's log odds that the answer is there but among no candidates, against its absence."""
        self._links, self._unfound = links, unfound
        priors = {id(each): prior_of(links, each) for each in scored}
        groups: list[list[Scored]] = []
        for each in sorted(scored, key=lambda each: -priors[id(each)])[:CANDIDATES_GROUPED]:
            same = next((own for own in groups if _give_one_answer(own[0].candidate, each.candidate)), None)
            same.append(each) if same else groups.append([each])
        groups.sort(key=lambda own: -np.logaddexp.reduce([priors[id(each)] for each in own]))
        weighed = set(range(min(ANSWERS_WEIGHED, len(groups))))
        for operator in np.argsort(-links.intent.log_chances)[:OPERATORS_WEIGHED]:
            weighed.update([at for at, own in enumerate(groups) if own[0].candidate.operator == operator][:2])
        self.answers = [tuple(own) for at, own in enumerate(groups) if at in weighed]
        self.others = [tuple(own) for at, own in enumerate(groups) if at not in weighed]

    @cached_property
    def described(self) -> Described:
        return Described([of_answer(self._links, own) for own in self.answers], of_question(self._links), self._unfound)


def _give_one_answer(first: Candidate, second: Candidate) -> bool:
    """A word more or less at the edge of a span does not make another answer."""
    if first.result.same_as(second.result):
        return True
    spans = (each.result for each in (first, second) if each.operator == Operator.SPAN)
    texts = sorted((fold(span.items[0]) for span in spans if isinstance(span, Words)), key=len)
    return len(texts) == 2 and texts[0] in texts[1] and len(texts[0]) >= SAME_SPAN * len(texts[1])


def calibrated(net: Network, rows: Array) -> Array:
    """Returns scores, as rows by `MEMBERS`."""
    start, on_report, on_table = (rows[:, column, None] for column in (START, ON_REPORT, ON_TABLE))
    corrections = (
        [_correction(net, f"{kind}{member}", rows) for kind in ("report", "lone")] for member in range(MEMBERS)
    )
    return net.join(*(4 * start + on_report * report + on_table * lone for report, lone in corrections))


def _correction(net: Network, name: str, rows: Array) -> Array:
    hidden = net.layer(f"{name}.hidden", net.dropout(rows, 0.05), HIDDEN)
    return net.dense(f"{name}.score", net.dropout(hidden, 0.1), 1, 0.1) + net.dense(f"{name}.linear", rows, 1, 0)


def weighed(contest: Contest) -> list[Outcome]:
    """Returns the outcomes, likeliest first. Their chances fall short of 1 by the chance that none is right."""
    scores = calibrated(load_network("calibration"), rows_of(contest.described))
    scores[-NULLS] -= RARER_ABSENCE
    chances = CEILING * np.exp(log_softmax(scores.T)).mean(axis=0)
    found = [Outcome(own, float(chance)) for own, chance in zip(contest.answers, chances, strict=False)]
    found.sort(key=lambda outcome: -outcome.chance)
    # A multiple-choice option may rest on one of the rest.
    found += [Outcome(own, found[-1].chance / (at + 2) ** 2) for at, own in enumerate(contest.others)]
    lacking = Outcome((), float(chances[-NULLS]))
    is_doubtful = bool(found) and lacking.chance < min(MIN_ABSENT, HOPELESS * found[0].chance)
    ahead = sum(outcome.chance > lacking.chance for outcome in found) or is_doubtful
    return [*found[:ahead], lacking, *found[ahead:]]
