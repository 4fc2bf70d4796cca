"""Makes the model requests for one question, adds up their cost, and turns a failure into an answer."""

import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from tercet.agents.answer.model import Answer
from tercet.language.numbers import parse_quantity
from tercet.models.llm import LLMError, Part, Reply, Role, Settings, Usage, connect
from tercet.models.llm.messages import Content, Schema
from tercet.models.llm.settings import EngineName


class Calls:
    def __init__(self, settings: Settings) -> None:
        self.settings, self._usage = settings, Usage()
        self._lock, self.started = threading.Lock(), time.perf_counter()
        self.tokens_sent = 0
        """An estimate that `grounded` keeps, which counts cached requests too."""

    def ask(
        self,
        role: Role,
        system: str,
        parts: Sequence[Part],
        schema: type[Schema],
        check: Callable[[Schema], object] | None = None,
    ) -> Schema:
        """Sends a request to the model that has this role, and returns its reply parsed into the schema."""
        model = self.settings.model_for(role)
        return self.counted(lambda: connect(model).ask_for(schema, parts, system=system, check=check))

    def counted(self, call: Callable[[], Reply[Content]]) -> Content:
        """Makes a call and adds its usage to the total, also when it fails."""
        try:
            reply = call()
        except LLMError as error:
            self._count(error.usage)
            raise
        self._count(reply.usage)
        return reply.value

    def conclude(self, engine: EngineName, work: Callable[[], Answer]) -> Answer:
        """Runs the work, and adds the engine, usage and time to its answer.

        A model's failure says nothing of the document, so it gives `failed` and never `unanswerable`.
        """
        try:
            answer = work()
        except LLMError as error:
            answer = Answer(status="failed", reason=str(error), cause=error.cause)
        seconds = round(time.perf_counter() - self.started, 4)
        return answer.model_copy(update={"engine": engine, "usage": self._usage, "seconds": seconds})

    def _count(self, usage: Usage) -> None:
        with self._lock:
            self._usage += usage


def verbatim_answer(text: str, **fields: Any) -> Answer:
    """Wraps a model's text in an `Answer`, unchanged."""
    number = parse_quantity(text)
    value, unit = (number.value, number.unit or None) if number else (None, None)
    return Answer(status="answered", answer=text, value=value, unit=unit, **fields)
