"""Looks a usual line item, such as revenue, up in a company's primary statement, as a question's formula does."""

import re
from contextlib import suppress

from tercet.document import Period
from tercet.facts.fact import Fact, Tie
from tercet.facts.headers import unit_kind
from tercet.language.lexicon import in_language, phrase_pattern, section
from tercet.language.text import fold
from tercet.language.units import CURRENCIES
from tercet.library.compare.series import Match, series_of
from tercet.library.storage.open_entries import Opened
from tercet.reasoning.formulas.formula import formula_of, names_in
from tercet.reasoning.formulas.operands import LIKELY, Lookup, Missing, Operands
from tercet.reasoning.formulas.terms import LineItem
from tercet.reasoning.linking.links import Links
from tercet.reasoning.ratios import Ratios, load_ratios
from tercet.reasoning.reasoner import Reasoner

_ASIDE = re.compile(r" ?(?:\([^()]*\)|\[\d+\])")


def in_statement(
    indicator: str, language: str, period: Period | None, reasoner: Reasoner, opened: Opened
) -> tuple[Match, Links] | None:
    """Returns None unless the indicator is a line item, and the report has the statement that prints it."""
    ratios = load_ratios()
    with in_language(language, *reasoner.languages):
        formula = formula_of(indicator, ratios, (), period)
    operands = Operands(reasoner, ratios, None)
    if not (formula and isinstance(item := formula.term, LineItem)) or (rows := operands.statement_of(item)) is None:
        return None
    found = _looked_up(item, period, operands)
    called = _item_called(_row_name(found.fact), ratios) if found else ""
    if not item.qualifier and not (found and found.chance >= LIKELY and called == item.key):
        # The statement's own name for it, such as "Net loss", is the surer question.
        paths = (
            own.text.partition(" | ")[0]
            for own, is_row in zip(reasoner.retriever.passages, rows, strict=True)
            if is_row
        )
        names = (path.rpartition(" / ")[2] for path in paths)
        if name := next((name for name in names if _item_called(name, ratios) == item.key), None):
            again = _looked_up(LineItem(name), period, Operands(reasoner, ratios, rows))
            is_better = again and (not found or called != item.key or again.chance > found.chance)
            found = again if again and is_better and _item_called(_row_name(again.fact), ratios) == item.key else found
    if not found or _item_called(_row_name(found.fact), ratios) not in ("", item.key):
        return None
    amounts = (fact.quantity for fact in opened.beside(found.fact.origin.block, found.fact.id) if fact.quantity)
    scale = found.fact.quantity.scale if found.fact.quantity else 1
    currencies = {unit_kind(each): each for each in amounts if unit_kind(each) in CURRENCIES and each.scale == scale}
    currency = currencies.popitem()[1] if len(currencies) == 1 else None
    is_outflow = ratios.items[item.key].outflow
    return Match(found.fact, series_of(found.fact, opened), found.chance, "", is_outflow, currency), found.links


def _looked_up(item: LineItem, period: Period | None, operands: Operands) -> Lookup | None:
    with suppress(Missing):
        (fact,) = operands.value(item, period).leaves()
        return operands.lookups[fact]
    return None


def _row_name(fact: Fact) -> str:
    return next((label.text for label in fact.labels if label.tie == Tie.NAME), "")


def _item_called(name: str, ratios: Ratios) -> str:
    """Returns the key of the line item that has just this name, if any has. A loss is a profit by another name."""
    bare = _ASIDE.sub("", fold(name)).strip(" :")
    gains = (word for key in ("profit", "revenue") for word in section("glossary").get(key, ()))
    for wording in dict.fromkeys((bare, *(phrase_pattern("prose", "losing").sub(fold(gain), bare) for gain in gains))):
        if isinstance(term := names_in(wording, ratios).get(wording), LineItem):
            return term.key
    return ""
