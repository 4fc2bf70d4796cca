"""The files of a run."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from tercet import storage
from tercet.bench.evaluation import files
from tercet.bench.evaluation.metrics import grading, judge
from tercet.bench.evaluation.metrics.grading import Verdicts
from tercet.bench.evaluation.metrics.judge import Judged, Judgment
from tercet.bench.evaluation.predictions import Prediction
from tercet.bench.evaluation.rows import Row
from tercet.bench.evaluation.runs.journal import Journal
from tercet.bench.evaluation.runs.manifest import FORMAT_VERSION, Manifest, resumed
from tercet.document import Value
from tercet.errors import ReadError, UsageError
from tercet.models.llm import Usage

MANIFEST, SCORES, LOCK = "manifest.json", "scores.json", ".lock"


class Graded(Value):
    id: str
    verdicts: Verdicts


class Attempt(Value):
    """A failed prediction or judgment that was tried again. Its cost stays in the run's."""

    id: str
    of: str
    reason: str | None
    usage: Usage


@dataclass(frozen=True)
class Result:
    row: Row
    prediction: Prediction | None
    verdicts: Verdicts

    @property
    def status(self) -> str:
        return self.prediction.status if self.prediction else "missing"


@dataclass(frozen=True)
class Run:
    """A run as it stands, finished or not."""

    path: Path
    manifest: Manifest
    results: tuple[Result, ...]
    judgments: tuple[Judgment, ...]
    attempts: tuple[Attempt, ...]
    unjudged: int
    """Cases that the run's judge has not been asked about, or gave no reply to."""

    @cached_property
    def metrics(self) -> tuple[str, ...]:
        """Returns the metrics that apply. A system that never names a modality has no modality accuracy."""
        made = [result.prediction for result in self.results if result.prediction]
        silent = {
            "modality": not any(each.modality for each in made),
            "allocator": all(each.woken is None for each in made),
            "page_recall": not any(each.pages for each in made),
            "page_recall_retrieved": not any(each.retrieved_pages for each in made),
        }
        graded = {metric for result in self.results for metric in result.verdicts}
        return tuple(metric for metric in grading.TITLES if metric in graded and not silent.get(metric))


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.references = Journal(path / "references.jsonl", Row)
        self.predictions = Journal(path / "predictions.jsonl", Prediction)
        self.verdicts = Journal(path / "verdicts.jsonl", Graded)
        self.judgments = Journal(path / "judgments.jsonl", Judgment)
        self.attempts = Journal(path / "attempts.jsonl", Attempt)

    @property
    def exists(self) -> bool:
        return (self.path / MANIFEST).is_file()

    def owns(self, path: Path) -> bool:
        is_record = path.name in (MANIFEST, SCORES) or path.suffix == ".jsonl"
        return is_record and path.resolve().parent == self.path.resolve()

    def manifest(self) -> Manifest:
        path = self.path / MANIFEST
        fields = files.read_json(path) if self.exists else None
        if not (isinstance(fields, dict) and "format_version" in fields and "rows_sha256" in fields):
            raise ReadError(
                f"{self.path}: this is no run of tercet; give the folder that followed `tercet eval run -o`"
            )
        files.check_version(fields["format_version"], FORMAT_VERSION, path)
        return files.parsed(Manifest, fields, path)

    def check_usable(self) -> None:
        """Refuses a folder that holds other files than a run's. Hidden files, which a kill may leave, are allowed."""
        if not self.exists and self.path.exists() and (self.path.is_file() or any(self.path.glob("[!.]*"))):
            raise UsageError(f"{self.path} holds other files than a run's; give -o a new folder")

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.check_usable()
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.path / LOCK).acquire(blocking=False)
        except Timeout:
            raise UsageError(f"{self.path} is in use by another `tercet eval`; wait for it, or stop it") from None
        with held:
            yield

    def begin(self, manifest: Manifest, rows: Sequence[Row], prompts: Mapping[str, str]) -> None:
        """Starts the run, or checks that it is the one in the folder. An empty name keeps the folder's."""
        if self.exists:
            manifest = resumed(self.manifest(), manifest, self.path)
        self.save(MANIFEST, manifest.model_copy(update={"name": manifest.name or self.path.resolve().name}).to_dict())
        self.references.replace(rows)
        for name, text in prompts.items():
            storage.write_atomically(self.path / "prompts" / f"{name}.txt", text.encode())

    def save(self, name: str, value: Any) -> None:
        storage.write_atomically(self.path / name, files.json_bytes(value, indent=1))

    def load(self) -> Run:
        """Loads the run without calling a model. A row whose verdicts are not saved yet is graded now."""
        manifest, rows = self.manifest(), self.references.read()
        if len(rows) != manifest.rows:
            raise ReadError(f"{self.references.path}: rows are missing; run the command that made it again")
        predictions = {each.id: each for each in self.predictions.read()}
        graded = {each.id: each.verdicts for each in self.verdicts.read() if each.id in predictions}
        judgments = {(each.id, each.metric): each for each in self.judgments.read() if each.id in predictions}
        results, unjudged = [], 0
        for row in rows:
            prediction = predictions.get(row.id)
            verdicts = dict(graded.get(row.id) or grading.grade(row, prediction))
            for metric in judged_metrics(manifest):
                base, judgment = verdicts[judge.BUILDS_ON[metric]], judgments.get((row.id, metric))
                verdicts[metric] = base if base.score else judge.verdict_with(base, judgment)
                if judgment is None or judgment.method == "no_reply":
                    unjudged += judge.case_for(metric, row, prediction, verdicts) is not None
            results.append(Result(row, prediction, verdicts))
        return Run(
            self.path, manifest, tuple(results), tuple(judgments.values()), tuple(self.attempts.read()), unjudged
        )


def judged_metrics(manifest: Manifest) -> list[Judged]:
    return [
        metric for metric, prompt in judge.PROMPTS.items() if manifest.judge and prompt in manifest.judge["prompts"]
    ]
