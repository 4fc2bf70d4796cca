"""Programs over a family of facts: the highest, those that pass a test, their count, sum, mean or course."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tercet.language.question import SELECTING, Question
from tercet.language.text import fold
from tercet.reasoning import agreement
from tercet.reasoning.facts import Fact
from tercet.reasoning.index import Family, Floats, Indexes
from tercet.reasoning.linking import MATCHED, Links
from tercet.reasoning.operators import as_asked, comparison, condition, doubt, unused_cues
from tercet.reasoning.programs import (
    Arithmetic,
    Condition,
    Count,
    Filter,
    Member,
    Program,
    Rank,
    Select,
    Trend,
    ValueAt,
)
from tercet.reasoning.scoring import Candidate, Features, score_all
from tercet.reasoning.single_search import best

FAMILIES_TRIED = 30
NAMED = 0.5
"""The share of a member's name that the question must have for it to be one of the options."""
ONE_OF_THEM = 0.7
"""How far a word counts that only some members have, such as the 行业 of "which 行业"."""
LARGE = 8
COMPARING = ("more", "less", "faster", "slower", "than_other")
FAMILY_CUES = (
    *SELECTING,
    "count",
    "first",
    "which_several",
    "which_year",
    "which_month",
    "which_time",
    "sum",
    "altogether",
    "mean",
)


@dataclass(frozen=True)
class Group:
    """The members of a family that the question leaves in."""

    members: tuple[Member, ...]
    by_period: bool
    named: bool
    features: Features
    yardstick: Fact | None = None
    """What the members are measured against, where the question names it."""


def family_candidates(links: Links, allowed: NDArray[np.bool_]) -> Iterator[Candidate]:
    question, index = links.question, links.index
    wanted = question.has(*FAMILY_CUES) or question.place > 1 or question.direction or "direction" in question.kinds
    if not wanted or not index.families:
        return
    samples = index.family_samples
    by_period = np.array([family.by_period for family in index.families])
    covered = links.weights @ np.median(links.explains[:, samples], axis=2)
    named = links.weights @ links.explains[:, samples].max(axis=2)
    against = {"role_clash": links.role_clash, "baseline_clash": links.baseline_clash}
    rough = 6 * covered + 2 * named + score_all(against)[samples[:, 0]]
    rough += score_all({"period_clash": links.period_clash[samples[:, 0]] * ~by_period})
    # Options that the question names may stand anywhere in a long family.
    favoured = {
        number for fact in best(links.naming, allowed & index.is_number, 6) for number in index.families_of[fact]
    }
    for number in sorted({*best(rough, allowed[samples[:, 0]], FAMILIES_TRIED), *favoured}):
        for group in _groups(links, index.families[number]):
            for program, used, extra in _programs(question, group):
                yield Candidate(program, group.features | unused_cues(question, used) | extra)


def _groups(links: Links, family: Family) -> Iterator[Group]:
    if family.by_period:
        if group := _stretch(links, family):
            yield group
        return
    labels = np.array([links.index.label_numbers.get(name, 0) for name in family.names])
    asked = 1 - links.unasked[labels] / np.maximum(links.index.label_mass[labels], 1e-6)
    matches = links.term_labels[:, labels]
    telling = (matches > MATCHED).sum(axis=1) <= max(1, len(labels) // 4)
    distinct = (matches * telling[:, None]).max(axis=0, initial=0) > MATCHED
    options = np.flatnonzero(distinct & (asked >= NAMED) & (labels > 0))
    question = links.question
    left_out = fold(" ".join(term.text for term in question.terms if term.is_excluded)).replace(" ", "")
    everyone = np.array(
        [at for at, name in enumerate(family.names) if fold(name).replace(" ", "") not in left_out], np.intp
    )
    if len(everyone) < 2:
        return
    if yardstick := _yardstick(links, family):
        group = _by_name(links, family, everyone, labels, named=False, extra={}, also=yardstick[1])
        yield replace(group, yardstick=yardstick[0])
        return
    yield _by_name(links, family, everyone, labels, named=False, extra={"one_member_named": float(len(options) == 1)})
    if len(options) > 1 and links.question.has("both", "either"):
        yield _by_name(links, family, options, labels, named=True, extra={"named_members": 1})


def _yardstick(links: Links, family: Family) -> tuple[Fact, Floats] | None:
    """The fact that "higher than …" names, where members are picked or counted, and the terms that it explains."""
    question, index = links.question, links.index
    cues = question.cues_for("more", "less", "faster", "slower")
    if (
        not cues
        or question.threshold
        or question.has("either", "both")
        or not question.has("which", "which_several", "count")
    ):
        return None
    after = np.array([term.start >= cues[-1].end for term in question.terms], bool)
    first = family.members[0]
    alike = np.all([coded.codes == coded.codes[first] for coded in (index.origins, index.periods)], axis=0)
    column = index.facts[first].id.rpartition("c")[2]
    naming = (
        (links.term_labels[after][:, index.fact_labels[alike]] * index.is_own[alike]).max(axis=2, initial=0).sum(axis=0)
    )
    numbers = [
        n
        for n, fit in sorted(zip(np.flatnonzero(alike), naming, strict=True), key=lambda pair: -pair[1])
        if fit > MATCHED
    ]
    number = next(
        (
            n
            for n in numbers
            if index.facts[n].quantity and (n in family.members or index.facts[n].id.endswith(f"c{column}"))
        ),
        None,
    )
    return None if number is None or naming.min() == naming.max() else (index.facts[number], links.explains[:, number])


def _by_name(
    links: Links, family: Family, kept: Indexes, labels: Indexes, named: bool, extra: Features, also: Floats | float = 0
) -> Group:
    members, labels = family.members[kept], labels[kept]
    explains = links.explains[:, members]
    shared: Floats = np.sort(explains, axis=1)[:, (len(members) - 1) // 2]
    by_names = links.term_labels[:, labels].max(axis=1, initial=0)
    is_type = np.array([term is links.question.type_word for term in links.question.terms], bool)
    explained = np.maximum(shared, by_names * (1 if named else np.where(is_type, 1, ONE_OF_THEM / 2)))
    explained = np.maximum(explained, np.maximum(also, [term.is_excluded for term in links.question.terms]))
    # The members' own names are the answer, so only what they share can be surplus.
    surplus = float(np.median(links.surplus[members] - links.unasked[labels]))
    mass = float(np.median(links.own_mass[members] - links.index.label_mass[labels]))
    features = links.fit(explained, members, own=False) | _against(links, members) | extra
    features |= {
        "surplus": max(0, surplus),
        "surplus_share": max(0, surplus) / max(mass, 1) / 2,
        "parent_surplus": float(links.parent_surplus[members].min()),
        "period_clash": float(links.period_clash[members[0]]),
        "family_mixed": family.kind == "all",
        "family_prose": links.index.facts[members[0]].origin.modality == "text",
    }
    chosen = tuple(Member(links.index.facts[family.members[at]], family.names[at]) for at in kept)
    return Group(chosen, False, named, features)


def _stretch(links: Links, family: Family) -> Group | None:
    question, facts = links.question, links.index.facts
    kept = [
        at
        for at, n in enumerate(family.members)
        if agreement.within(facts[n].period, question, facts[n].origin.report_period)
    ]
    named = len(question.periods) > 1 and question.has("both", "either") and "direction" not in question.kinds
    if named:
        kept = [at for at in kept if links.period_clash[family.members[at]] == 0]
    kept = kept[-question.recent :] if question.recent else kept
    if len(kept) < 2:
        return None
    members = family.members[kept]
    period = facts[members[0]].period
    assert period
    monthly = bool(period.month)
    wrong_step = (question.has("which_year") and monthly) or (
        question.has("which_month") and (not monthly or bool(period.last_month))
    )
    spanned = {facts[number].period.year for number in members}
    lacking = any(
        year and year not in spanned and None not in spanned
        for span in question.periods
        for year in (span.period.year, span.period.last_year)
    )
    features = links.fit(links.explains[:, members].mean(axis=1), members) | _against(links, members)
    features["period_clash"] = 1.0 if wrong_step else 0.4 if lacking else 0.0
    chosen = tuple(Member(facts[family.members[at]], family.names[at]) for at in kept)
    return Group(chosen, True, named, features)


def _against(links: Links, members: Indexes) -> Features:
    first = members[0]
    role = links.index.facts[first].role
    # Members rank the same by their shares as by their amounts.
    lenient = (role == "share" and not agreement.asks_movement(links.question)) or (
        role == "level" and links.question.has("share") and not links.question.threshold
    )
    return {
        "role_clash": min(float(links.role_clash[first]), 0.3 if lenient else 1),
        "baseline_clash": float(links.baseline_clash[first]),
        "family_size": math.log2(min(len(members), LARGE)) - 1,
        **doubt(links.index.facts[number] for number in members[:50]),
    }


def _programs(question: Question, group: Group) -> Iterator[tuple[Program, tuple[str, ...], Features]]:
    members, first = group.members, group.members[0].fact
    names_asked = ("time" if group.by_period else "name") in question.kinds
    sign = comparison(question) or int(question.place > 1)
    superlative = question.has("greatest", "least", "fastest", "slowest") or question.place > 1
    if (
        sign
        and question.place <= len(members)
        and not (question.threshold or group.yardstick)
        and (superlative or group.named or question.has("which", "who"))
    ):
        rank = Rank(members, group.by_period, sign > 0, question.place)
        features: Features = {"rank": 1, "weak_cue": not (superlative or group.named), "tied": len(rank.chosen()) > 1}
        if names_asked:
            yield rank, SELECTING, features
        if "amount" in question.kinds and superlative:
            yield as_asked(question, ValueAt(rank)), SELECTING, features | {"weak_cue": 0.5 * names_asked}
    test = Condition(sign, group.yardstick.amount, group.yardstick) if group.yardstick else condition(question, first)
    stepwise = test is None and group.by_period and bool(question.direction)
    if (test := Condition(question.direction, 0) if stepwise else test) and not superlative:
        passing = Filter(members, group.by_period, test, question.has("first") and group.by_period, stepwise)
        own: Features = {"role_clash": 0, "computed_growth": 1} if stepwise else {}
        if names_asked and passing.chosen():
            several = len(passing.chosen()) > 1 and not question.has("which_several")
            yield passing, (*COMPARING, "first"), own | {"filter": 1, "tied": 2 * several}
        if question.has("count") and "amount" in question.kinds and group.by_period >= question.has("count_periods"):
            yield Count(passing), COMPARING, own | {"count": 1}
    yield from _summaries(question, group)


def _summaries(question: Question, group: Group) -> Iterator[tuple[Program, tuple[str, ...], Features]]:
    members, first = group.members, group.members[0].fact
    stretch = (
        any(span.period.last_year or span.period.last_month for span in question.periods)
        or question.recent
        or question.has("since")
    )
    if group.by_period and "direction" in question.kinds and len(members) > 2 and not question.base_periods:
        wants_rate = question.has("rate")
        clash = float((first.role in ("growth", "change")) != wants_rate)
        yield (
            Trend(members, True),
            (),
            {"trend": 1, "role_clash": clash, "weak_cue": not (stretch or len(question.periods) > 1)},
        )
    if "amount" not in question.kinds or not (
        group.named or (group.by_period and stretch) or question.has("sum", "mean")
    ):
        return
    operands = tuple(Select(member.fact) for member in members)
    loose = {
        "arithmetic": 1,
        "family_size": 0,
        "weak_cue": float(not group.named and not (group.by_period and stretch)),
    }
    if question.has("sum", "altogether") and first.neutral is None:
        yield as_asked(question, Arithmetic("sum", operands)), ("sum",), loose
    if question.has("mean"):
        yield as_asked(question, Arithmetic("mean", operands)), (), loose | {"weak_cue": 1.5 * loose["weak_cue"] + 0.3}
