"""Turns a query into a program over facts, which explains itself and cites its cells as any other does."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tercet.facts.fact import Fact
from tercet.facts.headers import unit_kind
from tercet.facts.record_tables import EMPTY, Column, Records, Rows, Values
from tercet.language.units import PERCENT
from tercet.programs.arithmetic import (
    Arithmetic,
    Choice,
    Condition,
    Each,
    Function,
    Holds,
    IllTyped,
    Numeric,
    Program,
    Quote,
    Sign,
)
from tercet.programs.members import Tally
from tercet.programs.results import Number
from tercet.programs.rows import Aggregate, NoRow, Passes, Texts, Where, WithinCell
from tercet.reasoning.linking.intent import Operator
from tercet.reasoning.records.cells import MAX_CITED, Cells
from tercet.reasoning.records.filters import NO_COLUMN, Filter, Test
from tercet.reasoning.records.queries import Output, Query, sides_of
from tercet.reasoning.records.selections import Selection, Step

MAX_GROUNDS = 50
"""Cells that are cited for how the rows were chosen."""
STEP_WORDINGS = {
    Step.ALL: "",
    Step.FIRST: "in the first of {count} rows",
    Step.LAST: "in the last of {count} rows",
    Step.NEXT: "in the row after the one",
    Step.PREVIOUS: "in the row before the one",
    Step.HIGHEST: "with the highest {key} of {count} rows",
    Step.LOWEST: "with the lowest {key} of {count} rows",
    Step.NTH: "in number {place} of {count} rows",
    Step.NTH_LAST: "in number {place} from the end of {count} rows",
    Step.NTH_HIGHEST: "with number {place} from the highest {key} of {count} rows",
    Step.NTH_LOWEST: "with number {place} from the lowest {key} of {count} rows",
    Step.TOP: "with the {place} highest {key} of {count} rows",
    Step.BOTTOM: "with the {place} lowest {key} of {count} rows",
    Step.COMMONEST: "the most frequent {group} in {count} rows",
    Step.RAREST: "the least frequent {group} in {count} rows",
    Step.HIGHEST_SUM: "the {group} with the highest sum of {key} in {count} rows",
    Step.LOWEST_SUM: "the {group} with the lowest sum of {key} in {count} rows",
    Step.HIGHEST_MEAN: "the {group} with the highest mean of {key} in {count} rows",
    Step.LOWEST_MEAN: "the {group} with the lowest mean of {key} in {count} rows",
    Step.NEVER: "each {group} that has only rows",
}
_TOTALS: dict[Output, Function] = {Output.SUM: "sum", Output.MEAN: "mean", Output.MEDIAN: "median"}
_ON_COLUMNS: dict[str, Callable[[Any], Any]] = {"sum": np.nansum, "mean": np.nanmean, "median": np.nanmedian}
_COMPARING = (Output.GAP, Output.CHANGE, Output.IS_MORE, Output.IS_LESS, Output.MORE_OR_LESS)

Made = tuple[Operator, Program]


class Builder:
    """Builds the program of one query."""

    def __init__(
        self, cells: Cells, records: Records, filters: Sequence[Filter], selection: Selection, query: Query
    ) -> None:
        self._cells, self._records, self._selection, self._query = cells, records, selection, query
        self._filters, self._sides = [filters[at] for at in selection.filters], sides_of(selection, filters)
        self._rows, self._column = selection.rows, records.columns[query.column]
        self._notes: list[str] = []

    def built(self) -> tuple[Operator, Where]:
        """Raises `IllTyped` where the cells' units do not allow the query."""
        selection, columns = self._selection, self._records.columns
        operator, program = self._compared() if self._query.output in _COMPARING else self._made()
        program.run()
        if selection.key != NO_COLUMN and (order := columns[selection.key].order) is not None:
            self._note_gaps(columns[selection.key], order[selection.passing])
        key, group = (columns[at].heading for at in (selection.key, selection.group))
        step = STEP_WORDINGS[selection.step].format(
            count=len(selection.passing), place=selection.place, key=key, group=group
        )
        is_joined = len(self._filters) + len(self._notes) > 1
        said = (
            f"({each.wording})" if is_joined and each.test == Test.EITHER else each.wording for each in self._filters
        )
        tests = (*said, *dict.fromkeys(self._notes))
        return operator, Where(program, tests, step, self._grounds())

    def _made(self) -> Made:
        output, column, rows = self._query.output, self._column, self._rows
        if output in _TOTALS:
            return Operator[output.name], self._total(_TOTALS[output], rows)
        match output:
            case Output.TEXTS:
                return self._listed()
            case Output.COUNT:
                return Operator.COUNT, self._count(rows) if len(rows) else NoRow(True, self._nearest()[0])
            case Output.DISTINCT:
                return Operator.COUNT, self._tally(column, self._firsts(), f"different values of {column.heading}")
            case Output.EXISTS:
                return Operator.VERDICT, Passes(self._cited(rows, MAX_GROUNDS) or self._nearest(), len(rows) > 0)
            case Output.IS_SAME:
                return Operator.VERDICT, Passes(self._cells.texts(column, rows), bool(self._query.value))
            case Output.SHARE:
                return Operator.SHARE, self._share()
            case Output.RANGE:
                ends = (rows[end(column.numbers[rows])] for end in (np.nanargmax, np.nanargmin))
                return Operator.DIFFERENCE, Arithmetic("difference", tuple(self._cells.number(column, r) for r in ends))
        return self._of_row(int(rows[0]))

    def _of_row(self, row: int) -> Made:
        cells, column, other = self._cells, self._column, self._records.columns[self._query.other_column]
        match self._query.output:
            case Output.YEAR:
                return Operator.NAME, Quote(cells.text(column, row), (str(column.dates[row, 0]),))
            case Output.TWO_TEXTS:
                return Operator.NAMES, Texts((cells.text(column, row), cells.text(other, row)))
            case Output.CELL_GAP:
                assert column.second_numbers is not None
                numbers = float(column.numbers[row]), float(column.second_numbers[row])
                return Operator.DIFFERENCE, WithinCell(cells.text(column, row), numbers)
            case Output.COLUMN_SUM:
                return Operator.SUM, Arithmetic("sum", (cells.number(column, row), cells.number(other, row)))
        return Operator.DIFFERENCE, _gap(cells.number(column, row), cells.number(other, row))

    def _listed(self) -> Made:
        column, selection, firsts = self._column, self._selection, self._firsts()
        is_picked = selection.key != NO_COLUMN or selection.group != NO_COLUMN
        if column.kind != "time" and column.has_quantity[firsts].all():
            values = self._cells.numbers(column, firsts)
            if len(values) > 1:
                return Operator.SEVERAL, Each(values)
            return Operator.EXTREME if is_picked else Operator.VALUE, values[0]
        if selection.key != NO_COLUMN and column is self._records.key and selection.group == NO_COLUMN:
            # The figure that decided is cited under its row's name.
            names = tuple(column.texts[code] for code in column.codes[firsts])
            return Operator.PICK, Quote(self._grounds()[0], names)
        cited = self._rows if len(self._rows) <= MAX_CITED else firsts
        return Operator.PICK if is_picked else Operator.NAMES, Texts(self._cells.texts(column, cited))

    def _firsts(self) -> Rows:
        """The first of the chosen rows for each of the column's texts."""
        codes, firsts = np.unique(self._column.codes[self._rows], return_index=True)
        return np.asarray(self._rows[np.sort(firsts[codes != EMPTY])])

    def _compared(self) -> Made:
        is_count, output = self._query.column == NO_COLUMN, self._query.output
        first, second = (self._count(rows) if is_count else self._total("sum", rows) for rows in self._sides)
        if output == Output.GAP:
            return Operator.DIFFERENCE, _gap(first, second)
        if output == Output.CHANGE:
            return Operator.DIFFERENCE, Arithmetic("difference", (second, first))
        is_less = output == Output.IS_LESS or (output == Output.MORE_OR_LESS and first.amount < second.amount)
        sign: Sign = "<" if is_less else ">"
        holds = Holds(first, Condition(sign, second))
        return Operator.VERDICT, Choice(str(self._query.value), holds) if output == Output.MORE_OR_LESS else holds

    def _share(self) -> Numeric:
        parts = (self._rows, np.arange(len(self._records.rows)))
        if self._query.column == NO_COLUMN:
            return Arithmetic("share", tuple(map(self._count, parts)))
        part, whole = (self._total("sum", rows) for rows in parts)
        if unit_kind(part.leaves()[0].quantity) == PERCENT:
            raise IllTyped("percentages are no parts of a whole")
        return Arithmetic("share", (part, whole))

    def _total(self, function: Function, rows: Rows) -> Numeric:
        column = self._column
        operands, count = self._cells.numbers(column, rows), int(np.isfinite(column.numbers[rows]).sum())
        self._note_gaps(column, column.numbers[rows])
        if count <= MAX_CITED:
            return Arithmetic(function, operands) if len(operands) > 1 else operands[0]
        # The cited cells give the unit and the decimals, and show whether the column can be added up.
        sample = Arithmetic(function, operands)
        number = replace(sample.run(), value=float(_ON_COLUMNS[function](column.numbers[rows])) / sample.run().scale)
        is_exact = number.places is not None and np.isclose(round(number.value, number.places), number.value, 1e-13)
        wording = f"{function} of {column.heading} in {count} rows"
        return Aggregate(number if is_exact else replace(number, places=None), wording, sample.leaves())

    def _note_gaps(self, column: Column, values: Values) -> None:
        if lacking := int(np.isnan(values).sum()):
            kind = "a date" if column.kind == "time" else "a number"
            self._notes.append(f"{column.heading} is {kind} ({lacking} of {len(values)} rows have none)")

    def _count(self, rows: Rows) -> Numeric:
        cited = self._cited(rows, MAX_CITED)
        is_whole = len(cited) == len(rows)
        return Tally(cited) if is_whole else Aggregate(Number(len(rows), places=0), f"count of {len(rows)} rows", cited)

    def _tally(self, column: Column, rows: Rows, noun: str) -> Numeric:
        cited = self._cells.texts(column, rows)
        wording = f"count of {len(rows)} {noun}"
        return Tally(cited, noun) if len(cited) == len(rows) else Aggregate(Number(len(rows), places=0), wording, cited)

    def _cited(self, rows: Rows, most: int) -> tuple[Fact, ...]:
        """A cell of each row: the one that was tested, or else its name."""
        records = self._records
        tested = (records.columns[each.column] for each in self._filters if each.column != NO_COLUMN)
        columns = [*tested, records.key, *records.columns]
        found = ((next((own for own in columns if own.codes[row] != EMPTY), None), row) for row in rows[:most].tolist())
        return tuple(self._cells.text(column, row) for column, row in found if column)

    def _nearest(self) -> tuple[Fact, ...]:
        """Where no row passes all filters: the tested cells of a row that passes one."""
        passing = min((each.rows for each in self._filters if len(each.rows)), key=len, default=np.arange(1))
        columns = (self._records.columns[each.column] for each in reversed(self._filters) if each.column != NO_COLUMN)
        return tuple(cell for own in columns for cell in self._cells.texts(own, passing, 1)) or self._cited(passing, 1)

    def _grounds(self) -> tuple[Fact, ...]:
        selection = self._selection
        if selection.step in (Step.NEXT, Step.PREVIOUS):
            return self._cited(selection.passing, MAX_GROUNDS)
        if selection.key == NO_COLUMN:
            return ()
        rivals = np.setdiff1d(selection.passing[:MAX_GROUNDS], self._rows[:MAX_GROUNDS])
        rows = np.concatenate([self._rows[:MAX_GROUNDS], rivals])
        key = self._records.columns[selection.key]
        if key.kind == "measure":
            return tuple(each.fact for each in self._cells.numbers(key, rows, MAX_GROUNDS))
        return self._cells.texts(key, rows, MAX_GROUNDS)


def _gap(first: Numeric, second: Numeric) -> Numeric:
    return Arithmetic("difference", (first, second) if first.amount >= second.amount else (second, first))
