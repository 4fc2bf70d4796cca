"""Loads the prompt files, quotes a page safely, and estimates a prompt's size."""

import hashlib
from functools import cache
from importlib import resources
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, create_model

from tercet.agents.answer.model import Exchange
from tercet.models.llm.messages import defused


def _as_fraction(chance: float) -> float:
    if not 0 <= chance <= 100:
        raise ValueError("give a number from 0 to 1")
    return chance / 100 if chance > 1 else chance


Chance = Annotated[float, AfterValidator(_as_fraction), Field(description="from 0 to 1")]
Said = Annotated[str | None, AfterValidator(lambda text: (text and text.strip()) or None)]
"""Null and blank both mean that nothing is said."""


class Share(BaseModel):
    source: Annotated[str, AfterValidator(lambda tag: tag.strip("[] "))]
    probability: Chance


class Shares(BaseModel):
    sources: list[Share]


def at_most(count: int) -> Any:
    """Returns a field that limits a list's length in the schema, though a longer list is still read.

    A small model repeats items until it is cut off, unless the server ends the list.
    """
    return Field(json_schema_extra={"maxItems": count})


@cache
def shares_of(count: int) -> type[Shares]:
    """Returns the schema of an allocator's reply that lists at most `count` sources."""
    return create_model("Shares", __base__=Shares, sources=(list[Share], at_most(count)))


@cache
def prompt(*names: str) -> str:
    """Joins the named files of `prompts/`, in order."""
    folder = resources.files(__package__) / "prompts"
    return "\n\n".join((folder / f"{name}.md").read_text("utf-8").strip() for name in names)


def prompts_of(engine: str) -> dict[str, str]:
    """Returns the prompts that an engine uses, by name."""
    files = (resources.files(__package__) / "prompts").iterdir()
    names = sorted(file.name.removesuffix(".md") for file in files if file.name.startswith((engine, "data")))
    return {name: prompt(name) for name in names}


def prompts_hash(engine: str) -> str:
    return hashlib.sha256(prompt(*prompts_of(engine)).encode()).hexdigest()


def fenced(text: str) -> str:
    """Puts text between tags that are named by its own hash, so that it cannot contain the closing one."""
    tag = f"page-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:12]}"
    return f"<{tag}>\n{defused(text)}\n</{tag}>"


def with_memory(question: str, previous: Exchange | None) -> dict[str, object]:
    """Returns the question as prompt data, after the previous exchange if there is one."""
    return ({"previous_exchange": previous.model_dump()} if previous else {}) | {"question": question}
