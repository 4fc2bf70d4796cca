"""Says in words which values of a table or chart are measured, doubtful or corrected."""

from collections.abc import Callable, Iterator

from tercet.document import Cell, Chart, Mark, Table

DOUBTFUL = 0.7


def caveats_of(block: Table | Chart) -> list[str]:
    """Returns a line for each value that is measured, doubtful or corrected, and for each corrected label."""
    return [*_lines(block, lambda value: _correction(value) or _doubt(value)), *_corrected_labels(block)]


def corrections_of(block: Table | Chart) -> list[str]:
    """Returns a line for each value and label that the user has corrected or added."""
    return [*_lines(block, _correction), *_corrected_labels(block)]


def _lines(block: Table | Chart, describe: Callable[[Cell | Mark], str]) -> Iterator[str]:
    values: list[tuple[tuple[str, ...], Cell | Mark]]
    if isinstance(block, Table):
        values = [((*block.row_path(cell.row), *block.column_path(cell.column)), cell) for cell in block.cells]
    else:
        values = [((each.name, block.categories[mark.category]), mark) for each in block.series for mark in each.marks]
    return (f"{' / '.join(filter(None, labels))}: {said}" for labels, value in values if (said := describe(value)))


def _corrected_labels(block: Table | Chart) -> Iterator[str]:
    texts = block.labels
    return (f"{texts.get(name, name)}: {_by_the_user(was)}" for name, was in block.corrected_labels)


def _correction(value: Cell | Mark) -> str:
    if value.corrected_from is None:
        return ""
    return f"{_by_the_user(value.corrected_from)}; now {value.text if isinstance(value, Cell) else value.quantity.text}"


def _by_the_user(was: str) -> str:
    return f"corrected by the user; read as {was}" if was else "added by the user"


def _doubt(value: Cell | Mark) -> str:
    if value.confidence < DOUBTFUL:
        return "the reading is doubtful"
    is_measured = isinstance(value, Mark) and value.reading == "measured"
    return "measured against the axis, so approximate" if is_measured else ""
