"""What can be corrected in a document, each with all that can identify it in another reading of the same file."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, product
from string import digits
from typing import Literal

from tercet.document import Box, Chart, Document, Location, Quantity, Table

NEIGHBOURS = (-2, -1, 1, 2)
"""Steps along a row, a column or a series."""
LANDMARKS = 8
"""So many values identify a label, or the block that a row is added to."""

Kind = Literal["value", "gap", "label", "row"]
"""A cell or mark that was read; a place without one; a title or a chart's label; or the label of an added row."""
Values = dict[tuple[int, int], float]


@dataclass(frozen=True, slots=True)
class Spot:
    """A cell, mark, label or gap. It is stored with a correction that is not in use, so new fields need defaults."""

    id: str
    text: str
    labels: tuple[str, ...]
    quantity: Quantity | None = None
    bound: float = 0.0
    """For a measured value: how far off it may be."""
    title: str = ""
    neighbours: frozenset[tuple[int, float]] = frozenset()
    """The values around it, each after its distance in steps."""
    page: int | None = None
    box: Box | None = None
    """On the page, where the file itself gives it."""
    drawn_at: tuple[Box, ...] = ()
    """On the page, as worked out from a picture: the mark and its label, or the pictured cell."""
    frame: Box | None = None
    """On the page: its whole table or chart."""
    image: str = ""
    """The digest of its picture."""
    image_box: Box | None = None
    anchor: str | None = None
    """The cell's own place in a file without pages: `Sheet1!B7`, `line 12`."""
    shares_anchor: bool = False
    kind: Kind = "value"
    added: int = 0
    """In a row or category that the user adds: which of them it is, from 1."""
    is_among_numbers: bool = False
    """For a gap: whether only a number can fill it."""

    @property
    def block(self) -> str:
        return self.id.partition(".")[0]


def spots_of(document: Document, added_rows: int = 0) -> dict[str, Spot]:
    """Returns the spots by their ids, with those of so many further rows under each table and chart."""
    spots: list[Spot] = []
    for table in document.tables:
        values = {(cell.row, cell.column): cell.quantity.value for cell in table.cells if cell.quantity}
        spots += [*_cells(table, values, document), *_table_gaps(table, values, added_rows), *_labels(table, values)]
    for chart in document.charts:
        values = {(at, m.category): m.quantity.value for at, series in enumerate(chart.series) for m in series.marks}
        spots += [*_marks(chart, values, document), *_chart_gaps(chart, values, added_rows), *_labels(chart, values)]
    return {spot.id: spot for spot in spots}


def _cells(table: Table, values: Values, document: Document) -> Iterator[Spot]:
    anchors = Counter(cell.location.anchor for cell in table.cells if cell.location)
    rows, columns = [*map(table.row_path, range(table.height))], [*map(table.column_path, range(table.width))]
    image = _image_digest(table, document)
    for cell in table.cells:
        # A table whose cells have locations may run over several pages, so its own page says nothing of a cell's.
        place = cell.location or Location(page=None if anchors else table.location.page)
        yield Spot(
            id=table.cell_id(cell),
            text=cell.text,
            labels=(*rows[cell.row], *columns[cell.column]),
            quantity=cell.quantity,
            title=table.title,
            neighbours=_around(values, cell.row, cell.column),
            page=place.page,
            box=place.box,
            drawn_at=_on_page(table, document, cell.image_box),
            frame=table.location.box if place.page == table.location.page else None,
            image=image,
            image_box=cell.image_box,
            anchor=place.anchor,
            shares_anchor=anchors[place.anchor] > 1,
        )


def _marks(chart: Chart, values: Values, document: Document) -> Iterator[Spot]:
    marks = {(at, mark.category): mark for at, series in enumerate(chart.series) for mark in series.marks}
    image = _image_digest(chart, document)
    for (at, category), mark in marks.items():
        yield Spot(
            id=chart.mark_id(at, mark),
            text=mark.quantity.text,
            labels=(chart.series[at].name, chart.categories[category]),
            quantity=mark.quantity,
            bound=mark.bound or 0.0,
            title=chart.title,
            neighbours=_around(values, at, category),
            page=chart.location.page,
            drawn_at=_on_page(chart, document, mark.image_box, mark.label_box),
            frame=chart.location.box,
            image=image,
            image_box=mark.image_box,
        )


def _table_gaps(table: Table, values: Values, added_rows: int) -> Iterator[Spot]:
    numeric = {column for _, column in values}
    filled = {(row, column) for row, cells in enumerate(table.grid) for column, cell in enumerate(cells) if cell}
    for row, column in product(range(table.height + added_rows), range(table.width)):
        added = max(0, row + 1 - table.height)
        if not added and (row, column) in filled:
            continue
        beside = None if added else next((cell.location for cell in table.grid[row] if cell), None)
        page = (beside or table.location).page
        yield Spot(
            id=f"{table.id}.r{row}c{column}",
            text="",
            labels=(*(() if added else table.row_path(row)), *table.column_path(column)),
            title=table.title,
            neighbours=_landmarks(values.values()) if added else _around(values, row, column),
            page=page,
            frame=table.location.box if page == table.location.page else None,
            kind="row" if added and not column else "gap",
            added=added,
            is_among_numbers=row >= table.header_rows and column in numeric,
        )


def _chart_gaps(chart: Chart, values: Values, added_rows: int) -> Iterator[Spot]:
    whole = _of_block(chart, _landmarks(values.values()))
    for category in range(len(chart.categories) + added_rows):
        added = max(0, category + 1 - len(chart.categories))
        if added:
            yield replace(whole, id=f"{chart.id}.category{category}", kind="row", added=added)
        for at, series in enumerate(chart.series):
            if (at, category) not in values:
                yield replace(
                    whole,
                    id=f"{chart.id}.s{at}c{category}",
                    labels=(series.name, *chart.categories[category : category + 1]),
                    neighbours=whole.neighbours if added else _around(values, at, category),
                    kind="gap",
                    added=added,
                    is_among_numbers=True,
                )


def _labels(block: Table | Chart, values: Values) -> Iterator[Spot]:
    """A series or a category is known by its own values, and a title by its block's."""
    own = defaultdict[str, list[float]](list)
    for (series, category), value in values.items() if isinstance(block, Chart) else ():
        own[f"series{series}"].append(value)
        own[f"category{category}"].append(value)
    for name, text in block.labels.items():
        spot = _of_block(block, _landmarks(own.get(name) or values.values()))
        yield replace(spot, id=f"{block.id}.{name}", text=text, labels=(name.rstrip(digits),), kind="label")


def _of_block(block: Table | Chart, neighbours: frozenset[tuple[int, float]]) -> Spot:
    place = block.location
    return Spot(block.id, "", (), title=block.title, neighbours=neighbours, page=place.page, frame=place.box)


def _landmarks(values: Iterable[float]) -> frozenset[tuple[int, float]]:
    return frozenset((0, value) for value in islice(values, LANDMARKS))


def _around(values: Values, row: int, column: int) -> frozenset[tuple[int, float]]:
    places = ((abs(step), place) for step in NEIGHBOURS for place in ((row + step, column), (row, column + step)))
    return frozenset((distance, values[place]) for distance, place in places if place in values)


def _image_digest(block: Table | Chart, document: Document) -> str:
    image = document.image_of(block.id)
    return hashlib.sha256(image.data).hexdigest() if image else ""


def _on_page(block: Table | Chart, document: Document, *boxes: Box | None) -> tuple[Box, ...]:
    image, frame = document.image_of(block.id), block.location.box
    return tuple(image.on_page(box, frame) for box in boxes if box) if image and frame else ()
