"""The options that choose an engine and a model, for every command that may call one.

    @app.command()
    @model_options
    def audit(folder: Path, *, settings: "Settings") -> None: ...

The decorator shows the options in place of `settings`, and passes what they and the environment come to.
"""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

Command = Callable[..., None]


def _option(kind: Any, flag: str, help_text: str, metavar: str | None = None) -> Any:
    return Annotated[kind | None, typer.Option(flag, help=help_text, metavar=metavar, show_default=False)]


_MODEL = {
    "model": _option(str, "--model", "The model of every role, such as ollama:qwen3:8b.", "PROVIDER:NAME"),
    "base_url": _option(str, "--base-url", "The endpoint's address, if not the provider's usual one.", "URL"),
    "config": _option(Path, "--config", "Settings, and a model for each role.", "FILE.toml"),
    "vision": _option(bool, "--vision/--no-vision", "Whether the model takes images; by default, guessed."),
    "tool_calls": _option(bool, "--tool-calls/--no-tool-calls", "Whether the endpoint takes tools; by default, tried."),
    "extra_body": _option(str, "--extra-body", "Further fields of each request, as an object.", "JSON"),
    "temperature": _option(float, "--temperature", "By default the provider's; mostly 0 on a local server.", "T"),
    "max_output_tokens": _option(int, "--max-output-tokens", "The cap on a reply.", "N"),
    "timeout": _option(float, "--timeout", "For one request; by default 300.", "SECONDS"),
    "retries": _option(int, "--retries", "After a passing fault; by default 5.", "N"),
    "concurrency": _option(int, "--concurrency", "Requests in flight to one server; by default 4.", "N"),
    "cache": _option(bool, "--cache/--no-cache", "Whether to keep and reuse good replies; by default, yes."),
}
_ENGINE = {
    "engine": _option(
        str, "--engine", "local (the default), grounded (the default with a model), aed or direct.", "NAME"
    ),
    "escalate_below": _option(float, "--escalate-below", "Ask the model only if the local confidence is below C.", "C"),
    "min_confidence": _option(
        float, "--min-confidence", "Give an answer below C only as a guess; by default 0.5.", "C"
    ),
    "context_tokens": _option(int, "--context-tokens", "The most in one prompt of grounded; usually 32000.", "N"),
    "max_steps": _option(int, "--max-steps", "The most requests of one agent of grounded; by default 8.", "N"),
    "question_tokens": _option(int, "--question-tokens", "What grounded may send a question; by default 150000.", "N"),
    "page_images": _option(bool, "--page-images/--no-page-images", "Whether direct sends a PDF's pages as images."),
    "chart_ranking": _option(
        bool, "--chart-ranking/--no-chart-ranking", "Whether aed ranks the charts; by default, yes."
    ),
}


def model_options(command: Command) -> Command:
    """Adds the options that choose a model to a command that calls one itself."""
    return _with_options(command, _MODEL)


def engine_options(command: Command) -> Command:
    """Adds the options that choose an engine and a model to a command that answers questions."""
    return _with_options(command, _ENGINE | _MODEL)


def _with_options(command: Command, options: dict[str, Any]) -> Command:
    @functools.wraps(command)
    def with_settings(**arguments: Any) -> None:
        from tercet.models.llm import load_settings

        settings = load_settings(**{name: arguments.pop(name) for name in options})
        command(**arguments, settings=settings)

    parameters = [each for each in inspect.signature(command).parameters.values() if each.name != "settings"]
    parameters += [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in options.items()
    ]
    with_settings.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_settings.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_settings
