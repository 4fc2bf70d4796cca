"""Describes the tools to a model, and runs the calls that it writes."""

import inspect
import json
from collections.abc import Callable
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from tercet.errors import UsageError
from tercet.models.llm.endpoint import untitled
from tercet.models.llm.messages import problems_of
from tercet.models.llm.tool_calls import Tool, ToolCall

Method = Callable[..., Any]


def described(tool: Method, with_document: bool) -> Tool:
    """Describes a method of the toolbox. Where there is just one document, the argument that names one is left out."""
    schema = untitled(_arguments_of(inspect.unwrap(tool).__func__).model_json_schema())
    fields = {
        name: {key: value for key, value in field.items() if key not in ("default", "minimum")}
        for name, field in schema["properties"].items()
        if with_document or name != "document"
    }
    parameters = {"type": "object", "properties": fields, "required": schema.get("required", [])}
    return Tool(name=tool.__name__, description=inspect.getdoc(tool) or "", parameters=parameters)


def run_call(call: ToolCall, tools: list[Method]) -> Any:
    """Returns the result of the tool that a call names, or raises `UsageError` that says what is wrong with it."""
    by_name = {tool.__name__: tool for tool in tools}
    if (tool := by_name.get(call.name)) is None:
        raise UsageError(f"there is no such tool; the tools are {', '.join(by_name)}")
    try:
        given = {name: value for name, value in json.loads(call.arguments or "{}").items() if value is not None}
        arguments = _arguments_of(inspect.unwrap(tool).__func__).model_validate(given)
    except ValidationError as error:
        raise UsageError(problems_of(error)) from None
    except (ValueError, AttributeError, RecursionError):
        raise UsageError("the arguments must be one JSON object") from None
    return tool(**dict(arguments))


@cache
def _arguments_of(function: Method) -> type[BaseModel]:
    fields: dict[str, Any] = {
        name: (each.annotation, ... if each.default is each.empty else each.default)
        for name, each in inspect.signature(function).parameters.items()
        if name != "self"
    }
    return create_model(function.__name__, __config__=ConfigDict(extra="forbid"), **fields)
