"""What the searches for one question share: its likeliest facts, groups and operands, each worked out once."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tercet.programs.arithmetic import Program
from tercet.reasoning.linking.answer_types import ASKING_FOR_TIME
from tercet.reasoning.linking.intent import Operator
from tercet.reasoning.linking.links import Links
from tercet.reasoning.search.candidates import Linked, Operand
from tercet.reasoning.search.groups import Group, derived_groups, linked_groups
from tercet.reasoning.search.operands import Pair, nested_operands, pairs_of, plain

FACTS_TRIED = 10
BEHIND = 9.0
"""In log odds: how far behind the best a fact may be and still be tried."""

Found = Iterator[tuple[Operator, Linked[Program]]]


class Scope:
    def __init__(self, links: Links, allowed: NDArray[np.bool_]) -> None:
        self.links, self.question, self.allowed = links, links.question, allowed
        self.allows = links.intent.allows

    @cached_property
    def facts(self) -> list[int]:
        """The likeliest, other than passages."""
        links = self.links
        best = links.best(self.allowed & ~links.index.is_passage, FACTS_TRIED)
        return [n for at, n in enumerate(best) if at < 2 or links.scores[n] > links.scores.max() - BEHIND]

    @cached_property
    def numbers(self) -> list[Operand]:
        links = self.links
        return [plain(links, number) for number in links.best(self.allowed & links.index.is_number, len(self.facts))]

    @cached_property
    def groups(self) -> list[Group]:
        read = self.links.likeliest_read(self.allowed & self.links.index.is_number, 2)
        return linked_groups(self.links, [*self.facts[:6], *(operand.facts[0] for operand in self.numbers[:3]), *read])

    @cached_property
    def numeric_groups(self) -> list[Group]:
        return [group for group in self.groups if group.members]

    def of_kind_asked(self, groups: list[Group]) -> list[Group]:
        """For "which year" and "how many quarters", those whose members are periods, if any are."""
        dated = [group for group in groups if any(member.period for member in group.members)]
        return dated if dated and self.question.has(*ASKING_FOR_TIME, "count_periods") else groups

    @cached_property
    def derived(self) -> list[Group]:
        return list(derived_groups(self.links, self.numeric_groups))

    @cached_property
    def nested(self) -> list[Operand]:
        return nested_operands(self.links, self.numeric_groups)

    @cached_property
    def pairs(self) -> list[Pair]:
        return pairs_of(self.links, self.numbers, self.nested, self.numeric_groups)
