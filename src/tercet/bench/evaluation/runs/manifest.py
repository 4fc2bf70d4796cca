"""Records what a run was made with, so that it resumes only with the same dataset and system."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from tercet.bench.evaluation import files
from tercet.bench.evaluation.datasets.selection import Selection
from tercet.bench.evaluation.rows import Dataset, Layout, Row
from tercet.document import Value
from tercet.errors import UsageError

FORMAT_VERSION = 1
HASH_SHOWN = 12
NOT_HASHED = {"document", "chart", "pages", "answer_category"}
"""Of a row: the paths, and what only scoring uses. The dataset's own hash covers those."""


class Origin(Value):
    name: str
    layout: Layout
    revision: str
    sha256: str
    is_built: bool = False


class Manifest(Value):
    format_version: int = FORMAT_VERSION
    name: str
    """The system's, in reports."""
    started: str
    dataset: Origin
    selection: Selection
    rows: int
    rows_sha256: str
    """Of the selected rows and their documents' content, wherever those lie."""
    system: dict[str, Any]
    judge: dict[str, Any] | None = None

    @property
    def terms(self) -> dict[str, Any]:
        """Returns all that must be the same for two predictions to belong to one run."""
        return {
            "dataset": self.dataset.model_dump(exclude={"name", "is_built"}),
            "selection": self.selection.model_dump(mode="json"),
            "rows and documents": self.rows_sha256,
            "system": self.system,
        }

    @property
    def same_model_judge(self) -> bool:
        models = {each["model"] for each in self.system.get("models", {}).values()}
        return self.judge is not None and self.judge["model"]["model"] in models

    def to_dict(self) -> dict[str, Any]:
        derived = {"run_key": files.digest(self.terms), "same_model_judge": self.same_model_judge}
        return self.model_dump(mode="json") | derived


def manifest_for(
    name: str, dataset: Dataset, selection: Selection, rows: Sequence[Row], system: dict[str, Any]
) -> Manifest:
    return Manifest(
        name=name,
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        dataset=Origin(**{field: getattr(dataset, field) for field in Origin.model_fields}),
        selection=selection,
        rows=len(rows),
        rows_sha256=files.digest([row.model_dump(exclude=NOT_HASHED, exclude_defaults=True) for row in rows]),
        system=system,
    )


def resumed(old: Manifest, new: Manifest, folder: object) -> Manifest:
    """Returns the manifest to resume with, or raises if anything has changed. Only a judge may be added."""
    changes = dict(_differences(old.terms, new.terms))
    if any(name.startswith(("dataset", "selection")) for name in changes):
        changes.pop("rows and documents", None)
    if "system.engine" in changes:
        changes = {name: change for name, change in changes.items() if name == "system.engine" or "system" not in name}
    if changes:
        raise UsageError(
            f"{folder} was started with other settings: {_listed(changes)}; go back to those, or give -o a new folder"
        )
    judge = new.judge or old.judge
    if old.judge and new.judge:
        judge = new.judge | {"prompts": old.judge["prompts"] | new.judge["prompts"]}
        kept = old.judge | {"prompts": new.judge["prompts"] | old.judge["prompts"]}
        if changes := dict(_differences(kept, judge, "judge.")):
            raise UsageError(
                f"{folder} has another judge: {_listed(changes)}; go back to that, or judge the same answers in "
                f"a new folder with --predictions {folder}/predictions.jsonl"
            )
    return old.model_copy(update={"judge": judge, "name": new.name or old.name})


def _differences(old: dict[str, Any], new: dict[str, Any], path: str = "") -> Iterator[tuple[str, tuple[Any, Any]]]:
    for key in dict.fromkeys([*old, *new]):
        was, now = old.get(key), new.get(key)
        if isinstance(was, dict) and isinstance(now, dict):
            yield from _differences(was, now, f"{path}{key}.")
        elif was != now:
            yield f"{path}{key}", (was, now)


def _listed(changes: dict[str, tuple[Any, Any]]) -> str:
    return ", ".join(f"{name} was {_shown(was)} and is now {_shown(now)}" for name, (was, now) in changes.items())


def _shown(value: Any) -> str:
    if isinstance(value, str) and len(value) in (40, 64) and value.isalnum():
        return f"{value[:HASH_SHOWN]}…"
    if isinstance(value, dict):
        return str(value.get("model", "set"))
    return "unset" if value in (None, "") else ",".join(map(str, value)) if isinstance(value, list) else str(value)
