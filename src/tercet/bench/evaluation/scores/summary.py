"""All the scores of one run. The denominator is every selected row, whatever became of it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tercet.bench.evaluation.metrics import mmlongbench
from tercet.bench.evaluation.rows import MODALITIES, Layout
from tercet.bench.evaluation.runs.folder import Result, Run
from tercet.bench.evaluation.scores.languages import Grid, grids_of
from tercet.bench.evaluation.scores.resampling import Estimate, Floats, Resampler
from tercet.errors import UsageError
from tercet.models.llm import Usage

FORMAT_VERSION = 1
LEADING: dict[Layout, tuple[str, ...]] = {
    "gold": ("locale", "judged", "locale_relaxed", "km", "f1"),
    "ct2c": ("km", "clkm", "clkm_judged", "locale"),
    "mstructbench": ("judged", "locale", "deterministic"),
    "chartqa": ("relaxed", "judged", "locale_relaxed"),
    "mmlongbench": ("mmlongbench", "locale", "judged"),
    "financebench": ("judged", "locale", "locale_relaxed"),
}
"""The metrics that each kind of dataset is known by. The first that a run has is its headline."""
OF_BUILT_SETS = "locale"
"""Their headline. KM would pass a rise for a fall, and millions for billions."""
COHORT_FIELDS = ("modality", "setting", "source", "kind", "visual_kind", "audit", "answer_category")
OWN_COHORTS: dict[Layout, tuple[str, ...]] = {"mmlongbench": ("evidence", "document_type")}
ROUTING = ("modality", "allocator", "page_recall", "page_recall_retrieved")
"""The metrics of where a system looked, and not of what it answered."""
THRESHOLDS = tuple(step / 20 for step in reversed(range(20)))

Groups = dict[tuple[str, str], NDArray[np.intp]]


@dataclass(frozen=True)
class Cohort:
    field: str
    value: str
    rows: int
    scores: dict[str, Estimate]


@dataclass(frozen=True)
class Outcomes:
    """What became of the rows, by the headline metric. The first five add up to all rows."""

    right: int
    wrong: int
    abstained: int
    """Though there was an answer. A proper abstention is right."""
    failed: int
    missing: int
    unanswerable: int
    """Rows without an answer."""
    rightly_abstained: int


@dataclass(frozen=True)
class Coverage:
    """The answers given with at least this confidence: their share of all rows, and their accuracy."""

    confidence: float
    rows: int
    coverage: float
    accuracy: float


@dataclass(frozen=True)
class Shown:
    """The answers that a user would have been shown, and those that were withheld as guesses."""

    answers: int
    right: int
    coverage: float
    """The shown answers' share of all rows."""
    guesses: int
    right_guesses: int


@dataclass(frozen=True)
class Summary:
    run: Run
    leading: tuple[str, ...]
    base_questions: int
    cohorts: tuple[Cohort, ...]
    """The first is all rows."""
    grids: dict[str, dict[str, Grid]]
    outcomes: Outcomes
    coverage: tuple[Coverage, ...]
    shown: Shown
    usage: dict[str, Usage]
    """Of the system and of the judge."""

    @property
    def name(self) -> str:
        return self.run.manifest.name

    @property
    def headline(self) -> str:
        return self.leading[0]

    @property
    def scores(self) -> dict[str, Estimate]:
        return self.cohorts[0].scores

    @property
    def published_f1(self) -> float | None:
        """Computes MMLongBench-Doc's F1, in percent. A failure counts as a wrong reply. Other datasets have none."""
        if "mmlongbench" not in self.scores:
            return None
        answerable = [each.verdicts["mmlongbench"].score for each in self.run.results if not each.row.may_abstain]
        replies = sum(each.status != "unanswerable" for each in self.run.results)
        return round(100 * mmlongbench.f1(sum(answerable), len(answerable), replies), 4)

    def cohort(self, field: str, value: str) -> Cohort | None:
        return next((each for each in self.cohorts if (each.field, each.value) == (field, value)), None)

    def to_dict(self) -> dict[str, Any]:
        cohorts: dict[str, dict[str, Any]] = defaultdict(dict)
        for each in self.cohorts[1:]:
            cohorts[each.field][each.value] = {"n": each.rows, "scores": _plain(each.scores)}
        made = [result.prediction for result in self.run.results if result.prediction]
        return {
            "format_version": FORMAT_VERSION,
            "run": self.run.manifest.to_dict(),
            "n": len(self.run.results),
            "base_questions": self.base_questions,
            "headline": self.headline,
            "scores": _plain(self.scores),
            **({} if self.published_f1 is None else {"mmlongbench_f1": self.published_f1}),
            "outcomes": asdict(self.outcomes) | {"unjudged": self.run.unjudged},
            "coverage": [asdict(point) for point in self.coverage],
            "shown": asdict(self.shown),
            "cohorts": cohorts,
            "languages": {
                metric: {cohort: grid.to_dict() for cohort, grid in own.items()} for metric, own in self.grids.items()
            },
            "usage": {role: usage.model_dump() for role, usage in self.usage.items()}
            | {"fallbacks": sum(len(each.replies) > 1 for each in made)},
        }


def summarize(run: Run, metric: str | None = None, by: Sequence[str] = ()) -> Summary:
    """Computes all scores of a run. `metric` replaces the headline, and `by` adds fields to group the rows by."""
    results, leading = run.results, leading_metrics([run], metric)
    groups = groups_of(results, run.manifest.dataset.layout, by)
    means = Resampler([result.row.base for result in results]).means(
        scores_of(results, run.metrics), list(groups.values())
    )
    cohorts = tuple(
        Cohort(field, value, len(members), means.estimates(at, run.metrics))
        for at, ((field, value), members) in enumerate(groups.items())
    )
    return Summary(
        run=run,
        leading=leading,
        base_questions=len({result.row.base for result in results}),
        cohorts=cohorts,
        grids=grids_of(results, leading),
        outcomes=_outcomes(results, leading[0]),
        coverage=_coverage(results, leading[0]),
        shown=_shown(results, leading[0]),
        usage=_usage(run),
    )


def leading_metrics(runs: Sequence[Run], wanted: str | None) -> tuple[str, ...]:
    """Returns the metrics to show first, of those that all the runs have. The first is the headline."""
    shared = [each for each in runs[0].metrics if each not in ROUTING and all(each in run.metrics for run in runs)]
    if wanted and wanted not in shared:
        raise UsageError(f"not every run has an answer metric “{wanted}”; choose from {', '.join(shared)}")
    dataset = runs[0].manifest.dataset
    leading = (wanted, OF_BUILT_SETS if dataset.is_built else None, *LEADING[dataset.layout])
    return tuple(each for each in dict.fromkeys(leading) if each in shared)


def scores_of(results: Sequence[Result], metrics: Sequence[str]) -> Floats:
    return np.array([[own.score if (own := r.verdicts.get(each)) else np.nan for each in metrics] for r in results])


def groups_of(results: Sequence[Result], layout: Layout, by: Sequence[str] = ()) -> Groups:
    """Returns the rows of each cohort. A row whose answer is in a table and in the text counts in both."""
    groups = {("all", "all"): np.arange(len(results))}
    for field in dict.fromkeys((*OWN_COHORTS.get(layout, ()), *COHORT_FIELDS, *by)):
        members: dict[str, list[int]] = defaultdict(list)
        for at, result in enumerate(results):
            for value in result.row.values_of(field):
                members[value].append(at)
        if not members and field in by:
            known = sorted({"language", "question_language"}.union(*(result.row.labels for result in results)))
            raise UsageError(f"the rows have no `{field}` to group by; they have {', '.join(known)}")
        order = sorted(
            members, key=lambda value: (MODALITIES.index(value) if value in MODALITIES else len(MODALITIES), value)
        )
        groups |= {(field, value): np.array(members[value]) for value in order}
    return groups


def _plain(scores: dict[str, Estimate]) -> dict[str, Any]:
    return {metric: each._asdict() for metric, each in scores.items()}


def outcome_of(result: Result, metric: str) -> str:
    if result.verdicts[metric].score == 1:
        return "right"
    return {"answered": "wrong", "unanswerable": "abstained"}.get(result.status, result.status)


def _outcomes(results: Sequence[Result], metric: str) -> Outcomes:
    counts = Counter(outcome_of(result, metric) for result in results)
    unanswerable = [result for result in results if result.row.may_abstain]
    return Outcomes(
        **{name: counts[name] for name in ("right", "wrong", "abstained", "failed", "missing")},
        unanswerable=len(unanswerable),
        rightly_abstained=sum(result.status == "unanswerable" for result in unanswerable),
    )


def _coverage(results: Sequence[Result], metric: str) -> tuple[Coverage, ...]:
    """A system that gives no confidence has one point: all of its answers."""
    answers = [
        (result.prediction.confidence or 0, result.verdicts[metric].score)
        for result in results
        if result.prediction and result.status == "answered"
    ]
    points = []
    for threshold in THRESHOLDS:
        if kept := [score for confidence, score in answers if confidence >= threshold]:
            shares = (round(100 * each, 4) for each in (len(kept) / len(results), sum(kept) / len(kept)))
            points.append(Coverage(threshold, len(kept), *shares))
    return tuple(points)


def _shown(results: Sequence[Result], metric: str) -> Shown:
    answers, guesses = list[bool](), list[bool]()
    for result in results:
        if result.prediction and result.status == "answered":
            (guesses if result.prediction.withheld else answers).append(outcome_of(result, metric) == "right")
    coverage = round(100 * len(answers) / len(results), 4)
    return Shown(len(answers), sum(answers), coverage, len(guesses), sum(guesses))


def _usage(run: Run) -> dict[str, Usage]:
    spent = {
        "system": [result.prediction.usage for result in run.results if result.prediction],
        "judge": [judgment.usage for judgment in run.judgments],
    }
    for attempt in run.attempts:
        spent.setdefault(attempt.of, []).append(attempt.usage)
    return {
        role: Usage(**{name: sum(getattr(each, name) for each in own) for name in Usage.model_fields})
        for role, own in spent.items()
    }
