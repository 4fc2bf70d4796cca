"""What the search knows of a table whatever the question: its headings' words, and what its columns are like."""

from dataclasses import dataclass
from typing import get_args
from weakref import WeakKeyDictionary

import numpy as np

from tercet.facts.headers import label_words, read_header
from tercet.facts.index import Floats
from tercet.facts.record_tables import EMPTY, Column, Kind, Records
from tercet.language.words import Word
from tercet.models.embedder.encoder import Embedder
from tercet.models.embedder.spec import WIDTH

MAX_CATEGORIES, MAX_CATEGORY_LENGTH = 24, 28
"""A column with no more texts than this, of no more characters, is also matched by their meaning."""
SAMPLED = 3
"""Texts that stand for a column's contents."""


@dataclass(frozen=True)
class Category:
    """A short text of a column that has few."""

    column: int
    code: int
    senses: frozenset[str]


@dataclass(frozen=True)
class Profile:
    heading_words: list[list[Word]]
    heading_vectors: Floats
    content_vectors: Floats
    traits: Floats
    ordering: list[float]
    """Whether the records have dates, how steadily those rise and fall, and whether they have ranks."""
    categories: list[Category]
    category_vectors: Floats


_profiles: WeakKeyDictionary[Records, Profile] = WeakKeyDictionary()


def profile_of(records: Records, embedder: Embedder | None) -> Profile:
    """Describes a table, once for all questions."""
    if records not in _profiles:
        _profiles[records] = _described(records, embedder)
    return _profiles[records]


def _described(records: Records, embedder: Embedder | None) -> Profile:
    columns = records.columns
    names = [read_header(column.heading).name or column.heading for column in columns]
    categories = [
        Category(at, code, _senses(text))
        for at, column in enumerate(columns)
        if column.kind == "words" and len(column.texts) <= MAX_CATEGORIES and (column.repeats or column is records.key)
        for code, text in enumerate(column.texts)
        if 2 < len(text) <= MAX_CATEGORY_LENGTH or not text.isascii()
    ]
    texts = [*(name.lower() for name in names), *(columns[own.column].texts[own.code].lower() for own in categories)]
    contents = [" ".join(text[:MAX_CATEGORY_LENGTH] for text in column.texts[:SAMPLED]) for column in columns]
    vectors = embedder.embed(texts) if embedder else np.zeros((len(texts), WIDTH), np.float32)
    return Profile(
        heading_words=[_content_words(name) for name in names],
        heading_vectors=vectors[: len(columns)],
        content_vectors=embedder.word_vectors(contents) if embedder else vectors[: len(columns)],
        traits=np.array([_traits(records, at) for at in range(len(columns))], np.float32),
        ordering=_ordering(records),
        categories=categories,
        category_vectors=vectors[len(columns) :],
    )


def _content_words(name: str) -> list[Word]:
    words = label_words(name)
    return [word for word in words if not word.entry.is_stop] or list(words)


def _senses(text: str) -> frozenset[str]:
    """The concepts that all of its words have."""
    words = _content_words(text)
    return frozenset.intersection(*(word.concepts for word in words)) if words else frozenset()


def _traits(records: Records, at: int) -> list[float]:
    column, count = records.columns[at], len(records.rows)
    lengths = [len(text) for text in column.texts[:MAX_CATEGORIES]] or [0]
    return [
        *(column.kind == kind for kind in get_args(Kind)),
        *(at == place for place in range(3)),
        at == len(records.columns) - 1,
        at / len(records.columns),
        column is records.key,
        not any(own.kind == column.kind for own in records.columns[:at]),
        1 / sum(own.kind == column.kind for own in records.columns),
        not column.heading,
        column.repeats,
        len(column.texts) / max(column.filled, 1),
        len(column.texts) == 1,
        float(np.mean(column.codes == EMPTY)),
        np.log1p(np.mean(lengths)) / 3,
        column.has_months,
        column.second_numbers is not None,
        any(":" in text for text in column.texts[:SAMPLED]),
        *_order_traits(column, count),
    ]


def _ordering(records: Records) -> list[float]:
    traits = [(column.kind, _order_traits(column, len(records.rows))) for column in records.columns]
    of_dates = next((own[:3] for kind, own in traits if kind == "time"), [0, 0, 0])
    return [*of_dates, any(own[3] and own[5] for _, own in traits)]


def _order_traits(column: Column, count: int) -> list[float]:
    """Whether it is sorted, and whether it looks like ranks or like years."""
    values = column.order[np.isfinite(column.order)] if column.order is not None else np.empty(0)
    if len(values) < 2:
        return [0] * 9
    steps = np.diff(values)
    return [
        1,
        float(np.mean(steps > 0)),
        float(np.mean(steps < 0)),
        steps.min() >= 0,
        steps.max() <= 0,
        values.min() == 1 and values.max() <= 2 * count,
        column.kind != "time" and values.min() > 1000 and values.max() < 2100,
        bool((values != values.round()).any()),
        min(np.log1p(np.abs(values).mean()), 14) / 7,
    ]
