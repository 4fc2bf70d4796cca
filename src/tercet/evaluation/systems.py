"""The system under test, where it is one of our engines."""

import threading
import time
from dataclasses import dataclass
from functools import lru_cache
from importlib import metadata
from typing import Any

from tercet.document import Document
from tercet.errors import describe
from tercet.evaluation import files, prompts, protocol
from tercet.evaluation.predictions import Prediction, of_answer
from tercet.evaluation.rows import Layout, Task
from tercet.models.llm import LLMError, Settings, connect

DOCUMENTS_KEPT = 8

_reading = threading.Lock()


@dataclass(frozen=True)
class System:
    settings: Settings
    follows_protocol: bool
    """Whether it is `direct` on MStructBench, whose input is laid down to the character."""

    @property
    def workers(self) -> int:
        return self.settings.model_for("direct").concurrency if self.follows_protocol else 1

    @property
    def prompts(self) -> dict[str, str]:
        return {name: prompts.text(name) for name in protocol.PROMPTS} if self.follows_protocol else {}

    def describe(self) -> dict[str, Any]:
        """All that can change an answer."""
        return {
            "engine": self.settings.engine,
            "tercet": metadata.version("tercet"),
            "models": self.settings.describe("direct") if self.follows_protocol else {},
            "prompts": {name: files.sha256(text.encode()) for name, text in self.prompts.items()},
        }


def system_for(settings: Settings, layout: Layout) -> System:
    """Raises now, not at the first row, if a model, a key or an extra is lacking."""
    if settings.engine == "direct" and layout == "mstructbench":
        model = protocol.with_defaults(settings.model_for("direct"))
        connect(model)
        return System(settings.model_copy(update={"roles": settings.roles | {"direct": model}}), True)
    if settings.engine != "local":
        from tercet.errors import UsageError

        raise UsageError(f"the {settings.engine} engine cannot be scored on this dataset yet; use --engine local")
    return System(settings, False)


def predict(system: System, row_id: str, task: Task) -> Prediction:
    """Any fault fails the row alone, except one that would fail every row, such as a rejected key."""
    started = time.perf_counter()
    try:
        if system.follows_protocol:
            prediction = protocol.ask(system.settings.model_for("direct"), row_id, task)
        else:
            prediction = _ask_engine(system.settings, row_id, task)
    except LLMError as error:
        if error.fatal:
            raise
        replies = (error.text,) if error.text else ()
        prediction = Prediction(id=row_id, status="failed", reason=str(error), replies=replies, usage=error.usage)
    except Exception as error:
        prediction = Prediction(id=row_id, status="failed", reason=describe(error))
    return prediction.model_copy(update={"seconds": prediction.seconds or round(time.perf_counter() - started, 4)})


def _ask_engine(settings: Settings, row_id: str, task: Task) -> Prediction:
    from tercet.library.engines import engine_for

    names = [task.document]
    if task.context:
        names.append(str(files.keep("\n\n".join(task.context).encode(errors="replace"), ".txt")))
    with _reading:
        documents = [_read(name) for name in names]
    return of_answer(row_id, engine_for(documents).answer(task.question.removesuffix(task.request)))


@lru_cache(maxsize=DOCUMENTS_KEPT)
def _read(name: str) -> Document:
    from tercet.library.cache import read_document

    return read_document(name)
