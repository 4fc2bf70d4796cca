"""Turns a question's mentions, filters and queries into the arrays that the network takes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tercet.facts.index import Floats
from tercet.facts.record_tables import Records
from tercet.language.question import Question
from tercet.language.text import is_unspaced
from tercet.models.embedder.encoder import Embedder
from tercet.models.embedder.spec import WIDTH
from tercet.reasoning.linking.inputs import CUES
from tercet.reasoning.linking.word_similarity import embeddable
from tercet.reasoning.records.filters import MATCHING, NO_COLUMN, Filter, Test
from tercet.reasoning.records.mentions import NAMED, Mentions
from tercet.reasoning.records.network import Parts, Queries
from tercet.reasoning.records.profile import Profile
from tercet.reasoning.records.queries import Output, Query
from tercet.reasoning.records.selections import MAX_FILTERS, Selection, Step

PHRASES = ("after", "outside", "until", "most_of", "in_all")
"""Keys of the language files' `prose` that are read beside the cues."""
_CUE_COLUMNS = {key: at for at, key in enumerate(CUES)}
_STEPS, _OUTPUTS = np.eye(len(Step), dtype=np.float32), np.eye(len(Output), dtype=np.float32)
_SIZES = np.eye(5, dtype=np.float32)


def mentions_in(question: Question, records: Records, profile: Profile, embedder: Embedder | None) -> Mentions:
    texts = [*map(embeddable, question.words)]
    vectors = embedder.embed_words(texts) if embedder else np.zeros((len(texts), WIDTH), np.float32)
    return Mentions(question, records, profile, vectors)


def parts_of(mentions: Mentions, filters: Sequence[Filter], in_context: Floats, embedder: Embedder | None) -> Parts:
    """`in_context` has the vectors of the question's words, as the linker takes them."""
    profile, length = mentions.profile, len(mentions.question.words)
    alone = embedder.word_vectors([*map(embeddable, mentions.question.words)]) if embedder else in_context
    vectors = np.hstack([in_context, 12 * alone])
    word_traits = _word_traits(mentions, filters)
    links = [(0, *_ends(mentions, each), each.column + 1, each.other_column + 1) for each in filters]
    traits = [_filter_traits(mentions, filters, each) for each in filters]
    return Parts(
        vectors=vectors[None],
        word_traits=word_traits[None],
        mask=np.ones((1, length), np.float32),
        table_traits=np.array([_table_traits(mentions, word_traits)], np.float32),
        column_owners=np.zeros(len(profile.traits) + 1, np.intp),
        column_vectors=_after_blank(12 * np.hstack([profile.heading_vectors, profile.content_vectors])),
        column_traits=_after_blank(_column_traits(mentions, filters)),
        likeness=_after_blank(mentions.headings),
        filter_links=np.array([(0,) * 5, *links], np.intp),
        filter_traits=_after_blank(np.array(traits).reshape(len(filters), len(Test) + 17)),
        filter_words=_after_blank(np.array([_around(each, length) for each in filters]).reshape(-1, length, 3)),
    )


def query_codes(
    mentions: Mentions, filters: Sequence[Filter], selections: Sequence[Selection], queries: Sequence[Query]
) -> NDArray[np.int16]:
    """Describes each query by a row of small whole numbers, which `expanded` turns into the network's input."""
    count, width = len(mentions.records.rows), len(mentions.records.columns)
    described, tested = [], np.zeros((len(selections), width + 1), np.int16)
    for at, each in enumerate(selections):
        positions = (*each.filters, *[-1] * MAX_FILTERS)[:MAX_FILTERS]
        sizes = (min(len(each.passing), 4), min(len(each.rows), 4), len(each.passing) == count)
        is_idle = any(len(filters[own].rows) == len(each.passing) for own in each.filters) and len(each.filters) > 1
        described.append((each.step, each.key + 1, *(own + 1 for own in positions), *sizes, is_idle))
        for own in (filters[own] for own in each.filters):
            tested[at, own.column] = 1 if own.test in MATCHING else 2 if own.test == Test.EITHER else 3
            tested[at, own.other_column] = 4
    tested[:, NO_COLUMN] = 0
    said = {(each.column, code) for each in mentions.texts if each.is_whole for code in each.codes}
    rows = [(*each[:3], each.other_column, _shape(each, said)) for each in queries]
    selection, output, column, other, shape = np.array(rows, np.intp).reshape(-1, 5).T
    step, key, *rest = np.array(described, np.intp).reshape(-1, 6 + MAX_FILTERS)[selection].T
    relations = tested[selection, column], tested[selection, key - 1], (key == column + 1) & (key > 0)
    return np.stack([0 * step, step, output, key, column + 1, other + 1, *rest, shape, *relations], 1).astype(np.int16)


def expanded(codes: NDArray[np.integer]) -> Queries:
    links = codes[:, : 6 + MAX_FILTERS].astype(np.intp)
    passing, chosen, is_all, is_idle, shape, of_column, of_key, is_key = codes[:, 6 + MAX_FILTERS :].T
    flags = np.stack([is_all, is_idle, is_key, *(links[:, 6:] > 0).T], 1).astype(np.float32)
    sizes = (_SIZES[own] for own in (passing, chosen, of_column, of_key))
    return Queries(links, np.hstack([_STEPS[links[:, 1]], _OUTPUTS[links[:, 2]], _STEPS[shape, :12], *sizes, flags]))


def _shape(query: Query, said: set[tuple[int, int]]) -> int:
    """Sorts a value into one of twelve classes, such as a text that the question has itself, a long list, or 0."""
    value = query.value
    if isinstance(value, tuple):
        return 0 if 0 < len(value) < 3 and (query.column, value[0]) in said else min(max(len(value), 1), 4)
    if isinstance(value, bool | str):
        return 5 if value else 6
    return 7 if value == 0 else 8 if value == 1 else 11 if value % 1 else 9 if value < 30 else 10


def _after_blank(rows: Floats) -> Floats:
    return np.concatenate([np.zeros((1, *rows.shape[1:])), rows], dtype=np.float32)


def _word_traits(mentions: Mentions, filters: Sequence[Filter]) -> Floats:
    question = mentions.question
    cues = np.zeros((len(question.words), len(CUES) + len(PHRASES)), np.float32)
    for cue in question.cues:
        if cue.key in _CUE_COLUMNS:
            cues[question.places(cue) or [0], _CUE_COLUMNS[cue.key]] = 1
    for at, key in enumerate(PHRASES):
        cues[question.places(*mentions.phrases(key)), len(CUES) + at] = 1
    in_cells, in_filters = np.zeros((2, len(question.words)))
    for mention in mentions.texts:
        in_cells[list(mention.words)] = in_cells[list(mention.words)].clip(mention.strength)
    in_filters[[at for each in filters if each.test in MATCHING for at in each.words]] = 1
    in_headings = mentions.headings[..., 0].max(axis=0)
    is_measure = np.array([column.kind == "measure" for column in mentions.records.columns])
    in_measures = (mentions.headings[..., 0] * is_measure[:, None]).max(axis=0)
    own = _own_traits(question)
    is_lacking = (in_filters == 0) & (in_headings < NAMED)
    return np.column_stack(
        [cues, in_cells, in_filters, in_headings, in_measures, own, own[:, :4] * is_lacking[:, None]]
    ).astype(np.float32)


def _own_traits(question: Question) -> Floats:
    dated, ordinal = (
        question.places(*question.periods),
        question.places(*(n for n in question.numerals if n.is_ordinal)),
    )
    rows = [
        (
            word.weight,
            word.start > 0 and question.text[word.start].isupper() and word.is_name,
            at in dated,
            word.text[0].isdigit(),
            word.is_name,
            word.entry.is_stop,
            word.is_excluded,
            is_unspaced(word.text),
            at in ordinal,
            at == question.type_word,
            at == 0,
            at == len(question.words) - 1,
            *(concept in word.concepts for concept in ("total", "or_more", "or_less", "number", "other")),
        )
        for at, word in enumerate(question.words)
    ]
    return np.array(rows, np.float32)


def _table_traits(mentions: Mentions, word_traits: Floats) -> list[float]:
    records = mentions.records
    return [
        min(np.log(len(records.rows)), 4) / 3,
        min(len(records.columns), 12) / 6,
        float(np.mean([column.kind == "measure" for column in records.columns])),
        records.has_totals,
        records.has_several_labels,
        *mentions.profile.ordering,
        *word_traits[:, -4:].sum(axis=0).clip(max=4) / 2,
    ]


def _column_traits(mentions: Mentions, filters: Sequence[Filter]) -> Floats:
    best = mentions.headings.max(axis=1)
    first_named = np.where(best[:, 0] > NAMED, mentions.headings[..., 0].argmax(axis=1), len(mentions.question.words))
    strengths = np.zeros(len(best) + 1)
    for each in (each for each in filters if each.test in MATCHING):
        strengths[each.column] = max(strengths[each.column], each.strength)
    is_first = (first_named == first_named.min()) & (best[:, 0] > NAMED)
    leads = best[:, [0, 7, 9]] - best[:, [0, 7, 9]].max(axis=0)
    return np.column_stack([np.ones(len(best)), mentions.profile.traits, best, leads, is_first, strengths[:-1]])


def _ends(mentions: Mentions, own: Filter) -> tuple[int, int]:
    """A filter without a value stands at its headings."""
    columns = (at for at in (own.column, own.other_column) if at != NO_COLUMN)
    words = own.words or [int(mentions.headings[at, :, 0].argmax()) for at in columns]
    return min(words), max(words)


def _around(own: Filter, length: int) -> Floats:
    near = np.zeros((length, 3), np.float32)
    if own.words:
        first, last = min(own.words), max(own.words)
        near[list(own.words), 0] = 1
        near[:first, 1] = 1 / np.arange(first, 0, -1)
        near[last + 1 :, 2] = 1 / np.arange(1, length - last)
    return near


def _filter_traits(mentions: Mentions, filters: Sequence[Filter], own: Filter) -> list[float]:
    mention, count, words = own.mention, len(mentions.records.rows), mentions.question.words
    rivals = [each for each in filters if each.test in MATCHING and each.words & own.words and each is not own]
    return [
        *(own.test == test for test in Test),
        own.strength,
        *((1, mention.share, mention.likeness, mention.likeness == 1, mention.is_whole) if mention else (0,) * 5),
        min(len(own.words), 4) / 2,
        min(sum(words[at].weight for at in own.words), 3) / 2,
        len(own.rows) / count,
        *(len(own.rows) == size for size in (0, 1, count)),
        any(each.words > own.words for each in rivals),
        any(each.strength > own.strength and each not in own.parts for each in rivals),
        any(each.words < own.words for each in rivals),
        bool(own.parts) and own.parts[0].test == Test.EQUAL,
        bool(own.parts) and max(len(each.rows) for each in own.parts) == 1,
    ]
