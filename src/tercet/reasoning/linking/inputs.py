"""A question and an index, as the arrays that the linker and the operator classifier take."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from tercet.facts.index import FactIndex, Floats, squeezed
from tercet.language.dates import days_in
from tercet.language.question import Question, Span
from tercet.language.text import is_unspaced
from tercet.language.units import PERCENT
from tercet.models.embedder.spec import WIDTH
from tercet.reasoning.linking import compatibility
from tercet.reasoning.linking.network import LinkInputs
from tercet.reasoning.linking.word_similarity import PRIOR, SAME, Matcher, embeddable, word_traits

CUES = (
    "greatest", "least", "fastest", "slowest", "more", "less", "faster", "slower", "rise", "fall", "rate", "compound",
    "reached", "share", "percent", "difference", "than", "sum", "product", "altogether", "mean", "median", "mode",
    "range", "ratio", "double", "equal", "every", "any", "not", "from", "leftmost", "last", "middle", "colour",
    "or_equal", "at_least", "at_most", "trend", "change", "amount", "what", "which", "who", "which_several",
    "which_year", "which_month", "which_time", "which_place", "why", "how", "yes_no", "either", "both", "respectively",
    "first", "since", "before", "half", "over_year", "over_month", "base", "count", "count_periods",
)  # fmt: skip
"""The cues that the shipped weights know, in their order."""
CLASHES = ("period", "moment", "outside", "role", "unit", "baseline", "base")
"""The last of a fact's traits."""
IN_VERBATIM = -4
"""Among a word's traits: whether it is part of a label that the question has word for word."""
IN_RUN = 0.7
"""How far a year explains a run of years that it lies in."""
OTHER_DAY = 0.5
"""How far a day explains another of its month."""


def link_inputs(question: Question, index: FactIndex, matcher: Matcher) -> LinkInputs:
    words, text = question.words, squeezed(question.text)
    likeness = matcher.compare(words)
    inside = np.zeros((len(index.labels), len(words)), np.float32)
    for at, word in enumerate(words):
        # The segmenter may cut a label and the question in different places.
        if is_unspaced(word.text) and len(word.text) > 1 and not likeness[:, at, SAME].any():
            inside[:, at] = [word.text in label for label in index.labels]
    spelled = [_is_spelled(word.text, text, question) for word in index.words.values]
    verbatim = [
        bool(label) and (label in text if is_unspaced(label) else f" {label} " in f" {text} ") for label in index.labels
    ]
    label_traits = np.column_stack([verbatim, index.label_is_total, np.log1p(index.label_lengths) / 3])
    in_verbatim = np.bincount(index.words.codes, np.repeat(verbatim, index.label_lengths), len(likeness)) > 0
    spoken = [embeddable(word, question.text[word.start : word.end]) for word in words]
    vectors = matcher.embedder.in_context(spoken) if matcher.embedder else np.zeros((len(words), WIDTH), np.float32)
    dated, valued = _dated(question, index), _valued(question, index)
    found = [
        np.maximum(likeness[..., PRIOR].max(axis=0), inside.max(axis=0)),
        likeness[..., SAME].max(axis=0),
        likeness[in_verbatim, :, SAME].max(axis=0, initial=0),
        (likeness[..., SAME] * matcher.traits[:, -1:]).max(axis=0),
        dated.max(axis=0),
        valued.max(axis=0),
    ]
    gist = matcher.gists.nearness(question, likeness[..., PRIOR])
    return LinkInputs(
        vectors=3 * vectors[None],
        tokens=np.column_stack([_token_traits(question), *found]).astype(np.float32)[None],
        mask=np.ones((1, len(words)), np.float32),
        word_vectors=matcher.vectors,
        word_traits=np.column_stack([matcher.traits, spelled]).astype(np.float32),
        likeness=likeness,
        word_counts=np.array([len(likeness)]),
        uses=index.words.codes,
        use_traits=np.column_stack([index.words.codes > 0, index.word_weights, index.in_brackets]).astype(np.float32),
        label_lengths=index.label_lengths,
        label_traits=label_traits.astype(np.float32),
        inside=inside,
        label_counts=np.array([len(inside)]),
        slots=index.slots,
        fact_traits=np.column_stack([index.traits, gist, *_clashes(question, index)]),
        dated=dated,
        valued=valued,
        fact_counts=np.array([len(index.facts)]),
    )


def _is_spelled(word: str, text: str, question: Question) -> bool:
    """食品 is in the question's text, but not asked for, where the question says 非食品."""
    return word in text and is_unspaced(word) and not any(word in w.text and word != w.text for w in question.words)


def _token_traits(question: Question) -> Floats:
    words = question.words
    cues = np.zeros((len(words), len(CUES)), np.float32)
    for cue in question.cues:
        if cue.key in CUES:
            cues[question.places(cue) or [0], CUES.index(cue.key)] = 1
    ordinals = [numeral for numeral in question.numerals if numeral.is_ordinal]
    spans = np.zeros((len(words), 5), np.float32)
    kinds: list[Sequence[Span]] = [
        question.periods,
        question.base_periods,
        question.quantities,
        question.numerals,
        ordinals,
    ]
    for kind, own in enumerate(kinds):
        spans[question.places(*own), kind] = 1
    places = np.arange(len(words))
    weights = np.maximum([word.weight for word in words], 0.6 * spans[:, :2].max(axis=1))
    after_word = [bool(question.text[words[at - 1].end : words[at].start].strip(" -")) for at in places]
    return np.column_stack(
        [
            weights,
            [word_traits(word) for word in words],
            cues,
            spans,
            places == question.type_word,
            places == 0,
            places / len(words),
            after_word,
            [question.unit is not None] * len(words),
            [question.unit is not None and question.unit.kind == PERCENT] * len(words),
        ]
    )


def _dated(question: Question, index: FactIndex) -> Floats:
    dated = np.zeros((len(index.facts), len(question.words)), np.float32)
    for span in question.moments:
        agrees = index.periods.map(lambda dating: dating[0] is not None) * (
            1 - index.periods.map(partial(compatibility.period_clash, span))
        )
        places = question.places(span)
        if span.period.last_year and span in question.periods:
            agrees = np.maximum(
                agrees, IN_RUN * index.periods.map(lambda d: bool(d[0]) and compatibility.within(d[0], question, d[3]))
            )
        elif span not in (*question.periods, *question.base_periods):
            agrees = agrees * 0.9
        dated[:, places] = np.maximum(dated[:, places], agrees[:, None])
    for day in days_in(question.text):
        words = np.array(question.places(day), np.intp)
        is_same, is_dated = (np.array([bool(own & day.days) for own in index.days]), np.array([*map(bool, index.days)]))
        dated[np.ix_(is_dated, words)] *= OTHER_DAY
        dated[np.ix_(is_same, words)] = 1
    return dated


def _valued(question: Question, index: FactIndex) -> Floats:
    valued = np.zeros((len(index.facts), len(question.words)), np.float32)
    for span in question.quantities:
        size = abs(span.quantity.value)
        same = np.isclose(index.sizes, size) | np.isclose(index.sizes * index.scales, size * span.quantity.scale)
        valued[:, question.places(span)] = same[:, None]
    return valued


def _clashes(question: Question, index: FactIndex) -> list[Floats]:
    periods, kinds = index.periods, index.kinds
    clashes = [
        periods.map(
            lambda dating: min(compatibility.period_clash(span, dating) for span in question.periods or [None])
        ),
        periods.map(
            lambda dating: min(compatibility.period_clash(span, dating) for span in question.moments or [None])
        ),
        periods.map(lambda dating: not compatibility.within(dating[0], question, dating[3])),
        kinds.map(lambda kind: compatibility.role_clash(question, kind)),
        kinds.map(lambda kind: compatibility.unit_clash(question, kind[1])),
        kinds.map(lambda kind: compatibility.baseline_clash(question, kind)),
        periods.map(lambda dating: compatibility.base_clash(question, dating)),
    ]
    if asked := {day for span in days_in(question.text) for day in span.days}:
        # "01.04" names a day but no month, and two days of one month are two periods.
        is_other_year = periods.map(partial(compatibility.is_of_another_year, question)) > 0
        is_same = np.array([bool(own & asked) for own in index.days]) & ~is_other_year
        is_other = np.array([bool(own) and not own & asked for own in index.days])
        clashes[:2] = [np.maximum(own, OTHER_DAY * is_other) for own in clashes[:2]]
        clashes[:3] = [own * ~is_same for own in clashes[:3]]
    return clashes
