"""The chance that an answer is right: that its program is the one meant, and that its facts were read rightly."""

from tercet.reasoning.ranker import Outcome

CEILING = 0.99
"""No score can show that a fact was mislabelled."""
MEASURED = 0.9
"""For an answer that rests on a value which is not printed."""
DECISIVE = 2
"""Of a large group, the facts whose reading counts."""


def confidence_of(outcome: Outcome) -> float:
    leaves = outcome.best.program.leaves()[:DECISIVE] if outcome.candidates else ()
    reading = min((min(leaf.confidence, MEASURED if leaf.reading == "measured" else 1) for leaf in leaves), default=1)
    return CEILING * outcome.chance * reading
