"""`tercet eval` runs, scores and compares systems on benchmarks."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tercet import storage
from tercet.cli.options import evaluation as options
from tercet.cli.options.model import engine_options
from tercet.cli.options.workers import SchedulerOption, WorkersOption
from tercet.cli.output import console
from tercet.cli.output.run_progress import watching
from tercet.errors import UsageError

if TYPE_CHECKING:
    from collections.abc import Sequence

    from tercet.bench.evaluation.runs.folder import Run
    from tercet.bench.evaluation.scores.summary import Summary
    from tercet.models.llm import Settings

FILE_WIDTH = 120
PICTURES = 300

app = typer.Typer(help="Score a system on a benchmark.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
@engine_options
def run(
    dataset: options.DatasetArgument,
    folder: options.RunOption,
    predictions: Annotated[
        Path | None, typer.Option("--predictions", metavar="FILE", help="Score these answers, made elsewhere.")
    ] = None,
    system: Annotated[
        str | None, typer.Option("--system", metavar="MODULE:FUNCTION", help="Run this Python function instead.")
    ] = None,
    skip_unknown: Annotated[
        bool, typer.Option("--skip-unknown", help="Pass over predictions whose id the dataset lacks.")
    ] = False,
    name: options.Name = "",
    language: options.Language = None,
    setting: options.Setting = None,
    source: options.Source = None,
    kind: options.Kind = None,
    where: options.Where = None,
    sample: options.Sample = None,
    seed: options.Seed = 0,
    single_chart: options.SingleChart = False,
    retry_failed: Annotated[bool, typer.Option("--retry-failed", help="Ask again where a row failed.")] = False,
    judge_model: options.JudgeModel = None,
    judge_base_url: options.JudgeUrl = None,
    judge_keywords: options.JudgeKeywords = False,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    *,
    settings: "Settings",
) -> None:
    """Run a system on a dataset and score it. The same command resumes."""
    from tercet.bench.evaluation.runner import Plan, run_engine, run_function, run_predictions
    from tercet.workers import Workers

    if predictions and system is not None:
        raise UsageError("--predictions and --system each name what is scored; give only one")
    selection = options.selection_of(
        where, sample, seed, single_chart, language=language, setting=setting, source=source, kind=kind
    )
    judge = options.judge_of(settings, judge_model, judge_base_url, judge_keywords)
    with watching() as watch:
        plan = Plan(dataset, folder, selection, name, judge, retry_failed, watch, Workers(workers, scheduler))
        if predictions:
            summary = run_predictions(plan, predictions, skip_unknown)
        else:
            summary = run_engine(plan, settings) if system is None else run_function(plan, system)
    _show(summary)
    failures = [] if predictions else [each.prediction for each in summary.run.results if each.status == "failed"]
    reasons = [each.reason for each in failures if each]
    reasons += [each.reason for each in summary.run.judgments if judge and each.method == "no_reply"]
    if reasons:
        console.error(f"{len(reasons):,} failed and count as wrong; --retry-failed asks again. The first: {reasons[0]}")
        raise typer.Exit(console.FAILURE)


@app.command()
def score(folder: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")]) -> None:
    """Score a run's saved predictions again. No model is called."""
    from tercet.bench.evaluation.runner import score_again

    with console.showing_progress():
        summary = score_again(folder)
    _show(summary)


@app.command()
def report(
    folders: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Several make a leaderboard.")],
    output: options.FileOption = None,
    kind: Annotated[options.ReportFormat | None, typer.Option("--format", help="By default, text.")] = None,
    metric: options.Metric = None,
    by: Annotated[list[str] | None, typer.Option("--by", metavar="FIELD", help="Also group rows by this.")] = None,
    pictures: Annotated[
        int, typer.Option("--pictures", metavar="N", min=0, help="The most that an HTML report holds.")
    ] = PICTURES,
) -> None:
    """Show the scores of one or more runs, or write them as Markdown, CSV, JSON or one HTML page."""
    from tercet.bench.evaluation.reports import formats

    chosen = options.format_of(kind, output, options.ReportFormat)
    with console.showing_progress():
        runs = formats.load_runs(folders)
        text = formats.report(formats.summaries_of(runs, metric, by or ()), chosen, _width(output), pictures)
    _deliver(text, chosen, output, runs)


@app.command()
def compare(
    first: Annotated[Path, typer.Argument(metavar="RUN", help="The baseline.")],
    second: Annotated[Path, typer.Argument(metavar="OTHER", help="The run to set against it.")],
    output: options.FileOption = None,
    kind: Annotated[options.TableFormat | None, typer.Option("--format", help="By default, text.")] = None,
    metric: options.Metric = None,
) -> None:
    """Test whether one run beats another, on the rows that they share."""
    from tercet.bench.evaluation.reports import formats
    from tercet.bench.evaluation.scores.comparison import compare as compare_runs

    chosen, runs = options.format_of(kind, output, options.TableFormat), formats.load_runs([first, second])
    text = formats.comparison_report(compare_runs(runs[0], runs[1], metric), chosen, _width(output))
    _deliver(text, chosen, output, runs)


@app.command()
def export(
    dataset: options.DatasetArgument,
    folder: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder.")],
    language: options.Language = None,
    setting: options.Setting = None,
    source: options.Source = None,
    kind: options.Kind = None,
    where: options.Where = None,
    sample: options.Sample = None,
    seed: options.Seed = 0,
    single_chart: options.SingleChart = False,
) -> None:
    """Write the inputs without their answers, for another system or for people."""
    from tercet.bench.evaluation.datasets.load import load_dataset
    from tercet.bench.evaluation.datasets.selection import select
    from tercet.bench.evaluation.export_inputs import INPUTS, SHEET, export_inputs

    selection = options.selection_of(
        where, sample, seed, single_chart, language=language, setting=setting, source=source, kind=kind
    )
    with console.showing_progress():
        loaded = load_dataset(dataset)
        export_inputs(loaded, select(loaded.rows, selection), folder)
    print(folder / INPUTS, folder / SHEET, sep="\n")


@app.command()
def human(
    dataset: options.DatasetArgument,
    sheets: Annotated[
        tuple[Path, Path, Path], typer.Argument(metavar="SHEET SHEET SHEET", help="Three people's answer sheets.")
    ],
    folder: options.RunOption,
    name: options.Name = "",
) -> None:
    """Measure human performance: the second person is scored against the other two."""
    from tercet.bench.evaluation.runner import Plan, run_people

    with console.showing_progress():
        summary = run_people(Plan(dataset, folder, name=name), sheets)
    _show(summary)


@app.command()
def extraction(
    dataset: Annotated[Path, typer.Argument(metavar="DATASET", help="A folder with true tables.")],
    predictions: Annotated[
        Path | None, typer.Option("--predictions", metavar="DIR", help="Score these tables, read elsewhere.")
    ] = None,
    match: Annotated[str, typer.Option("--match", metavar="PATTERN", help="Only names like this.")] = "*",
    output: options.FileOption = None,
    kind: Annotated[options.TableFormat | None, typer.Option("--format", help="By default, text.")] = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Score the reading of charts (RMS-F1) and of tables (TEDS)."""
    from tercet.bench.evaluation.extraction import score_extraction
    from tercet.bench.evaluation.reports.extraction import extraction_report
    from tercet.workers import Workers

    chosen = options.format_of(kind, output, options.TableFormat)
    with console.showing_progress():
        scored = score_extraction(dataset, predictions, match or "*", Workers(workers, scheduler))
    _deliver(extraction_report(dataset.resolve().name, scored, chosen, _width(output)), chosen, output, [])


def _width(output: Path | None) -> int:
    return FILE_WIDTH if output else shutil.get_terminal_size((FILE_WIDTH, 0)).columns


def _show(summary: "Summary") -> None:
    from tercet.bench.evaluation.reports import formats

    _deliver(formats.report([summary], "text", _width(None)), "text", None, [summary.run])


def _deliver(text: str, kind: str, output: Path | None, runs: "Sequence[Run]") -> None:
    from tercet.bench.evaluation.reports.tables import cautions
    from tercet.bench.evaluation.runs.folder import RunFolder

    if output is None:
        print(console.without_control_codes(text), end="", flush=True)
    elif any(RunFolder(each.path).owns(output) for each in runs):
        raise UsageError(f"{output} is one of the run's own files; give -o another name")
    else:
        # The byte order mark is what makes Excel read a CSV as UTF-8.
        storage.write_atomically(output, text.encode("utf-8-sig" if kind == "csv" else "utf-8", "backslashreplace"))
        print(output)
    for caution in cautions(runs):
        console.warn(caution)
