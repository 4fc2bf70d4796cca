"""A long CSV file is read by columns, from a sample of its rows. It must give what reading every cell gives."""

import json
from random import Random

import pytest

from tercet import Document, ReadError
from tercet.document.columns import CellColumns
from tercet.readers.structure import tables
from tercet.readers.text import csv

COUNT = 1010
CITIES = ("Fresno", "Oakland", "Irvine", "Chico")


def orders(chance):
    rows = (f"A{at},{chance.choice(CITIES)},{chance.randrange(99999) / 100}" for at in range(COUNT))
    return ["Order,City,Amount", *rows]


def changed(lines, **by_number):
    return [by_number.get(f"line{at}", line) for at, line in enumerate(lines)]


def dressed(chance):
    forms = ('"${:,.2f}"', "({:.0f})", "{:.1f}%", "n/a", "", "{:.0f} kg", "<{:.0f}", "'-{:.0f}", "{:.0f}K")
    return ["Item,Cost", *(f"Part {at},{chance.choice(forms).format(at * 7.3) or 0}" for at in range(COUNT))]


PLAIN = {
    "orders": orders,
    "title, notes and a total": lambda chance: ["Orders", "", *orders(chance), "Total,,5", "", "Source: books"],
    "a blank line after each": lambda chance: [each for line in orders(chance) for each in (line, "")],
    "stray cells": lambda chance: changed(orders(chance), line500="A,Chico,2 or 3", line700="B,,4", line701="C,Chico,"),
    "a label for the rows below": lambda chance: changed(orders(chance), line601=",Chico,1", line602=",Irvine,2"),
    "a column that is almost empty": lambda chance: changed(
        [f"{line}," for line in orders(chance)], line0="Order,City,Amount,", line611="A,Chico,1,77"
    ),
    "numbers in every dress": dressed,
    "decimal commas": lambda _: ["Kunde;Betrag (Euro)", *(f"Kunde {at};{at % 9 + 1}.{at:04},5" for at in range(COUNT))],
    "amounts before labels": lambda chance: [",".join(line.split(",")[::-1]) for line in orders(chance)],
    "days as serial numbers": lambda _: ["Date,Rain", *(f"{44000 + at},{at % 17}.5" for at in range(COUNT))],
    "one date that shows the order": lambda _: changed(
        ["Date,Rain", *(f"0{at % 9 + 1}/03/2021,{at}" for at in range(COUNT))], line803="25/03/2021,7"
    ),
    "units in labels": lambda _: changed(
        ["Site,Measure,Value", *(f"S{at},{('Output (tonnes)', 'Staff')[at % 2]},{at}" for at in range(COUNT))],
        line405="S,Growth (%),3.5",
    ),
    "a column of units": lambda _: ["Good,Unit,Sold", *(f"G{at},{('kg', 'kWh')[at % 2]},{at}" for at in range(COUNT))],
}  # fmt: skip
NESTED = {
    "ditto marks for units": lambda _: changed(
        ["Good,Unit,Sold", *(f"G{at},do.,{at}" for at in range(COUNT))],
        line1="A,kg,1",
        line602="B,kWh,2",
        line604="C,kg,3",
    ),
    "a second table": lambda chance: changed(orders(chance), line500="", line501="Depot,Town,Staff"),
    "a part of a row": lambda chance: changed(orders(chance), line503="of which online,Chico,3"),
    "headings": lambda chance: changed(orders(chance), line303="Spring sales:,,", line707="Autumn sales:,,"),
}


@pytest.mark.parametrize("name", [*PLAIN, *NESTED])
def test_a_long_list_is_read_as_a_short_one_is(read, monkeypatch, name):
    text = "\n".join((PLAIN | NESTED)[name](Random(0)))
    counted = []
    with monkeypatch.context() as patch:
        patch.setattr(tables, "_by_row", counting(counted))
        by_columns = read(text, "long.csv")
    monkeypatch.setattr(csv, "LONG_TABLE", 10**6)
    by_cells = read(f"{text}\n", "long.csv")
    assert (by_columns.blocks, by_columns.warnings) == (by_cells.blocks, by_cells.warnings)
    assert name in NESTED or max(counted) < COUNT / 2, "every row was looked at"


def counting(counts):
    by_row = tables._by_row

    def count(cells):
        counts.append(len(rows := by_row(cells)))
        return rows

    return count


def test_a_long_table_keeps_its_json_and_comes_whole_from_the_cache(read):
    text = "\n".join(changed(orders(Random(1)), line601=",Chico,1"))
    document = read(text, "long.csv")
    cells = document.tables[0].cells
    assert isinstance(cells, CellColumns) and read(text, "long.csv").blocks == document.blocks
    assert len(json.loads(document.to_json())["blocks"][0]["cells"]) == len(cells) == 3 * (COUNT + 1) - 1
    assert Document.from_json(document.to_json()) == document
    assert (cells[-1].row, cells[4].text, cells[3:5]) == (COUNT, document.tables[0].grid[1][1].text, tuple(cells)[3:5])
    assert document.model_dump()["blocks"][0]["cells"][3]["location"]["anchor"] == "line 2"


def test_a_value_too_many_in_the_middle_is_refused(read):
    with pytest.raises(ReadError, match="line 504 has 4 values"):
        read("\n".join(changed(orders(Random(0)), line503="A,Chico,1,200")), "long.csv")
