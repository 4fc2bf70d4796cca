"""What the reader learns from: a question, the passages that answer it, and the retriever's near misses."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from tercet.document import Document
from tercet.language.lexicon import in_language
from tercet.language.question import parse_question
from tercet.language.text import tidy
from tercet.models.embedder.encoder import Embedder
from tercet.reasoning.linking.intent import Operator as Op
from tercet.reasoning.retrieval.passages import Passage
from tercet.reasoning.retrieval.retriever import Retriever
from training.articles.loading import articles
from training.corpus.questions import Asked, Place, located, places_of, repeats_of

NEAR_MISSES = 20
MAX_ANSWERS = 3
"""Of the passages that one question needs, those that are taught."""
RANGING = ("extreme", "count", "list", "twostep", "jump")
OPERATORS = {
    "value": (Op.VALUE,), "span": (Op.SPAN, Op.NAME), "extreme": (Op.PICK,), "compare": (Op.PICK,),
    "difference": (Op.DIFFERENCE,), "sum": (Op.SUM,), "mean": (Op.MEAN,), "ratio": (Op.RATIO, Op.SHARE),
    "change": (Op.GROWTH,), "share": (Op.SHARE,), "count": (Op.COUNT,), "list": (Op.FILTER, Op.NAMES),
    "series": (Op.SEVERAL,), "trend": (Op.COURSE,), "yesno": (Op.VERDICT,), "formula": (), "none": (),
    "twostep": (Op.VALUE, Op.EXTREME), "jump": (Op.PICK,),
}  # fmt: skip


class Shown(NamedTuple):
    """A passage as the reader sees it, with the characters that the question means."""

    context: str
    text: str
    meant: tuple[tuple[int, int], ...] = ()


@dataclass
class Example:
    question: str
    answers: list[list[Shown]]
    """For each passage that is needed: that one, and then any that repeat its figure. Empty if there is no answer."""
    misses: list[Shown]
    """Nearest first."""
    operators: tuple[Op, ...]
    hardness: dict[int, float] = field(default_factory=dict)
    """The score that each miss last got."""


def corpus_examples(document: Document, questions: Sequence[Asked], embedder: Embedder) -> Iterator[Example]:
    """Leaves out the questions whose evidence was not read from the page."""
    retriever, pages = Retriever([document], embedder, [document.language]), defaultdict(list)
    for passage in retriever.passages:
        pages[passage.location.page].append(passage)
    for asked in questions:
        places = [located(evidence, dict(pages), asked.modality) for evidence in asked.evidence]
        found = [place for place in places if place]
        if asked.answers and (not found or not places[0]):
            continue
        with in_language(document.language):
            near = retriever.best(parse_question(tidy(asked.question), document.language), NEAR_MISSES)
        if asked.answers:
            yield _answered(asked, found, near)
        else:
            decoys = dict.fromkeys([*(place.passage for place in found[:1]), *near])
            yield Example(tidy(asked.question), [], [Shown(own.context, own.text) for own in decoys], ())


def _answered(asked: Asked, places: list[Place], near: list[Passage]) -> Example:
    meant: dict[Passage, list[tuple[int, int]]] = defaultdict(list)
    for place in places:
        meant[place.passage].append((place.start, place.end))
    answers = [[Shown(own.context, own.text, tuple(spans))] for own, spans in meant.items()][:MAX_ANSWERS]
    printed = (place.passage.text[place.start : place.end] for place in places)
    repeats = {other.passage for text in printed for other in places_of(text, near)}
    for passage, start, end in repeats_of(places[0], [own for own in near if own not in meant]):
        answers[0].append(Shown(passage.context, passage.text, ((start, end),)))
    # The other rows of a table that is ranked or counted are no wrong passages.
    ranged = {own.block.id for own in meant if own.slots} if asked.operation in RANGING else ()
    misses = [
        Shown(own.context, own.text)
        for own in near
        if own not in meant and own not in repeats and own.block.id not in ranged
    ]
    return Example(tidy(asked.question), answers, misses, operators_of(asked))


def operators_of(asked: Asked) -> tuple[Op, ...]:
    """Returns those that may stand at the root of its program."""
    if asked.operation == "extreme" and re.match(r"\W*\d[\d.,]*(?<!\d{4})(?: ?%|$| [a-z])", asked.answers[0]):
        return Op.PICK, Op.EXTREME
    return OPERATORS[asked.operation]


def hardest(examples: Sequence[Example], count: int, random: Random) -> list[Example]:
    """Draws examples to teach again. One that computes, or whose wrong passages scored high, is likelier drawn."""

    def weight(example: Example) -> float:
        computes = bool(set(example.operators) - {Op.VALUE, Op.SPAN, Op.NAME})
        return 1 + computes + 2 * (max(example.hardness.values(), default=0) > -1)

    drawn = sorted(examples, key=lambda example: random.expovariate(weight(example)))[:count]
    return random.sample(drawn, len(drawn))


def span_operators(answer: str) -> tuple[Op, ...]:
    return (Op.VALUE, Op.SPAN) if re.match(r"\W?\d", answer) else (Op.SPAN,)


def article_examples(count: int, random: Random) -> list[Example]:
    """Questions on invented articles, a third of them across languages, which teach it to find words."""
    examples = []
    for versions in articles():
        for version in versions:
            sentences = list(dict.fromkeys(told.sentence for told in version))
            for at, told in enumerate(version):
                question = (random.choice(versions)[at] if random.random() < 1 / 3 else told).question
                misses = [
                    Shown("", other) for other in random.sample(sentences, len(sentences)) if other != told.sentence
                ]
                answer = Shown("", told.sentence, ((told.start, told.end),))
                examples.append(Example(question, [[answer]], misses[:1], span_operators(told.answer)))
    return random.sample(examples, min(count, len(examples)))
