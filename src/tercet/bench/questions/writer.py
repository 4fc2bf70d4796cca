"""Draws a figure or a family of figures, and a kind of question that suits it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from tercet.bench.questions.kinds import Written, ask_about_family, look_up, look_up_in_vain
from tercet.bench.questions.templates import Unaskable, as_sentence, require
from tercet.bench.questions.wording import Wording
from tercet.facts.fact import Fact
from tercet.facts.families import Family
from tercet.language.lexicon import in_language
from tercet.language.text import tidy
from tercet.programs.arithmetic import IllTyped

LOOKUPS, UNANSWERABLE = 0.47, 0.06
"""Shares of a benchmark's questions."""
TRIES = 30
"""For each question wanted."""
MAX_FAMILY = 80
Item = TypeVar("Item", Fact, Family)


class QuestionWriter:
    def __init__(self, wording: Wording) -> None:
        self._wording = wording
        self._facts = _by_modality((fact, fact) for fact in wording.facts)
        families = (family for family in wording.families if len(family.members) <= MAX_FAMILY)
        self._families = _by_modality((self._first_fact(family), family) for family in families)

    def write(self, count: int, lookups: float = LOOKUPS, unanswerable: float = UNANSWERABLE) -> list[Written]:
        """Writes up to `count` different questions, and in the plain wording no more than it has figures.

        The two shares say how many ask for one printed figure, and how many for one that the document lacks. The rest
        need several steps. Lookups make up for any that cannot be written.
        """
        wording, found = self._wording, dict[object, Written]()
        count = min(count, len(wording.facts)) if wording.is_plain else count
        # Training asks for one or two questions at a time, whose shares come out right only if rounded by chance.
        rounding = 0.5 if wording.is_plain else wording.random.random()
        in_vain = int(count * unanswerable + rounding)
        with in_language(*wording.index.languages):
            self._fill(found, ask_about_family, self._families, int(count * (1 - lookups) + rounding) - in_vain)
            self._fill(found, look_up, self._facts, count - in_vain)
            # A document that gave few questions gets few without an answer.
            in_vain = round(in_vain * (len(found) + 1) / (count - in_vain + 1))
            self._fill(found, look_up_in_vain, self._facts, len(found) + in_vain)
            self._fill(found, look_up, self._facts, count if lookups else 0)
        return list(found.values())

    def _fill(
        self, found: dict[object, Written], ask: Callable[[Item, Wording], Written], pools: list[list[Item]], total: int
    ) -> None:
        """Adds questions about items from the pools until there are `total`, or the tries run out."""
        wording, asked = self._wording, {each.question for each in found.values()}
        for _ in range(TRIES * (total - len(found)) if pools else 0):
            with suppress(Unaskable, IllTyped):
                item = wording.random.choice(wording.random.choice(pools))
                written = ask(item, wording)
                question = wording.finished(written.question, self._first_fact(item))
                written = replace(written, question=as_sentence(tidy(question), capital=wording.is_plain))
                meaning = self._meaning(written)
                require(meaning not in found and written.question not in asked)
                found[meaning] = written
                asked.add(written.question)
            if len(found) >= total:
                return

    def _first_fact(self, item: Fact | Family) -> Fact:
        return item if isinstance(item, Fact) else self._wording.index.facts[item.members[0]]

    def _meaning(self, written: Written) -> object:
        """Runs the program. In the plain wording, the key is the same for two questions on the same figures."""
        if written.program is None:
            return written.question
        written.program.run()
        if not self._wording.is_plain:
            return written.question
        # A sentence and a cell, or two tables, may give the same figure under slightly different names.
        return frozenset((fact.period, fact.amount) for fact in written.program.leaves())


def _by_modality(items: Iterable[tuple[Fact, Item]]) -> list[list[Item]]:
    """Pools the items by modality, so that a report's few charts are asked about as often as its many cells."""
    pools = defaultdict(list)
    for fact, item in items:
        pools[fact.origin.modality].append(item)
    return list(pools.values())
