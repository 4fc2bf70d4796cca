"""Programs over two facts that the question names: by different words, or by different periods."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from tercet.document import Period
from tercet.language.periods import PeriodSpan
from tercet.language.question import SELECTING, Question
from tercet.language.text import fold
from tercet.language.units import PERCENT, POINTS
from tercet.language.words import Cue
from tercet.reasoning import agreement
from tercet.reasoning.facts import Fact
from tercet.reasoning.headers import naming_words, unit_kind
from tercet.reasoning.index import Floats
from tercet.reasoning.linking import Links
from tercet.reasoning.operators import as_asked, comparison, doubt, judgements, unused_cues
from tercet.reasoning.programs import Arithmetic, Each, Magnitude, Member, Numeric, Operator, Program, Rank, Select
from tercet.reasoning.scoring import Candidate, Features, score, score_all
from tercet.reasoning.single_search import best

BEST_OVERALL, BEST_PER_TERM, BEST_PER_PERIOD = 14, 4, 8
PAIRS_KEPT = 20
TELLS_APART = 0.2
"""By how much one fact must explain a term better than the other for the term to name it."""
JOINTS = ("both", "either", "than", "share", "more", "less", "faster", "slower", "ratio", "difference")


@dataclass(frozen=True)
class Pair:
    """In the question's order; a period and its base stand in that order."""

    first: Member
    second: Member
    by_period: bool
    features: Features

    def combine(self, operator: Operator, swap: bool = False) -> Arithmetic:
        operands = (Select(self.first.fact), Select(self.second.fact))
        return Arithmetic(operator, operands[::-1] if swap else operands)


def pair_candidates(links: Links, allowed: NDArray[np.bool_]) -> Iterator[Candidate]:
    """One operand must be allowed; the other may stand anywhere."""
    question = links.question
    periods = _two_periods(question)
    if not (periods or question.has(*JOINTS) or "、" in question.text):
        return
    clashes = [links.index.periods.map(partial(agreement.period_clash, span)) for span in periods]
    numbers = sorted({*_operands(links, allowed, clashes), *_operands(links, np.ones_like(allowed), clashes)})
    pairs = [
        pair
        for a, b in permutations(numbers, 2)
        if (allowed[a] or allowed[b]) and _comparable(links.index.facts[a], links.index.facts[b])
        if (pair := _pair(links, a, b, clashes))
    ]
    for pair in sorted(pairs, key=lambda pair: -score(pair.features))[:PAIRS_KEPT]:
        for program, used, extra in (*_choices(question, pair), *_sums(question, pair), *_differences(question, pair)):
            yield Candidate(
                program,
                pair.features | unused_cues(question, (*used, *(() if pair.by_period else ("than_other",)))) | extra,
            )


def _two_periods(question: Question) -> list[PeriodSpan | None]:
    """The two periods that the question sets against each other, if it does. None is the report's own."""
    asked = [span for span in question.periods if span.period != Period() or span.year_offset]
    own = asked[0] if asked else None
    bases = [span for span in question.base_periods if span.year_offset is None]
    if bases or len(asked) > 1:
        other = (bases or asked[1:])[0]
        year = other.period.year or (own.period.year if own else None)
        return [
            own,
            PeriodSpan(other.start, other.end, other.period.model_copy(update={"year": year}), other.year_offset),
        ]
    period = own.period if own else Period()
    if period.last_year or (period.last_month and question.has("trend", "change", "difference")):
        ends = (
            Period(year=period.last_year or period.year, month=period.last_month),
            Period(year=period.year, month=period.month),
        )
        return [PeriodSpan(0, 0, end) for end in ends]
    if question.has("over_month") and period.month:
        return [
            own,
            PeriodSpan(
                0, 0, Period(year=period.year and period.year - (period.month == 1), month=(period.month - 2) % 12 + 1)
            ),
        ]
    if (
        question.has("over_year")
        or question.base_periods
        or (agreement.asks_movement(question) and not question.has("over_month"))
    ):
        return [own, PeriodSpan(0, 0, period.model_copy(update={"year": period.year and period.year - 1}), -1)]
    return []


def _operands(links: Links, allowed: NDArray[np.bool_], clashes: list[Floats]) -> set[int]:
    allowed = allowed & links.index.is_number
    fit = links.naming + score_all({"baseline_clash": links.baseline_clash, "role_clash": links.role_clash / 4})
    dated = fit + score_all({"period_clash": links.period_clash})
    chosen = set(best(dated, allowed, BEST_OVERALL))
    for explained in links.explains:
        chosen.update(best(dated, allowed & (explained >= 0.95 * explained.max()), BEST_PER_TERM))
    for clash in clashes:
        chosen.update(best(fit + score_all({"period_clash": clash}), allowed, BEST_PER_PERIOD))
    return chosen


def _comparable(a: Fact, b: Fact) -> bool:
    units = {unit_kind(a.quantity), unit_kind(b.quantity)}
    same_unit = len(units) == 1 or units <= {"", *agreement.COUNTED}
    return (
        same_unit
        and a.role == b.role
        and a.neutral == b.neutral
        and (a.baseline == b.baseline or not (a.baseline and b.baseline))
    )


def _pair(links: Links, a: int, b: int, clashes: list[Floats]) -> Pair | None:
    index = links.index
    first, second = index.facts[a], index.facts[b]
    lead = links.explains[:, a] - links.explains[:, b]
    by_period = first.period != second.period
    features = {
        "apart": 1 - 0.5 * (first.origin == second.origin) - 0.5 * bool(index.families_of[a] & index.families_of[b]),
        "baseline_clash": float(links.baseline_clash[[a, b]].max()),
        **doubt([first, second]),
    }
    if by_period:
        if not clashes or max(clashes[0][a], clashes[1][b]) > 0.9 or not (first.period and second.period):
            return None
        words = [{word.text for word in naming_words(fact.name)} for fact in (first, second)]
        features |= {"period_clash": float(clashes[0][a] + clashes[1][b]), "unlike_labels": len(words[0] ^ words[1])}
        names = [fact.period_text or str(fact.period) for fact in (first, second)]
        explained = links.explains[:, [a, b]].mean(axis=1)
    else:
        options = _options(links, lead)
        if options is None:
            return None
        names, explained, features["lopsided"] = (
            options[0],
            np.where(options[1], links.explains[:, [a, b]].max(axis=1), links.explains[:, [a, b]].mean(axis=1)),
            options[2],
        )
        features["period_clash"] = float(np.max(links.period_clashes, axis=0)[a])
    features |= links.fit(explained, [a, b]) | {"role_clash": float(links.role_clash[a])}
    return Pair(Member(first, names[0]), Member(second, names[1]), by_period, features)


def _options(links: Links, lead: Floats) -> tuple[list[str], NDArray[np.bool_], float] | None:
    """The question's words for each fact, which terms those are, and how uneven the two are.

    They must stand on either side of a word such as "and", "or" or "than".
    """
    question = links.question
    terms = question.terms
    # "A is how many times B" and "the ratio of A to B" have no word of their own between the two.
    anywhere = [Cue("", term.start - 1, term.start) for term in terms] if question.has("ratio") else []
    for joint in (*question.cues_for(*JOINTS), *anywhere):
        left = [at for at, term in enumerate(terms) if term.start <= joint.start and lead[at] > TELLS_APART]
        right = [at for at, term in enumerate(terms) if term.start > joint.start and lead[at] < -TELLS_APART]
        if not left or not right or "," in fold(question.text[joint.end : terms[right[0]].start]):
            continue
        left = [at for at in left if _unbroken(question, at, left[-1])]
        right = [at for at in right if _unbroken(question, right[0], at)]
        naming = np.isin(np.arange(len(terms)), left + right)
        uneven = abs(float(links.weights[left].sum() - links.weights[right].sum()))
        return [_wording(question, side) for side in (left, right)], naming, uneven
    return None


def _unbroken(question: Question, first: int, last: int) -> bool:
    return "," not in fold(question.text[question.terms[first].start : question.terms[last].start])


def _wording(question: Question, telling: list[int]) -> str:
    """The telling terms, with those that follow without a break: 乡镇 tells, and 乡镇卫生院 is the option."""
    terms, last = question.terms, telling[0]
    while last + 1 < len(terms) and not question.text[terms[last].end : terms[last + 1].start].strip(" -"):
        if last >= max(telling[-1], telling[0] + 1):
            break
        last += 1
    return question.text[terms[telling[0]].start : terms[last].end]


Option = tuple[Program, tuple[str, ...], Features]
"""A program, the cues that it uses, and its own features."""


def _choices(question: Question, pair: Pair) -> Iterator[Option]:
    sign = comparison(question)
    if (
        sign
        and ("time" if pair.by_period else "name") in question.kinds
        and (not pair.by_period or len(question.periods) > 1)
    ):
        members = (_fuller(pair.first), _fuller(pair.second)) if not pair.by_period else (pair.first, pair.second)
        yield Rank(members, pair.by_period, descending=sign > 0), SELECTING, {"compare": 1}


def _fuller(member: Member) -> Member:
    """The document's own name for an option, where the question gives only the start of a short one."""
    own = next((name for _, name, _ in member.fact.memberships if name.startswith(member.name)), "")
    return Member(member.fact, own if len(member.name) < len(own) <= 2 * len(member.name) + 2 else member.name)


def _sums(question: Question, pair: Pair) -> Iterator[Option]:
    if "amount" not in question.kinds or question.has("than") or (pair.by_period and len(question.periods) < 2):
        return
    units: Features = {
        "arithmetic": 1,
        "unit_clash": agreement.unit_clash(question, unit_kind(pair.first.fact.quantity)),
    }
    if question.has("sum", "altogether") and pair.first.fact.neutral is None:
        yield as_asked(question, pair.combine("sum")), ("sum",), units
    if question.has("mean"):
        yield as_asked(question, pair.combine("mean")), (), units | {"weak_cue": 0.5}
    if question.has("both"):
        each = Each(tuple(as_asked(question, Select(member.fact)) for member in (pair.first, pair.second)))
        yield each, ("respectively",), units | {"weak_cue": float(not question.has("respectively")) / 2}


def _differences(question: Question, pair: Pair) -> Iterator[Option]:
    """In time, the later minus the earlier, unless the question says which is compared with which."""
    fact, other = pair.first.fact, pair.second.fact
    swap = pair.by_period and not question.base_periods and str(fact.period) < str(other.period)
    difference = pair.combine("difference", swap)
    used = ("more", "less", "faster", "slower", "difference")
    moves = pair.by_period and (agreement.asks_movement(question) or "direction" in question.kinds)
    features: Features = {"arithmetic": 1}
    if moves or (not pair.by_period and fact.role == "level" and not question.has("rate", "share")):
        # The movement asked about is this difference, so the operands are levels, unless a rate itself is said to move.
        features["role_clash"] = float((fact.role in ("growth", "change")) != question.has("rate", "faster", "slower"))
    if pair.by_period and fact.neutral is None:
        features["baseline_clash"] = 0
    implied = pair.by_period and len(question.periods) + sum(s.year_offset is None for s in question.base_periods) < 2
    for program in judgements(question, difference):
        yield program, used, features | {"computed_growth": float(implied)}
    if "amount" in question.kinds:
        yield from _amounts(question, pair, difference, features | {"computed_growth": float(implied)}, moves)


def _amounts(
    question: Question, pair: Pair, difference: Arithmetic, features: Features, moves: bool
) -> Iterator[Option]:
    used = ("more", "less", "faster", "slower", "difference")
    unit, asked = unit_kind(pair.first.fact.quantity), question.unit.kind if question.unit else ""
    divisor = difference.operands[1].run().value
    relative = (asked == PERCENT or question.has("rate")) and unit != PERCENT and pair.first.fact.neutral is None
    if moves or question.has(*used):
        number: Numeric = Arithmetic("growth", difference.operands) if relative and divisor else difference
        stated = question.direction or comparison(question)
        if number.run().value < 0 and (stated < 0 or question.has("difference")):
            number = Magnitude(number)
        clash = 0 if relative or asked == POINTS else agreement.unit_clash(question, unit)
        yield as_asked(question, number), used, features | {"unit_clash": clash}
    if question.has("ratio") and pair.second.fact.amount:
        yield pair.combine("ratio"), ("ratio",), features
    if (
        question.has("share")
        and unit != PERCENT
        and not pair.by_period
        and abs(pair.first.fact.amount) < abs(pair.second.fact.amount)
    ):
        yield pair.combine("share"), (), features | {"role_clash": 0, "computed_growth": 1}
