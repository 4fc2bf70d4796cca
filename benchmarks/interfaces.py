"""Runs tercet as a command, as an HTTP server and as an MCP server, and tells what each costs."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import httpx
import psutil

TERCET = (sys.executable, "-m", "tercet")
# A child's peak starts at that of the process that forks it, so a small one stands between.
_BETWEEN = (
    "import resource, subprocess, sys; done = subprocess.run(sys.argv[1:]);"
    "used = resource.getrusage(resource.RUSAGE_CHILDREN); print();"
    "print(used.ru_utime + used.ru_stime, used.ru_maxrss); sys.exit(done.returncode)"
)


class Cost(NamedTuple):
    seconds: float
    """Of CPU."""
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} CPU s{self.megabytes:7.0f} MB"


def whole_process(*command: object, **options: Any) -> tuple[Cost, subprocess.CompletedProcess[str]]:
    """Runs a command, and returns its CPU time and peak memory, and its output."""
    done = subprocess.run(
        [sys.executable, "-c", _BETWEEN, *map(str, command)], capture_output=True, text=True, **options
    )
    done.stdout, _, used = done.stdout.rstrip().rpartition("\n")
    seconds, peak = map(float, used.split())
    return Cost(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)), done


class Running(NamedTuple):
    """A process that stays, and takes `ask` and `search` with their arguments."""

    process: psutil.Process
    send: Callable[..., Any]

    def call(self, name: str, **arguments: object) -> tuple[Cost, Any]:
        """Returns the CPU time that the call took and the process's memory after it, and the reply."""
        before = sum(self.process.cpu_times()[:2])
        reply = self.send(name, **arguments)
        return Cost(sum(self.process.cpu_times()[:2]) - before, self.process.memory_info().rss / 2**20), reply


@contextmanager
def in_python(folder: Path) -> Iterator[Running]:
    import tercet

    library = tercet.Library(folder)

    def send(name: str, **arguments: object) -> Any:
        reply = getattr(library, name)(**arguments)
        return reply.to_dict() if name == "ask" else reply

    yield Running(psutil.Process(os.getpid()), send)


@contextmanager
def over_http(folder: Path) -> Iterator[Running]:
    with _server("serve", "--port", "0", "--library", folder) as server:
        api = f"{server.stdout.readline().strip()}api/v1"
        with httpx.Client(base_url=api, timeout=600, trust_env=False) as client:

            def send(name: str, **arguments: Any) -> Any:
                reply = client.post(name, json=arguments) if name == "ask" else client.get(name, params=arguments)
                return reply.raise_for_status().json()

            client.get("documents")  # It has started.
            yield Running(psutil.Process(server.pid), send)


@contextmanager
def over_mcp(folder: Path) -> Iterator[Running]:
    with _server("mcp", "--library", folder) as server:
        numbers = count()

        def request(method: str, **parameters: object) -> Any:
            message = {"jsonrpc": "2.0", "id": next(numbers), "method": method, "params": parameters}
            print(json.dumps(message), file=server.stdin, flush=True)
            return next(reply for reply in map(json.loads, server.stdout) if "id" in reply)["result"]

        def send(name: str, **arguments: object) -> Any:
            return request("tools/call", name=name, arguments=arguments)["structuredContent"]

        request(
            "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "bench", "version": "1"}
        )
        print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=server.stdin, flush=True)
        yield Running(psutil.Process(server.pid), send)


INTERFACES = {"Python": in_python, "HTTP": over_http, "MCP": over_mcp}


@contextmanager
def _server(*arguments: object) -> Iterator[subprocess.Popen[str]]:
    command = [*TERCET, *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server
        finally:
            server.terminate()
