"""The tables of a report, as text that any format can lay out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tercet.bench.evaluation.datasets.financebench import ONE_NUMBER
from tercet.bench.evaluation.metrics.grading import TITLES
from tercet.bench.evaluation.rows import LANGUAGES, MODALITIES
from tercet.bench.evaluation.runs.folder import Run
from tercet.bench.evaluation.scores.comparison import Comparison
from tercet.bench.evaluation.scores.languages import Grid
from tercet.bench.evaluation.scores.resampling import CONFIDENCE, MIN_BASES, Estimate
from tercet.bench.evaluation.scores.summary import LEADING, Summary
from tercet.models.llm import Usage

ABSENT = "–"
INTERVAL = f"{CONFIDENCE}% interval"
MIN_LANGUAGES = 5
"""Of the documents, for MStructQA's table to be worth its 27 columns."""
CONFIDENCES_SHOWN = (0.9, 0.7, 0.5, 0.0)
SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    labels: int = 1
    """How many columns, from the left, name a row. The others hold figures."""


def percent(score: Estimate | None) -> str:
    return ABSENT if score is None else f"{score.value:.1f}"


def interval(score: Estimate | None) -> str:
    return ABSENT if score is None or score.low is None else f"{score.low:.1f} to {score.high:.1f}"


def ranked(summaries: Sequence[Summary]) -> list[Summary]:
    return sorted(summaries, key=lambda each: -each.scores[each.headline].value)


def tables_of(summaries: Sequence[Summary]) -> list[Table]:
    """Builds the tables for one run in full, or for several side by side."""
    summaries = ranked(summaries)
    papers = [table for table in (ct2c_table(summaries), mstructqa_table(summaries)) if table]
    if len(summaries) > 1:
        return [leaderboard(summaries), *papers, *filter(None, [cohorts_across(summaries)])]
    (only,) = summaries
    return [metrics_table(only), *papers, *filter(None, [cohorts_table(only), coverage_table(only)])]


def heading(summary: Summary) -> str:
    dataset, rows = summary.run.manifest.dataset, len(summary.run.results)
    revision = f" at {dataset.revision[:10]}" if dataset.revision else ""
    bases = f" from {summary.base_questions:,} base questions" if summary.base_questions != rows else ""
    return f"{summary.name} on {dataset.name}{revision}: {rows:,} {'row' if rows == 1 else 'rows'}{bases}"


def metrics_table(summary: Summary) -> Table:
    order = dict.fromkeys((*summary.leading, *summary.scores))
    rows = [(TITLES[metric], percent(summary.scores[metric]), interval(summary.scores[metric])) for metric in order]
    return Table(heading(summary), ("Metric", "Score", INTERVAL), rows, " ".join(summary_sentences(summary)))


def summary_sentences(summary: Summary) -> Iterator[str]:
    """Yields sentences on how many rows were right, wrong, abstained or failed, and on the cost."""
    own = summary.outcomes
    counts = f"{own.right:,} right, {own.wrong:,} wrong, {own.abstained:,} abstained, {own.failed:,} failed"
    yield f"{TITLES[summary.headline]}: {counts}{f', {own.missing:,} missing' if own.missing else ''}."
    if summary.published_f1 is not None:
        yield f"MMLongBench-Doc's F1 is {summary.published_f1:.1f}."
    if any(cohort.scores[summary.headline].low is None for cohort in summary.cohorts):
        yield f"Fewer than {MIN_BASES} base questions give no interval."
    if own.unanswerable:
        yield f"It abstained on {own.rightly_abstained:,} of the {own.unanswerable:,} rows without an answer."
    shown = summary.shown
    yield f"Coverage is {shown.coverage:.1f}%: answers shown {shown.answers:,}, right {shown.right:,}."
    if shown.guesses:
        yield f"Withheld guesses are scored as answers: {shown.guesses:,}, right {shown.right_guesses:,}."
    for role, usage in summary.usage.items():
        if usage.requests or usage.cached:
            yield f"The {role} took {cost(usage)}."


def cost(usage: Usage) -> str:
    parts = [f"{usage.requests:,} requests", f"{usage.input_tokens:,} tokens in and {usage.output_tokens:,} out"]
    parts += [f"{usage.unreported:,} replies whose tokens are unknown"] if usage.unreported else []
    return ", ".join(parts + ([f"{usage.cached:,} replies from the cache"] if usage.cached else []))


def cautions(runs: Sequence[Run]) -> Iterator[str]:
    """Yields what a reader must know before quoting these scores."""
    for run in runs:
        name = run.manifest.name
        if missing := sum(result.prediction is None for result in run.results):
            yield f"{name} has no prediction for {missing:,} of {len(run.results):,} rows, which count as wrong."
        if run.unjudged:
            yield f"{name} has {run.unjudged:,} answers that await the judge, and count as wrong until then."
        if errors := sum(each.method == "judge_error" for each in run.judgments):
            yield f"{name} has {errors:,} unusable replies of the judge, which count as different."
        if run.manifest.same_model_judge:
            yield f"{name} was judged by its own model."
        needs_judge = run.manifest.dataset.layout == "financebench" and "judged" not in run.metrics
        if needs_judge and (sentences := sum(result.row.labels.get("kind") != ONE_NUMBER for result in run.results)):
            yield f"{name} has {sentences:,} rows whose reference is a sentence; they need --judge-model."
    if any(run.manifest.dataset.layout == "mmlongbench" for run in runs):
        yield "MMLongBench-Doc's authors first have a model cut each reply to a short answer. These scores skip that."
    if len({run.manifest.rows_sha256 for run in runs}) > 1:
        yield "The runs differ in their rows, documents or references, so their scores do not compare directly."
    if len({run.manifest.judge["model"]["model"] for run in runs if run.manifest.judge}) > 1:
        yield "The runs have different judges."


def leaderboard(summaries: Sequence[Summary]) -> Table:
    metrics = [each for each in summaries[0].leading if all(each in other.scores for other in summaries)]
    has_f1 = all(each.published_f1 is not None for each in summaries)
    rows = [
        (
            each.name,
            f"{len(each.run.results):,}",
            percent(each.scores[metrics[0]]),
            interval(each.scores[metrics[0]]),
            *(percent(each.scores[metric]) for metric in metrics[1:]),
            *([f"{each.published_f1:.1f}"] if has_f1 else []),
            f"{each.outcomes.abstained:,}",
            f"{each.outcomes.failed + each.outcomes.missing:,}",
            f"{each.usage['system'].input_tokens + each.usage['system'].output_tokens:,}",
        )
        for each in summaries
    ]
    titles = [TITLES[metric] for metric in metrics] + (["F1"] if has_f1 else [])
    header = ("Run", "Rows", titles[0], INTERVAL, *titles[1:], "Abstained", "Failed", "Tokens")
    return Table("Leaderboard", header, rows)


def ct2c_table(summaries: Sequence[Summary]) -> Table | None:
    """Builds CT2C-QA's table of KM and CLKM by modality."""
    wanted = [each for each in summaries if each.run.manifest.dataset.layout in ("gold", "ct2c")]
    if not any(each.cohort("modality", modality) for each in wanted for modality in MODALITIES):
        return None
    clkm = "clkm_judged" if all("clkm_judged" in each.scores for each in wanted) else "clkm"
    rows = [
        (
            each.name,
            *(
                f"{percent(cohort.scores['km'])} / {percent(cohort.scores[clkm])}" if cohort else ABSENT
                for cohort in (*(each.cohort("modality", modality) for modality in MODALITIES), each.cohorts[0])
            ),
        )
        for each in wanted
    ]
    return Table(f"KM / {TITLES[clkm]}", ("Method", "Text", "Table", "Chart", "All"), rows)


def mstructqa_table(summaries: Sequence[Summary]) -> Table | None:
    """Builds MStructQA's table: the two cross-lingual averages, each language's own score, and AVG."""
    wanted = [each for each in summaries if is_multilingual(each)]
    if len(wanted) == len(summaries) == 1:
        lines = _grids_of_one(wanted[0])
    elif not (lines := [(each.name, each.grids[each.headline]["all"]) for each in wanted]):
        return None
    codes = [code for code in LANGUAGES if any(grid.of(f"{code}/{code}") for _, grid in lines)]
    rows = [
        (
            name,
            percent(grid.averages["XQA-ZH"]),
            percent(grid.averages["XQA-EN"]),
            *(percent(grid.of(f"{code}/{code}")) for code in codes),
            percent(grid.averages["AVG"]),
        )
        for name, grid in lines
    ]
    average = lines[0][1].averages["AVG"]
    note = "AVG is the mean of all 70 configurations. An average is left out where one of its own has no rows."
    note += f" The {INTERVAL} of the first AVG is {interval(average)}." if average and average.low is not None else ""
    title = f"XQA and LQA{f': {TITLES[wanted[0].headline]}' if len(summaries) > 1 else ''}"
    return Table(title, ("", "XQA-ZH", "XQA-EN", *(code.upper() for code in codes), "AVG"), rows, note)


def _grids_of_one(summary: Summary) -> list[tuple[str, Grid]]:
    """The headline with its cohorts, then MStructQA's own metrics."""
    own = summary.grids[summary.headline]
    return [
        (TITLES[summary.headline], own["all"]),
        *((f"· {cohort}", grid) for cohort, grid in own.items() if grid.rows != own["all"].rows),
        *(
            (TITLES[each], summary.grids[each]["all"])
            for each in summary.leading[1:]
            if each in LEADING["mstructbench"]
        ),
    ]


def is_multilingual(summary: Summary) -> bool:
    languages = {result.row.document_language for result in summary.run.results if result.row.setting}
    return len(languages) >= (1 if summary.run.manifest.dataset.layout == "mstructbench" else MIN_LANGUAGES)


def cohorts_table(summary: Summary) -> Table | None:
    first, *others = summary.leading
    rows = [
        (
            _field(cohort.field),
            cohort.value,
            f"{cohort.rows:,}",
            percent(cohort.scores[first]),
            interval(cohort.scores[first]),
            *(percent(cohort.scores[metric]) for metric in others),
        )
        for cohort in summary.cohorts
        if cohort.rows != summary.cohorts[0].rows
    ]
    header = ("By", "", "Rows", TITLES[first], INTERVAL, *(TITLES[metric] for metric in others))
    return Table("Cohorts", header, _grouped(rows), labels=2) if rows else None


def cohorts_across(summaries: Sequence[Summary]) -> Table | None:
    """Builds a table of the headline score with a row for each cohort and a column for each run."""
    keys = [(own.field, own.value) for each in summaries for own in each.cohorts if own.rows != each.cohorts[0].rows]
    fields = list(dict.fromkeys(field for field, _ in keys))
    rows = [
        (
            _field(field),
            value,
            *(percent(own.scores[each.headline] if (own := each.cohort(field, value)) else None) for each in summaries),
        )
        for field, value in sorted(dict.fromkeys(keys), key=lambda key: fields.index(key[0]))
    ]
    header = ("By", "", *(each.name for each in summaries))
    return Table(f"Cohorts: {TITLES[summaries[0].headline]}", header, _grouped(rows), labels=2) if rows else None


def coverage_table(summary: Summary) -> Table | None:
    rows = [
        (
            f"{each.confidence} or more" if each.confidence else "any",
            f"{each.rows:,}",
            f"{each.coverage:.1f}",
            f"{each.accuracy:.1f}",
        )
        for each in summary.coverage
        if each.confidence in CONFIDENCES_SHOWN
    ]
    header = ("Confidence", "Answers", "Coverage", TITLES[summary.headline])
    return Table("Accuracy against coverage", header, rows) if rows else None


def comparison_table(comparison: Comparison) -> Table:
    first, second = (run.manifest.name for run in comparison.runs)
    whole = comparison.gaps[0]
    rows = [
        (
            _field(gap.field),
            "" if gap is whole else gap.value,
            f"{gap.rows:,}",
            f"{gap.first:.1f}",
            f"{gap.second:.1f}",
            f"{gap.difference.value:+.1f}",
            interval(gap.difference),
            f"{gap.p_value:.3f}" if gap.p_value >= 0.001 else "<0.001",
            f"{gap.gained:,}",
            f"{gap.lost:,}",
        )
        for gap in comparison.gaps
        if gap is whole or gap.rows != whole.rows
    ]
    ahead = second if whole.difference.value > 0 else first
    finding = (
        f"{ahead} is ahead by more than chance explains."
        if whole.p_value < SIGNIFICANT
        else "Chance could explain the gap."
    )
    note = (
        f"{finding} Rows are paired, and resampled by base question. The cohorts' p is not corrected for their number."
    )
    header = ("By", "", "Rows", first, second, "Gap", INTERVAL, "p", "Gained", "Lost")
    return Table(f"{second} against {first}: {TITLES[comparison.metric]}", header, _grouped(rows), note, labels=2)


def _field(name: str) -> str:
    return name.replace("_", " ")


def _grouped(rows: Sequence[Sequence[str]]) -> list[Sequence[str]]:
    """A field is named on its first row only."""
    return [("" if at and row[0] == rows[at - 1][0] else row[0], *row[1:]) for at, row in enumerate(rows)]
