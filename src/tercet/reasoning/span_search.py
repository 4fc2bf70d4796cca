"""Short spans of a sentence, for who, which, what and why."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from tercet.language.lexicon import phrase_pattern, section
from tercet.language.periods import find_periods
from tercet.language.question import Question
from tercet.language.text import fold, is_unspaced
from tercet.language.words import Token, cues_of, is_stop_word, tokens_of
from tercet.reasoning.facts import Fact
from tercet.reasoning.headers import naming_words
from tercet.reasoning.linking import Links
from tercet.reasoning.operators import unused_cues
from tercet.reasoning.programs import Quote
from tercet.reasoning.scoring import Candidate, Features, score_all
from tercet.reasoning.single_search import best

SENTENCES_TRIED = 4
SPANS_KEPT = 12
USUAL_WORDS = 4
NEAR = 12
"""Characters of an unspaced script; three times as many of a spaced one."""
ASKING = ("which", "who", "which_several", "what", "why", "which_place", "which_year", "which_month", "which_time")
_QUOTED = re.compile(r"[“《\"][^”》\"]{1,30}[”》\"]")
_CLAUSE = re.compile(r"[^,;:。!?]+?(?=[,;:。!?]|\.(?: |$)|$)")
_BREAKING_TAGS = ("v", "p", "u", "d", "c", "r", "f", "t")


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    typed: bool = False
    """It has the form that the question asks for: a cause, a place in a ranking, a date."""


def span_candidates(links: Links, allowed: NDArray[np.bool_]) -> Iterator[Candidate]:
    question, index = links.question, links.index
    if not question.has(*ASKING) and not (question.has("either") and "name" in question.kinds):
        return
    passages = allowed & ~index.is_number & (index.origins.map(lambda origin: origin.modality == "text") > 0)
    dated = links.period_clash * (not question.has("which_year", "which_month", "which_time"))
    rough = 6 * links.weights @ links.explains + score_all({"period_clash": dated / 2})
    for number in best(rough, passages, SENTENCES_TRIED):
        fact = index.facts[number]
        features = links.fit(links.explains[:, number], [number], own=False) | {
            "quote": 1,
            "period_clash": dated[number] / 2,
        }
        features |= unused_cues(question, ("why", *(cue.key for cue in cues_of(fact.words))))
        features["weak_cue"] = float(question.has("what"))
        reader = _SpanReader(links, fact)
        found = [Candidate(Quote(fact, reader.items(span)), features | own) for span, own in reader.spans()]
        yield from sorted(found, key=lambda candidate: -candidate.score)[:SPANS_KEPT]


class _SpanReader:
    def __init__(self, links: Links, fact: Fact) -> None:
        self._links, self._question, self._sentence = links, links.question, fact.words
        self._text = fold(fact.words)
        words = naming_words(fact.words)
        terms = [term for term in self._question.terms if term is not self._question.type_word]
        self._asked = [
            word
            for word in words
            if any(
                t.stem == word.stem or t.concepts & word.concepts or (len(t.text) > 1 and t.text in word.text)
                for t in terms
            )
        ]

    def spans(self) -> Iterator[tuple[Span, Features]]:
        spans = list(dict.fromkeys(self._typed_spans() if self._wants_form() else self._phrases()))
        kind = self._question.type_word
        texts = [self._sentence[span.start : span.end] for span in spans]
        meaning = self._links.matcher.closeness(kind.text, texts) if kind else np.zeros(len(spans))
        for span, closeness in zip(spans, meaning, strict=True):
            yield span, self._features(span) | {"span_type_meaning": max(0.0, float(closeness) - 0.3)}

    def items(self, span: Span) -> tuple[str, ...]:
        text = self._sentence[span.start : span.end].strip()
        if not self._question.has("which_several"):
            return (text,)
        *items, last = re.split(r"、|, ", text)
        joint = list(phrase_pattern("cues", "both").finditer(fold(last)))[-1:]
        items += (
            [last[: joint[0].start()], last[joint[0].end() :]]
            if joint and (not items or joint[0][0] != "及")
            else [last]
        )
        return tuple(item.strip() for item in items if item.strip())

    def _wants_form(self) -> bool:
        return self._question.has("why", "which_place", "which_year", "which_month", "which_time", "either")

    def _typed_spans(self) -> Iterator[Span]:
        question, text = self._question, self._text
        if question.has("why"):
            for clause in _CLAUSE.finditer(text):
                if cause := phrase_pattern("prose", "cause").search(text, *clause.span()):
                    yield Span(cause.end(), clause.end(), typed=True)
        elif question.has("which_place"):
            for pattern in section("prose_patterns")["place"]:
                yield from (Span(*found.span(), typed=True) for found in re.finditer(pattern, text))
        elif question.has("either"):
            joint = question.cues_for("either")[0]
            options = [
                term for term in question.terms if -1 <= joint.start - term.end <= 1 or 0 <= term.start - joint.end <= 1
            ]
            present = [(text.find(term.text), term) for term in options if term.text in text]
            yield from (Span(start, start + len(term.text), typed=True) for start, term in present if len(present) == 1)
        elif "time" in question.kinds:
            yield from (Span(span.start, span.end) for span in find_periods(self._sentence) if span.year_offset is None)

    def _phrases(self) -> Iterator[Span]:
        text = self._text
        for found in _QUOTED.finditer(text):
            yield Span(*found.span())
        for clause in _CLAUSE.finditer(text):
            for verb in phrase_pattern("prose", "introduces").finditer(text, *clause.span()):
                if verb.end() < clause.end() - 1:
                    article = _article().match(text, verb.end())
                    yield Span(article.end() if article else verb.end(), clause.end())
        tokens = list(tokens_of(text))
        for keeps_asked in (True, False):
            for run in self._runs(tokens, keeps_asked):
                yield Span(run[0].start, run[-1].end)
                kind = self._question.type_word
                yield from (Span(run[0].start, t.end) for t in run[:-1] if kind and t.text[-1] == kind.text[-1])

    def _runs(self, tokens: Sequence[Token], keeps_asked: bool) -> Iterator[list[Token]]:
        """Stretches of naming words that nothing but spaces parts."""
        asked = set() if keeps_asked else {word.start for word in self._asked}
        naming = {word.start for word in naming_words(self._sentence)}

        def belongs(token: Token) -> bool:
            breaking = token.tag[:1] in _BREAKING_TAGS and token.tag != "vn"
            return token.start in naming and token.start not in asked and not breaking and not token.text[0].isdigit()

        for inside, group in groupby(tokens, belongs):
            run: list[Token] = []
            for token in group if inside else ():
                if run and self._text[run[-1].end : token.start].strip(" -"):
                    yield run
                    run = []
                run.append(token)
            yield from [run] if run else []

    def _features(self, span: Span) -> Features:
        question, text = self._question, self._text
        own, before, after = text[span.start : span.end].strip(), text[: span.start].rstrip(), text[span.end :].lstrip()
        words = [word for word in naming_words(self._sentence) if span.start <= word.start < span.end]
        inside = [word for word in self._asked if span.start <= word.start < span.end]
        gaps = [max(word.start - span.end, span.start - word.end, 0) for word in self._asked if word not in inside]
        near = NEAR * (1 if is_unspaced(own) else 3)
        kind = question.type_word.text if question.type_word else ""
        left, right = _neighbours(question)
        same_kind = (
            bool(kind) and own != kind and (own.endswith(kind) or (is_unspaced(kind) and own.endswith(kind[-1])))
        )
        listing = question.has("which_several") and len(self.items(span)) > 1
        introduces = phrase_pattern("prose", "introduces").pattern
        return {
            "span_type": float(
                span.typed
                or same_kind
                or listing
                or (question.has("who") and self._sentence[span.start : span.end].istitle())
            ),
            "span_follows": float(bool(left) and before.endswith(left)),
            "span_precedes": float(bool(right) and after.startswith(right)),
            "span_introduced": float(
                bool(re.search(f"{introduces}(?: {phrase_pattern('prose', 'article').pattern})?$", before))
            ),
            "span_quoted": float(bool(_QUOTED.fullmatch(own))),
            "span_name": float(any(word.is_name for word in words)),
            "span_distance": min(2.0, float(np.mean(sorted(gaps)[:3])) / near) if gaps else 1.0,
            "span_asked": 0 if span.typed else len(inside) / max(len(words), 1),
            "span_length": 0 if listing or span.typed else max(0, len(words) - USUAL_WORDS),
            "span_generic": float(not span.typed and (own == kind or len(own) < 2 or not words)),
        }


@cache
def _article() -> re.Pattern[str]:
    return re.compile(f" ?{phrase_pattern('prose', 'article').pattern} ")


def _neighbours(question: Question) -> tuple[str, str]:
    """The words on either side of "which …": the answer tends to stand between the same ones."""
    cue = next(iter(question.cues_for(*ASKING)), None)
    if cue is None:
        return "", ""
    end = question.type_word.end if question.type_word else cue.end
    tokens = list(tokens_of(fold(question.text)))
    left = [token.text for token in tokens if token.end <= cue.start][-1:]
    right = [token.text for token in tokens if token.start >= end and not is_stop_word(token.text)][:1]
    return "".join(left), "".join(right)
