"""Makes facts of the few cells that a chosen query rests on."""

from dataclasses import replace

from tercet.document import Quantity
from tercet.facts.cell_values import DURATION
from tercet.facts.fact import Fact, Label, Origin, Tie
from tercet.facts.index import FactIndex
from tercet.facts.record_tables import EMPTY, Column, Records, Rows
from tercet.programs.arithmetic import Select

MAX_CITED = 500
"""Cells of one column."""


class Cells:
    def __init__(self, index: FactIndex, origin: Origin, records: Records) -> None:
        self._index, self._origin, self._records = index, origin, records

    def texts(self, column: Column, rows: Rows, most: int = MAX_CITED) -> tuple[Fact, ...]:
        """Returns the first of these cells that are not empty."""
        return tuple(self.text(column, row) for row in rows[column.codes[rows] != EMPTY][:most].tolist())

    def numbers(self, column: Column, rows: Rows, most: int = MAX_CITED) -> tuple[Select, ...]:
        """Returns the first of these cells that hold a number. A merged cell counts once."""
        values = column.numbers[rows]
        found = (self.number(column, row) for row in rows[values == values][:most].tolist())
        return tuple({each.fact.id: each for each in found}.values())

    def number(self, column: Column, row: int) -> Select:
        at = self._index.places.get((self._origin, (self._records.rows[row], column.index)))
        if at is not None and self._index.is_number[at] and column.kind != "time":
            return Select(self._index.facts[at])
        cell, fact, value = column.cell(row), self.text(column, row), float(column.numbers[row])
        if cell and cell.quantity and column.kind != "time":
            return Select(replace(fact, quantity=cell.quantity))
        unit = "seconds" if column.kind != "time" and DURATION.search(fact.words) else ""
        return Select(
            replace(fact, quantity=Quantity(value=value, text=f"{value:f}".rstrip("0").rstrip("."), unit=unit))
        )

    def text(self, column: Column, row: int) -> Fact:
        """The labels of a long table are no facts of the index, so each is made here."""
        records, cell = self._records, column.cell(row)
        assert cell
        codes = (own for own in records.columns if own.kind == "code")
        naming = next((own for own in (records.key, *codes) if not own.repeats), records.key)
        name = naming.printed(row)
        path = (column.heading,) if column is naming else (name, column.heading)
        return Fact(
            id=records.table.cell_id(cell),
            origin=self._origin,
            text=f"{' / '.join(filter(None, path))}: {cell.text}",
            location=cell.location or records.table.location,
            labels=(Label(name, Tie.NAME), Label(column.heading, Tie.SERIES)),
            words=cell.text,
            confidence=cell.confidence,
            image_box=cell.image_box,
            mark=f"row {name}, column {column.heading}",
            context=" | ".join(filter(None, (own.printed(row) for own in records.columns))),
            place=(records.rows[row], column.index),
        )
