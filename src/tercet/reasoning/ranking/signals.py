"""What the calibration knows of each answer: the scores of the ranker and the reader, and the checks' findings."""

from collections.abc import Sequence

import numpy as np

from tercet.language.lexicon import USUAL
from tercet.programs.results import Number, Words
from tercet.programs.rows import Where
from tercet.reasoning.checks.corroboration import conflicting_with
from tercet.reasoning.checks.mismatches import blank_asked, findings, is_settled, names_another_place
from tercet.reasoning.checks.qualifiers import is_beside_the_rate_asked, is_level_beside_its_growth
from tercet.reasoning.linking.intent import Operator
from tercet.reasoning.linking.links import MATCHED, Links
from tercet.reasoning.networks import log_softmax
from tercet.reasoning.outcomes import Outcome, Scored
from tercet.reasoning.ranking.features import REPORT_TRAITS, result_features
from tercet.reasoning.search.candidates import Candidate

RANKER_SHARE, READER_SHARE = 0.6, 0.55
"""What each counts for in the order in which answers are taken to be weighed."""
UNREAD = -7.0
"""Log odds, for a fact whose passage the reader has not seen."""
FEW_FACTS = 3
"""A program over no more rests on each of them. One over a larger group is judged by its likeliest."""
_KINDS = {
    "value": (Operator.VALUE,), "span": (Operator.SPAN, Operator.NAMES), "name": (Operator.NAME,),
    "pick": (Operator.PICK,), "extreme": (Operator.EXTREME,), "several": (Operator.SEVERAL, Operator.FILTER),
    "verdict": (Operator.VERDICT, Operator.COURSE), "count": (Operator.COUNT,), "difference": (Operator.DIFFERENCE,),
    "growth": (Operator.GROWTH, Operator.COMPOUND), "quotient": (Operator.RATIO, Operator.SHARE),
}  # fmt: skip
_TRAITS = (
    "span_chance", "magnitude", "in_order", "later_first", "first_larger", "same_block", "same_family", "same_role",
    "of_whole", "nested", "beside", "group_size", "named", "window", "with_intent", "with_lexicon", "steps", "gaps",
    "family_period", "others_named", "same_row", *REPORT_TRAITS,
)  # fmt: skip
"""Of those that the searches note, the ones whose worth depends on how far the reader can be trusted."""
_OF_READER = (
    "by_reader", "passage", "passage_behind", "passage_share", "within", "within_table", "within_share", "facts_share",
    "first_fact", "weakest_fact", "operator_read", "operator_read_share", "is_unread", "retrieved_at", "unread_share",
)  # fmt: skip
_CUED_BY = {
    Operator.SEVERAL: ("every", "respectively"), Operator.SUM: ("sum", "altogether"), Operator.MEAN: ("mean",),
    Operator.DIFFERENCE: ("difference", "than", "change"), Operator.GROWTH: ("rate", "change", "rise", "fall"),
    Operator.COMPOUND: ("compound",), Operator.RATIO: ("ratio",), Operator.SHARE: ("share",),
    Operator.PRODUCT: ("product",), Operator.MEDIAN: ("median",), Operator.MODE: ("mode",), Operator.COUNT: ("count",),
    Operator.VERDICT: ("yes_no",), Operator.COURSE: ("trend", "either"),
    **dict.fromkeys((Operator.PICK, Operator.EXTREME), ("greatest", "least", "fastest", "slowest", "either")),
}  # fmt: skip
FINDINGS = ("lacks_words", "other_period", "other_unit", "near_miss", "unused_condition")
"""In the order of `findings`."""

Signals = dict[str, float]
"""By name, in the order that the shipped weights know."""


def prior_of(links: Links, scored: Scored) -> float:
    """Returns a candidate's log odds against "not in this document", before calibration."""
    if not links.reading:
        return scored.score
    return RANKER_SHARE * max(scored.score, -12) + READER_SHARE * _by_reader(links, scored.candidate)


def of_answer(links: Links, answer: Sequence[Scored]) -> Signals:
    """Describes an answer by the best of the programs that give it. `prior` and `ranked` are log odds of them all."""
    best = answer[0].candidate
    if (known := links.signals.get(best)) is None:
        known = _of_reader(links, best) | _of_scorer(links, best) | _of_program(links, best) | _of_checks(links, answer)
        links.signals[best] = known
    blocks = {each.candidate.program.leaves()[0].origin.block for each in answer if each.score > answer[0].score - 4}
    return known | {
        "prior": float(np.logaddexp.reduce([prior_of(links, each) for each in answer])),
        "ranked": float(np.logaddexp.reduce([each.score for each in answer])),
        "programs": np.log(len(answer)) / 2,
        "other_blocks": min(len(blocks), 3) - 1,
    }


def of_question(links: Links) -> Signals:
    question, reads = links.question, links.reading.reads if links.reading else []
    lacking = links.reachable < MATCHED
    names = np.array([word.is_name for word in question.words])
    return {
        "is_read": bool(reads),
        "first_passage": reads[0].score / 4 if reads else 0,
        "third_passage": reads[min(2, len(reads) - 1)].score / 4 if reads else 0,
        "best_scored": np.clip(np.logaddexp.reduce(links.own_scores), -8, 8) / 4,
        "both_agree": bool(links.read) and _agreement(links),
        "asks_lookup": links.intent.chance_of(Operator.VALUE),
        "asks_words": links.intent.chance_of(Operator.SPAN),
        "is_report": links.index.is_report,
        "is_excerpt": links.index.is_excerpt,
        "is_foreign": links.is_foreign,
        "is_unusual": question.language not in USUAL,
        "another_place": names_another_place(links),
        "lacks_name": bool((lacking & names).any()),
        "lacks_period": bool(lacking[question.places(*question.periods)].any()),
        "lacks": min(float(links.weights @ lacking), 4) / 2,
        "length": min(len(question.words), 40) / 20,
    }


def _by_reader(links: Links, candidate: Candidate) -> float:
    """The log odds that the reader gives to the program's facts, its operator and any words that it quotes."""
    assert links.reading and links.read
    totals = np.nan_to_num(links.read.total[list(candidate.linked.facts)], nan=UNREAD).clip(UNREAD - 3)
    passages = np.nan_to_num(links.read.passage[list(candidate.linked.facts)], nan=UNREAD)
    if "span_chance" in candidate.linked.traits:
        own = passages[0] + np.log(candidate.linked.traits["span_chance"])
    elif len(totals) == 1:
        own = totals[0]
    else:
        own = (totals.max() + totals.mean()) / 2 + 0.7 if len(totals) <= FEW_FACTS else np.logaddexp.reduce(totals)
    return float(own + max(links.intent.log_chances[candidate.operator], -6))


def _of_reader(links: Links, candidate: Candidate) -> Signals:
    if not (links.reading and links.read):
        return dict.fromkeys(_OF_READER, 0)
    facts, top = list(candidate.linked.facts), links.reading.reads[0].score
    totals = np.nan_to_num(links.read.total, nan=-30)
    shares, lead = log_softmax(totals), max(facts, key=totals.__getitem__)
    read = links.read.reads.get(lead)
    passage, within = (read.score, max(float(links.read.within[lead]), -8)) if read else (UNREAD, -4)
    operator = max(float(links.reading.operators[candidate.operator]), -8)
    signals = {
        "by_reader": max(_by_reader(links, candidate), -12) / 6,
        "passage": passage / 4,
        "passage_behind": max(passage - top, -10) / 4,
        "passage_share": np.exp(passage - top),
        "within": within / 3,
        "within_table": within / 3 * (read is not None and read.passage.modality != "text"),
        "within_share": np.exp(within),
        "facts_share": float(np.exp(shares[sorted(set(facts))]).sum()),
        "first_fact": max(float(shares[facts[0]]), -10) / 4,
        "weakest_fact": max(float(shares[facts].min()), -10) / 4 * (1 < len(facts) <= FEW_FACTS),
        "operator_read": operator / 3,
        "operator_read_share": np.exp(operator),
        "is_unread": read is None,
        "retrieved_at": np.log1p(read.rank) / 2 if read else 2,
        "unread_share": np.isnan(links.read.passage[facts]).mean(),
    }
    return {name: signals[name] for name in _OF_READER}


def _agreement(links: Links) -> float:
    """The chance that the reader and the fact scorer would pick the same fact."""
    assert links.read
    return float(np.exp(log_softmax(np.nan_to_num(links.read.total, nan=-30)) + log_softmax(links.own_scores)).sum())


def _of_scorer(links: Links, candidate: Candidate) -> Signals:
    facts, scores = list(candidate.linked.facts), links.own_scores
    shares, joint, lead = log_softmax(scores), log_softmax(links.scores), max(facts, key=scores.__getitem__)
    read = links.read.reads.get(lead) if links.read else None
    beside = [number for number, own in links.read.reads.items() if own is read] if links.read and read else [lead]
    return {
        "scored": max(float(shares[lead]), -10) / 4,
        "scored_alone": np.clip(scores[lead], -8, 8) / 4,
        "scored_share": float(np.exp(shares[sorted(set(facts))]).sum()),
        "scored_within": max(float(scores[lead] - np.logaddexp.reduce(scores[beside])), -8) / 3,
        "scored_weakest": max(float(shares[facts].min()), -10) / 4 * (1 < len(facts) <= FEW_FACTS),
        "joint_share": float(np.exp(joint[sorted(set(facts))]).sum()),
    }


def _of_program(links: Links, best: Candidate) -> Signals:
    number, result, question = best.linked.facts[0], best.result, links.question
    leaves, operands = best.program.leaves()[:2], list(best.linked.facts[:FEW_FACTS])
    left = (links.reachable - best.linked.explains).clip(0)
    return {
        **{f"is_{name}": best.operator in kind for name, kind in _KINDS.items()},
        **{name: float(best.linked.traits.get(name, 0)) for name in _TRAITS},
        **{f"result_{at}": value for at, value in enumerate(result_features(links, result))},
        "is_query": isinstance(best.program, Where),
        "operator": max(float(links.intent.log_chances[best.operator]), -8) / 3,
        "operator_share": links.intent.chance_of(best.operator),
        "is_cued": question.has(*_CUED_BY.get(best.operator, ())),
        "is_uncued": best.operator in _CUED_BY and not question.has(*_CUED_BY[best.operator]),
        "one_for_each": question.has("every", "respectively") and isinstance(result, Number),
        "number_for_who": isinstance(result, Number) * question.has("who"),
        "number_for_amount": isinstance(result, Number) * question.has("amount", "count"),
        "words_for_amount": isinstance(result, Words) * question.has("amount", "count"),
        "in_text": leaves[0].origin.modality == "text",
        "in_chart": leaves[0].origin.modality == "chart",
        "in_records": leaves[0].origin in links.index.records,
        "is_header": leaves[0].is_header,
        "is_dated": bool(question.periods and leaves[0].period_text),
        "linked": max(float(log_softmax(links.linker_scores)[number]), -10) / 4,
        "linked_alone": np.tanh(links.linker_scores[number] / 6),
        "clash": min(float(links.clashes[number, :2].max()), 2),
        "clash_of_all": min(float(links.clashes[operands, :2].max(axis=1).min()), 2),
        "wrong_column": _in_wrong_column(links, best),
        "words_left": min(float(left @ links.weights), 4) / 2,
        "hard_to_read": 1 - min(leaf.confidence for leaf in leaves),
        "is_measured": any(leaf.reading == "measured" for leaf in leaves),
    }


def _in_wrong_column(links: Links, candidate: Candidate) -> float:
    """How much better another figure of the same series fits the period. The reader tells rows better than columns."""
    index, number = links.index, candidate.linked.facts[0]
    series = [
        index.families[each].members for each in index.families_of[number] if index.families[each].kind == "period"
    ]
    if candidate.operator != Operator.VALUE or not series or len(candidate.linked.facts) > 1:
        return 0.0
    return float(links.clashes[number, 0] - links.clashes[np.concatenate(series), 0].min())


def _of_checks(links: Links, answer: Sequence[Scored]) -> Signals:
    best = answer[0].candidate
    is_lookup = best.operator == Operator.VALUE and not links.question.has("before", "since", "than")
    return {
        **dict(zip(FINDINGS, map(bool, findings(links, best)), strict=True)),
        "level_for_growth": is_level_beside_its_growth(links, best) or is_beside_the_rate_asked(links, best),
        "blank_asked": is_lookup and bool(blank_asked(links, best.linked.facts[0])),
        "is_settled": is_settled(links, best),
        "is_disputed": bool(conflicting_with(links, Outcome(tuple(answer), 0))),
    }
