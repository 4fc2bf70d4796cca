"""Tables for the terminal and as Markdown, and scores as CSV."""

import csv
import io
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len

from tercet.bench.evaluation.reports.tables import Table
from tercet.bench.evaluation.scores.resampling import Estimate
from tercet.bench.evaluation.scores.summary import Summary
from tercet.export.grids import inert
from tercet.export.markdown import inline

GAP = "  "
CSV_COLUMNS = ("run", "dataset", "field", "value", "rows", "metric", "score", "low", "high")


def to_terminal(tables: Iterable[Table], width: int) -> str:
    """Lays tables out as text. One that is wider than the terminal continues below, with its row names repeated."""
    blocks = []
    for table in tables:
        lines = [[_one_line(cell) for cell in row] for row in (table.header, *table.rows)]
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
        parts = [
            "\n".join(_laid_out(lines, widths, own, table.labels)) for own in _fitting(widths, table.labels, width)
        ]
        blocks.append("\n".join([_one_line(table.title), "\n\n".join(parts), *textwrap.wrap(table.note, width)]))
    return "\n\n".join(blocks) + "\n"


def to_markdown(tables: Iterable[Table], cautions: Iterable[str] = ()) -> str:
    blocks = [f"> {inline(caution)}" for caution in cautions]
    for table in tables:
        rule = ["---" if at < table.labels else "--:" for at in range(len(table.header))]
        lines = [map(inline, table.header), rule, *(map(inline, row) for row in table.rows)]
        blocks += [f"## {inline(table.title)}", "\n".join(f"| {' | '.join(line)} |" for line in lines)]
        blocks += [inline(table.note)] if table.note else []
    return "\n\n".join(blocks) + "\n"


def scores_csv(summaries: Iterable[Summary]) -> str:
    """Writes one figure a row, so that it goes straight into a pivot table or a data frame."""
    rows = (
        (summary.name, summary.run.manifest.dataset.name, field, value, count, metric, *score)
        for summary in summaries
        for field, value, count, metric, score in _figures(summary)
    )
    return to_csv([CSV_COLUMNS, *rows])


def to_csv(rows: Iterable[Sequence[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(
        [inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return buffer.getvalue()


def _figures(summary: Summary) -> Iterator[tuple[str, str, int | None, str, Estimate]]:
    for cohort in summary.cohorts:
        for metric, score in cohort.scores.items():
            yield cohort.field, cohort.value, cohort.rows, metric, score
    if summary.published_f1 is not None:
        yield "all", "all", summary.cohorts[0].rows, "mmlongbench_f1", Estimate(summary.published_f1)
    for metric, grids in summary.grids.items():
        for key, (score, count) in grids["all"].configurations.items():
            yield "configuration", key, count, metric, score
        for name, average in grids["all"].averages.items():
            if average:
                yield "average", name, None, metric, average


def _fitting(widths: Sequence[int], labels: int, width: int) -> list[list[int]]:
    parts = [list(range(labels))]
    for column in range(labels, len(widths)):
        if len(parts[-1]) > labels and sum(widths[at] + len(GAP) for at in parts[-1]) + widths[column] > width:
            parts.append(list(range(labels)))
        parts[-1].append(column)
    return parts


def _laid_out(lines: Sequence[Sequence[str]], widths: Sequence[int], columns: Sequence[int], labels: int) -> list[str]:
    def padded(cell: str, at: int) -> str:
        space = " " * (widths[at] - cell_len(cell))
        return cell + space if at < labels else space + cell

    header, *rows = (GAP.join(padded(line[at], at) for at in columns) for line in lines)
    return [header, "─" * cell_len(header), *rows]


def _one_line(text: str) -> str:
    return " ".join(text.split())
