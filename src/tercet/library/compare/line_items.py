"""Looks a usual line item, such as revenue, up in a company's primary statement, as a question's formula does."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

from tercet.document import Document, Paragraph, Period
from tercet.facts.fact import Fact, Tie
from tercet.facts.headers import unit_kind
from tercet.language.lexicon import in_language, phrase_pattern, section
from tercet.language.numbers import find_quantities
from tercet.language.text import fold
from tercet.language.units import CURRENCIES
from tercet.library.compare.series import Match, Series, series_of
from tercet.library.storage.open_entries import Opened
from tercet.reasoning.formulas.formula import formula_of, names_in
from tercet.reasoning.formulas.operands import Lookup, Missing, Operands
from tercet.reasoning.formulas.terms import LineItem
from tercet.reasoning.linking.links import Links
from tercet.reasoning.ratios import Item, Ratios, load_ratios
from tercet.reasoning.reasoner import Reasoner
from tercet.reasoning.retrieval.passages import Passage
from tercet.reasoning.retrieval.terms import words_in

SURE = 0.8
PER_SHARE = "eps"
SMALL_AMOUNT = 1e6
NAME_WORDS = 2
_ASIDE = re.compile(r" ?(?:\([^()]*\)|\[\d+\])")


def line_item(indicator: str, language: str, reasoner: Reasoner) -> LineItem | None:
    """Returns the line item of a statement that the indicator names, if it names one."""
    ratios = load_ratios()
    with in_language(language, *reasoner.languages):
        formula = formula_of(indicator, ratios, (), None)
    term = formula.term if formula else None
    return term if isinstance(term, LineItem) and ratios.items.get(term.key, Item()).statement else None


def lacks_scale(item: LineItem, fact: Fact, document: Document) -> bool:
    """Whether a small amount has no scale in a report that counts in millions: "$5,007" in its prose."""
    if item.key == PER_SHARE or not fact.quantity or fact.quantity.scale > 1 or abs(fact.amount) >= SMALL_AMOUNT:
        return False
    texts = (block.text for block in document.blocks if isinstance(block, Paragraph))
    amounts = (span.quantity for text in texts for span in find_quantities(text))
    return fact.role == "level" and any(
        unit_kind(each) in CURRENCIES and each.scale >= SMALL_AMOUNT for each in amounts
    )


def in_statement(
    item: LineItem, period: Period | None, reasoner: Reasoner, opened: Opened
) -> tuple[Match, Links] | None:
    """Returns None unless the report has the statement that prints the item, and that has a row for it."""
    ratios = load_ratios()
    operands = Operands(reasoner, ratios, None)
    if (mask := operands.statement_of(item)) is None:
        return None
    rows = [passage for passage, is_row in zip(reasoner.retriever.passages, mask, strict=True) if is_row]
    name = "" if item.qualifier else _printed_name(item, rows, ratios)
    found = _looked_up(item, period, operands)
    row = _row_name(found.fact) if found and _stands_in(found.fact, rows) else ""
    if name and _bare(row) != _bare(name) and _item_called(row, ratios) != item.key:
        # The statement's own name for it, such as "Net loss", is the surer question.
        again = _looked_up(LineItem(name), period, Operands(reasoner, ratios, mask))
        found = again if again and _bare(_row_name(again.fact)) == _bare(name) else found
    if not (found and _stands_in(found.fact, rows)) or _item_called(_row_name(found.fact), ratios) not in (
        "",
        item.key,
    ):
        return None
    amounts = (fact.quantity for fact in opened.beside(found.fact.origin.block, found.fact.id) if fact.quantity)
    scale = found.fact.quantity.scale if found.fact.quantity else 1
    currencies = {unit_kind(each): each for each in amounts if unit_kind(each) in CURRENCIES and each.scale == scale}
    currency = currencies.popitem()[1] if len(currencies) == 1 else None
    series = series_of(found.fact, opened)
    chance = found.chance if found.chance >= SURE else max(found.chance, _chance_of_row(series, found.links, reasoner))
    return Match(found.fact, series, chance, "", ratios.items[item.key].outflow, currency), found.links


def _chance_of_row(series: Series, links: Links, reasoner: Reasoner) -> float:
    """The lookup may be torn between the quarter's column and the half year's, though it is sure of the row."""
    ids = {fact.id for fact in series.values()}
    outcomes = (each for each in reasoner.outcomes(links, reasoner.all_candidates(links)) if each.candidates)
    return sum(each.chance for each in outcomes if ids.issuperset(leaf.id for leaf in each.best.program.leaves()))


def _looked_up(item: LineItem, period: Period | None, operands: Operands) -> Lookup | None:
    with suppress(Missing):
        (fact,) = operands.value(item, period).leaves()
        return operands.lookups[fact]
    return None


def _stands_in(fact: Fact, rows: Sequence[Passage]) -> bool:
    return any(row.block.id == fact.origin.block for row in rows)


def _printed_name(item: LineItem, rows: Sequence[Passage], ratios: Ratios) -> str:
    """Returns the name of the statement's row for the item, if one has the item's name.

    Where the item lists the words that make a row another one, a row may go on: "Net income attributable to Acme".
    """
    names = [row.text.partition(" | ")[0].rpartition(" / ")[2] for row in rows]
    unlike = set(ratios.items[item.key].unlike)
    longer = (name for name in names if unlike and unlike.isdisjoint(words_in(name)))
    openings = ((" ".join(words_in(_bare(name))[:NAME_WORDS]), name) for name in longer)
    called = chain(((name, name) for name in names), openings)
    return next((name for words, name in called if _item_called(words, ratios) == item.key), "")


def _bare(name: str) -> str:
    return _ASIDE.sub("", fold(name)).strip(" :")


def _row_name(fact: Fact) -> str:
    return next((label.text for label in fact.labels if label.tie == Tie.NAME), "")


def _item_called(name: str, ratios: Ratios) -> str:
    """Returns the key of the line item that has just this name, if any has. A loss is a profit by another name."""
    bare = _bare(name)
    gains = (word for key in ("profit", "revenue") for word in section("glossary").get(key, ()))
    for wording in dict.fromkeys((bare, *(phrase_pattern("prose", "losing").sub(fold(gain), bare) for gain in gains))):
        if isinstance(term := names_in(wording, ratios).get(wording), LineItem):
            return term.key
    return ""
