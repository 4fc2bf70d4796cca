"""The turns of a conversation with tools, and how calls are written as text for an endpoint that has no tool calls."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tercet.document import Value
from tercet.models.llm.messages import Part, as_data, json_objects_in


class Tool(Value):
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON schema."""


class ToolCall(Value):
    name: str
    arguments: str
    """As the model wrote them, which may not be JSON."""
    id: str = ""
    """Empty for a call that was written as text."""


class ModelTurn(Value):
    text: str
    calls: tuple[ToolCall, ...] = ()
    native: str = ""
    """The client's own record of the reply. Providers want their signed reasoning back unchanged."""


@dataclass(frozen=True)
class UserTurn:
    results: tuple[tuple[ToolCall, Sequence[Part]], ...] = ()
    """What each call of the turn before gave."""
    parts: Sequence[Part] = ()

    @property
    def contents(self) -> list[Part]:
        return [*(part for _, result in self.results for part in result), *self.parts]


Turn = ModelTurn | UserTurn


def tools_in_words(tools: Sequence[Tool]) -> str:
    """Describes the tools for a system prompt."""
    how = 'To use tools, reply only with a line {"tool":"NAME","arguments":{…}} for each, and wait for the results.'
    return "\n".join((how, *(as_data(tool.model_dump()) for tool in tools)))


def written_calls(text: str, tools: Sequence[Tool]) -> tuple[ToolCall, ...]:
    """Finds the calls in a reply's text. Models that were tuned on tools write `name` in place of `tool`."""
    names = [tool.name for tool in tools]
    return tuple(
        ToolCall(name=str(each.get("tool") or each["name"]), arguments=json.dumps(each.get("arguments") or {}))
        for each in json_objects_in(text)
        if each.get("tool") or each.get("name") in names
    )
