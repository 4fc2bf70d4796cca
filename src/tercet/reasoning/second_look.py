"""Chooses the passages that the retriever missed and the fact scorer favours, for the reader to see as well.

Operands, and the rows to rank, stand together in a block, though the question's words match only some of them.
"""

from collections.abc import Mapping

import numpy as np

from tercet.reasoning.linking.intent import Operator
from tercet.reasoning.linking.links import Links
from tercet.reasoning.retrieval.passages import Passage
from tercet.reasoning.retrieval.reading import SURE_PASSAGE

LOOKED_AT, LOOKED_AT_IF_UNSURE = 2, 10
"""The scorer's best passages, which are read if they have not been."""
SURE_LOOKUP = 0.8
BEST_BLOCK_LEAD = 1.5
"""In log odds, for the facts in the block of the reader's best passage."""
FACTS_SEEN = 200


def favourite_passages(links: Links, by_fact: Mapping[tuple[str, str], Passage]) -> list[Passage]:
    """`by_fact` has each passage under its document's source and the ids of its sentence, cells or marks."""
    assert links.reading
    best, facts = links.reading.reads[0], links.index.facts
    is_lookup = links.intent.chance_of(Operator.VALUE) + links.intent.chance_of(Operator.SPAN) >= SURE_LOOKUP
    in_best = links.index.origins.map(lambda origin: origin.block == best.passage.block.id)
    order = np.argsort(-(links.own_scores + BEST_BLOCK_LEAD * in_best), kind="stable")[:FACTS_SEEN].tolist()
    # A figure in prose has its sentence's id, and "n" with a count.
    ids = ((facts[n].origin.document, facts[n].id.rpartition("n")[0] or facts[n].id) for n in order)
    own = ((facts[n].origin.document, facts[n].id) for n in order)
    passages = dict.fromkeys(by_fact.get(exact) or by_fact.get(outer) for exact, outer in zip(own, ids, strict=True))
    count = LOOKED_AT if is_lookup and best.score >= SURE_PASSAGE else LOOKED_AT_IF_UNSURE
    return [passage for passage in list(passages)[:count] if passage]
