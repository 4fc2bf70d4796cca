"""Facts laid out in arrays, so that a question is matched against all of them at once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from tercet.language.text import fold
from tercet.language.words import Word, cues_of
from tercet.reasoning.facts import OWN, PARENT, Fact, Origin
from tercet.reasoning.headers import naming_words, unit_kind

Floats = NDArray[np.floating[Any]]
Indexes = NDArray[np.intp]
Key = TypeVar("Key", bound=Hashable)

MAX_LABELS = 20


class Coded(Generic[Key]):
    """A column with few distinct values, so that a function of them is computed once for each."""

    def __init__(self, keys: Iterable[Key]) -> None:
        numbers: dict[Key, int] = {}
        self.codes: Indexes = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
        self.values = list(numbers)

    def map(self, function: Callable[[Key], float]) -> Floats:
        return np.array([function(value) for value in self.values], np.float32)[self.codes]


@dataclass(frozen=True)
class Family:
    """Facts that differ only in one label, or only in period."""

    members: Indexes
    names: tuple[str, ...]
    kind: str

    @property
    def by_period(self) -> bool:
        return self.kind == "period"


class FactIndex:
    def __init__(self, facts: Iterable[Fact]) -> None:
        self.facts = list(facts)
        self.by_id = {(fact.origin, fact.id): fact for fact in self.facts}
        self.origins = Coded(fact.origin for fact in self.facts)
        self.is_number = np.array([fact.quantity is not None for fact in self.facts], bool)
        self.periods = Coded((f.period, f.base_period, bool(f.period_text), f.origin.report_period) for f in self.facts)
        self.kinds = Coded((f.role, unit_kind(f.quantity), f.baseline, f.neutral, _own_cues(f)) for f in self.facts)
        self._index_labels()
        self._index_words()
        self.families = _families(self.facts)
        self.families_of: dict[int, set[int]] = defaultdict(set)
        for number, family in enumerate(self.families):
            for member in family.members.tolist():
                self.families_of[member].add(number)
        picks = [family.members[[0, len(family.members) // 2, -1]] for family in self.families]
        self.family_samples: Indexes = np.array(picks, np.intp).reshape(-1, 3)

    def _index_labels(self) -> None:
        numbers = {"": 0}
        rows = []
        for fact in self.facts:
            strongest: dict[int, float] = {}
            for text, strength in fact.labels:
                number = numbers.setdefault(text, len(numbers))
                strongest[number] = max(strength, strongest.get(number, 0))
            strongest.pop(0, None)
            rows.append(sorted(strongest.items(), key=lambda item: -item[1])[:MAX_LABELS])
        width = max(map(len, rows), default=0) + 1
        table = np.array([row + [(0, 0.0)] * (width - len(row)) for row in rows]).reshape(-1, width, 2)
        self.label_numbers = numbers
        self.labels = [fold(text) for text in numbers]
        self.fact_labels: Indexes = table[..., 0].astype(np.intp)
        self.strengths: Floats = table[..., 1].astype(np.float32)
        self.fact_titles = np.array([numbers.get(fact.origin.report_title, 0) for fact in self.facts], np.intp)
        self.is_own = self.strengths == OWN
        self.is_parent = self.strengths == np.float32(PARENT)

    def _index_words(self) -> None:
        """Each label's words, one after the other. A blank word opens each label, so that none is empty."""
        self.label_words = [naming_words(text) for text in self.label_numbers]
        blank = Word("", 0, "", 0, frozenset(), False)
        flat = [word for words in self.label_words for word in (blank, *words)]
        self.words = Coded(replace(word, start=0, tag="", weight=0) for word in flat)
        self.word_weights: Floats = np.array([word.weight for word in flat], np.float32)
        self.label_starts: Indexes = np.cumsum([0] + [len(words) + 1 for words in self.label_words[:-1]])
        self.label_mass: Floats = np.add.reduceat(self.word_weights, self.label_starts)

    def sources(self) -> dict[tuple[str, str], Origin]:
        """Each document's prose and each table and chart, with a block that stands for it."""
        return {origin.source: origin for origin in self.origins.values}


def _own_cues(fact: Fact) -> frozenset[str]:
    """Cue words that are part of the fact's name, such as the 最高 of 最高价."""
    return frozenset(cue.key for text, strength in fact.labels if strength >= PARENT for cue in cues_of(text))


def _families(facts: Sequence[Fact]) -> list[Family]:
    groups: dict[tuple[object, ...], dict[object, tuple[int, str]]] = defaultdict(dict)
    for number, fact in enumerate(facts):
        if fact.quantity is None:
            continue
        alike = (fact.role, unit_kind(fact.quantity), fact.baseline, fact.base_period)
        for family, name, kind in fact.memberships:
            groups[kind, family, alike, fact.period].setdefault(name if kind == "prose" else number, (number, name))
        if (period := fact.period) and (fact.period_text or fact.origin.modality == "text"):
            length = (
                (period.last_year or 0) - (period.year or 0) if period.last_year else 0,
                _months(period.month, period.last_month),
            )
            names = tuple(
                label.text
                for label in fact.labels
                if label.strength >= (OWN if fact.origin.modality == "text" else PARENT) and naming_words(label.text)
            )
            groups["period", fact.origin, names, alike, length].setdefault(
                period, (number, fact.period_text or str(period))
            )
    families: dict[tuple[int, ...], Family] = {}
    for key, group in groups.items():
        members = list(group.values())
        if key[0] == "period":
            members.sort(key=lambda member: _in_time(facts[member[0]]))
        if len(members) > 1:
            numbers, names = zip(*members, strict=True)
            families.setdefault(numbers, Family(np.array(numbers, np.intp), names, str(key[0])))
    return list(families.values())


def _months(first: int | None, last: int | None) -> int:
    """Runs from January are all cumulative, whatever their length."""
    return 12 if not first else 1 if not last else 3 if last - first == 2 and first % 3 == 1 else 0


def _in_time(fact: Fact) -> tuple[int, int]:
    assert fact.period
    return fact.period.year or 0, fact.period.last_month or fact.period.month or 0
