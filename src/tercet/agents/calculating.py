"""Answers a question by the formula that it states or names, unless the document prints the figure."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import zip_longest
from pathlib import PurePath

from tercet.agents.answer.computed import answer_by_formula, not_computable
from tercet.agents.answer.model import Answer
from tercet.agents.answer.passages import shown_passages
from tercet.document import Document, Period
from tercet.language.lexicon import in_language
from tercet.language.question import parse_in
from tercet.language.request import Request
from tercet.language.text import fold
from tercet.language.units import CURRENCIES, PERCENT, parse_unit
from tercet.programs.arithmetic import IllTyped
from tercet.reasoning.formulas.evaluation import Evaluation
from tercet.reasoning.formulas.formula import Formula, formula_of, names_in
from tercet.reasoning.formulas.operands import LIKELY, Indistinct, Missing, Operands
from tercet.reasoning.formulas.terms import LineItem, Named, Operation, Timed, parts_of
from tercet.reasoning.ratios import load_ratios
from tercet.reasoning.reasoner import Reasoner

MIN_NAME = 2
"""Letters of a word that is taken for part of a file's name."""


class Calculator:
    def __init__(
        self, reasoner: Reasoner, documents: Sequence[Document], request: Request, search: Callable[[], Answer]
    ) -> None:
        """`search` answers from what the documents print, or by one operation on that."""
        self._reasoner, self._documents, self._request, self._search = reasoner, documents, request, search
        self._ratios = load_ratios()

    def answer(self) -> Answer:
        request, reasoner = self._request, self._reasoner
        with in_language(request.language, *reasoner.languages):
            formula = formula_of(request.without_places, self._ratios, self._subject(), self._latest())
        if formula is None:
            return self._found
        operands = Operands(reasoner, self._ratios, reasoner.place_of(request.where))
        if formula.is_lookup:
            items = (part for part in parts_of(formula.term) if isinstance(part, LineItem))
            if request.where.pages or request.where.blocks or operands.statement_of(next(items)) is None:
                return self._found
        elif not formula.is_stated and self._is_printed(formula):
            return self._found
        try:
            computed = Evaluation(formula, self._ratios, operands, self._wants_percent).computed(self._latest())
        except (Missing, IllTyped, OverflowError) as error:
            return self._uncomputed(formula, error, operands)
        ranked = (reasoner.passages(lookup.links) for lookup in dict.fromkeys(computed.lookups.values()))
        passages = shown_passages([passage for own in zip_longest(*ranked) for passage in own if passage])
        answer = answer_by_formula(computed, request, self._documents).model_copy(update={"passages": passages})
        if self._prints_the_share(formula, answer):
            return self._found
        is_decided = (formula.is_stated or formula.is_lookup) and answer.confidence >= LIKELY
        return answer if is_decided else self._better(formula, answer)

    @cached_property
    def _found(self) -> Answer:
        return self._search()

    @cached_property
    def _wants_percent(self) -> bool:
        unit = self._request.form.unit or parse_in(self._request.text, self._request.language).unit
        return bool(unit and unit.kind == PERCENT)

    def _latest(self) -> Period | None:
        periods = (report.period for document in self._documents for report in document.reports if report.period)
        ends = (own.model_copy(update={"year": own.last_year or own.year, "last_year": None}) for own in periods)
        return max(ends, key=lambda period: period.year or 0, default=None)

    def _subject(self) -> set[str]:
        """The question's words that name whose report it is, in full or by its initials."""
        reports = [report for document in self._documents for report in document.reports]
        names = [fold(report.subject or "") for report in reports]
        words = set(re.findall(r"\w+", " ".join([*names, *(fold(report.title) for report in reports)])))
        initials = ["".join(word[0] for word in name.split()) for name in names]
        files = [re.sub(r"[\W_]", "", fold(PurePath(document.source).stem)) for document in self._documents]
        asked = re.findall(r"\w+", self._request.text)
        proper = (fold(word) for word in asked if len(word) >= MIN_NAME and not (word.islower() or word.isdecimal()))
        return {
            word
            for word in proper
            if word in words or any(own.startswith(word) for own in initials) or any(word in own for own in files)
        }

    def _is_printed(self, formula: Formula) -> bool:
        """Whether the search found the ratio itself, under its name and with as many decimals as were asked for."""
        term = formula.term.term if isinstance(formula.term, Timed) and formula.term.function == "at" else formula.term
        if not isinstance(term, Named) or term.key not in self._ratios.ratios or not self._is_a_printed_figure(formula):
            return False
        said = names_in(self._found.evidence[0].text, self._ratios)
        return self._found.confidence >= LIKELY and Named(term.key) in said.values()

    def _prints_the_share(self, formula: Formula, computed: Answer) -> bool:
        """Whether "the deficit as a % of GDP" took a percentage for the deficit, which is then the answer itself."""
        is_share = any(isinstance(part, Operation) and part.function == "share" for part in parts_of(formula.term))
        if not is_share or "%" not in (computed.calculation or "").partition("÷")[0]:
            return False
        return self._found.unit == "%" and self._is_one_of({each.id for each in computed.evidence})

    def _is_a_printed_figure(self, formula: Formula) -> bool:
        found = self._found
        is_fine = _decimals(found) >= (self._request.form.decimals or 0)
        return found.value is not None and found.calculation is None and is_fine and self._has_the_unit(formula)

    def _is_one_of(self, operands: set[str]) -> bool:
        """Whether the search only looked up one of the facts with these ids."""
        return self._found.calculation is None and any(each.id in operands for each in self._found.evidence[:1])

    def _is_an_item_of(self, formula: Formula) -> bool:
        """Whether the search only looked up an amount that has the name of one operand of a quotient."""
        parts, found = list(parts_of(formula.term)), self._found
        if found.calculation or not found.evidence or not any(isinstance(part, Operation) for part in parts):
            return False
        items = {part.key for part in parts if isinstance(part, LineItem)}
        said = {term.key for term in names_in(found.evidence[0].text, self._ratios).values()}
        return len(items) > 1 and len(said & items) == 1 and found.unit != "%"

    def _has_the_unit(self, formula: Formula) -> bool:
        """A sum of money is no answer where a quotient is asked for."""
        named = (self._ratios.ratios.get(part.key) for part in parts_of(formula.term) if isinstance(part, Named))
        divides = any("/" in ratio.formulas[0] for ratio in named if ratio) or any(
            isinstance(part, Operation) and part.function == "share" for part in parts_of(formula.term)
        )
        unit = parse_unit(self._found.unit or "")
        is_amount = unit and (unit.scale > 1 or unit.kind in CURRENCIES)
        return not (is_amount and (divides or self._wants_percent))

    def _uncomputed(self, formula: Formula, error: Exception, operands: Operands) -> Answer:
        """The search's reply stands, unless the question is surely a formula and the reply not its result."""
        found = self._found
        parts = parts_of(formula.term)
        computes_with_items = any(isinstance(part, Operation) for part in parts) and any(
            isinstance(part, LineItem) and part.key for part in parts
        )
        is_misread = isinstance(error, Indistinct) or not (isinstance(error, Missing) or formula.is_stated)
        if is_misread or not (formula.is_stated or operands.lookups or computes_with_items):
            return found
        is_operand = self._is_one_of({fact.id for fact in operands.lookups}) or self._is_an_item_of(formula)
        fits = self._has_the_unit(formula) and not is_operand
        least = 1 if formula.is_stated and operands.lookups else LIKELY if computes_with_items else 0
        if found.status == "answered" and found.confidence > least and fits:
            return found
        cause = f"no figure was found for {error}" if isinstance(error, Missing) else str(error)
        absence = found.confidence if found.status == "unanswerable" else 0
        reply = not_computable(f"the formula cannot be computed: {cause}", self._documents)
        return reply.model_copy(update={"passages": found.passages, "confidence": absence})

    def _better(self, formula: Formula, computed: Answer) -> Answer:
        found = self._found
        if found.status != "answered":
            return computed if computed.confidence >= min(found.confidence, LIKELY) else found
        if found.value is None or computed.value is None:
            return max(computed, found, key=lambda answer: answer.confidence)
        if abs(found.value - computed.value) <= 0.5 * 10 ** -_decimals(found) + 1e-9:
            either = 1 - (1 - found.confidence) * (1 - min(computed.confidence, LIKELY))
            is_same_sum = found.calculation and not formula.is_stated and not _names_a_ratio(formula)
            best = found if is_same_sum or self._is_a_printed_figure(formula) else computed
            return best.model_copy(update={"confidence": round(max(either, computed.confidence), 3)})
        is_operand = self._is_one_of({each.id for each in computed.evidence})
        is_rival = self._has_the_unit(formula) and not (is_operand and computed.calculation)
        is_over_years = any(
            isinstance(part, Timed) and part.function in ("mean", "compound") for part in parts_of(formula.term)
        )
        is_printed = self._is_a_printed_figure(formula) and not (formula.is_stated or is_over_years)
        return (
            found if is_rival and found.confidence > min(computed.confidence, LIKELY if is_printed else 1) else computed
        )


def _names_a_ratio(formula: Formula) -> bool:
    return any(isinstance(part, Named) for part in parts_of(formula.term))


def _decimals(answer: Answer) -> int:
    found = re.search(r"\d\.(\d+)", answer.answer or "")
    return len(found[1]) if found else 0
