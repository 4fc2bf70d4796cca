"""How well each term of a question matches each word and label of the documents."""

import hashlib
import io
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np
from rapidfuzz import fuzz, process

from tercet import storage
from tercet.language.text import is_unspaced
from tercet.language.words import Word, stem
from tercet.models.embedder import FOLDER, Embedder, Vectors
from tercet.reasoning.index import FactIndex, Floats

SAME_CONCEPT = 0.95
TRANSLITERATED = 0.9
SPELLED_ALIKE = 0.85
WITHIN_WORD = 0.75
SHORTENED = 0.65
SHARED_CHARACTERS = 0.6
"""Times the share of characters in common."""
OTHER_CONCEPT = 0.4
SECOND_BEST = 0.7
"""What is left of a loose match where the documents have the very word."""
MEANING = (0.55, 0.95, 0.75)
FOREIGN_MEANING = (0.5, 0.9, 0.9)
"""The cosine that counts for nothing, the cosine that counts in full, and what it then counts."""
NAME_MEANING = 0.4
MIN_SPELLING = 85
MIN_SOUND = 80
MIN_CACHED = 200
"""Words. Fewer are embedded faster than they are loaded."""


class Matcher:
    def __init__(self, index: FactIndex, embedder: Embedder | None) -> None:
        self._index = index
        self._embedder = embedder
        self._texts = [word.text for word in index.words.values]
        self._unspaced = np.array([is_unspaced(text) for text in self._texts], bool)
        self._comparable = np.array([text.isalpha() and len(text) > 1 for text in self._texts], bool)
        self._is_name = np.array([word.is_name for word in index.words.values], bool)
        self._is_excluded = np.array([word.is_excluded for word in index.words.values], bool)
        self._has_concept = np.array([bool(word.concepts) for word in index.words.values], bool)
        self._having: dict[str, list[int]] = defaultdict(list)
        for number, word in enumerate(index.words.values):
            text, concepts = word.text, word.concepts
            for key in {stem(text), *(text if is_unspaced(text) else ()), *(f"@{concept}" for concept in concepts)}:
                self._having[key].append(number)

    def words(self, terms: Sequence[Word]) -> tuple[Floats, Floats]:
        """Terms by distinct words, twice: how much of the term the word gives, and how much of the word the term."""
        gives = np.zeros((len(terms), len(self._texts)), np.float32)
        takes, meaning = gives.copy(), self._by_meaning(terms)
        for row, term in enumerate(terms):
            if is_unspaced(term.text):
                self._by_characters(term.text, gives[row], takes[row])
            elif term.text.isalpha():
                takes[row] = gives[row] = self._by_spelling(term)
            synonyms = [number for concept in term.concepts for number in self._having.get(f"@{concept}", [])]
            same = [number for number in self._having.get(term.stem, []) if stem(self._texts[number]) == term.stem]
            for scores in (gives[row], takes[row]):
                np.maximum(scores, meaning[row], out=scores)
                # Words that the glossary tells apart look and embed alike: 进口 and 出口, "urban" and "rural".
                scores[self._has_concept & bool(term.concepts)] *= OTHER_CONCEPT
                scores[scores < WITHIN_WORD] *= SECOND_BEST if same else 1
                scores[synonyms] = SAME_CONCEPT
                scores[same] = 1
                scores[self._is_excluded != term.is_excluded] *= OTHER_CONCEPT
        return gives, takes

    def labels(self, terms: Sequence[Word], gives: Floats) -> Floats:
        """Terms by labels."""
        index = self._index
        scores: Floats = np.maximum.reduceat(gives[:, index.words.codes], index.label_starts, axis=1)
        for row, term in enumerate(terms):
            if not is_unspaced(term.text) or len(term.text) < 2:
                continue
            # The segmenter may cut a label and the question in different places.
            for number in np.flatnonzero(scores[row] < 1):
                if term.text in index.labels[number] and not any(
                    term.text in w.text for w in index.label_words[number]
                ):
                    scores[row, number] = 1
        return scores

    def closeness(self, first: str, others: Sequence[str]) -> Floats:
        """The cosine between a text and each of the others; zeros without the embedder."""
        if self._embedder is None or not others:
            return np.zeros(len(others), np.float32)
        vectors = self._embedder.embed([first, *others])
        return np.asarray(vectors[1:] @ vectors[0])

    def _by_characters(self, term: str, gives: Floats, takes: Floats) -> None:
        for number in {number for character in term for number in self._having.get(character, ())}:
            word = self._texts[number]
            shared = len(set(term) & set(word))
            gives[number] = takes[number] = SHARED_CHARACTERS * shared / max(len(term), len(word))
            short, long = sorted((term, word), key=len)
            if shared == len(set(short)):
                whole = (WITHIN_WORD if short in long else SHORTENED) * (1 if len(short) > 1 else 0.7)
                part = whole * (len(short) / len(long)) ** 0.5
                gives[number], takes[number] = (whole, part) if short is term else (part, whole)

    def _by_spelling(self, term: Word) -> Floats:
        scores = np.zeros(len(self._texts), np.float32)
        if len(term.text) > 4:
            ratios = process.cdist([term.text], self._texts, scorer=fuzz.ratio, score_cutoff=MIN_SPELLING)[0]
            scores[ratios > 0] = SPELLED_ALIKE
        if term.is_name and self._unspaced.any():
            sounds = [sound[: len(term.text) + 1] if sound.startswith(term.text) else sound for sound in self._sounds]
            ratios = process.cdist([term.text], sounds, scorer=fuzz.ratio, score_cutoff=MIN_SOUND)[0]
            scores = np.maximum(scores, TRANSLITERATED * (ratios / 100) ** 3)
        return scores

    def _by_meaning(self, terms: Sequence[Word]) -> Floats:
        scores = np.zeros((len(terms), len(self._texts)), np.float32)
        if self._embedder is None or not terms:
            return scores
        cosines = self._embedder.embed([term.text for term in terms]) @ self._vectors.T
        for row, term in enumerate(terms):
            foreign = self._unspaced != is_unspaced(term.text)
            low, high, most = (np.where(foreign, *pair) for pair in zip(FOREIGN_MEANING, MEANING, strict=True))
            # To the embedder all cities are alike.
            usable = self._comparable & ~(self._is_name & term.is_name) & (term.text.isalpha() and len(term.text) > 1)
            scores[row] = (
                usable
                * most
                * np.clip((cosines[row] - low) / (high - low), 0, 1)
                * (NAME_MEANING if term.is_name else 1)
            )
        return scores

    @cached_property
    def _sounds(self) -> list[str]:
        from anyascii import anyascii

        return [
            anyascii(text).lower() if unspaced else ""
            for text, unspaced in zip(self._texts, self._unspaced, strict=True)
        ]

    @cached_property
    def _vectors(self) -> Vectors:
        assert self._embedder
        if len(self._texts) < MIN_CACHED:
            return self._embedder.embed(self._texts)
        key = hashlib.sha256("\n".join([FOLDER, *self._texts]).encode()).hexdigest()
        entry = storage.home() / "cache" / "vectors" / f"{key}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(entry), np.float32)
        # Stored and used at the same precision, so that the first answer equals the later ones.
        vectors, buffer = self._embedder.embed(self._texts).astype(np.float16), io.BytesIO()
        np.save(buffer, vectors)
        with suppress(OSError):
            storage.write_atomically(entry, buffer.getvalue())
        return vectors.astype(np.float32)
