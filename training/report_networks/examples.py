"""What the fact scorer and the classifier learn from: a question, the facts that it needs, and their rivals."""

from dataclasses import dataclass
from random import Random

import numpy as np

from tercet.facts.index import FactIndex
from tercet.reasoning.linking.inputs import link_inputs
from tercet.reasoning.linking.network import LinkOutputs, link
from tercet.reasoning.linking.report_traits import report_traits
from tercet.reasoning.networks import load_network
from training.reader.examples import operators_of
from training.reasoner.linking import Example, subset
from training.report_networks.lessons import ReportLesson

LIKELY_FACTS, NEIGHBOURS, OTHER_FACTS = 30, 16, 8
"""The facts kept beside the right ones: the linker's best, those in line with a right one, and some by lot."""


@dataclass
class ReportExample(Example):
    traits: np.ndarray


def example_of(lesson: ReportLesson) -> ReportExample:
    asked, index = lesson.asked, lesson.matcher.index
    given = link_inputs(lesson.question, index, lesson.matcher)
    kept = _shortlist(link(load_network("linker"), given), index, lesson.meant, lesson.slots, Random(asked.question))
    wanted = np.array([np.isin(kept, list(slot)) for slot in lesson.slots], bool).reshape(-1, len(kept))
    return ReportExample(
        unit=0,
        given=subset(given, kept),
        slots=wanted,
        related=wanted.any(axis=0),
        answerable=bool(asked.answers),
        operators=set(operators_of(asked)),
        upward=0,
        weight=1.0,
        traits=report_traits(lesson.question, index)[kept].astype(np.float16),
    )


def _shortlist(
    linked: LinkOutputs, index: FactIndex, meant: list[int], slots: list[set[int]], random: Random
) -> np.ndarray:
    scores, count = linked.scores, len(index.facts)
    order = np.argsort(-scores, kind="stable")

    def is_in_line(number: int) -> bool:
        fact = index.facts[number]
        return any(
            fact.origin == own.origin and (not (fact.place and own.place) or np.equal(fact.place, own.place).any())
            for own in (index.facts[each] for each in meant[:2])
        )

    neighbours = [number for number in order[LIKELY_FACTS:].tolist() if is_in_line(number)][:NEIGHBOURS]
    right = [number for slot in slots for number in sorted(slot, key=lambda number: -scores[number])[:8]]
    # Each word keeps its best fact, so that what can be explained stays as it is.
    best = (linked.explains + 0.001 * scores[:, None]).argmax(axis=0)
    drawn = random.sample(range(count), min(count, OTHER_FACTS))
    return np.unique([*order[:LIKELY_FACTS], *neighbours, *meant, *right, *best, *drawn])
