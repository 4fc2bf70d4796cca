"""Examples as the network takes them, each time with something held back so that it learns to do without."""

import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tercet.reasoning.span_features import MEANING, SPELLING, Pair, Side, pair_of, relations_of, side_of
from tercet.reasoning.span_words import CAPITALS, NUMBER_KNOWLEDGE, PIECE_KNOWLEDGE, WORD_KNOWLEDGE, Matrix, Wording
from tercet.reasoning.spans import possible_spans
from training.spans.corpus import stems_of
from training.spans.examples import Example

VOCABULARY, LEAST_DOCUMENTS = 900, 6
ARTICLES = ("the", "a", "an")
# How often each thing is held back.
NO_EMBEDDER, NO_LEXICON, NO_CAPITALS, TRANSLATED = 0.12, 0.4, 0.25, 0.25
RIVALS = 6
"""The sentence that does not answer is the likest of so many."""

Reader = Callable[[str], Wording]


@dataclass(frozen=True)
class Lesson:
    question: Side
    sentence: Side
    relations: Matrix
    digits: NDArray[np.bool_]
    """Which words of the sentence are figures, and so are spelt alike in a translation."""
    possible: NDArray[np.bool_]
    answer: tuple[int, int] | None


def vocabulary_of(examples: Sequence[Example], read: Reader) -> dict[str, int]:
    """The words found in most documents: those that shape a sentence rather than give its subject."""
    uses = {
        (example.document if example.document[:2] != "zh" else example.sentence[:2], word.text)
        for example in examples
        for word in read(example.question).words + read(example.sentence).words
        if word.text.isalpha()
    }
    common = sorted(Counter(text for _, text in uses).items(), key=lambda pair: (-pair[1], pair[0]))[:VOCABULARY]
    return {text: number for number, (text, count) in enumerate(common, 1) if count >= LEAST_DOCUMENTS}


def unanswered(examples: Sequence[Example], share: float, chooser: random.Random) -> list[Example]:
    """Questions put to a wrong sentence, of their own document where it has one."""
    by_document: dict[str, list[str]] = {}
    for example in examples:
        by_document.setdefault(example.document, []).append(example.sentence)
    found = []
    for example in chooser.sample(examples, round(share * len(examples))):
        own = by_document[example.document]
        rivals = [*chooser.sample(own, min(len(own), RIVALS)), chooser.choice(examples).sentence]
        asked = stems_of(example.question)
        shared = {text: len(asked & stems_of(text)) for text in rivals if example.answer not in text}
        # A sentence as like the question as the right one may well answer it too.
        wrong = [text for text, count in shared.items() if count < len(asked & stems_of(example.sentence))]
        if wrong := wrong or list(shared)[-1:]:
            found.append(replace(example, sentence=max(wrong, key=shared.__getitem__), start=0, end=0))
    return found


def lessons_of(examples: Sequence[Example], read: Reader, vocabulary: Mapping[str, int]) -> list[Lesson]:
    sides: dict[str, Side] = {}
    lessons = []
    for example in examples:
        asked, told = read(example.question), read(example.sentence)
        possible = possible_spans(told.words)
        inside = [n for n, word in enumerate(told.words) if word.start < example.end and example.start < word.end]
        inside = inside[1:] if len(inside) > 1 and told.words[inside[0]].text in ARTICLES else inside
        firsts, lasts = np.nonzero(possible[np.ix_(inside, inside)])
        if example.answer and not len(firsts):
            continue
        answer = (inside[firsts.min()], inside[lasts.max()]) if example.answer else None
        if answer is None or possible[answer]:
            for text, wording in ((example.question, asked), (example.sentence, told)):
                sides[text] = sides.get(text) or side_of(wording, vocabulary)
            digits = np.array([word.text[0].isdigit() for word in told.words])
            relations = relations_of(asked, told)
            lessons.append(
                Lesson(sides[example.question], sides[example.sentence], relations, digits, possible, answer)
            )
    return lessons


def varied(lesson: Lesson, dice: np.random.Generator) -> Pair:
    """The lesson as it might come in a language that has no lexicon or capitals, or across two languages."""
    question, sentence, relations = lesson.question, lesson.sentence, lesson.relations.copy()
    mode, foreign = dice.random(), dice.random() < NO_LEXICON
    if mode < NO_EMBEDDER:
        relations[..., MEANING] = 0
        question, sentence = _without_embedder(question), _without_embedder(sentence)
    elif mode < NO_EMBEDDER + TRANSLATED:
        relations[~lesson.digits, :, SPELLING] = 0
        meaning = relations[..., MEANING]
        meaning *= dice.uniform(0.7, 1)
        meaning += (meaning != 0) * dice.normal(0, 0.04, (*meaning.shape[:2], 1))
        sentence = _without_lexicon(sentence, dice) if dice.random() < 2 * NO_LEXICON else sentence
    elif foreign:
        question, sentence = _without_lexicon(question, dice), _without_lexicon(sentence, dice)
    return pair_of(question, sentence, relations)


def _without_embedder(side: Side) -> Side:
    features = side.features.copy()
    features[:, PIECE_KNOWLEDGE] = 0
    return Side(features, np.zeros_like(side.vectors), side.known)


def _without_lexicon(side: Side, dice: np.random.Generator) -> Side:
    features = side.features.copy()
    features[:, WORD_KNOWLEDGE] = 0
    features[:, NUMBER_KNOWLEDGE] *= dice.random() < 0.5
    features[:, CAPITALS] *= dice.random() > NO_CAPITALS
    return Side(features, side.vectors, np.zeros_like(side.known))
