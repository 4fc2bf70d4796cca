"""Tests whether one run is better than another, row by row on the same questions."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tercet.bench.evaluation.rows import Row
from tercet.bench.evaluation.runs.folder import Run
from tercet.bench.evaluation.scores.resampling import Estimate, Resampler
from tercet.bench.evaluation.scores.summary import groups_of, leading_metrics, scores_of
from tercet.errors import UsageError

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Gap:
    field: str
    value: str
    rows: int
    first: float
    second: float
    difference: Estimate
    """The second less the first."""
    p_value: float
    gained: int
    lost: int


@dataclass(frozen=True)
class Comparison:
    runs: tuple[Run, Run]
    metric: str
    gaps: tuple[Gap, ...]
    """The first is of all shared rows."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "runs": [run.manifest.to_dict() for run in self.runs],
            "metric": self.metric,
            "cohorts": [vars(gap) | {"difference": gap.difference._asdict()} for gap in self.gaps],
        }


def compare(first: Run, second: Run, metric: str | None = None) -> Comparison:
    """Compares two runs on the rows that both have, with the same question and answers."""
    metric = leading_metrics([first, second], metric)[0]
    others = {_identity(result.row): result for result in second.results}
    ours = [result for result in first.results if _identity(result.row) in others]
    if not ours:
        raise UsageError(f"{first.path} and {second.path} share no row; run both on the same dataset and sample")
    before, after = scores_of(ours, [metric]), scores_of([others[_identity(each.row)] for each in ours], [metric])
    groups = groups_of(ours, first.manifest.dataset.layout)
    resampler, change = Resampler([each.row.base for each in ours]), (after - before)[:, 0]
    means = resampler.means(np.hstack([before, after, after - before]), list(groups.values()))
    gaps = (
        Gap(
            field=field,
            value=value,
            rows=len(rows),
            first=round(float(means.values[at, 0]), 4),
            second=round(float(means.values[at, 1]), 4),
            difference=means.estimate(at, 2),
            p_value=round(resampler.p_value(change, rows), 4),
            gained=int((change[rows] > 0).sum()),
            lost=int((change[rows] < 0).sum()),
        )
        for at, ((field, value), rows) in enumerate(groups.items())
    )
    return Comparison((first, second), metric, tuple(gaps))


def _identity(row: Row) -> tuple[str, str, tuple[str, ...]]:
    return row.id, row.question, row.answers
