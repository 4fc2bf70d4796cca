"""Checks an agent's final reply: runs its program, looks up its ids, and finds its numbers in its evidence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tercet.agents.answer.model import SeriesValue
from tercet.agents.answer.series import series_of
from tercet.agents.llm.grounded.dates import DATE_IN_DIGITS, prints_date
from tercet.agents.llm.grounded.replies import MAX_CITED, FinalReply
from tercet.agents.tools.calculation.citations import Citations, ModelRead, Place
from tercet.agents.tools.calculation.figures import bears_out, quantities_in, result_bears_out
from tercet.agents.tools.calculation.to_program import Calculation, calculated
from tercet.agents.tools.toolbox import Toolbox
from tercet.document import Period, Quantity
from tercet.errors import UsageError
from tercet.facts.fact import Fact
from tercet.language.numbers import decimals, parse_quantity
from tercet.language.text import fold
from tercet.programs.arithmetic import Each, Holds, Quote, Select
from tercet.programs.results import TIMES_UNIT, Number, Several, Verdict

UNVERIFIED = 0.3
"""What is left of the confidence in an answer that failed the check twice."""


@dataclass(frozen=True)
class Asked:
    text: str
    language: str
    options: tuple[str, ...]


@dataclass(frozen=True)
class Claim:
    """An agent's answer after checking, with the facts that support it and any doubts about it."""

    answer: str | None
    facts: tuple[Fact, ...]
    """Its evidence, the decisive facts first."""
    stated: float
    """The model's own confidence."""
    number: Number | None = None
    calculation: str = ""
    doubts: tuple[str, ...] = ()
    """What did not pass the check."""
    slip: str = ""
    """Where code's result took the place of the model's own: how they differ."""
    is_reworded: bool = False
    """Whether its words stand in none of its facts, so that no code could check them."""
    series: tuple[SeriesValue, ...] | None = None

    @property
    def confidence(self) -> float:
        """Returns the model's stated confidence, lowered for an unsure reading and for doubts."""
        read = min((fact.confidence for fact in self.facts), default=1)
        return self.stated * read * (UNVERIFIED if self.doubts else 1)

    def agrees_with(self, other: "Claim") -> bool:
        if self.number and other.number:
            return self.number.same_as(other.number)
        return bool(self.answer and other.answer and fold(self.answer) == fold(other.answer))


def claim_of(reply: FinalReply, toolbox: Toolbox, asked: Asked) -> Claim:
    """Checks a reply and makes a claim of it. Lesser flaws become doubts; a lone program that cannot run raises
    `UsageError`.
    """
    places, doubts, calculation = [], [], None
    for name in reply.cited[:MAX_CITED]:
        try:
            places.append(toolbox.citations.place(name))
        except UsageError as error:
            doubts.append(str(error))
    if reply.program:
        try:
            calculation = calculated(reply.program, toolbox.citations, asked.language)
        except UsageError as error:
            if reply.answer is None:
                raise
            doubts.append(str(error))
    if calculation and (claim := _of_result(calculation, reply, asked)):
        return replace(claim, doubts=(*claim.doubts, *doubts))
    if reply.answer is None:
        return Claim(None, (), reply.confidence)
    claim = _Wording(reply, places, calculation, toolbox, asked).claim()
    return replace(claim, doubts=tuple(dict.fromkeys((*doubts, *claim.doubts))))


def _of_result(calculation: Calculation, reply: FinalReply, asked: Asked) -> Claim | None:
    """The claim, where the program's result is the answer. None where it only supports the model's words."""
    program, number = calculation.program, calculation.number
    explained = "" if isinstance(program, Select | Quote) else program.explain()
    claim = Claim(calculation.said, program.leaves(), reply.confidence, number, explained, calculation.doubts)
    if reply.answer is None:
        return replace(claim, series=series_of(program, asked.language))
    slip = f"the program gives {calculation.said}, not {reply.answer}"
    if isinstance(program, Holds) and fold(reply.answer) in (Verdict.of(v).say(asked.language) for v in (True, False)):
        return claim if fold(reply.answer) == fold(calculation.said) else replace(claim, slip=slip)
    if not (number and (said := parse_quantity(reply.answer))):
        return None
    if not result_bears_out(number, said):
        # An option cannot be replaced by a result that is none of them.
        return replace(claim, answer=reply.answer, doubts=(slip,)) if asked.options else replace(claim, slip=slip)
    number = _as_written(number, said)
    return replace(claim, answer=reply.answer if asked.options else number.say(asked.language), number=number)


def _as_written(known: Number, said: Quantity) -> Number:
    """The model's rounding and scale are kept, since the question may have asked for them. A unit is not dropped."""
    if said.unit or known.unit == TIMES_UNIT:
        return Number.printed(said)
    return replace(known, value=said.value, places=decimals(said))


class _Wording:
    """Checks an answer in the model's own words against what it cites and what was calculated."""

    def __init__(
        self, reply: FinalReply, places: Sequence[Place], own: Calculation | None, toolbox: Toolbox, asked: Asked
    ) -> None:
        self._answer, self._stated, self._places, self._asked = reply.answer or "", reply.confidence, places, asked
        self._citations: Citations = toolbox.citations
        self._earlier, self._used = toolbox.calculations[::-1], [own] if own else []
        # A leading zero marks a code, which must not be written anew as a number.
        self._bare = None if re.match(r"0\d", self._answer) else parse_quantity(self._answer)
        self._infers_zero = False

    def claim(self) -> Claim:
        figures, number = list[Fact](), Number.printed(self._bare) if self._bare else None
        dates = [found[0] for found in DATE_IN_DIGITS.finditer(self._answer)]
        doubts = [f"the date {date} is in none of the cited facts" for date in dates if not self._is_cited(date)]
        for said in [self._bare] if self._bare else quantities_in(DATE_IN_DIGITS.sub(" ; ", self._answer)):
            if (known := self._known(said, figures)) is None:
                doubts.append(f"the number {said.text} is in none of the cited facts, and no program gives it")
            elif self._bare:
                number = _as_written(known, said)
        quotes = {item: self._quote(item) for item in self._answer.split("|") if any(map(str.isalpha, item))}
        quotes = {} if self._bare else quotes
        found = [
            *figures,
            *(leaf for each in self._used for leaf in each.program.leaves()),
            *filter(None, quotes.values()),
        ]
        facts = (*found, *self._other_evidence(found))
        is_computed = any(fold(each.said) == fold(self._answer) for each in self._used)
        return Claim(
            number.say(self._asked.language) if number and not self._asked.options else self._answer,
            facts,
            self._stated,
            number,
            "; ".join(each.program.explain() for each in self._used if not isinstance(each.program, Select | Quote)),
            (*(doubt for each in self._used for doubt in each.doubts), *(doubts or ["no fact is cited"] * (not facts))),
            is_reworded=self._infers_zero or not (all(quotes.values()) or is_computed),
            series=None if doubts else self._series(figures),
        )

    def _series(self, figures: Sequence[Fact]) -> tuple[SeriesValue, ...] | None:
        """Labels an answer of several bare numbers, by its program's results or else by the facts that print them."""
        items, language = [parse_quantity(item.strip()) for item in self._answer.split("|")], self._asked.language
        programs = [*(each.program for each in self._used), Each(tuple(map(Select, figures)))]
        for program in (each for each in programs if isinstance(each, Each) and len(each.operands) == len(items) > 1):
            values = []
            for labelled, part, said in zip(series_of(program, language) or (), program.operands, items, strict=False):
                if said and isinstance(known := part.run(), Number) and result_bears_out(known, said):
                    number = _as_written(known, said)
                    unit = number.unit_in(language) or None
                    values.append(SeriesValue(label=labelled.label, value=float(number.digits), unit=unit))
            if len(values) == len(items):
                return tuple(values)
        return None

    def _is_cited(self, date: str) -> bool:
        """Tells whether the evidence or the question names this day, or the model may have seen it in an image."""
        facts = [
            *(leaf for each in self._used for leaf in each.program.leaves()),
            *(fact for place in self._places for fact in place.own),
        ]
        texts = [
            *(line.words for place in self._places for line in place.lines),
            *(text for fact in facts for text in (fact.text, " ".join(self._citations.names_of(fact)))),
            *([self._asked.text] if date != self._answer else []),
        ]
        is_seen = any(not place.own and self._citations.was_viewed(place) for place in self._places)
        return is_seen or any(prints_date(text, date) for text in texts)

    def _known(self, said: Quantity, figures: list[Fact]) -> Number | None:
        """Finds what bears a number out, and notes the fact or the calculation that does."""
        for calculation in self._used:
            if known := _result_like(calculation, said):
                return known
        for place in self._places:
            if fact := self._citations.printed(place, said):
                figures.append(fact)
                return Select(fact).run()
        for calculation in self._earlier:
            if known := _result_like(calculation, said):
                self._used.append(calculation)
                return known
        if any(_is_repeated(each, said) for each in self._incidental()):
            return Number.printed(said)
        if said.value == 0 and any(place.may_say_none for place in self._places):
            self._infers_zero = True
            return Number.printed(said)
        seen = next(filter(None, (self._citations.seen(place, said) for place in self._places)), None)
        figures += [seen] if seen else []
        return Number.printed(said) if seen else None

    def _incidental(self) -> Iterator[Quantity]:
        """The numbers around the evidence, which an answer may repeat: its headers, title, period and page."""
        leaves = [leaf for each in self._used for leaf in each.program.leaves()]
        for fact in (*leaves, *(fact for place in self._places for fact in place.own or [place.as_fact(place.id)])):
            period = fact.period or Period()
            counts = [period.year, period.last_year, fact.location.page if fact.id.startswith("page") else None]
            texts = list(self._citations.names_of(fact))
            if not self._bare:
                counts += [period.month, period.last_month, fact.location.page]
                texts += [fact.origin.title, fact.text]
            yield from quantities_in(" ; ".join(texts))
            yield from (Quantity(value=count, text=str(count)) for count in counts if count)
        yield from () if self._bare else quantities_in(self._asked.text)

    def _quote(self, words: str) -> Fact | None:
        leaves = (leaf for each in self._used for leaf in each.program.leaves())
        quoted = (self._citations.quoted(place, words) for place in self._places)
        return next(filter(None, quoted), next((f for f in leaves if fold(words).strip() in fold(f.text)), None))

    def _other_evidence(self, found: Sequence[Fact]) -> Iterator[Fact]:
        """The cited places that gave no fact so far. Words that rest on an image alone are the model's reading."""
        for place in self._places:
            ids = {place.id, *(fact.id for fact in place.facts), *(line.id for line in place.lines)}
            if not any(fact.id in ids and fact.origin.document == place.document.document.source for fact in found):
                seen = None if found or place.own else self._citations.seen(place, self._answer)
                yield from [seen] if isinstance(seen, ModelRead) else place.own or [place.as_fact()]


def _is_repeated(known: Quantity, said: Quantity) -> bool:
    """Page 5 does not bear out 5%."""
    return bears_out(Number.printed(known), said) and bool(known.unit or said.unit != "%")


def _result_like(calculation: Calculation, said: Quantity) -> Number | None:
    result = calculation.program.run()
    results = result.items if isinstance(result, Several) else (result,)
    return next((each for each in results if isinstance(each, Number) and result_bears_out(each, said)), None)
