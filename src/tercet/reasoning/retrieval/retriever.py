"""Finds the passages that may answer a question, by keywords and by meaning. A small network weighs the two."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tercet.document import Chart, Document
from tercet.language.definitions.files import codes, language
from tercet.language.lexicon import in_language
from tercet.language.question import Question
from tercet.language.text import fold, is_unspaced
from tercet.language.words import Word
from tercet.models.embedder.encoder import Embedder
from tercet.models.embedder.spec import WIDTH
from tercet.reasoning.networks import Array, Network, load_network
from tercet.reasoning.retrieval.keywords import KeywordIndex, Scores
from tercet.reasoning.retrieval.meanings import MeaningIndex
from tercet.reasoning.retrieval.passages import Passage, passages_of
from tercet.reasoning.retrieval.places import Mask
from tercet.reasoning.retrieval.terms import terms_of, words_in
from tercet.reasoning.retrieval.wording import by_initials, equivalents_in

SHORTLIST = 400
"""The passages that the network scores: those that match best by a plain sum."""
RELATED = 0.5
"""The cosine of two words."""
MAX_WORDS = 32
_ASKING = (("amount", "count"), ("who",), ("why", "how"), ("which_time", "which_year"), ("greatest", "least"))
"""Cues, by the kind of passage that they call for."""
_FIGURE = re.compile(r"\d[.,]\d|\d ?%|[$€£¥]\d")


class Matches(NamedTuple):
    """What the network takes for one question."""

    vectors: Array
    traits: Array
    """Of the question's words and periods."""
    planes: Array
    """Those by the shortlisted passages by the ways of matching."""
    passages: Array
    """The traits of each of those passages."""


class Retriever:
    def __init__(self, documents: Sequence[Document], embedder: Embedder | None, languages: Sequence[str]) -> None:
        self.passages = passages = [passage for document in documents for passage in passages_of(document)]
        self._embedder, self._languages = embedder, languages
        texts, contexts = [passage.labels for passage in passages], [passage.context for passage in passages]
        self._keywords = KeywordIndex(texts, contexts)
        with in_language(*languages):
            self._meanings = MeaningIndex(texts, contexts, embedder) if embedder and passages else None
        self._known_pairs: dict[int, frozenset[tuple[str, str]]] = {}
        firsts = [at for at, passage in enumerate(passages) if not at or passage.block is not passages[at - 1].block]
        self._firsts, self._block_sizes = np.array(firsts, np.intp), np.diff([*firsts, len(passages)])
        kinds = [
            (
                own.modality == "table",
                own.modality == "chart",
                bool(_FIGURE.search(own.text)),
                own.text == text,
                len(own.slots) > 1,
            )
            for own, text in zip(passages, texts, strict=True)
        ]
        places = np.log1p(np.arange(len(passages))) / 5
        self._traits = np.column_stack(
            [
                np.reshape(kinds, (-1, 5)),
                np.log1p(self._keywords.lengths) / 3,
                places,
                np.repeat(np.log(self._block_sizes), self._block_sizes) / 3,
            ]
        )

    def best(
        self, question: Question, count: int, *, within: Mask | None = None, only_related: bool = False
    ) -> list[Passage]:
        """Returns the likeliest passages, best first. `only_related` leaves out those that share no word or meaning."""
        if not self.passages:
            return []
        shortlist, matches = self.matches(question, within)
        scores = score_passages(load_network("retriever"), matches)
        order = np.argsort(-scores, kind="stable")
        if only_related:
            best = matches.planes.max(axis=0, initial=0)[order]
            order = order[(best[:, :2].max(axis=1) > 0) | (best[:, 2] > RELATED)]
        return [self.passages[at] for at in shortlist[order[:count]]]

    def prints(self, phrase: str) -> bool:
        """Whether these words stand one after the other in any passage or its headings."""
        wanted = " ".join(words_in(phrase))
        return self._keywords.holds(phrase) and (wanted if is_unspaced(phrase) else f" {wanted} ") in self._words

    @cached_property
    def _words(self) -> str:
        texts = {text for passage in self.passages for text in (passage.text, passage.context)}
        return "".join(f" {' '.join(words_in(text))} \n" for text in texts)

    def has_row(self, phrase: str) -> bool:
        """Whether the name of a row or a series holds this folded phrase."""
        return self.prints(phrase) and any(phrase in fold(row) for row in self._rows)

    @cached_property
    def _rows(self) -> set[str]:
        return {own.text.partition(" | ")[0] for own in self.passages if own.slots and " | " in own.text}

    @cached_property
    def names(self) -> dict[str, str]:
        """The names of rows and series, and the titles of charts, by their initials."""
        titles = (passage.block.title for passage in self.passages if isinstance(passage.block, Chart))
        return by_initials({*(name for row in self._rows for name in row.split(" / ")), *titles})

    @cached_property
    def by_fact(self) -> dict[tuple[str, str], Passage]:
        """Each passage, under its document's source and the id of its sentence or of each of its cells or marks."""
        return {
            (passage.document.source, own.id): passage
            for passage in reversed(self.passages)
            for own in passage.slots or (passage,)
        }

    def mentions(self, question: Question) -> Scores:
        """Returns, for each word of the question, 1 if the documents hold it or a synonym of it, and otherwise 0."""
        held = [any(map(self._keywords.holds, (word.text, *self._synonyms(word)))) for word in question.words]
        return np.array(held, np.float32)

    def matches(self, question: Question, within: Mask | None = None) -> tuple[Array, Matches]:
        """Returns the indexes of the shortlisted passages, and how each matches."""
        words = list({word.text: word for word in question.words if word.weight}.values())[-MAX_WORDS:]
        words = words or list(question.words[:MAX_WORDS])
        periods = _period_terms(question, words)
        planes = np.zeros((len(words) + len(periods), len(self.passages), 5), np.float32)
        vectors = np.zeros((len(planes), WIDTH), np.float32)
        for plane, terms in zip(planes, [*(terms_of(word.text) for word in words), *periods], strict=True):
            plane[:, 0] = self._keywords.scores(terms) / 5
        equivalents = equivalents_in(question.text, self._languages)
        for plane, word in zip(planes, words, strict=False):
            alike = (other for (start, end), own in equivalents.items() if start <= word.start < end for other in own)
            for synonym in {tuple(terms_of(other)) for other in (*self._synonyms(word), *alike)}:
                plane[:, 1] = np.maximum(plane[:, 1], self._keywords.scores(synonym) / 5)
        covered: Array = np.zeros(len(self.passages), np.float32)
        if self._embedder and self._meanings and words:
            vectors[: len(words)] = self._embedder.word_vectors([word.text for word in words])
            planes[: len(words), :, 2:] = self._meanings.nearest(vectors[: len(words)]) / (1, 3, 1)
            covered = self._meanings.covered(vectors[: len(words)])
        rough = planes[..., [0, 1, 3]].max(axis=2)
        in_block = np.repeat(np.maximum.reduceat(rough, self._firsts, axis=1), self._block_sizes, axis=1)
        shortlist = np.argsort(-(rough + in_block / 4).sum(axis=0) - covered, kind="stable")
        shortlist = (shortlist if within is None else shortlist[within[shortlist]])[:SHORTLIST]
        traits = [
            (
                word.weight,
                word.is_name,
                bool(word.concepts),
                word.entry.is_cue,
                word.entry.is_unit,
                word.text[0].isdigit(),
                0,
            )
            for word in words
        ]
        traits += [(1, 0, 0, 0, 0, terms[0].isdigit(), 1) for terms in periods]  # type: ignore[misc]
        asks = (question.has(*cues) for cues in _ASKING)
        general = (question.language != self._languages[0], *asks, np.log1p(len(planes)) / 2)
        own = np.column_stack([np.reshape(traits, (-1, 7)), planes.max(axis=1), np.tile(general, (len(planes), 1))])
        beside = np.maximum(rough[:, (shortlist - 1).clip(0)], rough[:, (shortlist + 1).clip(max=len(covered) - 1)])
        further = [in_block[:, shortlist], beside, *self._word_for_word(question, words, periods, shortlist)]
        planes = np.concatenate([planes[:, shortlist], np.stack(further, axis=2)], axis=2)
        passages = np.column_stack([self._traits[shortlist], 3 * covered[shortlist]])
        return shortlist, Matches(vectors, own.astype(np.float32), planes, passages.astype(np.float32))

    def _word_for_word(
        self, question: Question, words: Sequence[Word], periods: Sequence[list[str]], shortlist: Array
    ) -> list[Array]:
        """For each word and passage: whether it stands in the passage's own text, and there beside the same word."""
        asked = terms_of(question.text)
        pairs = set(pairwise(asked))
        sought = [*(terms_of(word.text) for word in words), *periods]
        held = self._keywords.held(sought)[:, shortlist]
        paired = np.zeros_like(held)
        for column in np.flatnonzero(held.sum(axis=0) > 1).tolist():
            terms = {term for pair in pairs & self._pairs(int(shortlist[column])) for term in pair}
            paired[:, column] = [not terms.isdisjoint(own) for own in sought]
        return [held, paired]

    def _pairs(self, at: int) -> frozenset[tuple[str, str]]:
        if at not in self._known_pairs:
            self._known_pairs[at] = frozenset(pairwise(terms_of(self.passages[at].labels)))
        return self._known_pairs[at]

    def _synonyms(self, word: Word) -> set[str]:
        glossaries = (language(code).section("glossary") for code in self._languages if code in codes())
        return {phrase for own in glossaries for concept in word.concepts for phrase in own.get(concept, ())}


def score_passages(net: Network, matches: Matches) -> Array:
    """Each word learns how much it counts, from its meaning and its kind, and what each way of matching is worth."""
    vectors, traits, planes, passages = matches
    words = net.layer("word", net.join(net.dense("meaning", net.dropout(vectors, 0.3) * 4, 8), traits), 32)
    states = (net.dense("match", planes, 24) + net.dense("about", words, 24)[:, None]).clip(0)
    weights = 2 * net.sigmoid(net.dense("weight", words, 1, 0.3))
    matched = ((net.dense("worth", states, 1, 0.3)[..., 0] + 2 * planes[..., 0]) * weights).sum(0)
    pooled = (states * weights[..., None]).sum(0) / (weights.sum() + 1)
    asked = net.dense("asked", words.sum(0) / (len(words) + 1), 32)
    whole = (net.dense("passage", net.join(passages, pooled), 32) + asked).clip(0)
    return matched + net.dense("fit", whole, 1, 0.3)[:, 0]


def _period_terms(question: Question, words: Sequence[Word]) -> list[list[str]]:
    said = {term for word in words for term in terms_of(word.text)}
    terms: set[str] = set()
    for span in (*question.periods, *question.base_periods):
        period = span.period
        terms.update(
            terms_of(question.text[span.start : span.end]),
            (str(year) for year in (period.year, period.last_year) if year),
        )
        if period.month and period.last_month == period.month + 2 and not period.last_month % 3:
            terms.add(f"q{period.last_month // 3}")
    return [[term] for term in sorted(terms - said)]
