"""Looks a formula's line items up: each is retrieved, read and ranked as a question of its own."""

import re
from calendar import month_name
from collections.abc import Sequence
from dataclasses import dataclass

from tercet.document import Period
from tercet.facts.fact import PATH, Fact, Tie
from tercet.language.definitions.files import language
from tercet.language.lexicon import phrase_pattern, section
from tercet.language.text import fold, is_unspaced
from tercet.programs.arithmetic import Magnitude, Numeric, Select
from tercet.reasoning.formulas.terms import LineItem
from tercet.reasoning.linking.intent import Operator
from tercet.reasoning.linking.links import Links
from tercet.reasoning.ratios import Item, Ratios
from tercet.reasoning.reasoner import Reasoner
from tercet.reasoning.retrieval.places import Mask
from tercet.reasoning.retrieval.terms import terms_of, words_in

MIN_CHANCE = 0.2
"""An operand that is less likely counts as not found."""
LIKELY = 0.5
"""With less in the place that the question names, it is sought everywhere."""
NAMED, UNNAMED = 6, 0.1
"""Odds for a statement's row that has just the item's name, and for any row that has none of its names."""
_ASIDE = re.compile(r"\([^()]*\)")


class Missing(LookupError):
    """No figure was found for an operand. The message names it."""


class Indistinct(Missing):
    """Two operands are one figure, so they may be parts of one label."""


@dataclass(frozen=True, eq=False)
class Lookup:
    links: Links
    fact: Fact
    chance: float


class Operands:
    def __init__(self, reasoner: Reasoner, ratios: Ratios, within: Mask | None) -> None:
        """`within` is where the question says to look."""
        self._reasoner, self._ratios, self._within = reasoner, ratios, within
        self._tried: dict[tuple[LineItem, Period | None], Lookup | None] = {}
        self._named: dict[Fact, str] = {}
        self.lookups: dict[Fact, Lookup] = {}
        """For each fact that was used, the lookup that found it or its row."""

    def value(self, item: LineItem, period: Period | None) -> Numeric:
        """Raises `Missing`."""
        rows = (found for (own, _), found in self._tried.items() if own == item and found)
        lookup, fact = next(((found, fact) for found in rows if (fact := _beside(found, period))), (None, None))
        if not (lookup and fact):
            if (item, period) not in self._tried:
                self._tried[item, period] = self._look_up(item, period)
            lookup = self._tried[item, period]
            fact = lookup.fact if lookup else None
        if not (lookup and fact):
            said = f"{item.qualifier} {item.words}".strip()
            raise Missing(f"“{said}” for {_in_words(period)}" if period else f"“{said}”")
        if self._named.setdefault(fact, item.key or item.words) != (item.key or item.words):
            raise Indistinct(f"“{item.words}”")
        self.lookups[fact] = lookup
        return Magnitude(Select(fact)) if self._item(item).outflow and fact.amount < 0 else Select(fact)

    def unused(self, items: Sequence[LineItem]) -> list[str]:
        """Returns the names of those that were not looked up."""
        return [item.words for item in items if item.key not in {own.key for own, _ in self._tried}]

    def statement_of(self, item: LineItem) -> Mask | None:
        """Returns the primary statement that should print the item, if there is one and it has the item's words."""
        if not (kind := self._item(item).statement) or not (rows := self._reasoner.places.statement(kind)).any():
            return None
        printed = set(terms_of(self._reasoner.places.wording(rows)))
        return rows if printed.issuperset(terms_of(" ".join(_telling(item.qualifier)))) else None

    def _item(self, item: LineItem) -> Item:
        return self._ratios.items.get(item.key) or Item()

    def _look_up(self, item: LineItem, period: Period | None) -> Lookup | None:
        statement, within = self.statement_of(item), self._within
        is_elsewhere = statement is None or (within is not None and not (within & statement).any())
        places = [within, statement] if is_elsewhere else [statement]
        best = None
        for place in [*(each for each in places if each is not None), None]:
            found = self._in_place(item, period, place, place is not None and place is statement)
            best = max(filter(None, (best, found)), key=lambda each: each.chance, default=None)
            if best and best.chance >= (MIN_CHANCE if place is statement else LIKELY):
                break
        return best if best and best.chance >= MIN_CHANCE else None

    def _in_place(self, item: LineItem, period: Period | None, place: Mask | None, is_statement: bool) -> Lookup | None:
        words = self._as_printed(item, place) if place is not None else item.words
        question = " ".join(filter(None, (item.qualifier, words, _in_words(period) if period else "")))
        if not (links := self._reasoner.link(question, place, Operator.VALUE)):
            return None
        chances: dict[Fact, float] = {}
        for outcome in self._reasoner.outcomes(links, self._reasoner.all_candidates(links)):
            facts = [each.candidate.program.leaves() for each in outcome.candidates[:1]]
            if facts and len(facts[0]) == 1 and (fact := facts[0][0]).quantity:
                # The reader finds the row. Which column is the period's, its header tells exactly.
                own = _beside(Lookup(links, fact, 0), period) or _if_of(fact, period)
                chances |= {own: chances.get(own, 0) + outcome.chance} if own else {}
        odds = {
            fact: chance * min(self._by_name(item, fact), NAMED if is_statement else 1)
            for fact, chance in chances.items()
        }
        best = max(odds, key=odds.__getitem__, default=None)
        return Lookup(links, best, odds[best] / (sum(odds.values()) + 1 - sum(chances.values()))) if best else None

    def _by_name(self, item: LineItem, fact: Fact) -> float:
        """Returns how many times likelier a row is for being called by one of the item's names, or for having none."""
        known = language(fact.origin.language).section("equivalents").get(item.key)
        if not known or fact.origin.modality != "table":
            return 1
        names = {tuple(words_in(name)) for name in (*known, *self._item(item).names, item.words)}
        own = next((label.text for label in fact.labels if label.tie == Tie.NAME), "")
        bare = _ASIDE.sub("", fold(own))
        labels = " ".join(label.text for label in fact.labels if label.tie in PATH)
        if (
            set(words_in(_ASIDE.sub("", labels)))
            .intersection(self._item(item).unlike)
            .difference(words_in(item.qualifier))
        ):
            return UNNAMED
        if not _telling(item.qualifier) and names & {tuple(words_in(bare)), tuple(_telling(bare))}:
            return NAMED
        path = set(terms_of(labels))
        return 1 if any(2 * len(path.intersection(terms_of(" ".join(name)))) > len(name) for name in names) else UNNAMED

    def _as_printed(self, item: LineItem, place: Mask) -> str:
        """The first of the item's names that the place prints. The lists have the most telling first."""
        wording = self._reasoner.places.wording(place)
        known = section("equivalents").get(item.key, ())
        # "Total revenue" goes before "revenue", but one kind of debt does not stand for another that is printed too.
        for name in sorted(known, key=lambda name: fold(item.words) not in fold(name)):
            words = " ".join(words_in(name))
            if (words if is_unspaced(name) else f" {words} ") in wording:
                return name
        return item.words


def _telling(text: str) -> list[str]:
    """Its words, without such as "net" and "expense", which people add or leave out at will."""
    return words_in(phrase_pattern("formula", "minor").sub("", fold(text)))


def _beside(lookup: Lookup, period: Period | None) -> Fact | None:
    """The one figure of the same row or series that is of this period."""
    index, fact = lookup.links.index, lookup.fact
    if not (period and period.year and fact.period and fact.period_text):
        return None
    families = (index.families[each] for each in index.families_of[index.numbers[fact.origin, fact.id]])
    others = {index.facts[n] for family in families if family.kind == "period" for n in family.members.tolist()}
    dated = [each for each in others | {fact} if each.period and each.period.year == period.year and each.quantity]
    months = (period.month, period.last_month) if period.month else (fact.period.month, fact.period.last_month)
    exact = [each for each in dated if each.period and (each.period.month, each.period.last_month) == months]
    # A year of 52 weeks ends in January one time, and in February the next.
    fitting = exact or (dated if not period.month and not fact.period.last_month else [])
    return fitting[0] if len(fitting) == 1 else None


def _if_of(fact: Fact, period: Period | None) -> Fact | None:
    """The fact, unless it states another year."""
    own = fact.period
    is_other = period and period.year and own and own.year and period.year not in (own.year, own.last_year)
    return None if is_other else fact


def _in_words(period: Period) -> str:
    first, last, year = period.month, period.last_month, period.year or ""
    if first and last:
        is_quarter = last == first + 2 and not last % 3
        return f"Q{last // 3} {year}" if is_quarter else f"{month_name[first]} to {month_name[last]} {year}"
    return f"{month_name[first or 0]} {year}".strip()
