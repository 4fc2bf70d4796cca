"""Gives a table or chart its corrected labels, and its numbers the units that those labels state."""

from collections.abc import Mapping

from tercet.document import Chart, Quantity, Series, Table
from tercet.language.numbers import parse_quantity
from tercet.language.units import parse_unit, scale_of, split_unit, stated_unit
from tercet.readers.structure.table_units import table_unit, with_units


def relabelled_chart(chart: Chart, texts: Mapping[str, str]) -> Chart:
    """Gives the chart these labels, by their names. A category past the last is added."""
    categories = [texts.get(f"category{at}", name) for at, name in enumerate(chart.categories)]
    while added := texts.get(f"category{len(categories)}"):
        categories.append(added)
    caption = texts.get("title", chart.caption)
    old_unit, new_unit = stated_unit(chart.caption), stated_unit(caption)

    def relabelled(at: int, series: Series) -> Series:
        unit = new_unit if new_unit and series.unit == old_unit else series.unit
        name, own_unit = _name_and_unit(texts[f"series{at}"], series) if f"series{at}" in texts else (series.name, "")
        return _in_unit(series, own_unit or unit).model_copy(update={"name": name})

    changes = {
        "caption": caption,
        "category_title": texts.get("x-axis", chart.category_title),
        "categories": tuple(categories),
        "series": tuple(relabelled(*each) for each in enumerate(chart.series)),
    }
    return chart.model_copy(update=changes)


def with_stated_units(table: Table, as_read: Table) -> Table:
    """Gives the numbers of a table the units that its corrected headers and caption state. Their digits stay."""
    old_unit, new_unit = (table_unit(each, stated_unit(each.caption)) for each in (as_read, table))
    table = table if new_unit == old_unit else table.model_copy(update={"unit": new_unit})
    printed = {
        (cell.row, cell.column): _with_unit(cell.quantity, own.unit if (own := parse_quantity(cell.text)) else "")
        for cell in as_read.cells
        if cell.quantity
    }
    before, after = (with_units(each, printed, set(), "") for each in (as_read, table))
    changed = {place: each.unit for place, each in after.items() if each.unit != before[place].unit}
    cells = (
        cell.model_copy(update={"quantity": _with_unit(cell.quantity, changed[cell.row, cell.column])})
        if cell.quantity and (cell.row, cell.column) in changed
        else cell
        for cell in table.cells
    )
    return table.with_cells(tuple(cells))


def _name_and_unit(heading: str, series: Series) -> tuple[str, str]:
    """The unit is empty where the heading names none, or the one that the series has."""
    if heading.endswith(same := f"({series.unit})"):
        return heading.removesuffix(same).strip(), ""
    return ("", heading) if not series.name and parse_unit(heading) else split_unit(heading)


def _in_unit(series: Series, unit: str) -> Series:
    if unit == series.unit:
        return series
    marks = (
        mark.model_copy(update={"quantity": _with_unit(mark.quantity, unit)})
        if mark.quantity.unit in ("", series.unit)
        else mark
        for mark in series.marks
    )
    return series.model_copy(update={"unit": unit, "marks": tuple(marks)})


def _with_unit(quantity: Quantity, unit: str) -> Quantity:
    return quantity.model_copy(update={"unit": unit, "scale": scale_of(unit)})
