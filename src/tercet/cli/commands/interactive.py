"""The prompt that `tercet ask` opens when it is given no question."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress

from tercet.agents.local import checked
from tercet.cli.output import console
from tercet.errors import UsageError

_LEAVING = ("exit", "quit")
_LIKE_A_SOURCE = re.compile(r"https?://\S+|[^?？]+\.[a-zA-Z]{2,5}")


def split_arguments(arguments: Sequence[str]) -> tuple[str | None, Sequence[str]]:
    """Splits the arguments into the question and the sources. There is no question if the first is itself a source."""
    first = arguments[0]
    if os.path.exists(first) or (_LIKE_A_SOURCE.fullmatch(first) and (len(arguments) == 1 or " " not in first)):  # noqa: PTH110 (never raises)
        return None, arguments
    return first, arguments[1:]


def questions_at_prompt(about: Sequence[str]) -> Iterator[str]:
    """Yields the questions that the user types, until they leave."""
    interactive = sys.stdin.isatty()
    if interactive:
        with suppress(ImportError):
            import readline  # noqa: F401 (importing it gives `input` editing and history)
        for line in (*about, "Ask a question. Ctrl-D or “exit” leaves."):
            console.note(line)
    while True:
        try:
            line = input("\n? " if interactive else "").strip()
            console.begin_wait()
            if line.lower() in _LEAVING:
                return
            yield from [checked(line)] if line else []
        except (EOFError, KeyboardInterrupt):
            return
        except UsageError as error:
            console.error(str(error))
