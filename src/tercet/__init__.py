"""Ask a report a question. Get the answer, and the sentence, cell or bar it came from."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from tercet.errors import ReadError, TercetError, UsageError

if TYPE_CHECKING:
    from tercet.agents.answer.model import Answer, Evidence
    from tercet.api import ask, check, read
    from tercet.document import Document
    from tercet.factcheck.model import CheckedClaim
    from tercet.library.library import Library

__all__ = [
    "Answer",
    "CheckedClaim",
    "Document",
    "Evidence",
    "Library",
    "ReadError",
    "TercetError",
    "UsageError",
    "ask",
    "check",
    "read",
]

# ONNX Runtime reports its use to Microsoft unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Loaded on first use, so that `tercet --help` does not wait for them.
_HOMES = {
    "Answer": "agents.answer.model",
    "Evidence": "agents.answer.model",
    "CheckedClaim": "factcheck.model",
    "Document": "document",
    "Library": "library.library",
    "ask": "api",
    "check": "api",
    "read": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tercet' has no attribute {name!r}")
    return getattr(import_module(f"tercet.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
