"""Makes or resumes a run: predict, grade, judge. Whatever is finished is saved at once, and never done twice."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from tercet import progress, storage
from tercet.agents.answer.model import Answer, is_fatal
from tercet.agents.threads import as_finished
from tercet.bench.evaluation.datasets.load import load_dataset
from tercet.bench.evaluation.datasets.selection import Selection, select
from tercet.bench.evaluation.function_system import FunctionSystem, load_function
from tercet.bench.evaluation.metrics import grading
from tercet.bench.evaluation.metrics.judge import Case, Judge, Judgment, case_for, judge
from tercet.bench.evaluation.metrics.replies import shortened
from tercet.bench.evaluation.predictions import Prediction, load_predictions, of_answer
from tercet.bench.evaluation.rows import UNANSWERABLE, Dataset, Row, check_documents
from tercet.bench.evaluation.runs.folder import SCORES, Attempt, Graded, Run, RunFolder
from tercet.bench.evaluation.runs.manifest import manifest_for
from tercet.bench.evaluation.runs.tally import Tally, Watch
from tercet.bench.evaluation.scores.summary import Summary, summarize
from tercet.bench.evaluation.systems import System, system_for
from tercet.errors import ReadError, TercetError
from tercet.models.llm import LLMError, Settings, connect
from tercet.workers import Workers, aside, cores

MANY_ROWS = 1000

Reader = Callable[[Prediction, Row], Prediction]


@dataclass(frozen=True)
class Plan:
    dataset: str
    folder: Path
    selection: Selection = Selection()  # noqa: RUF009 (it is immutable)
    name: str = ""
    judge: Judge | None = None
    retry_failed: bool = False
    watch: Watch = lambda tally: None
    workers: Workers = field(default_factory=Workers)


def run_engine(plan: Plan, settings: Settings) -> Summary:
    dataset, folder = _dataset(plan), RunFolder(plan.folder)
    withheld_nothing = folder.exists and "min_confidence" not in folder.manifest().system
    if withheld_nothing and "min_confidence" not in settings.model_fields_set:
        # A run of 0.1.0 goes on as it began.
        settings = settings.with_min_confidence(0)
    rows, system = select(dataset.rows, plan.selection), system_for(settings, dataset.layout)
    check_documents(rows)
    predict = partial(_predict, rows=rows, system=system, plan=plan, read=_reader(dataset))
    return _run(plan, dataset, rows, system.describe(), system.prompts, predict)


def run_function(plan: Plan, name: str) -> Summary:
    """Runs and scores the Python function that `MODULE:FUNCTION` names."""
    dataset = _dataset(plan)
    rows = select(dataset.rows, plan.selection)
    check_documents(rows)
    system = load_function(name)
    call = partial(_call, rows=rows, system=system, plan=plan, read=_reader(dataset))
    return _run(plan, dataset, rows, system.describe(), {}, call)


def run_predictions(plan: Plan, path: Path, skip_unknown: bool = False) -> Summary:
    """Scores predictions made elsewhere. A row without one is wrong, and those for unselected rows are ignored."""
    dataset = _dataset(plan)
    made = _load(path, dataset, skip_unknown)
    rows, system = select(dataset.rows, plan.selection), {"engine": "predictions", "sha256": storage.file_sha256(path)}
    return _run(plan, dataset, rows, system, {}, lambda at: _import(at, rows, made))


def run_people(plan: Plan, sheets: Sequence[Path]) -> Summary:
    """Measures human performance as CT2C-QA does: of three people, the second is scored against the other two."""
    dataset = _dataset(plan)
    first, second, third = (_load(path, dataset) for path in sheets)
    asked = [row for row in dataset.rows if row.id in first or row.id in second or row.id in third]
    rows = [_with_references(row, first.get(row.id), third.get(row.id)) for row in select(asked, plan.selection)]
    system = {"engine": "human", "sheets": {str(n): storage.file_sha256(path) for n, path in enumerate(sheets, 1)}}
    return _run(plan, dataset, rows, system, {}, lambda at: _import(at, rows, second))


def score_again(path: Path) -> Summary:
    """Grades the saved predictions anew and keeps the saved judgments. It needs no dataset, and calls no model."""
    folder = RunFolder(path)
    folder.manifest()
    with folder.locked():
        rows = {row.id: row for row in folder.references.read()}
        made = [each for each in folder.predictions.read() if each.id in rows]
        folder.verdicts.replace([_graded(rows[each.id], each) for each in progress.track("Scoring", made)])
        return _finish(folder, folder.load())


def _dataset(plan: Plan) -> Dataset:
    """A run goes on at the revision that it started with, though the branch may have moved."""
    folder = RunFolder(plan.folder)
    folder.check_usable()
    origin = folder.manifest().dataset if folder.exists else None
    follows_branch = origin is not None and plan.dataset.removesuffix("@main") == f"hf:{origin.name}"
    return load_dataset(plan.dataset, origin.revision if origin and follows_branch else "")


def _reader(dataset: Dataset) -> Reader:
    """MStructQA's protocol scores a reply as it stands."""
    return (lambda prediction, row: prediction) if dataset.layout == "mstructbench" else shortened


def _load(path: Path, dataset: Dataset, skip_unknown: bool = False) -> dict[str, Prediction]:
    rows, read = {row.id: row for row in dataset.rows}, _reader(dataset)
    return {key: read(each, rows[key]) for key, each in load_predictions(path, rows, skip_unknown).items()}


def _run(
    plan: Plan,
    dataset: Dataset,
    rows: Sequence[Row],
    system: dict[str, Any],
    prompts: Mapping[str, str],
    fill: Callable[[RunFolder], None],
) -> Summary:
    manifest = manifest_for(plan.name, dataset, plan.selection, rows, system)
    if plan.judge:
        connect(plan.judge.model)
        manifest, prompts = (
            manifest.model_copy(update={"judge": plan.judge.describe()}),
            {**prompts, **plan.judge.prompts},
        )
    folder = RunFolder(plan.folder)
    with folder.locked():
        folder.begin(manifest, rows, prompts)
        try:
            fill(folder)
            if plan.judge:
                _judge(folder, plan.judge, plan)
        except LLMError as error:
            raise TercetError(f"{error}. The run is stopped and saved, and the same command resumes it") from error
        return _finish(folder, folder.load())


def _finish(folder: RunFolder, run: Run) -> Summary:
    summary = summarize(run)
    folder.save(SCORES, summary.to_dict())
    return summary


def _graded(row: Row, prediction: Prediction) -> Graded:
    return Graded(id=row.id, verdicts=grading.grade(row, prediction))


def _graded_pair(pair: tuple[Row, Prediction]) -> Graded:
    return _graded(*pair)


def _grader(folder: RunFolder, is_apart: bool) -> AbstractContextManager[Callable[[tuple[Row, Prediction]], None]]:
    """Grading in 24 languages would hold up the requests, so a large run leaves it to another process."""
    if is_apart:
        return aside(_graded_pair, folder.verdicts.append)
    return nullcontext(lambda pair: folder.verdicts.append(_graded_pair(pair)))


def _import(folder: RunFolder, rows: Sequence[Row], made: Mapping[str, Prediction]) -> None:
    answered = [row for row in rows if row.id in made]
    folder.predictions.replace(made[row.id] for row in answered)
    folder.verdicts.replace([_graded(row, made[row.id]) for row in progress.track("Scoring", answered)])


def _with_references(row: Row, *others: Prediction | None) -> Row:
    answers = [each.answer or UNANSWERABLE for each in others if each and each.status != "failed"]
    if not answers:
        raise ReadError(f"the first and third sheets both leave “{row.id}” blank; fill it in, or delete it from all")
    return row.model_copy(update={"answers": tuple(dict.fromkeys(answers)), "keywords": (), "scale": ""})


def _resume(folder: RunFolder, rows: Sequence[Row], plan: Plan) -> tuple[list[Row], Tally]:
    """Returns the rows that are still to be answered, and the count of those that are done."""
    by_id = {row.id: row for row in rows}
    done = {each.id: each for each in folder.predictions.read() if each.id in by_id}
    if plan.retry_failed:
        for failed in [each for each in done.values() if each.status == "failed"]:
            folder.attempts.append(Attempt(id=failed.id, of="system", reason=failed.reason, usage=failed.usage))
            del done[failed.id]
        folder.predictions.replace(done.values())
    # What was said of a prediction that is gone must not pass for a verdict on the next one.
    graded = {each.id: each for each in folder.verdicts.read()}
    folder.verdicts.replace([graded.get(row_id) or _graded(by_id[row_id], each) for row_id, each in done.items()])
    if folder.judgments.path.exists():
        folder.judgments.replace([each for each in folder.judgments.read() if each.id in done])
    tally = Tally("Answering", len(rows))
    for each in done.values():
        tally.add(each.status == "failed", each.usage, is_fresh=False)
    plan.watch(tally)
    return [row for row in rows if row.id not in done], tally


def _call(folder: RunFolder, rows: Sequence[Row], system: FunctionSystem, plan: Plan, read: Reader) -> None:
    pending, tally = _resume(folder, rows, plan)
    for row in pending:
        prediction = read(system.predict(row.id, row.task), row)
        folder.predictions.append(prediction)
        folder.verdicts.append(_graded(row, prediction))
        tally.add(prediction.status == "failed", prediction.usage)
        plan.watch(tally)


def _predict(folder: RunFolder, rows: Sequence[Row], system: System, plan: Plan, read: Reader) -> None:
    pending, tally = _resume(folder, rows, plan)
    by_id = {row.id: row for row in pending}

    def keep(index: int, answer: Answer, replies: Sequence[str]) -> Prediction:
        prediction = of_answer(pending[index].id, answer, replies)
        # The local engine quotes the document, whose "not available" is no abstention.
        prediction = prediction if answer.engine == "local" else read(prediction, pending[index])
        if is_fatal(answer):  # It says nothing of this row, and would befall every other.
            folder.attempts.append(Attempt(id=prediction.id, of="system", reason=answer.reason, usage=prediction.usage))
            raise LLMError(str(answer.reason))
        folder.predictions.append(prediction)
        return prediction

    is_large = len(pending) >= MANY_ROWS and system.settings.engine != "local" and (plan.workers.count or cores()) > 1
    with (
        _grader(folder, is_large) as grade,
        closing(system.answer([row.task for row in pending], plan.workers, keep)) as predictions,
    ):
        for prediction in predictions:
            grade((by_id[prediction.id], prediction))
            tally.add(prediction.status == "failed", prediction.usage)
            plan.watch(tally)


def _judge(folder: RunFolder, judging: Judge, plan: Plan) -> None:
    run = folder.load()
    done = {(each.id, each.metric): each for each in run.judgments}
    if plan.retry_failed:
        for failed in [each for each in done.values() if each.method == "no_reply"]:
            folder.attempts.append(Attempt(id=failed.id, of="judge", reason=failed.reason, usage=failed.usage))
            del done[failed.id, failed.metric]
        folder.judgments.replace(done.values())
    pending = [
        case
        for result in run.results
        for metric in judging.metrics
        if (result.row.id, metric) not in done
        and (case := case_for(metric, result.row, result.prediction, result.verdicts))
    ]

    def ask(case: Case) -> Judgment:
        judgment = judge(judging.model, case)
        folder.judgments.append(judgment)
        return judgment

    tally = Tally("Judging", len(done) + len(pending))
    for each in done.values():
        tally.add(each.method != "llm", each.usage, is_fresh=False)
    for judgment in as_finished(ask, pending, judging.model.concurrency):
        tally.add(judgment.method != "llm", judgment.usage)
        plan.watch(tally)
