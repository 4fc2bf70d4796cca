"""Lays facts out in arrays, so that a question is matched against all of them at once."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from tercet.facts.fact import PATH, Fact, Modality, Origin, Tie
from tercet.facts.families import find_families
from tercet.facts.headers import label_words, unit_kind
from tercet.language.dates import Day, days_in
from tercet.language.layout import is_total
from tercet.language.lexicon import in_language
from tercet.language.text import MARKS, THAI, UNSPACED, fold, unaccented
from tercet.language.units import PERCENT
from tercet.language.words import Word, cues_of

Floats = NDArray[np.floating[Any]]
Indexes = NDArray[np.intp]
Key = TypeVar("Key", bound=Hashable)

ROOM = {Tie.GROUP: 3, Tie.SERIES_GROUP: 2, Tie.TITLE: 4, Tie.SECTION: 3, Tie.NEARBY: 4, Tie.LOOK: 2}
"""How many labels of a kind a fact keeps, where it is more than one."""
SLOT_TIES = [tie for tie in Tie for _ in range(ROOM.get(tie, 1))]
FIRST_SLOT = [SLOT_TIES.index(tie) for tie in Tie]
MIN_SENTENCES = 4
MAX_DATED = 200
"""Characters of a label that is searched for days."""
MONEY = ("yuan", "dollar", "euro", "pound", "yen", "franc")
_NOT_WORDS = re.compile(f"(?:[^\\w{MARKS}{THAI}]|_)+")
_LOOSE_SPACE = re.compile(f"(?<=[{UNSPACED}]) | (?=[{UNSPACED}])")
_BLANK = Word("", 0, "", 0, frozenset(), False)


class Coded(Generic[Key]):
    """A column with few distinct values, so that a function of them is computed once for each."""

    def __init__(self, keys: Iterable[Key]) -> None:
        numbers: dict[Key, int] = {}
        self.codes: Indexes = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
        self.values = list(numbers)

    def map(self, function: Callable[[Key], float]) -> Floats:
        return np.array([function(value) for value in self.values], np.float32)[self.codes]


class FactIndex:
    def __init__(self, facts: Iterable[Fact], *, is_excerpt: bool = False) -> None:
        self.facts = list(facts)
        self.is_excerpt = is_excerpt
        """Whether they are those of a few blocks of a longer document."""
        self.languages = [code for code, _ in Counter(fact.origin.language for fact in self.facts).most_common()]
        """The commonest first."""
        with in_language(*self.languages):
            self._build()

    def _build(self) -> None:
        self.numbers = {(fact.origin, fact.id): number for number, fact in enumerate(self.facts)}
        self.places = {(fact.origin, fact.place): number for number, fact in enumerate(self.facts) if fact.place}
        self.origins = Coded(fact.origin for fact in self.facts)
        self.records = {fact.origin: fact.records for fact in self.facts if fact.records}
        self.is_number = np.array([fact.quantity is not None for fact in self.facts], bool)
        self.is_passage = np.array([fact.is_passage for fact in self.facts], bool)
        self.sizes = np.array([abs(f.quantity.value) if f.quantity else np.nan for f in self.facts])
        self.scales = np.array([f.quantity.scale if f.quantity else 1 for f in self.facts])
        self.periods = Coded((f.period, f.base_period, bool(f.period_text), f.origin.report_period) for f in self.facts)
        self.kinds = Coded((f.role, unit_kind(f.quantity), f.baseline, f.neutral, _own_cues(f)) for f in self.facts)
        self._index_labels()
        self._index_words()
        self.families = find_families(self.facts)
        self.families_of: dict[int, list[int]] = defaultdict(list)
        for number, family in enumerate(self.families):
            members = family.members.tolist()
            # The searches find their groups here, and the sum or the greatest of a part would be wrong.
            is_partial = any(family.kind in self.facts[member].partial_families for member in members)
            for member in () if is_partial else members:
                self.families_of[member].append(number)
        self.traits = self._traits()
        """Facts by what they are, whatever the question."""

    def _index_labels(self) -> None:
        self.label_numbers = numbers = {"": 0}
        self._label_languages = ["und"]
        self.slots: Indexes = np.zeros((len(self.facts), len(SLOT_TIES)), np.intp)
        """Each fact's labels, at the places that `SLOT_TIES` gives their kinds."""
        for slots, fact in zip(self.slots, self.facts, strict=True):
            used = [0] * len(Tie)
            for text, tie in dict.fromkeys(fact.labels):
                if text and used[tie] < ROOM.get(tie, 1):
                    slots[FIRST_SLOT[tie] + used[tie]] = numbers.setdefault(text, len(numbers))
                    used[tie] += 1
            self._label_languages += [fact.origin.language] * (len(numbers) - len(self._label_languages))
        self.labels = [squeezed(text) for text in numbers]
        self.label_is_total = np.array([is_total(text) for text in numbers], np.float32)

    def _index_words(self) -> None:
        """Each label's words, one after the other. A blank word opens each label, so that none is empty."""
        of_labels: list[tuple[Word, ...]] = []
        for code, own in groupby(zip(self._label_languages, self.label_numbers, strict=True), lambda pair: pair[0]):
            with in_language(code):
                of_labels += [(_BLANK, *label_words(text)) for _, text in own]
        flat = [word for words in of_labels for word in words]
        self.words = Coded(replace(word, start=0, tag="", weight=0) for word in flat)
        self.word_weights: Floats = np.array([word.weight for word in flat], np.float32)
        self.label_lengths: Indexes = np.array([len(words) for words in of_labels], np.intp)
        self.label_starts: Indexes = np.cumsum(self.label_lengths) - self.label_lengths
        self.in_brackets = np.array(
            [
                word.start > 0 and text.rfind("(", 0, word.start) > text.rfind(")", 0, word.start)
                for text, words in zip(map(fold, self.label_numbers), of_labels, strict=True)
                for word in words
            ],
            np.float32,
        )

    def _traits(self) -> Floats:
        wholes = {(fact.origin, fact.whole) for fact in self.facts}
        ends: dict[Origin, list[tuple[int, int]]] = defaultdict(list)
        for fact in self.facts:
            if fact.place and not fact.is_header:
                ends[fact.origin].append(fact.place)
        corners = {origin: (*np.min(places, axis=0), *np.max(places, axis=0)) for origin, places in ends.items()}
        latest = {int(family.members[-1]) for family in self.families if family.kind == "period"}
        rows = [
            (
                *_kind_traits(fact),
                *(
                    (a == b for a, b in zip(fact.place * 2, corners[fact.origin], strict=True))
                    if fact.place and fact.origin in corners
                    else [0] * 4
                ),
                (fact.origin, fact.id) in wholes,
                number in latest,
            )
            for number, fact in enumerate(self.facts)
        ]
        return np.array(rows, np.float32)

    @cached_property
    def days(self) -> list[frozenset[Day]]:
        """For each fact, the days that its own labels name. A figure in prose has those of its clause."""
        named: dict[int, frozenset[Day]] = {}
        slots = self.slots[:, [slot for slot, tie in enumerate(SLOT_TIES) if tie in (*PATH, Tie.BEFORE)]]
        with in_language(*self.languages):
            for text, number in self.label_numbers.items():
                spans = days_in(text) if len(text) < MAX_DATED and any(map(str.isdigit, text)) else ()
                named |= {number: frozenset(day for span in spans for day in span.days)} if spans else {}
        days = [frozenset[Day]()] * len(self.facts)
        for number in np.flatnonzero(np.isin(slots, list(named)).any(axis=1)).tolist():
            days[number] = frozenset(day for label in slots[number].tolist() for day in named.get(label, ()))
        return days

    @property
    def is_report(self) -> bool:
        """Tells whether the document has enough prose that what it does not mention can be taken as absent.

        A lone table or chart seldom says all that it is about.
        """
        return self.is_excerpt or bool(self.is_passage.sum() >= MIN_SENTENCES)

    def of_origin(self, origin: Origin) -> NDArray[np.bool_]:
        return np.asarray(self.origins.codes == self.origins.values.index(origin))

    def of_modality(self, modality: Modality) -> NDArray[np.bool_]:
        return self.origins.map(lambda origin: origin.modality == modality) > 0

    def sources(self) -> dict[tuple[str, str], Origin]:
        """Returns each document's prose and each table and chart, with a block that stands for it."""
        return {origin.source: origin for origin in self.origins.values}


def squeezed(text: str) -> str:
    """Reduces a text to its folded words, so that one text can be searched for in another."""
    return _LOOSE_SPACE.sub("", _NOT_WORDS.sub(" ", unaccented(fold(text))).strip())


def _kind_traits(fact: Fact) -> tuple[float, ...]:
    """Tables and charts are not told apart, so that what is learned on one holds for the other."""
    unit, value = unit_kind(fact.quantity), fact.quantity.value if fact.quantity else 0
    return (
        fact.origin.modality == "text",
        fact.is_passage,
        fact.quantity is not None,
        fact.is_header,
        *(fact.role == role for role in ("growth", "change", "share")),
        unit == PERCENT,
        unit in MONEY,
        bool(unit),
        fact.neutral == 100,
        bool(fact.period_text),
        fact.period is not None,
        value < 0,
        value != round(value),
        min(math.log10(1 + abs(value)), 6) / 3,
        0 < abs(value) <= 100,
        min(len(fact.words), 60) / 30,
        any(map(str.isdigit, fact.words[:20])),
    )


def _own_cues(fact: Fact) -> frozenset[str]:
    """Cue words that are part of the fact's name, such as the 最高 of 最高价."""
    return frozenset(cue.key for text, tie in fact.labels if tie in PATH for cue in cues_of(text))
