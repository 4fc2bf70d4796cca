"""A request to its program: what is taken from the rows that pass its tests."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tercet.reasoning.candidates import Candidate, Linked
from tercet.reasoning.facts import Origin
from tercet.reasoning.linking import Links
from tercet.reasoning.member_programs import Member, Rank, ValueAt
from tercet.reasoning.operators import Operator
from tercet.reasoning.programs import Arithmetic, Each, Function, IllTyped, Numeric, Program
from tercet.reasoning.records.lists import Column
from tercet.reasoning.records.naming import namings
from tercet.reasoning.records.programs import NoRow, Passes, Tally, Texts, Where
from tercet.reasoning.records.request import ENDS, SUMMING, Request
from tercet.reasoning.records.rows import Rows
from tercet.reasoning.search.operands import as_asked

BEHIND = 6.0
"""In log odds: how far a table's likeliest fact may be behind the likeliest of all."""
TABLES_TRIED = 4
MAX_LISTED = 50
SURE, DOUBT = 0.95, 0.8
"""The chance that a request was read rightly, and what each stray word and each guess leaves of it. Set by hand."""

Made = tuple[Operator, Program] | None
"""None leaves the question to the learned searches."""


class Queried(NamedTuple):
    table: Origin
    candidate: Candidate | None
    """None if the list lacks the period that is asked about."""
    chance: float


def queried(links: Links, allowed: NDArray[np.bool_]) -> Queried | None:
    """Of the list that accounts for the most of the question."""
    index, found = links.index, []
    facts = {table: best[0] for table in index.records if (best := links.best(allowed & index.of_origin(table), 1))}
    for table in sorted(facts, key=lambda table: -links.scores[facts[table]])[:TABLES_TRIED]:
        is_near = links.scores[facts[table]] > links.scores.max() - BEHIND
        if is_near and (named := namings(links.question, index.records[table], links.is_foreign)):
            request = Request(links.question, index.records[table], table, named)
            with suppress(IllTyped, OverflowError):
                found += [_Query(links, request).answer(facts[table])] if request.is_understood else []
    return max(filter(None, found), key=lambda each: each.chance, default=None)


class _Query:
    def __init__(self, links: Links, request: Request) -> None:
        self._links, self._request, self._rows = links, request, Rows(links.index, request)
        self._doubts = len(request.stray)

    def answer(self, likeliest: int) -> Queried | None:
        request, links = self._request, self._links
        if not self._rows.in_time:
            # The title's period may be what the question means, and the column's something else, such as a founding.
            return None if request.repeats_the_title else Queried(request.origin, None, 0)
        if (made := self._made()) is None:
            return None
        operator, program = made
        linked = Linked(program, [likeliest], np.ones_like(links.weights))
        if isinstance(program, Numeric):
            program = next(as_asked(links, linked.into(program)), linked).program
        program.run()
        candidate = Candidate(operator, linked.into(Where(program, tuple(self._rows.tests))))
        return Queried(request.origin, candidate, SURE * DOUBT**self._doubts)

    def _made(self) -> Made:
        request = self._request
        if request.has("yes_no"):
            return self._checked()
        if request.has("share", "percent"):
            return self._shared()
        if request.has(*ENDS):
            return self._ranked()
        if request.has("mean", "median", *SUMMING) or (request.has("count") and not request.names_a_row):
            return self._totalled(request.measure) if request.measure else self._counted()
        return self._figures() if request.measures or request.has("amount") else self._labels()

    def _labels(self) -> Made:
        request, rows, column = self._request, self._rows, self._request.answer_column
        is_telling = request.texts or request.timed or column is not request.records.key
        if column is None or not is_telling or (not rows.tests and (request.stray or request.has("who"))):
            return None
        if not rows.chosen:
            return self._no_row(is_count=False)
        columns = request.asked_together or [column]
        texts = Texts(tuple(cell for row in rows.chosen for own in columns for cell in rows.cells(own, [row])))
        return (Operator.NAMES, texts) if 0 < len(texts.run().items) <= MAX_LISTED else None

    def _figures(self) -> Made:
        """Of rows that are told by another label than their name. Of several, none may stand for all."""
        request, rows = self._request, self._rows
        is_plain = request.names_a_row or request.timed or rows.span_years or request.asked or not request.texts
        if is_plain or not rows.chosen or (measure := request.measure or self._only_measure()) is None:
            return None
        values = tuple(rows.values(measure, rows.chosen).values())
        if len(values) == 1:
            return Operator.VALUE, values[0]
        self._doubts += 1
        return (Operator.SEVERAL, Each(values)) if 0 < len(values) <= MAX_LISTED else None

    def _checked(self) -> Made:
        """Whether a named record has a label: "is Lena Vogt in Research?"."""
        request, key = self._request, self._request.records.key
        own, others = ([each for each in request.texts if (each.column is key) == is_key] for is_key in (True, False))
        is_simple = len(own) == len(others) == 1 and not (request.measures or request.bounds or len(request.stray) > 1)
        if not (request.names_a_row and is_simple) or request.has(*ENDS, "either"):
            return None
        cells = self._rows.cells(others[0].column, key.rows_of[own[0].text])
        return (Operator.VERDICT, Passes(cells, bool(self._rows.chosen))) if cells else None

    def _shared(self) -> Made:
        """Of all rows in the period. With two tests, either might be the whole."""
        request, rows = self._request, self._rows
        is_other = request.has(*ENDS, "mean", "median", "who", "which_several") or request.names_a_row
        if is_other or len(rows.tests) - bool(request.timed) != 1 or not rows.chosen:
            return None
        if request.measure is None:
            return Operator.SHARE, Arithmetic("share", (rows.tally(rows.chosen), rows.tally(rows.in_time)))
        parts = [tuple(rows.values(request.measure, own).values()) for own in (rows.chosen, rows.in_time)]
        if not parts[0] or parts[0][0].run().unit == "%" or rows.span_years:
            return None
        return Operator.SHARE, Arithmetic("share", tuple(Arithmetic("sum", own) for own in parts))

    def _totalled(self, measure: Column) -> Made:
        request, rows = self._request, self._rows
        if not (request.texts or request.timed or (request.measures and request.bounds)) or len(rows.chosen) == 1:
            return None
        if not rows.chosen:
            return self._no_row(is_count=False)
        if not request.has("mean", "median", *SUMMING):
            if not request.texts or rows.span_years:
                return None
            self._doubts += 1
        function: Function = "mean" if request.has("mean") else "median" if request.has("median") else "sum"
        values = tuple(rows.values(measure, rows.chosen).values())
        return (Operator[function.upper()], Arithmetic(function, values)) if values else None

    def _counted(self) -> Made:
        request, rows = self._request, self._rows
        if request.names_a_row or request.has("mean", "median") or not request.has("count"):
            return None
        if not rows.chosen:
            return self._no_row(is_count=True)
        if column := request.counted_column:
            cells = {cell.words.casefold(): cell for cell in reversed(rows.cells(column, rows.chosen))}
            return Operator.COUNT, Tally(tuple(cells.values())[::-1], f"different values of {column.heading}")
        # A report may count all sorts of things, so the noun must be the table's own.
        if request.noun in request.stray and (self._links.index.is_report or not rows.tests):
            return None
        return Operator.COUNT, rows.tally(rows.chosen)

    def _ranked(self) -> Made:
        request, column, place = self._request, self._request.answer_column, self._request.place
        names = column or request.records.key
        is_plain = names is request.records.key and not (names.repeats or self._rows.tests)
        measure = request.measure or next((bound.column for bound in request.bounds), None)
        if measure is None and not (column and column.repeats and request.names_what_is_counted):
            measure = self._only_measure()
            is_plain = is_plain or measure is None
        if is_plain or len(self._rows.chosen) < 2:
            return None
        members = tuple(self._members(names, measure))
        rank = Rank(members, request.has("greatest"), place.value if place else 1, bool(place and not place.is_ordinal))
        return (Operator.PICK, rank) if column else (Operator.EXTREME, ValueAt(rank))

    def _members(self, names: Column, measure: Column | None) -> Iterator[Member]:
        """A row each, or for "the most orders" and "the highest total" all rows of one name together."""
        request, kept = self._request, set(self._rows.chosen)
        values = self._rows.values(measure, self._rows.chosen) if measure else {}
        groups = {text: own for text, rows in names.rows_of.items() if (own := [row for row in rows if row in kept])}
        if measure is None:
            yield from (Member(text, self._rows.tally(rows)) for text, rows in groups.items())
        elif names.repeats and (request.has("mean", *SUMMING) or measure is request.counting_measure):
            function: Function = "mean" if request.has("mean") else "sum"
            parts = {text: tuple(values[row] for row in rows if row in values) for text, rows in groups.items()}
            yield from (Member(text, Arithmetic(function, own)) for text, own in parts.items() if own)
        else:
            self._doubts += any(len(rows) > 1 for rows in groups.values())
            yield from (Member(names.cells[row].text, value) for row, value in values.items() if row in names.cells)

    def _only_measure(self) -> Column | None:
        """For "who earns the most?", where a verb stands for the heading."""
        measures, words = self._request.records.of_kind("measure"), self._request.question.words
        self._doubts += 1
        return measures[0] if len(measures) == 1 and not any(words[at].concepts for at in self._request.stray) else None

    def _no_row(self, is_count: bool) -> Made:
        self._doubts += 1
        passing = next(filter(None, self._rows.tests.values()), self._request.records.rows)
        nearest = self._rows.tally([min(passing)]).cells
        return (Operator.COUNT if is_count else Operator.FILTER, NoRow(is_count, nearest[0])) if nearest else None
