"""Programs over one fact: its value, its direction, or a test of it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tercet.language.units import PERCENT
from tercet.reasoning.agreement import SPEED, asks_movement
from tercet.reasoning.facts import Fact
from tercet.reasoning.headers import unit_kind
from tercet.reasoning.index import Floats
from tercet.reasoning.linking import Links
from tercet.reasoning.operators import as_asked, condition, doubt, judgements, unused_cues
from tercet.reasoning.programs import Arithmetic, Holds, IndexGrowth, Numeric, Program, Quote, Select
from tercet.reasoning.scoring import Candidate, score_all

FACTS_TRIED = 20


def clashes(links: Links) -> dict[str, Floats]:
    return {
        "period_clash": np.max(links.period_clashes, axis=0),
        "base_clash": links.base_clash,
        "role_clash": links.role_clash,
        "unit_clash": links.unit_clash,
        "baseline_clash": links.baseline_clash,
    }


def best(scores: Floats, allowed: NDArray[np.bool_], count: int) -> list[int]:
    numbers = np.flatnonzero(allowed)
    return [int(number) for number in numbers[np.argsort(-scores[numbers], kind="stable")[:count]]]


def single_candidates(links: Links, allowed: NDArray[np.bool_]) -> Iterator[Candidate]:
    question, index = links.question, links.index
    against = clashes(links)
    if "direction" in question.kinds:
        # Whether a rate rose is told by its change, not by its sign.
        against["role_clash"] = index.kinds.map(
            lambda kind: float(kind[3] is None or (kind[0] == "growth" and question.has("rate")))
        )
    is_cell = index.origins.map(lambda origin: origin.modality == "table") > 0
    for number in best(links.naming + score_all(against), allowed & (index.is_number | is_cell), FACTS_TRIED):
        fact = index.facts[number]
        named = index.kinds.values[index.kinds.codes[number]][4]
        features = links.fit(links.explains[:, number], [number]) | {
            name: float(values[number]) for name, values in against.items()
        }
        features |= doubt([fact]) | {"select": 1, "is_change": fact.role == "change" and not question.unit}
        # "How much higher than last year" is a printed change, and "how fast" a printed rate.
        used = {*named, *(("more", "less", "difference", *SPEED[2:]) if fact.neutral is not None else ())}
        for program in _programs(links, number):
            tested = isinstance(program, Holds)
            extra = unused_cues(question, used | ({"more", "less"} if tested else set()))
            if fact.quantity and fact.neutral is not None and "amount" in question.kinds:
                extra["sign_clash"] = float(question.direction < 0 < fact.quantity.value - fact.neutral)
            yield Candidate(program, features | extra)
        if share := _share_of_whole(links, fact):
            explained = np.maximum(links.explains[:, number], links.explains[:, index.facts.index(share.leaves()[1])])
            own = {"role_clash": 0, "unit_clash": 0, "computed_growth": 0.5, **unused_cues(question, used)}
            yield Candidate(share, features | links.fit(explained, [number]) | own)


def _share_of_whole(links: Links, fact: Fact) -> Arithmetic | None:
    whole = links.index.by_id.get((fact.origin, fact.whole))
    if not (
        links.question.has("share") and "amount" in links.question.kinds and whole and whole.quantity and fact.quantity
    ):
        return None
    is_part = (
        fact.role == "level"
        and fact.neutral is None
        and unit_kind(fact.quantity) == unit_kind(whole.quantity) != PERCENT
    )
    return Arithmetic("share", (Select(fact), Select(whole))) if is_part and 0 <= fact.amount < whole.amount else None


def _programs(links: Links, number: int) -> Iterator[Program]:
    question, fact = links.question, links.index.facts[number]
    if fact.quantity is None:
        yield Quote(fact, (fact.words,))
        return
    change: Numeric = IndexGrowth(Select(fact)) if fact.neutral else Select(fact)
    if "amount" in question.kinds:
        yield as_asked(question, change if asks_movement(question) else Select(fact))
    if fact.neutral is not None:
        yield from judgements(question, change)
    if "yes_no" in question.kinds and question.threshold and (test := condition(question, fact)):
        yield Holds(Select(fact), test)
