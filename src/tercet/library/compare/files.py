"""A comparison as Markdown, CSV and XLSX. Each keeps every figure's source and flags."""

from collections.abc import Iterator
from itertools import count

from tercet.document import Quantity
from tercet.export.grids import Grid, csv_of, xlsx_of
from tercet.export.markdown import inline
from tercet.facts.header_roles import spaced_unit
from tercet.library.records import Candidate, Column, Comparison, Figure

FLAG = "⚠"


def to_markdown(comparison: Comparison) -> str:
    numbers, sources = count(1), []
    rows = [["Period", *(inline(column.heading) for column in comparison.columns)]]
    rows += [["---", *["--:"] * len(comparison.columns)]]
    for period, cells in _rows(comparison):
        rows.append([period])
        for column, figure in cells:
            if figure is None:
                rows[-1].append("")
                continue
            number, flags = next(numbers), "".join(f" {FLAG} {inline(flag.rstrip('.'))}." for flag in figure.flags)
            rows[-1].append(f"{inline(_said(column, figure))}{f' {FLAG}' * bool(flags)} [{number}]")
            sources.append(f"{number}. {inline(_source(figure))}{flags and '.'}{flags}")
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    parts = (table, "\n".join(sources)) if comparison.columns else ()
    return "\n\n".join((*parts, *map(inline, notes_of(comparison)))) + "\n"


def to_csv(comparison: Comparison) -> bytes:
    """Beside each column of figures stand their sources and their flags. Below the table stand the candidates."""
    header = [f"{column.heading}{part}" for column in comparison.columns for part in ("", " source", " flags")]
    grid: Grid = [["period", *header]]
    for period, cells in _rows(comparison):
        grid.append([period])
        for column, figure in cells:
            grid[-1] += [_cell(column, figure), _source(figure), "; ".join(figure.flags)] if figure else [""] * 3
    return csv_of(grid + [[note] for note in _candidates(comparison)])


def to_xlsx(comparison: Comparison) -> bytes:
    figures: Grid = [["period", *(column.heading for column in comparison.columns)]]
    sources: Grid = [["period", "column", "figure", "flags", "source"]]
    flagged = []
    for period, cells in _rows(comparison):
        figures.append([period, *(_cell(column, figure) if figure else "" for column, figure in cells)])
        for column, figure in cells:
            if figure:
                sources.append(
                    [period, column.heading, _cell(column, figure), "; ".join(figure.flags), _source(figure)]
                )
                flagged += [f"{FLAG} {column.heading}, {period}: {flag}" for flag in figure.flags]
    notes: Grid = [[note] for note in (*flagged, *notes_of(comparison))]
    return xlsx_of({"comparison": figures + [[]] * bool(notes) + notes, "sources": sources})


def notes_of(comparison: Comparison) -> list[str]:
    """Returns a sentence for each candidate, and then the other notes."""
    return [*_candidates(comparison), *comparison.notes]


def _candidates(comparison: Comparison) -> Iterator[str]:
    return (f"{each.indicator}, {each.place}, {each.period}: {_not_sure(each)}" for each in comparison.candidates)


def _not_sure(candidate: Candidate) -> str:
    figure = candidate.figure
    why = next((flag for flag in figure.flags if flag.startswith("may be")), f"confidence {figure.confidence:.0%}")
    return f"left empty, as {figure.text}{spaced_unit(figure.unit)} is not sure ({why}); {_source(figure)}"


def _rows(comparison: Comparison) -> Iterator[tuple[str, list[tuple[Column, Figure | None]]]]:
    for at, period in enumerate(comparison.labels):
        yield period, [(column, column.figures[at]) for column in comparison.columns]


def _said(column: Column, figure: Figure) -> str:
    return figure.text if figure.unit == column.unit else f"{figure.text} {figure.unit or '(no unit)'}"


def _cell(column: Column, figure: Figure) -> str | Quantity:
    """A figure in another unit than its column's is text, so that no sum takes it in."""
    return Quantity(value=figure.value, text=figure.text) if figure.unit == column.unit else _said(column, figure)


def _source(figure: Figure) -> str:
    cited = figure.evidence
    said = cited.context if cited.modality == "text" and cited.context else cited.text
    return " · ".join(
        filter(None, (cited.document, f"page {cited.page}" if cited.page else cited.anchor, cited.id, said))
    )
