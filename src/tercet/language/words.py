"""Text to the words that carry its meaning, and the cues that say what is done with them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate, pairwise

from tercet.language.lexicon import languages, meanings, phrase_pattern, section
from tercet.language.text import UNSPACED, any_of, fold, is_unspaced

NOT_A_CUE = "plain"
WEAK_WEIGHT = 0.25
LONE_CHARACTER = 0.6
"""Times its weight: one character alone is often a slip of the segmenter."""
MIN_STEM = 4
# By the first letter of the segmenter's part-of-speech tag: nouns name things, verbs mostly paraphrase.
_WEIGHT_BY_TAG = {"v": 0.55, "d": 0.3, "p": 0.2, "r": 0.2, "c": 0.2, "u": 0.1, "f": 0.4, "q": 0.4, "a": 0.7, "t": 0.5}
_WEIGHT_BY_KIND = {"weak": WEAK_WEIGHT, "decisive": 1.5}
_NAME_TAGS = ("ns", "nr", "nrt", "nt")
_TOKEN = re.compile(rf"[{UNSPACED}]+|\d+(?:\.\d+)?(?:[a-z](?![a-z\d]))?|[a-z]&[a-z]|[^\W\d_{UNSPACED}]+\d*")


@dataclass(frozen=True)
class Token:
    text: str
    """Folded."""
    start: int
    tag: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True)
class Word(Token):
    weight: float
    concepts: frozenset[str]
    """Of the glossary phrases that it is, or is part of."""
    is_name: bool
    is_excluded: bool = False
    """It says what is left out, as in "excluding cars"."""

    @property
    def stem(self) -> str:
        return stem(self.text)


@dataclass(frozen=True)
class Cue:
    key: str
    start: int
    end: int


def tokens_of(folded: str) -> Iterator[Token]:
    for found in _TOKEN.finditer(folded):
        start = found.start()
        for text, tag in _segment(found[0]) if is_unspaced(found[0]) else [(found[0], "")]:
            yield Token(text, start, tag)
            start += len(text)


def words_of(text: str, skip: Iterable[tuple[int, int]] = ()) -> list[Word]:
    """The content words outside the skipped spans."""
    folded = fold(text)
    phrases = _glossary_phrases(folded)
    kinds = meanings("words")
    excluded = [
        found.span() for pattern in section("prose_patterns")["exclusion"] for found in re.finditer(pattern, folded)
    ]
    for start, end in skip:
        folded = folded[:start] + " " * (end - start) + folded[end:]
    words = []
    for token in tokens_of(folded):
        concepts = frozenset(
            concept for start, end, found in phrases if _covers(start, end, token) for concept in found
        )
        if (unit := meanings("units").get(token.text)) and unit != "item":
            concepts |= {unit}
        kind = kinds.get(token.text)
        if kind == "stop" or (
            kind is None and not concepts and is_unspaced(token.text) and all(map(is_stop_word, token.text))
        ):
            continue
        weight = 1.0 if concepts or token.tag == "vn" else _WEIGHT_BY_TAG.get(token.tag[:1], 1.0)
        weight *= LONE_CHARACTER if len(token.text) == 1 and token.tag else 1
        is_name = not concepts and (token.tag in _NAME_TAGS or (token.start > 0 and text[token.start].isupper()))
        words.append(
            Word(
                token.text,
                token.start,
                token.tag,
                _WEIGHT_BY_KIND.get(kind or "", weight),
                concepts,
                is_name,
                any(start <= token.start < end for start, end in excluded),
            )
        )
    return words


def with_minor_words(text: str, content: Sequence[Word], cuts: Iterable[int] = ()) -> tuple[Word, ...]:
    """All words in order: the content words, and the rest with no weight. No word runs across a cut."""
    folded = fold(text)
    for word in content:
        folded = folded[: word.start] + " " * len(word.text) + folded[word.end :]
    minor = [
        Word(token.text, start + token.start, token.tag, 0, frozenset(), False)
        for start, end in pairwise(sorted({0, len(folded), *cuts}))
        for token in tokens_of(folded[start:end])
    ]
    return tuple(sorted((*content, *minor), key=lambda word: word.start))


@lru_cache(maxsize=32768)
def cues_of(text: str) -> tuple[Cue, ...]:
    """A longer glossary phrase hides a cue within it: 增加值 does not say that anything rose."""
    folded = fold(text)
    keys = meanings("cues")
    cues = [Cue(keys[found[0]], *found.span()) for found in _cue_pattern().finditer(folded) if found[0] in keys]
    lone = [
        cue
        for cue in cues
        if cue.end - cue.start == 1 and is_unspaced(folded[cue.start]) and cue.key not in ("amount", "which")
    ]
    if lone:
        covered = {index for cue in cues for index in range(cue.start, cue.end)}
        for token in tokens_of(folded):
            # One character is a cue only where it is not part of another word.
            if not all(index in covered or _is_filler(folded[index]) for index in range(token.start, token.end)):
                cues = [cue for cue in cues if cue not in lone or not token.start <= cue.start < token.end]
    return tuple(cue for cue in cues if cue.key != NOT_A_CUE)


def is_stop_word(text: str) -> bool:
    return meanings("words").get(text) == "stop"


def translate(label: str, language: str) -> str:
    """The label in the language, if the glossary has all of it under one meaning; otherwise as it is."""
    concepts = _concepts().get(fold(label), frozenset())
    phrases = (
        languages().get(language, {}).get("glossary", {}).get(next(iter(concepts)), []) if len(concepts) == 1 else []
    )
    return label if not phrases or fold(label) in map(fold, phrases) else str(phrases[0])


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    for suffix in section("stems")["suffixes"]:
        if word.endswith(suffix) and len(word) - len(suffix) >= MIN_STEM - (suffix == "s"):
            return word.removesuffix(suffix)
    return word


def _is_filler(character: str) -> bool:
    return is_stop_word(character) or character in meanings("units")


def _covers(start: int, end: int, token: Token) -> bool:
    """Whether a phrase takes up most of the token."""
    return 2 * (min(end, token.end) - max(start, token.start)) > len(token.text) - (end - start > 1)


def _glossary_phrases(folded: str) -> list[tuple[int, int, frozenset[str]]]:
    """The longest at each place, and those within it that are words of their own."""
    found = []
    for whole in phrase_pattern("glossary").finditer(folded):
        found.append((whole.start(), whole.end(), _concepts()[whole[0]]))
        tokens = list(tokens_of(whole[0])) if len(whole[0]) > 3 else []
        # Inside a Chinese term a word may mean something else: the 生产 of 生产总值 is not "output".
        for token in tokens[-1:] if is_unspaced(whole[0]) else tokens:
            if token.text in _concepts():
                found.append((whole.start() + token.start, whole.start() + token.end, _concepts()[token.text]))
    return found


@cache
def _concepts() -> dict[str, frozenset[str]]:
    concepts: dict[str, frozenset[str]] = {}
    for concept, phrases in section("glossary").items():
        for phrase in map(fold, phrases):
            concepts[phrase] = concepts.get(phrase, frozenset()) | {concept}
    return concepts


@cache
def _cue_pattern() -> re.Pattern[str]:
    hiding = [phrase for phrase in _concepts() if len(phrase) > 1 and phrase_pattern("cues").search(phrase)]
    return re.compile(any_of([*meanings("cues"), *hiding]))


@lru_cache(maxsize=32768)
def _segment(run: str) -> list[tuple[str, str]]:
    """Compounds are taken apart, so that 常住人口 and 户籍人口 are seen to differ in one word and share another."""
    import rjieba

    cuts = list(accumulate(len(text) for text, _ in rjieba.tag(run)))
    whole = {end - 1 for start, end in pairwise([0, *cuts]) if end - start == 2}
    known = [found.span() for found in phrase_pattern("glossary").finditer(run) if len(found[0]) > 1]
    edges = sorted({0, len(run), *(edge for span in known if not whole.intersection(span) for edge in span)})
    tokens = []
    for start, end in pairwise(edges):
        piece = run[start:end]
        for text, tag in [(piece, "n")] if len(piece) < 4 and piece in _concepts() else rjieba.tag(piece):
            halves = len(text) == 4 and tag not in _NAME_TAGS and all(map(rjieba.has_word, (text[:2], text[2:])))
            tokens += [(text[:2], "n"), (text[2:], "n")] if halves else [(text, tag)]
    return tokens
