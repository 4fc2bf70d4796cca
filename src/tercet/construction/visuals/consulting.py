"""How the stages ask a model, and what they make of its failures."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import resources
from typing import TypeVar

from pydantic import BaseModel

from tercet.errors import TercetError
from tercet.models.llm import LLMError, ModelSettings, Part, connect

Schema = TypeVar("Schema", bound=BaseModel)
UNUSABLE = ("invalid", "empty", "refused", "truncated")


class Halt(TercetError):
    """Every other case would fail in the same way."""


def consult(model: ModelSettings, task: str, schema: type[Schema], parts: Sequence[Part]) -> Schema | None:
    """None if the reply is unusable. If there is no reply, the case fails, and so is tried again in the next run."""
    try:
        with halting():
            return connect(model).ask_for(schema, parts, system=prompt(task)).value
    except LLMError as error:
        if error.cause in UNUSABLE:
            return None
        raise


@contextmanager
def halting() -> Iterator[None]:
    try:
        yield
    except LLMError as error:
        if error.fatal:
            raise Halt(str(error)) from error
        raise


def prompt(task: str) -> str:
    return resources.files("tercet.construction.visuals").joinpath(f"prompts/{task}.txt").read_text("utf-8").strip()
