"""Waiting for several requests at once. The threads are daemons, so Ctrl-C need not wait for a stalled server."""

import contextvars
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from functools import partial
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_background(work: Callable[[], Result]) -> Future[Result]:
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    return future


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """If one fails, the others still finish first, so that what they cost is counted."""
    futures = [in_background(partial(work, item)) for item in items]
    wait(futures)
    return [future.result() for future in futures]
