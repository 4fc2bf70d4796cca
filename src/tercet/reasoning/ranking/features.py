"""What the ranker knows of a candidate. No language or wording enters it."""

import math
from collections.abc import Sequence

import numpy as np

from tercet.facts.fact import Tie
from tercet.facts.index import FIRST_SLOT, Floats
from tercet.language.lexicon import USUAL
from tercet.language.text import fold
from tercet.language.units import PERCENT, POINTS, parse_unit
from tercet.programs.results import Number, Result, Several, Times, Words
from tercet.reasoning.linking import compatibility
from tercet.reasoning.linking.inputs import CUES
from tercet.reasoning.linking.intent import Operator
from tercet.reasoning.linking.links import MATCHED, Links
from tercet.reasoning.linking.network import GIST
from tercet.reasoning.networks import log_softmax
from tercet.reasoning.search.candidates import Candidate

TRAITS = (
    "group_size", "two_members", "others_named", "kinship", "named", "window", "window_lacking", "between", "without",
    "at_end", "leading", "steps", "gaps", "totals", "relative", "unsigned", "other_fit", "family_siblings",
    "family_all", "family_cousins", "family_across", "family_everything", "family_prose", "family_period", "in_order",
    "later_first", "printed_first", "base_second", "first_telling", "second_telling", "positioned", "nested",
    "cue_distance", "pair", "both_nested", "same_group", "overlapping", "same_block", "same_row", "same_column",
    "same_family", "same_role", "same_unit", "of_whole", "of_sum", "year_apart", "first_larger", "interleaved",
    "shared_missed", "rectangle", "magnitude", "loss", "index_growth", "names_name", "names_group", "names_series",
    "names_series_group", "names_look", "name_asked", "span_chance", "span_odds", "span_first", "with_lexicon",
    "with_intent", "top_count", "tied", "chosen_named", "chosen_first", "none_pass", "one_passes", "only_first",
    "yardstick", "outside_yardstick", "equality", "threshold", "beside_cue", "threshold_in_label", "against_neutral",
    "has_neutral", "claims_values", "claims_change", "ranks_named", "of_every", "of_any", "repeats", "with_total",
    "filtered", "beside",
)  # fmt: skip
"""What the searches note about a candidate, in the order that the shipped weights know."""
REPORT_TRAITS = ("on_baseline", "same_period", "same_scale", "same_value", "same_sentence", "listed_spans")
"""Those that only the ranker for reports takes."""
_COLUMNS = {name: column for column, name in enumerate((*TRAITS, *REPORT_TRAITS))}
MAX_FACTS = 60
"""Of a large group, those that are looked at."""
FIRST_YEAR, LAST_YEAR = 1900, 2100
NULLS = 2
"""The last rows: "not in this document", and "in it, but not among the candidates"."""
_OWN_SLOTS = [FIRST_SLOT[Tie.NAME], FIRST_SLOT[Tie.SERIES], FIRST_SLOT[Tie.GROUP]]


def feature_rows(links: Links, candidates: Sequence[Candidate]) -> Floats:
    """A row for each candidate, then one for each of the `NULLS`. Those are described by the likeliest fact."""
    top = int(links.scores.argmax())
    facts = [*(candidate.linked.facts[:MAX_FACTS] for candidate in candidates), *[[top]] * NULLS]
    explains = np.array([*(candidate.linked.explains for candidate in candidates), *[links.explains[top]] * NULLS])
    operators = [*(int(candidate.operator) for candidate in candidates), *range(len(Operator), len(Operator) + NULLS)]
    traits = np.zeros((len(facts), len(_COLUMNS)), np.float32)
    for row, candidate in zip(traits, candidates, strict=False):
        for name, value in candidate.linked.traits.items():
            row[_COLUMNS[name]] = value
    results = [result_features(links, candidate.result) for candidate in candidates] + [
        result_features(links, None)
    ] * NULLS
    intent = np.append(links.intent.log_chances, [0] * NULLS)[operators]
    general = _of_question(links)
    return np.column_stack(
        [
            intent / 3,
            _of_facts(links, facts),
            np.exp(intent),
            np.eye(len(Operator) + NULLS)[operators],
            _of_words(links, explains),
            traits[:, : len(TRAITS)],
            results,
            np.broadcast_to(general, (len(facts), len(general))),
            *([traits[:, len(TRAITS) :], _of_report(links, facts)] if links.is_scored else []),
        ]
    ).astype(np.float32)


def _of_facts(links: Links, facts: Sequence[Sequence[int]]) -> Floats:
    index, counts = links.index, np.array([len(own) for own in facts])
    flat, starts = np.concatenate(facts), np.cumsum(counts) - counts
    chances = log_softmax(links.scores).clip(-15)
    own = chances[flat]
    highest = np.maximum.reduceat(own, starts)
    # For a group, the member that fits best speaks for all.
    best = flat[np.maximum.reduceat(np.where(own == np.repeat(highest, counts), np.arange(len(flat)), 0), starts)]
    leads = flat[starts]
    ranking = np.argsort(-chances)[:12].tolist()
    outside = [next((chances[n] for n in ranking if n not in inside), -15) for inside in facts]
    slots = index.slots[flat][:, _OWN_SLOTS]
    means = np.column_stack([own / 4, links.clashes[flat], 1 - links.asked[slots], np.log1p(links.unasked[slots])])
    return np.column_stack(
        [
            highest / 4,
            np.add.reduceat(means, starts) / counts[:, None],
            np.minimum.reduceat(own, starts) / 4,
            np.add.reduceat(np.exp(own), starts),
            chances[leads] / 4,
            np.array(outside) / 4,
            np.tanh(links.scores[best] / 6),
            np.minimum.reduceat(links.clashes[flat, :2], starts),
            np.maximum.reduceat(links.clashes[flat, :2], starts),
            links.states[best] / 3,
            index.traits[leads],
            3 * links.given.fact_traits[leads, GIST - 1 : GIST + 1],
            index.label_is_total[index.slots[leads][:, _OWN_SLOTS[:2]]],
            np.maximum.reduceat(links.given.valued[flat].max(axis=1), starts),
        ]
    )


def _of_report(links: Links, facts: Sequence[Sequence[int]]) -> Floats:
    """Where a report's facts stand, and whether those of one program are of one kind."""
    index = links.index
    modalities = np.column_stack([index.of_modality(modality) for modality in ("text", "chart")])
    rows = []
    for own in facts:
        sizes, kinds = index.sizes[list(own)], {index.kinds.values[code][:2] for code in index.kinds.codes[list(own)]}
        sizes = np.log10(sizes[sizes > 0])
        spread = min(sizes.max() - sizes.min(), 4) / 2 if len(sizes) else 0
        is_year = len(sizes) and all(FIRST_YEAR < size < LAST_YEAR and not size % 1 for size in index.sizes[list(own)])
        rows.append(
            (*modalities[own[0]], len(kinds) > 1, len(set(index.origins.codes[list(own)])) > 1, spread, is_year)
        )
    return np.array(rows, np.float32)


def _of_words(links: Links, explains: Floats) -> Floats:
    """How much of the question is left without a use, and which of its cues and numbers."""
    question, left = links.question, 1 - explains
    missed = (links.reachable - explains).clip(0)
    cues = np.zeros((len(explains), len(CUES)), np.float32)
    for cue in question.cues:
        if cue.key in CUES:
            places = question.places(cue)
            cues[:, CUES.index(cue.key)] += left[:, places].mean(axis=1) if places else 1
    spans = [
        sum((left[:, places].mean(axis=1) for span in own if (places := question.places(span))), np.zeros(len(left)))
        for own in (question.periods, question.base_periods, question.quantities, question.numerals)
    ]
    lexical = links.given.tokens[0, :, 0]
    names = np.array([word.is_name for word in question.words]) * lexical
    concepts = np.array([bool(word.concepts) for word in question.words]) * lexical
    return np.column_stack(
        [
            missed @ links.heads / 2,
            (missed * links.weights).max(axis=1),
            (missed * lexical).max(axis=1),
            left @ links.weights / links.weights.sum(),
            (left * names).max(axis=1),
            (left * concepts).max(axis=1),
            left[:, question.type_word] if question.type_word is not None else np.zeros(len(left)),
            cues.clip(0, 2),
            *(each.clip(0, 2) for each in spans),
        ]
    )


def result_features(links: Links, result: Result | None) -> list[float]:
    question = links.question
    number = result if isinstance(result, Number) else Number(0)
    unit = parse_unit(number.unit)
    kind = unit.kind if unit else POINTS if number.unit == "@points" else number.unit.lstrip("@")
    size, is_number = abs(number.value), isinstance(result, Number)
    words = " ".join(result.items) if isinstance(result, Words) else ""
    periods = [period for period, _ in result.periods] if isinstance(result, Times) else []
    return [
        is_number,
        float(np.sign(number.value)),
        float(np.sign(number.value)) * question.direction,
        is_number and size == 0,
        is_number and 0 < size < 1,
        size > 100,
        kind == PERCENT,
        kind == POINTS,
        compatibility.unit_clash(question, kind) if is_number else 0,
        is_number and any(math.isclose(abs(span.quantity.value), size) for span in question.quantities),
        bool(words),
        min(len(words), 100) / 40,
        bool(words) and fold(words) in fold(question.text),
        bool(periods),
        any(period.month for period in periods),
        any(period.last_month for period in periods),
        len(periods) > 1 or isinstance(result, Several) or (isinstance(result, Words) and len(result.items) > 1),
    ]


def _of_question(links: Links) -> Floats:
    """Above all, what the documents lack, and whether they say enough for that to mean something."""
    question, index = links.question, links.index
    lexical = links.given.tokens[0, :, 0] * (np.arange(len(question.words)) != question.type_word)
    lacking = np.clip(1 - links.reachable / MATCHED, 0, 1)
    kinds = np.array([(1, word.is_name, bool(word.concepts), word.text.isdigit()) for word in question.words])
    dated = [at for span in question.periods for at in question.places(span)]
    return np.array(
        [
            *(kinds * (lexical * lacking)[:, None]).max(axis=0),
            lexical @ lacking / (lexical.sum() + 0.1),
            min(links.weights @ lacking, 6) / 3,
            lacking[dated].max(initial=0),
            np.tanh(links.scores.max() / 6),
            min(math.log1p(len(index.words.values)), 7) / 4,
            index.is_passage.any(),
            bool(index.facts[int(links.scores.argmax())].origin.title),
            min(len(question.periods), 3) / 2,
            bool(question.base_periods),
            any(span.period.last_year for span in question.periods),
            question.unit is not None and question.unit.kind == PERCENT,
            question.recent is not None,
            question.direction,
            links.leaning,
            links.is_foreign,
            question.language not in USUAL,
            np.mean([bool(word.concepts) for word in question.words if word.weight] or 0),
            *np.exp(links.intent.log_chances),
        ]
    )
