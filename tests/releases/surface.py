"""What programs may rely on, a line each: Python names, commands and flags, routes and their fields."""

import inspect
import tempfile

import typer.main

import tercet
from tercet.cli.app import app
from tercet.models.llm import Settings
from tercet.server.app import create_api
from tercet.server.mcp_tools import Tools
from tercet.server.options import Options

REQUIRED = " (required)"


def surface():
    return sorted({*_python(), *_commands(typer.main.get_command(app), "tercet"), *_http(), *_mcp()})


def _python():
    for name in tercet.__all__:
        thing = getattr(tercet, name)
        yield f"python {name}"
        if inspect.isfunction(thing):
            yield from _arguments(f"python {name}", thing)
            continue
        yield from (f"python {name}.{field}" for field in getattr(thing, "model_fields", ()))
        for member, value in vars(thing).items():
            if not member.startswith(("_", "model_")) or member == "__init__":
                yield f"python {name}.{member}"
                if inspect.isfunction(value):
                    yield from _arguments(f"python {name}.{member}", value)


def _arguments(owner, function):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for at, each in enumerate(parameters, 1):
        is_positional = each.kind in (each.POSITIONAL_OR_KEYWORD, each.VAR_POSITIONAL)
        is_required = each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        yield f"{owner} takes {each.name}{f' as argument {at}' * is_positional}{REQUIRED * is_required}"


def _commands(command, path):
    yield f"command {path}"
    for parameter in command.params:
        flags = [flag for flag in (*parameter.opts, *parameter.secondary_opts) if flag.startswith("-")]
        yield from (f"command {path} {flag}{REQUIRED * parameter.required}" for flag in flags)
    for name, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{path} {name}")


def _http():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        described = create_api(tercet.Library(folder), Settings(), Options()).openapi()
    for path, methods in described["paths"].items():
        for method, route in methods.items():
            yield (owner := f"http {method.upper()} {path}")
            for each in route.get("parameters", ()):
                yield f"{owner} takes {each['name']}{REQUIRED * each['required']}"
    for name, schema in described["components"]["schemas"].items():
        yield from (f"json {name}.{field}" for field in schema.get("properties", ()))


def _mcp():
    for name, tool in inspect.getmembers(Tools, inspect.isfunction):
        if not name.startswith("_"):
            yield f"mcp {name}"
            yield from _arguments(f"mcp {name}", tool)
