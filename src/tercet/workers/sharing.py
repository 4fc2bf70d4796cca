"""Shares the parts of one document, such as its pages, between this process and helpers on the other cores.

This process works from the first part on, and helpers from the last one back. A part that goes wrong for a helper is
done again by this process, so errors and warnings arise here, in order.
"""

import pickle
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing, suppress
from contextvars import ContextVar, copy_context
from functools import partial
from typing import Any, Generic, TypeVar

from tercet import progress
from tercet.collector import collecting_rarely
from tercet.errors import TercetError
from tercet.workers.hardware import default_count, threads
from tercet.workers.processes import Processes

Part = TypeVar("Part")
Result = TypeVar("Result")

SECONDS_A_HELPER = 3.0
"""Of work that is left. A helper takes about one second to start."""
SAMPLE_SECONDS = 0.5
"""Of work, before its pace is trusted."""
LOT_SECONDS = 0.3
MAX_HELPERS = 7

_may_share: ContextVar[bool] = ContextVar("may share", default=True)
_kept_work: list[Callable[[Any], Any]] = []
"""In a helper. The work may hold a whole file, so it is sent only once."""


def shared(task: str, work: Callable[[Part], Result], parts: Sequence[Part]) -> list[Result]:
    """Returns each part's result, and reports the task's progress. Helpers start only if the work proves long.

    The work and the parts are pickled for the helpers, which see none of this process's context variables.
    """
    spare_cores = min(threads() - 1, default_count() - 1, MAX_HELPERS) if _may_share.get() else 0
    results, total, slowest = list[Result](), 0.0, 0.0
    with progress.counting(task, len(parts)) as report, closing(_Helpers(work, parts)) as helpers:
        for index, part in enumerate(parts):
            helpers.reach(index)
            report(min(index + len(helpers.results), len(parts) - 1))
            started = time.process_time()
            results.append(helpers.results.pop(index) if index in helpers.results else work(part))
            seconds = time.process_time() - started
            total, slowest = total + seconds, max(slowest, seconds)
            # The slowest part paid for loading a model or a language.
            if not helpers.count and total - slowest > SAMPLE_SECONDS:
                pace, left = (total - slowest) / index, len(parts) - len(results)
                for _ in range(min(spare_cores, left - 1, int(pace * left / SECONDS_A_HELPER))):
                    helpers.start(lot_size=max(1, round(LOT_SECONDS / pace)))
    return results


def unshared(steps: Iterator[Result]) -> Generator[Result, None, None]:
    """Runs a generator so that no work within it starts helpers."""
    context = copy_context()
    context.run(_may_share.set, False)
    with suppress(StopIteration):
        while True:
            yield context.run(next, steps)


class _Helpers(Generic[Part, Result]):
    def __init__(self, work: Callable[[Part], Result], parts: Sequence[Part]) -> None:
        self.results: dict[int, Result] = {}
        self.count = 0
        self._work, self._parts = work, parts
        self._open = range(len(parts))
        """The parts that nobody has taken."""
        self._in_hand: set[int] = set()
        self._change, self._running = threading.Condition(), ExitStack()

    def reach(self, index: int) -> None:
        """Keeps the helpers from the parts up to this one, and waits for it if one of them has it already."""
        with self._change:
            self._open = range(index + 1, self._open.stop)
            self._change.wait_for(lambda: index not in self._in_hand)

    def start(self, lot_size: int) -> None:
        pool = Processes(1)
        self._running.callback(pool.close)
        self.count += 1
        threading.Thread(target=self._feed, args=(pool, lot_size), daemon=True).start()

    def close(self) -> None:
        self._running.close()

    def _feed(self, pool: Processes, lot_size: int) -> None:
        # A pool that is closed refuses tasks with a RuntimeError.
        with suppress(CancelledError, OSError, RuntimeError, TercetError):
            _ask(pool, partial(_keep_work, self._work))
            while lot := self._next_lot(lot_size):
                try:
                    results = _ask(pool, partial(_do_lot, [self._parts[index] for index in lot]))
                    self.results.update(zip(lot, results, strict=True))
                finally:
                    with self._change:
                        self._in_hand.difference_update(lot)
                        self._change.notify()

    def _next_lot(self, size: int) -> range:
        with self._change:
            lot, self._open = self._open[-size:], self._open[:-size]
            self._in_hand.update(lot)
        return lot


def _ask(pool: Processes, task: Callable[[], list[Any]]) -> list[Any]:
    reply = pool.submit(pickle.dumps(task)).result()
    results, warnings = pickle.loads(reply) if reply else ([], ["it died"])
    if warnings or any(isinstance(result, Exception) for result in results):
        raise TercetError("a helper gave up")
    return list(results)


def _keep_work(work: Callable[[Any], Any]) -> list[Any]:
    _kept_work[:] = [work]
    return []


@collecting_rarely()
def _do_lot(parts: Sequence[Any]) -> list[Any]:
    return list(map(_kept_work[0], parts))
