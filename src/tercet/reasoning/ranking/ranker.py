"""The ranker: scores candidates by how well each fits the question's words."""

from collections.abc import Sequence

import numpy as np

from tercet.reasoning.linking.links import Links
from tercet.reasoning.networks import Array, Network
from tercet.reasoning.outcomes import Scored
from tercet.reasoning.ranking.features import NULLS, feature_rows
from tercet.reasoning.search.candidates import Candidate

MEMBERS = 3
"""Networks, whose scores are averaged."""
CANDIDATES_KEPT = 100


def score_rows(net: Network, rows: Array) -> Array:
    """Rows by `MEMBERS`."""
    scores = []
    for member in range(MEMBERS):
        hidden = net.dropout(net.layer(f"first{member}", net.dropout(rows, 0.03), 128), 0.1)
        own = net.dense(f"score{member}", net.layer(f"second{member}", hidden, 64), 1, 0.3)
        # The classifier's and the linker's own log chances are where it starts from.
        scores.append(2 * own + 2 * rows[:, :1] + 2 * rows[:, 1:2] + rows[:, 2:3])
    return net.join(*scores)


def rank(net: Network, links: Links, candidates: Sequence[Candidate]) -> list[Scored]:
    """The best, with scores in log odds against "not in this document"."""
    scores = score_rows(net, feature_rows(links, candidates)).mean(axis=1)
    order = np.argsort(-scores[:-NULLS], kind="stable")[:CANDIDATES_KEPT]
    return [Scored(candidates[at], float(scores[at] - scores[-NULLS])) for at in order]


def null_odds(net: Network, links: Links) -> float:
    """Returns the log odds that the answer is in the document but among no candidates, against its absence."""
    absent, elsewhere = score_rows(net, feature_rows(links, [])).mean(axis=1)
    return float(elsewhere - absent)
