"""Decides where work runs (here, in a pool of processes or on a cluster), and hands it out a few items at a time.

    for index, result in Workers().map(work, items): ...

The work is a module's function, or a `partial` of one. It returns its result for the caller to store, and may be done
twice, so a worker that dies loses nothing.
"""

import pickle
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeVar

from tercet.errors import TercetError, UsageError
from tercet.workers.hardware import default_count
from tercet.workers.processes import Processes
from tercet.workers.sharing import unshared
from tercet.workers.tasks import log

Item = TypeVar("Item")
Result = TypeVar("Result")

START_SECONDS = 3.0
"""About what a new process needs to load the models."""
WORTH_SECONDS = 4 * START_SECONDS
"""With less work left than this, starting processes gains too little."""
ITEMS_A_WORKER = 2
"""One in hand and one waiting."""
KILLER = "every worker that took it died; it may need more memory, so try it alone with --workers 1"


@dataclass(frozen=True)
class Workers:
    count: int | None = None
    """Processes on this machine; 1 is this one. None takes every core, once the job proves long enough."""
    scheduler: str | None = None
    """The address of a Dask scheduler."""

    def __post_init__(self) -> None:
        if self.count is not None and self.scheduler is not None:
            raise UsageError("a cluster brings its own workers; give either --workers or --scheduler")
        if self.count is not None and self.count < 1:
            raise UsageError("--workers must be 1 or more")

    def map(
        self, work: Callable[[Any], Result], items: Sequence[Item], pack: Callable[[Item], object] | None = None
    ) -> Generator[tuple[int, Result | Exception], None, None]:
        """Yields each item's index with its result or its error, as they finish.

        Closing it stops the workers.

        A cluster sees none of our files, so it is sent `pack(item)`: the item with the bytes that it names.
        """
        return self.stream(partial(_once, work), items, pack)

    def stream(
        self,
        work: Callable[[Any], Iterator[Result]],
        items: Sequence[Item],
        pack: Callable[[Item], object] | None = None,
    ) -> Generator[tuple[int, Result | Exception], None, None]:
        """Works as `map` does, for work that yields. Pieces from a worker arrive together, when their item is done."""
        waiting = deque(enumerate(items))
        if self.scheduler is not None and waiting:
            from tercet.workers.cluster import Cluster

            yield from _spread(Cluster(self.scheduler), work, waiting, pack)
            return
        count, pace = self.count or default_count(), _Pace()
        while waiting and (min(count, len(waiting)) == 1 or not (self.count or pace.is_long(len(waiting)))):
            index, item = waiting.popleft()
            pieces = unshared(_pieces(work, item)) if count == 1 else _pieces(work, item)
            yield from ((index, piece) for piece in pace.timed(pieces))
        if waiting:
            yield from _spread(Processes(min(count, len(waiting))), work, waiting, None)


@contextmanager
def aside(work: Callable[[Item], Result], keep: Callable[[Result], None]) -> Iterator[Callable[[Item], None]]:
    """Gives a function that hands an item to one more process. `keep` gets each result, from another thread.

    An item that fails there has no result, so the caller must be able to make up for it.
    """

    def finished(future: Future[bytes]) -> None:
        with suppress(CancelledError, TercetError):
            for piece in pickle.loads(reply)[0] if (reply := future.result()) else ():
                if not isinstance(piece, Exception):
                    keep(piece)

    futures: list[Future[bytes]] = []

    def hand_over(item: Item) -> None:
        futures[:] = [pool.submit(pickle.dumps(partial(_once, work, item)))]
        futures[0].add_done_callback(finished)

    with closing(Processes(1)) as pool:
        yield hand_over
        wait(futures)


class _Pace:
    """Of the work done in this process, without the time that the caller takes over each result."""

    def __init__(self) -> None:
        self._seconds, self._items = 0.0, 0

    def timed(self, pieces: Iterator[Result]) -> Iterator[Result]:
        started = time.perf_counter()
        for piece in pieces:
            self._seconds += time.perf_counter() - started
            yield piece
            started = time.perf_counter()
        if not self._items:  # The first also paid for loading the models.
            self._seconds = max(0, self._seconds - START_SECONDS)
        self._items += 1

    def is_long(self, left: int) -> bool:
        return self._seconds * left > WORTH_SECONDS * self._items


def _once(work: Callable[[Any], Result], item: object) -> Iterator[Result]:
    yield work(item)


def _pieces(work: Callable[[Any], Iterator[Result]], item: object) -> Iterator[Result | Exception]:
    try:
        yield from work(item)
    except Exception as error:  # One bad item must not cost the others.
        yield error


class Pool(Protocol):
    def size(self) -> int: ...

    def submit(self, task: bytes) -> Future[bytes]:
        """Has a worker `perform` the task."""

    def reply(self, future: Future[bytes]) -> bytes | None:
        """Returns a task's result, or None if the task killed every worker that took it."""

    def close(self) -> None: ...


def _spread(
    pool: Pool,
    work: Callable[[Any], Iterator[Result]],
    waiting: deque[tuple[int, Item]],
    pack: Callable[[Item], object] | None,
) -> Iterator[tuple[int, Result | Exception]]:
    """Few items are out at a time, so that neither their bytes nor their results pile up."""
    under_way: dict[Future[bytes], int] = {}
    with closing(pool):
        while waiting or under_way:
            while waiting and len(under_way) < ITEMS_A_WORKER * pool.size():
                index, item = waiting.popleft()
                try:
                    packed = pack(item) if pack else item
                except Exception as error:
                    yield index, error
                else:
                    under_way[pool.submit(pickle.dumps(partial(work, packed)))] = index
            for future in wait(under_way, START_SECONDS, FIRST_COMPLETED).done:
                reply = pool.reply(future)
                pieces, warnings = ([TercetError(KILLER)], ()) if reply is None else pickle.loads(reply)
                for warning in warnings:
                    log.warning("%s", warning)
                index = under_way.pop(future)
                yield from ((index, piece) for piece in pieces)
