"""Programs that pick by one figure and answer with another: sales in the year when the margin was 58%."""

import numpy as np

from tercet.programs.arithmetic import Select
from tercet.programs.members import Alongside
from tercet.reasoning.linking.intent import Operator
from tercet.reasoning.linking.links import MATCHED, Links
from tercet.reasoning.search.candidates import Linked
from tercet.reasoning.search.operands import as_asked
from tercet.reasoning.search.scope import Found, Scope

PICKERS_TRIED, SERIES_TRIED = 3, 4


def picked_by_value(scope: Scope) -> Found:
    links = scope.links
    if not (scope.question.quantities and scope.allows(Operator.VALUE)):
        return
    is_given = (links.given.valued.max(axis=1) > MATCHED) & links.index.is_number
    for picker in links.best(is_given, PICKERS_TRIED):
        likely = links.best(scope.allowed & links.index.is_number & ~is_given, SERIES_TRIED)
        for number in dict.fromkeys(n for other in likely for n in _in_step_with(links, picker, other)):
            program = Alongside(Select(links.index.facts[number]), links.index.facts[picker])
            explains = np.max([links.explains[number], links.explains[picker], links.given.valued[picker]], axis=0)
            found = Linked(program, [number, picker], explains, {"beside": 1})
            yield from ((Operator.VALUE, each) for each in as_asked(links, found))


def _in_step_with(links: Links, picker: int, other: int) -> list[int]:
    """The members of the other's families that have the name which the picker has in one of its own."""
    index = links.index
    names = [member.name for member in index.facts[picker].memberships if member.kind != "everything"]
    # The name that the question gives is the picker's measure. The other one is what it picks.
    asked = links.asked[links.label_numbers(names)]
    own = {name for name, share in zip(names, asked, strict=True) if share <= max(asked.min(), MATCHED / 2)}
    period = index.facts[picker].period if index.facts[picker].period_text else None
    return [
        number
        for family in (index.families[each] for each in index.families_of[other])
        if picker not in family.members and family.kind != "everything"
        for number, name in zip(family.members.tolist(), family.names, strict=True)
        if index.is_number[number]
        and (index.facts[number].period == period if family.kind == "period" and period else name in own)
    ]
