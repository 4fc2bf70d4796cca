"""The fact scorer: the linker's network under a further head, trained on questions as people ask them of reports.

It is a second opinion beside the reader's. The reader knows wordings, and this knows periods, units and headers.
"""

from tercet.reasoning.linking.network import LinkInputs, link
from tercet.reasoning.networks import Array, Network

WIDTH = 64


def score_facts(net: Network, given: LinkInputs, traits: Array) -> Array:
    """Returns each fact's log odds against "none of them". `traits` are those of `report_traits`."""
    linked = link(net, given)
    words = net.join(net.dense("head.vector", net.dropout(given.vectors, 0.3), 48), given.tokens)
    words = net.with_neighbours("head.context", net.layer("head.word", words, WIDTH), given.mask)
    asked = net.spread(net.dropout(net.xp.amax(words, 1), 0.1), given.fact_counts)
    own = net.join(given.fact_traits, traits)
    # Products let a wording call for a kind of fact: "a year ago" for the earlier column, "how fast" for a rate.
    called_for = net.dense("head.wanted", asked, WIDTH, 0.3) * net.dense("head.kind", own, WIDTH)
    hidden = net.layer("head.fact", net.join(linked.states, own, called_for), WIDTH)
    correction = net.dense("head.score", net.join(net.dropout(hidden, 0.1), called_for), 1, 0.1)
    return linked.scores + 2 * correction[:, 0]
