"""Finds the headings, the cells' texts and the numbers that a question mentions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import LCSseq, Prefix

from tercet.document import Quantity
from tercet.facts.cell_values import DURATION, YEAR, DateSpan, dates_in, seconds_of, terms_in
from tercet.facts.index import Floats
from tercet.facts.record_tables import Column, Records
from tercet.language.lexicon import in_language, phrase_pattern
from tercet.language.numbers import QuantitySpan
from tercet.language.question import Question
from tercet.language.text import fold, is_unspaced, unaccented
from tercet.language.words import Cue, Word
from tercet.reasoning.records.profile import MAX_CATEGORIES, Profile

LIKENESSES = ("prior", "stem", "sense", "spelling", "prefix", "abbreviation", "within", "cosine", "nearest", "share")
"""The ways in which a word of the question may resemble a heading."""
NAMED = 0.5
"""The prior from which a heading counts as named."""
MAX_MENTIONS = 10
MAX_COMPARED = 200
"""Texts that are compared with a run of words, shortest first."""
MAX_RESPELLED = 5000
"""Terms. Among more, a word that is spelt nearly alike is another word."""
MIN_SPELLING, MIN_LETTERS, MIN_COSINE = 76, 4, 0.62
_DECADE = re.compile(r"(?<!\d)(?:1\d|20)\d0(?='?s\b|年代)")


@dataclass(frozen=True)
class Mention:
    """Words of the question that stand for some of a column's texts."""

    column: int
    codes: tuple[int, ...]
    words: frozenset[int]
    share: float
    """Of the shortest of those texts, the part that the words make up."""
    likeness: float = 1.0
    """Less than 1 for a word that is only spelt alike, or alike in meaning."""
    is_whole: bool = False

    @property
    def strength(self) -> float:
        return self.likeness**2 * (0.4 + 0.6 * self.share) * (1 + 0.15 * min(len(self.words) - 1, 3))


@dataclass(frozen=True)
class Figure:
    """A number that the question gives."""

    span: QuantitySpan
    words: frozenset[int]
    up_to: float | None = None
    """The last year of a decade."""


class Mentions:
    def __init__(self, question: Question, records: Records, profile: Profile, vectors: Floats) -> None:
        """`vectors` has the embedder's vector of each of the question's words."""
        self.question, self.records, self.profile, self._vectors = question, records, profile, vectors
        self._terms = [terms_in(word.text) for word in question.words]
        self._folded = fold(question.text)

    @cached_property
    def headings(self) -> Floats:
        """Returns how alike each heading is to each word, as columns by words by `LIKENESSES`."""
        words, cosines = self.question.words, self.profile.heading_vectors @ self._vectors.T
        found = np.zeros((len(cosines), len(words), len(LIKENESSES)), np.float32)
        for column, heading in enumerate(self.profile.heading_words):
            if heading:
                pairs = np.array([[_likeness(word, own) for own in heading] for word in words], np.float32)
                found[column, :, :7] = pairs.max(axis=1)
                found[column, :, 9] = found[column, :, 0] * pairs[..., 0].max(axis=0).mean()
        is_telling = np.array([not word.entry.is_stop for word in words])
        found[..., 7], found[..., 8] = cosines, cosines - cosines.max(axis=0)
        found[..., 0] = np.maximum(found[..., 0], is_telling * (2 * cosines - 0.85).clip(0, 0.8))
        return found

    @cached_property
    def named(self) -> list[float]:
        """Returns for each column how surely some word names its heading."""
        return [float(prior) for prior in self.headings[..., 0].max(axis=1)]

    @cached_property
    def texts(self) -> list[Mention]:
        """Returns the likeliest mentions of cells, without those that are only part of a whole cell's mention."""
        found = [each for at in range(len(self.records.columns)) for each in self._in_column(at)]
        wholes = [each for each in found if each.is_whole]
        found = [
            each
            for each in found
            if not any(each.words < own.words and (own.column == each.column or not each.is_whole) for own in wholes)
        ]
        taken = {at for each in found if each.likeness == 1 for at in each.words}
        found += [each for each in self._by_meaning() if not each.words & taken]
        distinct: dict[object, Mention] = {}
        for each in sorted(found, key=lambda each: -each.strength):
            distinct.setdefault((each.column, each.codes), each)
        return list(distinct.values())[:MAX_MENTIONS]

    @cached_property
    def figures(self) -> list[Figure]:
        question, folded = self.question, self._folded
        spans = [_span(*found.span(), seconds_of(found), found[0]) for found in DURATION.finditer(folded)]
        spans += question.quantities
        spans += [_span(*found.span(), int(found[0]), found[0]) for found in re.finditer(r"\d{4}", folded)]
        spans += [_span(each.start, each.end, each.value, str(each.value)) for each in question.numerals]
        decades = {found.start(): int(found[0]) + 9 for found in _DECADE.finditer(folded)}
        figures: list[Figure] = []
        for span in spans:
            words = frozenset(question.places(span))
            if words and not any(words & each.words for each in figures):
                figures.append(Figure(span, words, decades.get(span.start)))
        return sorted(figures, key=lambda each: each.span.start)

    @cached_property
    def dates(self) -> list[DateSpan]:
        """Returns those that name a month. A bare year is one of the `figures`."""
        return [span for span in dates_in(self.question.text) if span.first.month]

    @cached_property
    def absent_years(self) -> list[int]:
        """Returns the places of the words that name a year which the table's dates lack, and no cell has either."""
        years = [own.numbers for own in self.records.columns if own.kind == "time" and own.has_numbers]
        in_cells, words = {at for each in self.texts for at in each.words}, self.question.words
        dated = (at for at in self.question.places(*self.question.periods) if years and at not in in_cells)
        named = (at for at in dated if YEAR.fullmatch(words[at].text))
        return [at for at in named if not any(int(words[at].text) in own for own in years)]

    @cached_property
    def strangers(self) -> list[int]:
        """Returns the places of the words that stand as a key would, as in "amount of sofas", but are in no cell."""
        words, known = self.question.words, {at for each in self.texts for at in each.words}
        in_headings = self.headings[..., 0].max(axis=0) > NAMED
        keys = (at for at in range(2, len(words)) if in_headings[at - 2] and words[at - 1].entry.is_stop)
        return [at for at in keys if self.records.has_several_labels and at not in known and not in_headings[at]]

    @cached_property
    def measures_named(self) -> list[Column]:
        """Returns the columns of figures whose whole heading the question has word for word."""
        same, share = (self.headings[..., LIKENESSES.index(name)].max(axis=1) for name in ("stem", "share"))
        return [
            own for at, own in enumerate(self.records.columns) if own.kind == "measure" and same[at] and share[at] == 1
        ]

    @property
    def has_a_condition(self) -> bool:
        return bool(self.figures) or any(each.is_whole or each.likeness == 1 for each in self.texts)

    def is_within(self, span: DateSpan) -> bool:
        """Whether the question says "in March", and nothing of a time before or after."""
        with in_language(self.question.language):
            joint = phrase_pattern("period_joints", "of").pattern
        is_open = self.question.has("before", "since", "from", "than", "more", "less", "at_least", "at_most")
        return not is_open and bool(re.search(rf"(?<=\w ){joint} $", self._folded[: span.start]))

    def phrases(self, key: str) -> list[Cue]:
        """Finds the phrases that the question's language lists under this key of `prose`."""
        with in_language(self.question.language):
            return [Cue(key, *found.span()) for found in phrase_pattern("prose", key).finditer(self._folded)]

    def words_of(self, span: DateSpan | Cue) -> frozenset[int]:
        return frozenset(self.question.places(Cue("", span.start, span.end)))

    def _in_column(self, at: int) -> Iterator[Mention]:
        """Each run of words that some texts hold in full, where a longer run would lose one of those texts."""
        column, words = self.records.columns[at], self.question.words
        if not column.terms:
            return
        holding = [self._holding(column, place) for place in range(len(words))]
        for start, (codes, likeness) in enumerate(holding):
            run = [start]
            for end in range(start + 1, len(words) + 1) if codes else ():
                fewer = codes & holding[end][0] if end < len(words) else set()
                if not fewer and end < len(words) - 1 and words[end].entry.is_stop and codes & holding[end + 1][0]:
                    continue
                if len(fewer) < len(codes):
                    yield from self._of_run(at, codes, run, likeness)
                if not fewer:
                    break
                codes, run, likeness = fewer, [*run, end], min(likeness, holding[end][1])

    def _holding(self, column: Column, place: int) -> tuple[set[int], float]:
        word, terms = self.question.words[place], self._terms[place]
        if terms and all(term in column.terms for term in terms):
            codes = column.terms[terms[0]].intersection(*map(column.terms.get, terms[1:]))  # type: ignore[arg-type]
            is_run = len(terms) > 1 and is_unspaced(word.text)
            return {code for code in codes if word.text in fold(column.texts[code])} if is_run else codes, 1.0
        if len(terms) != 1 or not word.weight or not word.text.isalpha() or len(column.terms) > MAX_RESPELLED:
            return set(), 0.0
        if len(terms[0]) >= MIN_LETTERS and (
            near := process.extractOne(terms[0], column.terms.keys(), scorer=fuzz.ratio, score_cutoff=MIN_SPELLING)
        ):
            return column.terms[near[0]], near[1] / 110
        # Results are often abbreviated, as "W" for "won", and so are countries.
        for short in (terms[0][:3], terms[0][0]):
            codes = column.terms.get(short, set())
            if codes and all(_is_abbreviation(short, column.texts[code]) for code in codes):
                return codes, 0.55 + 0.05 * len(short)
        return set(), 0.0

    def _of_run(self, at: int, codes: set[int], run: list[int], likeness: float) -> Iterator[Mention]:
        texts, words = self.records.columns[at].texts, [self.question.words[place] for place in run]
        said = len({term for place in run for term in self._terms[place]})
        compared = sorted(codes, key=lambda code: len(texts[code]))[:MAX_COMPARED]
        sizes = {code: len(set(terms_in(texts[code]))) for code in compared}
        whole = [code for code in compared if sizes[code] <= said]
        # "A+" and "A-" have the same terms, as have "2-1" and "1-2".
        verbatim = [code for code in whole if fold(texts[code]) in self._folded]
        whole = [code for code in verbatim if len(texts[code]) == len(texts[verbatim[-1]])] or whole
        is_grammar = all(word.entry.is_stop for word in words)
        is_capital = words[0].start > 0 and self.question.text[words[0].start].isupper()
        if whole and (not is_grammar or len(run) > 1 or is_capital):
            yield Mention(at, tuple(sorted(whole)), frozenset(run), 1.0, likeness, is_whole=True)
        is_number = len(run) == 1 and words[0].text.isdigit() and self.records.columns[at].kind in ("time", "measure")
        if len(whole) < len(codes) and not is_grammar and not is_number:
            yield Mention(at, tuple(sorted(codes)), frozenset(run), min(said / min(sizes.values()), 0.9), likeness)

    def _by_meaning(self) -> Iterator[Mention]:
        """For a word in another language or another form: "American" for "United States"."""
        categories = self.profile.categories
        cosines = self.profile.category_vectors @ self._vectors.T
        for place, word in enumerate(self.question.words if categories else ()):
            alike = cosines[:, place].clip(max=0.88) + [bool(word.concepts & each.senses) for each in categories]
            if word.weight and not word.text[0].isdigit() and alike.max() > MIN_COSINE:
                best = categories[int(alike.argmax())]
                yield Mention(best.column, (best.code,), frozenset([place]), 1.0, min(float(alike.max()), 0.95), True)


def _is_abbreviation(short: str, text: str) -> bool:
    if len(short) > 1:
        return short.upper() in text
    return len(text) <= MAX_CATEGORIES and text[0] == short.upper() and not text[1:2].isalpha() and text[1:2] != "."


def _span(start: int, end: int, value: float, text: str) -> QuantitySpan:
    return QuantitySpan(start, end, Quantity(value=value, text=text))


def _likeness(word: Word, own: Word) -> tuple[float, ...]:
    """The first seven of `LIKENESSES`, for a word of the question and one of a heading."""
    is_same = word.text == own.text or bool(word.entry.roots & own.entry.roots)
    is_synonym = bool(word.entry.senses & own.entry.senses)
    if is_unspaced(own.text):
        within = len(set(word.text) & set(own.text)) / len(word.text) * (not word.entry.is_stop)
        return max(is_same, 0.9 * is_synonym, 0.8 * within), is_same, is_synonym, 0, 0, 0, within
    asked, printed = unaccented(word.text), unaccented(own.text)
    if not is_same and (word.entry.is_stop or (asked[0] != printed[0] and printed not in asked)):
        return 0.9 * is_synonym, 0, is_synonym, 0, 0, 0, 0
    common, shared = LCSseq.similarity(asked, printed), Prefix.similarity(asked, printed)
    spelling = 2 * common / (len(asked) + len(printed))
    prefix = (shared >= 3) * shared / min(len(asked), len(printed))
    abbreviation = (shared > 0 and common == len(printed) < len(asked)) * min(common + 2, 5) / 5
    within = len(printed) >= MIN_LETTERS and printed in asked
    prior = max(is_same, 0.9 * is_synonym, 0.9 * spelling * (spelling > 0.7), 0.7 * max(prefix, abbreviation, within))
    return prior, is_same, is_synonym, spelling, prefix, abbreviation, within
