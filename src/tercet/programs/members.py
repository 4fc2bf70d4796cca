"""Programs over the named members of a family: ranking, filtering and counting them, and telling their trend."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

from tercet.document import Period
from tercet.facts.fact import Fact
from tercet.programs.arithmetic import Condition, IllTyped, Numeric, Program
from tercet.programs.results import Number, Result, Times, Verdict, Words

SHOWN_MEMBERS = 8
TURN = 0.25
"""Of a series' range: how far it must come back for its peak or trough to be a turn."""


@dataclass(frozen=True, eq=False)
class Member:
    """One item of a family, such as a row or a bar, with its name and value."""

    name: str
    value: Numeric
    """A fact, or something computed: its rise on the period before, its gap to another series."""
    period: Period | None = None
    """Where the name is a period."""

    def __str__(self) -> str:
        return f"{self.name} {self.value.run().say('en')}"


@dataclass(frozen=True)
class Selection(Program):
    """Names all the members. Its subclasses choose some of them."""

    members: tuple[Member, ...]

    @cached_property
    def chosen(self) -> Sequence[Member]:
        return self.members

    def run(self) -> Words | Times:
        periods = tuple((member.period, member.name) for member in self.chosen if member.period)
        if not self.chosen:
            raise IllTyped("no member is left to name")
        if len(periods) < len(self.chosen):
            return Words(tuple(dict.fromkeys(member.name for member in self.chosen)))
        years = {member.period.year for member in self.members if member.period}
        months = {member.period.month for member in self.members if member.period}
        is_yearly = len(years) == len(self.members) > 1 and len(months) == 1 and None not in months | years
        if is_yearly and all(re.fullmatch(r"\D*\d{4}", name) for _, name in periods):
            # Under "Year ended December 31", the month is not what tells the columns apart.
            periods = tuple((Period(year=period.year), str(period.year)) for period, _ in periods)
        # A stored date is one label, of which the year is a part.
        are_dates = all(re.match(r"\d{4}-\d\d(?!\d)", name) for _, name in periods)
        return Times(periods, len(years) > 1 or len(self.members) == 1 or are_dates)

    def explain(self) -> str:
        return _listed(self.members)

    def leaves(self) -> tuple[Fact, ...]:
        return tuple(dict.fromkeys(leaf for member in (*self.chosen, *self.members) for leaf in member.value.leaves()))


@dataclass(frozen=True)
class Rank(Selection):
    """Chooses the members at a place in the ranking, or with `leading` all those up to that place."""

    descending: bool
    place: int = 1
    leading: bool = False

    @cached_property
    def ordered(self) -> list[Member]:
        return sorted(self.members, key=lambda member: member.value.amount, reverse=self.descending)

    @cached_property
    def chosen(self) -> Sequence[Member]:
        if self.place > len(self.members):
            raise IllTyped("there are too few members")
        amount = self.ordered[self.place - 1].value.amount
        return self.ordered[: self.place] if self.leading else [m for m in self.members if m.value.amount == amount]

    def explain(self) -> str:
        place = "" if self.place == 1 else f"the {self.place} " if self.leading else f"number {self.place} from the "
        return f"{place}{'highest' if self.descending else 'lowest'} of {_listed(self.ordered)}"


@dataclass(frozen=True)
class AtPosition(Selection):
    """Chooses a member by its position in the order given."""

    position: int
    """From 0, or from -1 at the end."""

    @cached_property
    def chosen(self) -> Sequence[Member]:
        return self.members[self.position :][:1] if -len(self.members) <= self.position else ()

    def explain(self) -> str:
        place = f"{self.position + 1}" if self.position >= 0 else f"{-self.position} from the end"
        return f"number {place} of {_listed(self.members)}"


@dataclass(frozen=True)
class Filter(Selection):
    """Chooses the members that meet a condition."""

    condition: Condition
    only_first: bool = False

    @cached_property
    def chosen(self) -> Sequence[Member]:
        passing = [member for member in self.members if self.condition.holds(member.value.amount)]
        return passing[:1] if self.only_first else passing

    def explain(self) -> str:
        which = "first" if self.only_first else "those"
        return f"{which} of {len(self.members)} {self.condition}: {_listed(self.chosen) or 'none'}"

    def leaves(self) -> tuple[Fact, ...]:
        return tuple(dict.fromkeys((*super().leaves(), *self.condition.bound.leaves())))


@dataclass(frozen=True)
class _OfSelection:
    among: Selection

    def explain(self) -> str:
        return self.among.explain()

    def leaves(self) -> tuple[Fact, ...]:
        return self.among.leaves()


@dataclass(frozen=True)
class ValueAt(_OfSelection, Numeric):
    """Gives the value of the member that was chosen."""

    def run(self) -> Number:
        if not self.among.chosen:
            raise IllTyped("no member stands there")
        return self.among.chosen[0].value.run()


@dataclass(frozen=True)
class Beside(_OfSelection, Program):
    """Another cell in the row of the member that was chosen: the staff of the plant with the highest output."""

    cell: Program

    def run(self) -> Result:
        return self.cell.run()

    def explain(self) -> str:
        return f"{self.cell.explain()}, beside the {self.among.explain()}"

    def leaves(self) -> tuple[Fact, ...]:
        return *self.cell.leaves(), *self.among.leaves()


@dataclass(frozen=True)
class Alongside(Numeric):
    """The figure of the same period or member as one that the question gives."""

    figure: Numeric
    given: Fact

    def run(self) -> Number:
        return self.figure.run()

    def explain(self) -> str:
        return f"{self.figure.explain()}, alongside {self.given.text}"

    def leaves(self) -> tuple[Fact, ...]:
        return *self.figure.leaves(), self.given


@dataclass(frozen=True)
class NonePass(_OfSelection, Program):
    """Says that no member meets a filter's condition."""

    def run(self) -> Verdict:
        return Verdict("none")


@dataclass(frozen=True)
class Count(_OfSelection, Numeric):
    """Counts the members that were chosen."""

    def run(self) -> Number:
        return Number(len(self.among.chosen), places=0)

    def explain(self) -> str:
        return f"count of {self.among.explain()}"


@dataclass(frozen=True)
class Tally(Numeric):
    """Counts cells."""

    cells: tuple[Fact, ...]
    """One for each thing that is counted."""
    noun: str = "rows"

    def run(self) -> Number:
        return Number(len(self.cells), places=0)

    def explain(self) -> str:
        return f"count of {len(self.cells)} {self.noun}"

    def leaves(self) -> tuple[Fact, ...]:
        return self.cells


@dataclass(frozen=True)
class IsChosen(_OfSelection, Program):
    """Tells whether one member, any member or every member is among those chosen."""

    who: Member | Literal["any", "every"]

    def run(self) -> Verdict:
        chosen = self.among.chosen
        if isinstance(self.who, Member):
            return Verdict.of(self.who in chosen)
        return Verdict.of(bool(chosen) if self.who == "any" else len(chosen) == len(self.among.members))

    def explain(self) -> str:
        return (
            f"is {self.who.name if isinstance(self.who, Member) else self.who + ' one'} among the {super().explain()}?"
        )


@dataclass(frozen=True)
class Trend(_OfSelection, Program):
    """Tells whether the members' values rose, fell or turned."""

    def run(self) -> Verdict:
        amounts = [member.value.amount for member in self.among.members]
        steps = [later - earlier for earlier, later in pairwise(amounts)]
        if not any(steps):
            return Verdict("flat")
        if min(steps) > 0 or max(steps) < 0:
            return Verdict("rose_throughout" if steps[0] > 0 else "fell_throughout")
        turn, ends = TURN * (max(amounts) - min(amounts)), (amounts[0], amounts[-1])
        up, down = max(amounts) - max(ends), min(ends) - min(amounts)
        if max(up, down) > turn or ends[0] == ends[1]:
            return Verdict("rose_then_fell" if up > down else "fell_then_rose")
        return Verdict("rose_overall" if ends[1] > ends[0] else "fell_overall")

    def explain(self) -> str:
        return f"course of {self.among.explain()}"


def _listed(members: Sequence[Member]) -> str:
    rest = len(members) - SHOWN_MEMBERS
    return ", ".join(map(str, members[:SHOWN_MEMBERS])) + (f" and {rest} more" if rest > 0 else "")
