"""The system under test, where it is a Python function of the user's: `--system MODULE:FUNCTION`."""

import asyncio
import inspect
import pkgutil
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tercet.agents.answer.model import Answer
from tercet.agents.llm.direct import user_text
from tercet.bench.evaluation import files
from tercet.bench.evaluation.export_inputs import chart_image
from tercet.bench.evaluation.predictions import Prediction, of_answer, of_record
from tercet.bench.evaluation.rows import Task
from tercet.errors import UsageError

_SHAPE = "write --system MODULE:FUNCTION, for a function(question, document) that returns the answer"


@dataclass(frozen=True)
class FunctionSystem:
    name: str
    function: Callable[[str, str], Any]
    source_sha256: str
    """Of its module's file, so that a run is not resumed with other code."""

    def describe(self) -> dict[str, Any]:
        return {"engine": "function", "function": self.name, "sha256": self.source_sha256}

    def predict(self, row_id: str, task: Task) -> Prediction:
        """Calls the function on one task. Whatever it raises fails only this row."""
        started = time.monotonic()
        try:
            document = chart_image(task.document, task.chart) if task.chart else task.document
            # Standard output is the report's.
            with redirect_stdout(sys.stderr):
                said = self.function(user_text(task.question, task.context), document)
                said = asyncio.run(said) if inspect.iscoroutine(said) else said
            prediction = self._prediction(row_id, said)
        except (Exception, SystemExit) as error:
            prediction = Prediction(id=row_id, status="failed", reason=f"{self.name}: {_named(error)}")
        return prediction.model_copy(update={"seconds": round(time.monotonic() - started, 3)})

    def _prediction(self, row_id: str, said: Any) -> Prediction:
        if isinstance(said, Answer):
            return of_answer(row_id, said)
        if said is None:
            return Prediction(id=row_id, status="unanswerable")
        return of_record(row_id, said if isinstance(said, dict) else {"answer": said}, "its result")


def load_function(name: str) -> FunctionSystem:
    """Imports a function, from the working directory as well as from the installed packages."""
    module, _, attribute = name.partition(":")
    if not all(part.isidentifier() for part in (*module.split("."), *attribute.split("."))):
        raise UsageError(f"“{name}” names no function; {_SHAPE}")
    sys.path.insert(0, str(Path.cwd()))
    try:
        with redirect_stdout(sys.stderr):
            function = pkgutil.resolve_name(name)
    except (Exception, SystemExit) as error:
        raise UsageError(f"{name} cannot be imported ({_named(error)}); run from its folder, or install it") from error
    try:
        inspect.signature(function).bind("question", "document")
    except (TypeError, ValueError) as error:
        raise UsageError(f"{name} cannot be called with a question and a document; {_SHAPE}") from error
    source = getattr(sys.modules[module], "__file__", None)
    return FunctionSystem(name, function, files.sha256_if_there(Path(source)) if source else "")


def _named(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())
