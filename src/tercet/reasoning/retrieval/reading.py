"""What the reader made of the retrieved passages, as scores for facts, operators and spans."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tercet.facts.fact import Fact
from tercet.facts.index import FactIndex, Floats
from tercet.language.lexicon import phrase_pattern
from tercet.language.text import is_unspaced
from tercet.models.reader.network import Reader, Scores
from tercet.reasoning.networks import log_softmax
from tercet.reasoning.retrieval.passages import Passage

PASSAGES_READ, PASSAGES_READ_IF_UNSURE, SOUGHT_READ = 14, 32, 4
SURE_PASSAGE = 2.5
"""Log odds."""
MAX_SPAN = 40
"""Pieces."""
SPANS_A_PASSAGE = 3
MIN_SPAN_CHANCE = 0.02
MIN_ITEM_CHANCE, ITEM_SHARE = 0.04, 0.1
"""For the start of a list's item: its least chance, and that as a share of the likeliest start's."""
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

    def listed(self) -> list[SpanGuess]:
        """Returns the items of a list, in order: each likely start, up to the likeliest end before the next one."""
        text, stops, starts = self.passage.text, self.scores.pair.ends, np.exp(self.starts)
        firsts = np.flatnonzero(starts > max(MIN_ITEM_CHANCE, ITEM_SHARE * starts.max())).tolist()
        firsts = [first for first in firsts if first - 1 not in firsts]
        items = []
        for first, following in zip(firsts, [*firsts[1:], len(stops)], strict=False):
            last = first + int(self.scores.ends[first : min(following, first + MAX_SPAN)].argmax())
            words = _whole_words(text, stops[first - 1] if first else 0, stops[last])
            items += [SpanGuess(words, float(starts[first]))] * bool(words)
        return items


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
    reader: Reader, question: str, retrieved: Sequence[Passage], sought: Sequence[Passage] = ()
) -> Reading | None:
    """Reads the first of the retrieved passages, more if none is sure to answer, and those that are sought."""
    if not retrieved:
        return None
    reading = read_further(reader, question, Reading([]), retrieved[:PASSAGES_READ], retrieved)
    further = retrieved[PASSAGES_READ:PASSAGES_READ_IF_UNSURE] if reading.reads[0].score < SURE_PASSAGE else ()
    return read_further(reader, question, reading, [*further, *sought], retrieved)


def read_further(
    reader: Reader, question: str, reading: Reading, passages: Sequence[Passage], retrieved: Sequence[Passage]
) -> Reading:
    """Returns the reading with these passages added. `retrieved` gives them their ranks."""
    known = {read.passage for read in reading.reads}
    passages = [passage for passage in dict.fromkeys(passages) if passage not in known]
    scores = reader.read(question, [(passage.context, passage.text) for passage in passages])
    ranks = (retrieved.index(passage) if passage in retrieved else len(retrieved) for passage in passages)
    return Reading([*reading.reads, *map(Read, passages, ranks, scores)])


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
