"""Spreads work over this machine's cores or over a Dask cluster, with the same results as in one process.

    for index, result in Workers().map(work, items): ...

The work is a module's function, or a `partial` of one. It returns its result for the caller to store, and may be done
twice, so a worker that dies loses nothing.
"""

import logging
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, Protocol, TypeVar, cast

from tercet.errors import TercetError, UsageError, describe

Item = TypeVar("Item")
Result = TypeVar("Result")

START_SECONDS = 3.0
"""About what a new process needs to load the models."""
WORTH_SECONDS = 4 * START_SECONDS
"""With less work left than this, starting processes gains too little."""
WORKER_BYTES = 2**30
ITEMS_A_WORKER = 2
"""One in hand and one waiting."""
TRIES = 3
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM", "RAYON_NUM_THREADS"), "1"
)
KILLER = "every worker that took it died; it may need more memory, so try it alone with --workers 1"

log = logging.getLogger("tercet")
_one_at_a_time = threading.Lock()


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
        """Each item's index with its result or its error, as they finish. Closing it stops the workers.

        A cluster sees none of our files, so it is sent `pack(item)`: the item with the bytes that it names.
        """
        return self.stream(partial(_once, work), items, pack)

    def stream(
        self,
        work: Callable[[Any], Iterator[Result]],
        items: Sequence[Item],
        pack: Callable[[Item], object] | None = None,
    ) -> Generator[tuple[int, Result | Exception], None, None]:
        """As `map`, for work that yields. Each piece comes at once here, but with its item's last from a worker."""
        waiting = deque(enumerate(items))
        if self.scheduler is not None and waiting:
            from tercet.cluster import Cluster

            yield from _spread(Cluster(self.scheduler), work, waiting, pack)
            return
        count, pace = self.count or _default_count(), _Pace()
        while waiting and (min(count, len(waiting)) == 1 or not (self.count or pace.is_long(len(waiting)))):
            index, item = waiting.popleft()
            yield from ((index, piece) for piece in pace.timed(_pieces(work, item)))
        if waiting:
            yield from _spread(_Processes(min(count, len(waiting))), work, waiting, None)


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

    with closing(_Processes(1)) as pool:
        yield hand_over
        wait(futures)


def cores() -> int:
    """Those that this process may use: its affinity mask, within its container's quota."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(allowed, max(1, round(quota / period)))
    return allowed


def threads() -> int:
    """For one computation. Our workers and Dask's both set the variable to 1."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores(), int(limit)) if limit.isdecimal() and int(limit) else cores()


def _default_count() -> int:
    with suppress(AttributeError, OSError, ValueError):
        return max(1, min(cores(), os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // WORKER_BYTES))
    return cores()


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
        """None if the task killed every worker that took it."""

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


def perform(task: bytes) -> bytes:
    """In a worker. PDFium and the OCR are not safe across threads, which a Dask worker may have."""
    with _one_at_a_time:
        log.addHandler(heard := _Warnings())
        try:
            return pickle.dumps((list(pickle.loads(task)()), heard.messages))
        except Exception as error:
            return pickle.dumps(([_portable(error)], heard.messages))
        finally:
            log.removeHandler(heard)


def _portable(error: Exception) -> Exception:
    with suppress(Exception):
        if str(copy := pickle.loads(pickle.dumps(error))) == str(error):
            return cast(Exception, copy)
    return TercetError(describe(error))


class _Warnings(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


class _Processes:
    """Not `multiprocessing`: its pools break whole when one worker dies, and they run the caller's script again."""

    def __init__(self, count: int) -> None:
        self._count, self._threads = count, ThreadPoolExecutor(count)
        self._own, self._starting = threading.local(), threading.Lock()
        self._started: list[subprocess.Popen[bytes]] = []
        self._closed = False

    def size(self) -> int:
        return self._count

    def submit(self, task: bytes) -> Future[bytes]:
        return self._threads.submit(self._ask, task)

    def reply(self, future: Future[bytes]) -> bytes | None:
        return future.result() or None

    def close(self) -> None:
        with self._starting:
            self._closed = True
        for process in self._started:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._started:
            with suppress(OSError), process:
                pass

    def _ask(self, task: bytes) -> bytes:
        for _ in range(TRIES):
            process = self._own.process = getattr(self._own, "process", None) or self._start()
            try:
                tasks = cast(IO[bytes], process.stdin)
                pickle.dump(task, tasks)
                tasks.flush()
                return cast(bytes, pickle.load(cast(IO[bytes], process.stdout)))
            except (OSError, EOFError, pickle.UnpicklingError):
                process.kill()
                self._own.process = None
        return b""

    def _start(self) -> "subprocess.Popen[bytes]":
        command = [sys.executable, "-P", "-c", "from tercet.workers import serve; serve()"]
        variables = os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        with self._starting:
            if self._closed:
                raise TercetError("the work was stopped")
            # In a session of its own, Ctrl-C reaches only the caller, who ends the workers.
            pipe = subprocess.PIPE
            self._started.append(
                subprocess.Popen(command, stdin=pipe, stdout=pipe, env=variables, start_new_session=True)
            )
            return self._started[-1]


def serve() -> None:
    """A worker's life. It ends with its caller, even if that is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies, tasks = os.fdopen(os.dup(1), "wb"), queue.SimpleQueue[bytes]()
    os.dup2(2, 1)  # What a library prints must not pass for a reply.

    def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                tasks.put(pickle.load(sys.stdin.buffer))
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    with suppress(BrokenPipeError):
        while True:
            pickle.dump(perform(tasks.get()), replies)
            replies.flush()
    os._exit(0)
