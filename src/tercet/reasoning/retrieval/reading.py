"""What the reader made of the retrieved passages, as scores for facts, operators and spans."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from tercet.facts.fact import Fact
from tercet.facts.index import FactIndex, Floats
from tercet.language.lexicon import phrase_pattern
from tercet.language.text import is_unspaced
from tercet.models.reader.network import Reader, Scores
from tercet.reasoning.networks import log_softmax
from tercet.reasoning.retrieval.passages import Passage

PASSAGES_READ, PASSAGES_READ_IF_UNSURE, SIBLINGS_READ, SOUGHT_READ = 14, 32, 7, 4
SURE_PASSAGE, SURE_LOOKUP = 2.5, 0.8
"""Log odds, and a chance."""
MAX_SPAN = 40
"""Pieces."""
SPANS_A_PASSAGE = 3
MIN_SPAN_CHANCE = 0.02
_EDGE = " ,.;:，。；：、“”\"'「」"

Sought = Callable[[Passage], bool]
"""Tells the passages that must be read whatever their rank, such as those that print a claimed figure."""


class SpanGuess(NamedTuple):
    text: str
    chance: float
    """Within its passage."""


@dataclass(frozen=True, eq=False)
class Read:
    """One passage that the reader has read."""

    passage: Passage
    rank: int
    """By the retriever, from 0."""
    scores: Scores

    @property
    def score(self) -> float:
        return self.scores.passage

    @cached_property
    def starts(self) -> Floats:
        return log_softmax(self.scores.starts)  # type: ignore[no-any-return]

    def chance_within(self, start: int, end: int) -> float:
        """Returns the log chance that the answer begins within these characters of the text."""
        pair = self.scores.pair
        if start >= pair.ends[-1]:
            return float(self.starts.min())
        return float(np.logaddexp.reduce(self.starts[pair.piece_at(start) : pair.piece_at(end - 1) + 1]))

    def spans(self) -> Iterator[SpanGuess]:
        """Yields the likeliest stretches of whole words."""
        text, stops = self.passage.text, self.scores.pair.ends
        chances = np.tril(np.triu(np.exp(self.starts[:, None] + log_softmax(self.scores.ends))), MAX_SPAN)
        found: dict[str, float] = {}
        for flat in np.argsort(-chances, axis=None)[: 3 * SPANS_A_PASSAGE].tolist():
            first, last = divmod(flat, len(stops))
            words = _whole_words(text, stops[first - 1] if first else 0, stops[last])
            found[words] = found.get(words, 0) + float(chances[first, last])
        best = sorted(found.items(), key=lambda pair: -pair[1])[:SPANS_A_PASSAGE]
        yield from (SpanGuess(words, chance) for words, chance in best if words and chance > MIN_SPAN_CHANCE)


class FactScores(NamedTuple):
    """For each fact of an index. Both are NaN where its passage was not read."""

    passage: Floats
    """The log odds that its passage answers."""
    within: Floats
    """The log chance that it is the one meant in that passage."""
    reads: dict[int, Read]

    @property
    def total(self) -> Floats:
        return self.passage + self.within


class Reading:
    def __init__(self, reads: Sequence[Read]) -> None:
        self.reads = sorted(reads, key=lambda read: -read.score)

    @cached_property
    def operators(self) -> Floats:
        """Log chances by `Operator`, with the likeliest passages counting most."""
        weights = np.exp(log_softmax(np.array([read.score for read in self.reads])))
        chances = np.exp(log_softmax(np.array([read.scores.operators for read in self.reads])))
        return np.log(weights @ chances + 1e-6).astype(np.float32)  # type: ignore[no-any-return]

    def of_facts(self, index: FactIndex) -> FactScores:
        numbers = {(fact.origin.document, fact.id): number for number, fact in enumerate(index.facts)}
        scores = FactScores(*np.full((2, len(index.facts)), np.nan, np.float32), {})  # type: ignore[call-arg]
        for read in reversed(self.reads):
            for number, within in _facts_in(read, index.facts, numbers):
                scores.passage[number], scores.within[number], scores.reads[number] = read.score, within, read
        return scores


def read_passages(
    reader: Reader, question: str, retrieved: Sequence[Passage], lookups: list[int], sought: Sought | None = None
) -> Reading | None:
    """Reads the first of the retrieved passages, and more if none is sure to answer.

    Then, unless one figure or span is sure to be all that is needed, it reads more of the likeliest block: operands and
    the rows to rank stand together, though the question's words match only some. `lookups` are the operators that need
    one passage.
    """
    reads: dict[int, Read] = {}

    def read(ranks: Sequence[int]) -> Reading:
        scores = reader.read(question, [(retrieved[at].context, retrieved[at].text) for at in ranks])
        reads.update({at: Read(retrieved[at], at, own) for at, own in zip(ranks, scores, strict=True)})
        return Reading(list(reads.values()))

    if not retrieved:
        return None
    reading = read(range(len(retrieved))[:PASSAGES_READ])
    if reading.reads[0].score < SURE_PASSAGE:
        reading = read(range(len(retrieved))[PASSAGES_READ:PASSAGES_READ_IF_UNSURE])
    if sought:
        wanted = islice((at for at, passage in enumerate(retrieved) if sought(passage)), SOUGHT_READ)
        reading = read([at for at in wanted if at not in reads])
    best = reading.reads[0]
    if best.score >= SURE_PASSAGE and np.exp(reading.operators[lookups]).sum() >= SURE_LOOKUP:
        return reading
    return read(
        [at for at, own in enumerate(retrieved) if own.block is best.passage.block and at not in reads][:SIBLINGS_READ]
    )


def _facts_in(read: Read, facts: Sequence[Fact], numbers: dict[tuple[str, str], int]) -> Iterator[tuple[int, float]]:
    passage = read.passage
    source = passage.document.source
    for slot in passage.slots:
        if (number := numbers.get((source, slot.id))) is not None:
            yield number, read.chance_within(slot.start, max(slot.end, slot.start + 1))
    if passage.modality != "text" or (first := numbers.get((source, passage.id))) is None:
        return
    sentence, done, on_figures = facts[first].text, 0, 0.0
    offset = sentence.find(passage.text)
    for number in range(first + 1, len(facts)):
        if (quantity := facts[number].quantity) is None or not facts[number].id.startswith(f"{passage.id}n"):
            break
        digits = re.escape(quantity.text.lstrip("-"))
        if found := re.compile(rf"(?<![\d.]){digits}(?![.,]?\d)").search(sentence, done):
            done = found.end()
            if 0 <= found.start() - offset < len(passage.text):
                # A sign or a currency before the digits may be the piece that the reader points to.
                start = found.start() - offset
                start -= bool(start) and passage.text[start - 1] in "$€£¥-−+"
                on_figures += np.exp(within := read.chance_within(start, found.end() - offset))
                yield number, within
    yield first, float(np.log(max(1 - on_figures, 1e-4)))


def _whole_words(text: str, start: int, end: int) -> str:
    def is_within_word(at: int) -> bool:
        around = text[at - 1 : at + 1] if at else ""
        return len(around) == 2 and around.isalnum() and not is_unspaced(around) and not "가" <= around[1] <= "힣"

    while is_within_word(start):
        start -= 1
    while is_within_word(end):
        end += 1
    words = text[start:end].strip(_EDGE)
    if (article := phrase_pattern("prose", "article").match(words)) and words[article.end() :][:1] == " ":
        words = words[article.end() + 1 :]
    opened = sum(map(words.count, "(（")) - sum(map(words.count, ")）"))
    return (
        words + text[end]
        if opened > 0 and text[end : end + 1] in tuple(")）")
        else words.strip("()（）")
        if opened
        else words
    )
