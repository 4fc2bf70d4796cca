"""What the kinds of question need of a wording: which figures it can speak of, and its words for them."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from tercet.bench.questions.templates import Templates, require
from tercet.document import Period
from tercet.facts.fact import Fact
from tercet.facts.families import Family
from tercet.facts.index import FactIndex
from tercet.language.lexicon import period_words
from tercet.programs.arithmetic import Program


@dataclass(frozen=True)
class Description:
    """The words that single out one figure."""

    parts: tuple[str, ...]
    """What is measured first, then of what."""
    when: str
    role: str
    """`growth`, `change`, `share` or `index`, where a question should say so."""
    is_move: bool
    """Whether to ask how far it rose or fell, and not what it is."""
    unit: str
    """Empty where a question cannot name it."""
    place: str = ""


class Wording(ABC):
    is_plain: bool
    facts: Mapping[Fact, Hashable]
    """The figures that can be asked about, each with its name."""
    families: Sequence[Family]

    def __init__(self, index: FactIndex, language: str, random: Random, templates: Templates) -> None:
        self.index, self.language, self.random, self.templates = index, language, random, templates
        self.say = templates.say

    @abstractmethod
    def describe(self, fact: Fact, varying: str | None = None, over_time: bool = False) -> Description:
        """Singles out a figure, but for the label or the period that the question itself ranges over."""

    @abstractmethod
    def family_slots(self, family: Family, description: Description) -> dict[str, str]:
        """Returns the words for a family as a whole, by the slots that templates have for them."""

    @abstractmethod
    def name_members(self, names: Sequence[str], fact: Fact) -> list[str]:
        """Says the names of some members of the family that `fact` is in."""

    @abstractmethod
    def name_series(self, first: Family, second: Family) -> list[str]:
        """Tells apart two families that have the same members."""

    @abstractmethod
    def with_absent_subject(self, fact: Fact, description: Description) -> Description:
        """Changes a figure's description so that it fits nothing in the document."""

    @abstractmethod
    def lacks_period(self, fact: Fact, period: Period) -> bool:
        """Whether the document surely does not give this figure for that period."""

    def template_for(self, template: str, program: Program, family: Family) -> str:
        """Returns the template that asks for a program over a family, or gives up the question as unfair."""
        return template

    def lookup_slots(self, fact: Fact, description: Description) -> dict[str, str]:
        """Returns any further slots for a question about one figure."""
        return {}

    def finished(self, question: str, fact: Fact) -> str:
        """Adds to a question about this figure, or about its family, what goes around every template."""
        return question

    def phrase(self, description: Description, with_role: bool = True) -> str:
        """Makes a noun phrase of a description. It is empty where there is nothing to say."""
        say, parts = self.say, [self.reword(part) for part in description.parts]
        text = parts[0] if parts else ""
        for part in parts[1:]:
            text = say("join", what=text, of=part)
        if description.role and with_role and not self.templates.pattern(f"says_{description.role}").search(text):
            text = say(f"role_{description.role}", what=text or say("figure"))
        if text and description.place:
            text = say("placed", what=text, place=description.place)
        return say("dated", what=text or say("figure"), when=description.when) if description.when else text

    def reword(self, label: str) -> str:
        return label

    def noise(self, chance: float = 1.0) -> bool:
        """Whether to vary a question in some way: never in the plain wording, and by `chance` in the noisy one."""
        return not self.is_plain and self.random.random() < chance

    def when(self, fact: Fact) -> str:
        return self.say_period(fact.period) if fact.period else ""

    def say_period(self, period: Period) -> str:
        require(not period.last_year and (period.year or period.month))
        if not period.last_month:
            return period_words(period, self.language, with_year=bool(period.year))
        first, last = (period_words(Period(month=m), self.language, False) for m in (period.month, period.last_month))
        months = self.say("months", first=first, last=last)
        if not period.year or self.noise():
            return months
        return self.say("of_year", part=months, year=self.say_period(Period(year=period.year)))

    def say_other_period(self, fact: Fact, period: Period) -> str:
        """Says a period that takes the place of a figure's own."""
        return self.say_period(period)

    def say_span(self, facts: Sequence[Fact]) -> str:
        return self.say("span", first=self.when(facts[0]), last=self.when(facts[-1]))

    def direction_slots(self, sign: int) -> dict[str, str]:
        """Returns the words that say "higher" and "rose" for a positive sign, and their opposites for a negative."""
        way = "up" if sign > 0 else "down"
        return {slot: self.say(f"{slot}_{way}") for slot in ("most", "more", "above", "rise", "rose", "rising")}

    def facts_in(self, family: Family) -> list[Fact]:
        return [self.index.facts[number] for number in family.members]


def period_length(period: Period) -> str:
    return "quarter" if period.last_month else "month" if period.month else "year"
