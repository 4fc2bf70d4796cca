"""MStructQA's scores: the accuracy of each pair of image and question language, and their averages."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tercet.bench.evaluation.rows import LANGUAGES, Row
from tercet.bench.evaluation.runs.folder import Result
from tercet.bench.evaluation.scores.resampling import Estimate, Resampler, estimate

ASKING = ("zh", "en")
"""The languages in which every image is asked about, besides its own."""
LQA = tuple(f"{code}/{code}" for code in LANGUAGES)
XQA = {asked: tuple(f"{code}/{asked}" for code in LANGUAGES if code != asked) for asked in ASKING}
AVERAGES = {"XQA-ZH": XQA["zh"], "XQA-EN": XQA["en"], "AVG": (*LQA, *XQA["zh"], *XQA["en"])}
"""The configurations of each. AVG weighs all 70 alike, and so is not the mean of the 26 printed columns."""
MAX_GAPS = 0.05
"""The share of resamples that may lack a configuration."""
COHORTS: dict[str, Callable[[Row], bool]] = {
    "all": lambda row: True,
    "screened": lambda row: row.labels.get("audit") == "accepted",
    "chart": lambda row: "chart" in row.modality,
    "table": lambda row: "table" in row.modality,
}


@dataclass(frozen=True)
class Grid:
    """One metric on one cohort, by language."""

    rows: int
    completed: int
    accuracy: float
    configurations: dict[str, tuple[Estimate, int]]
    """By `image/query`, with the number of rows."""
    averages: dict[str, Estimate | None]
    """None where one of its configurations has no rows."""

    def of(self, configuration: str) -> Estimate | None:
        return self.configurations[configuration][0] if configuration in self.configurations else None

    def to_dict(self) -> dict[str, Any]:
        """Returns the fields of MStructQA's own scores.json, and `intervals`."""
        averages = {name: each and each.value for name, each in self.averages.items()}
        return {
            "n": self.rows,
            "successful_predictions": self.completed,
            "failed_or_missing": self.rows - self.completed,
            "prediction_coverage": self.completed / self.rows,
            "XQA": {asked.upper(): averages[f"XQA-{asked.upper()}"] for asked in ASKING},
            "LQA": {code.upper(): (own := self.of(f"{code}/{code}")) and own.value for code in LANGUAGES},
            "AVG": averages["AVG"],
            "micro_ACC": self.accuracy,
            "configurations": {key: {"ACC": own.value, "n": n} for key, (own, n) in self.configurations.items()},
            "covered_configurations": len(self.configurations),
            "intervals": {name: each and each[1:] for name, each in self.averages.items()},
        }


def grids_of(results: Sequence[Result], metrics: Sequence[str]) -> dict[str, dict[str, Grid]]:
    """Builds a grid of languages for each metric and cohort. There are none if no row says its languages."""
    grids: dict[str, dict[str, Grid]] = defaultdict(dict)
    for cohort, holds in COHORTS.items():
        if own := [result for result in results if result.row.setting and holds(result.row)]:
            for metric, grid in zip(metrics, _grids(own, metrics), strict=True):
                grids[metric][cohort] = grid
    return dict(grids)


def _grids(results: Sequence[Result], metrics: Sequence[str]) -> list[Grid]:
    members: dict[str, list[int]] = defaultdict(list)
    for at, result in enumerate(results):
        members[result.row.configuration].append(at)
    keys = sorted(members, key=lambda key: [_place(code) for code in key.split("/")])
    scores = np.array([[result.verdicts[metric].score for metric in metrics] for result in results])
    means = Resampler([result.row.base for result in results]).means(scores, [np.array(members[k]) for k in keys])

    def average(configurations: Sequence[str], column: int) -> Estimate | None:
        if not all(key in members for key in configurations):
            return None
        own = [keys.index(key) for key in configurations]
        resampled = means.resampled[:, own, column].mean(axis=1)
        # In a small sample most draws lack some configuration, and the few whole ones would mislead.
        whole = resampled if np.isnan(resampled).mean() < MAX_GAPS else resampled[:0]
        bases = {results[at].row.base for key in configurations for at in members[key]}
        return estimate(means.values[own, column].mean(), whole, len(bases))

    return [
        Grid(
            rows=len(results),
            completed=sum(result.status in ("answered", "unanswerable") for result in results),
            accuracy=round(100 * float(scores[:, column].mean()), 4),
            configurations={key: (means.estimate(at, column), len(members[key])) for at, key in enumerate(keys)},
            averages={name: average(configurations, column) for name, configurations in AVERAGES.items()},
        )
        for column in range(len(metrics))
    ]


def _place(code: str) -> tuple[int, str]:
    return LANGUAGES.index(code) if code in LANGUAGES else len(LANGUAGES), code
