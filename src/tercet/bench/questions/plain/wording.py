"""Speaks only of figures that have a name of their own, and in the document's words."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from tercet.bench.questions.plain.cell_names import Name, is_measure
from tercet.bench.questions.plain.dating import has_year, is_forecast, report_year
from tercet.bench.questions.plain.fairness import comparable_families, is_fair
from tercet.bench.questions.plain.naming import name_figures
from tercet.bench.questions.templates import PLAIN_LANGUAGES, Templates, require
from tercet.bench.questions.wording import Description, Wording, period_length
from tercet.document import Document, Period
from tercet.facts.fact import Fact
from tercet.facts.families import Family
from tercet.facts.headers import naming_words
from tercet.facts.index import FactIndex
from tercet.language.lexicon import in_language
from tercet.language.periods import find_periods
from tercet.language.text import fold
from tercet.language.units import parse_unit
from tercet.programs.arithmetic import Program
from tercet.programs.members import Rank

MAX_QUESTION = 260
"""Characters."""


class PlainWording(Wording):
    is_plain = True
    facts: dict[Fact, Name]
    doubts: dict[str, str]
    """Why nothing is asked of a table or chart, by its id."""

    def __init__(self, index: FactIndex, language: str, random: Random, document: Document) -> None:
        super().__init__(index, language, random, Templates.plain(language, random))
        self._pattern, self._has_phrases = self.templates.pattern, language in PLAIN_LANGUAGES
        self._text = fold("\n".join(dict.fromkeys(label.text for fact in index.facts for label in fact.labels)))
        with in_language(*index.languages):
            self.facts, self.doubts = name_figures(index.facts, document, self.templates, language)
            self.families = list(comparable_families(index, self.facts, self.templates))

    def describe(self, fact: Fact, varying: str | None = None, over_time: bool = False) -> Description:
        name, unit = self.facts[fact], fact.quantity.unit if fact.quantity else ""
        return Description(
            parts=(self._subject(name),),
            when="" if over_time else self.when(fact),
            role="" if name.role == "level" else name.role,
            is_move=name.role in ("growth", "change"),
            unit=unit if parse_unit(unit) and self._pattern("sayable_unit").fullmatch(unit) else "",
        )

    def when(self, fact: Fact) -> str:
        return self.facts[fact].when

    def lookup_slots(self, fact: Fact, description: Description) -> dict[str, str]:
        if self._has_phrases:
            return {}
        name, when = self.facts[fact], description.when
        of_period, of_item = self.say("sort_period"), self.say("sort_item")
        # Under a title that says what is measured, a row is what it is measured for.
        if when and not (name.measure or name.source):
            return {"of_x": self._of_series(name.item, name.whole), "a": when, "sort": of_period}
        if not when and has_year(name.measure):
            return {"of_x": self._of_series(name.item, name.whole), "a": self._quoted(name.measure), "sort": of_period}
        said = [*map(self._quoted, filter(None, (name.item, name.whole))), *filter(None, [when])]
        return {"of_x": self._of_series(name.measure), "a": self._with_rest(said), "sort": of_item}

    def finished(self, question: str, fact: Fact) -> str:
        name, question = self.facts[fact], question.strip()
        # Only a date's own shape tells that it takes "as of", where other periods take "in".
        question = self._pattern("before_day").sub(lambda _: self.say("on_day"), question)
        sort = "question" if name.source.endswith(("?", "？")) else fact.origin.modality
        citing = self.templates.first_of(f"according_to_{sort}", "according_to")
        for template, words in (("on_basis", name.basis), (citing, name.source and self._quoted(name.source))):
            if words:
                question = self.say(template, what=words, question=self._continued(question))
        require(len(question) <= MAX_QUESTION)
        return question

    def _continued(self, question: str) -> str:
        """Removes the capital that opens a template."""
        at = question.startswith("¿")
        if question[at + 1 : at + 2].isupper():
            return question
        return question[:at] + question[at : at + 1].lower() + question[at + 1 :]

    def family_slots(self, family: Family, description: Description) -> dict[str, str]:
        say, facts, lead = self.say, self.facts_in(family), ""
        in_time, length = family.kind == "period", period_length(facts[0].period or Period())
        if not self._has_phrases:
            name = self.facts[facts[0]]
            labels = (name.item, name.whole, name.measure) if in_time else (name.measure, name.whole)
            return {"of_x": self._of_series(*labels, when="" if in_time else name.when)}
        if not in_time:
            lead, description = self._setting(self.facts[facts[0]], description)
        subject = self.phrase(description)
        return {
            "lead": lead,
            "going_by": "" if self.facts[facts[0]].source else say("going_by"),
            "x": subject,
            "of_x": say("of", what=subject),
            "plain": self.phrase(description, with_role=False),
            "mark": say("figure"),
            "noun": say(f"noun_{length}" if in_time else "noun"),
            "nouns": say(f"nouns_{length}"),
            "span": self.say_span(facts) if in_time else "",
        }

    def name_members(self, names: Sequence[str], fact: Fact) -> list[str]:
        name = self.facts[fact]
        if name.is_quoted or any(map(self._pattern("joined").search, names)):
            return [self._quoted(each) for each in names]
        return [each if name.measure or name.whole else self._uncapitalised(each) for each in names]

    def name_series(self, first: Family, second: Family) -> list[str]:
        facts = [self.facts_in(family)[0] for family in (first, second)]
        names = [self.phrase(self.describe(fact, over_time=True)) for fact in facts]
        require(first.kind == "period" and names[0] != names[1] and not self.facts[facts[0]].is_quoted)
        return names

    def with_absent_subject(self, fact: Fact, description: Description) -> Description:
        # The strangers are statistics of a place, and would be out of place in accounts or a survey.
        require(report_year(fact.origin) and fact.origin.modality == "text")
        subject = self.say("stranger")
        words = [word.text for word in naming_words(subject) if not self._pattern("vague").fullmatch(word.text)]
        require(words and fact.role == "level" and not any(word in self._text for word in words))
        return Description((subject,), description.when, role="", is_move=False, unit="")

    def lacks_period(self, fact: Fact, period: Period) -> bool:
        name, year = self.facts[fact], fact.period.year if fact.period else None
        # The forecast of a past year is not worth asking for.
        if str(year) not in name.when or is_forecast(fact.period_text) or has_year(name.source):
            return False
        if period.year == year:
            if fact.origin.modality != "text":
                return False
            named = (span.period for line in self._text.split("\n") for span in find_periods(line))
            return not any(period.month in (each.month, each.last_month) for each in named)
        years = [each.period.year for each in self.facts if each.period and each.period.year]
        is_given = any(each.period and each.period.year == period.year for each in self.index.facts)
        # The years just before the first may follow from rates of growth.
        is_near = min(years) - 2 <= (period.year or 0) <= max(years)
        return not (is_given or is_near or str(period.year) in self._text)

    def say_other_period(self, fact: Fact, period: Period) -> str:
        assert fact.period
        if period.year == fact.period.year:
            return self.say_period(period)
        return self.when(fact).replace(str(fact.period.year), str(period.year))

    def template_for(self, template: str, program: Program, family: Family) -> str:
        require(is_fair(template, program, family, self.index, self.facts))
        name = self.facts[self.facts_in(family)[0]]
        if not self._has_phrases:
            # Their sentences name no span and no place, so they ask for the first of all.
            is_first_of_all = isinstance(program, Rank) and program.place == 1 and self._are_all(program, family)
            require(template == "difference" or is_first_of_all)
            # They call the members categories, which suits a chart and not the people or places of a table.
            require(template != "pick" or self.facts_in(family)[0].origin.modality == "chart")
            return self.templates.first_of(f"quoted_{template}_{family.kind}", f"quoted_{template}")
        # A bare member's own name says what is measured.
        form = "in_time" if family.kind == "period" else "bare" if name.role == "level" and not name.measure else ""
        return self.templates.first_of(f"{template}_{form}", template)

    def _are_all(self, rank: Rank, family: Family) -> bool:
        """Whether no figure of the same row or column is left out of a ranking."""
        facts = self.facts_in(family)
        places = [fact.place for fact in facts if fact.place]
        axis = 0 if len({row for row, _ in places}) == 1 else 1
        others = (fact for fact in self.index.facts if fact.origin == facts[0].origin and fact.quantity and fact.place)
        return len(rank.members) == sum(bool(each.place and each.place[axis] == places[0][axis]) for each in others)

    def _subject(self, name: Name) -> str:
        say = self.say
        if name.is_quoted:
            cited = say("cited_in" if name.whole else "cited", item=name.item, whole=self._quoted(name.whole))
            return say("cited_under", what=cited, measure=self._quoted(name.measure)) if name.measure else cited
        if name.measure:
            return say("measured", item=name.item, measure=self._uncapitalised(name.measure))
        if not name.whole:
            return self._uncapitalised(name.item)
        # A partner is no kind of exports, but has a portion of them.
        is_portion = self._pattern("divided").search(name.whole) and not is_measure(name.item, self.templates)
        return say("portion" if is_portion else "part", item=name.item, whole=self._uncapitalised(name.whole))

    def _setting(self, name: Name, description: Description) -> tuple[str, Description]:
        """Says what members share: a lead such as "in 2024, within exports,", and what is measured of them."""
        say = self.say
        measure = say("quoted_measure", item=name.measure) if name.is_quoted and name.measure else name.measure
        whole = self._quoted(name.whole) if name.is_quoted and name.whole else name.whole
        measure, whole = self._uncapitalised(measure), self._uncapitalised(whole)
        place = say("lead_whole", whole=whole) if whole else ""
        lead = f"{say('lead_when', when=description.when)} {place}" if description.when else place
        role = "level" if self._pattern(f"says_{name.role}").search(name.item) else name.role
        subject = say(f"aspect_of_{role}" if measure else f"aspect_{role}", what=measure)
        return lead, replace(description, parts=(subject,), when="", role="")

    def _of_series(self, *labels: str, when: str = "") -> str:
        """Fills `of_x` for a language without phrases: the first label, and any others in brackets."""
        said = [*map(self._quoted, filter(None, labels)), *filter(None, [when])]
        return self.say("quoted_of", what=self._with_rest(said)) if said else ""

    def _with_rest(self, said: Sequence[str]) -> str:
        return f"{said[0]} ({', '.join(said[1:])})" if said[1:] else said[0]

    def _quoted(self, label: str) -> str:
        return self.say("quoted", item=label)

    def _uncapitalised(self, label: str) -> str:
        """Removes the capital that only opened a label's cell or sentence."""
        words = naming_words(label)
        is_proper = not label[1:].islower() or (words and words[0].is_name)
        return label if is_proper or not self._has_phrases else label[0].lower() + label[1:]
