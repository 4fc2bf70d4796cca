"""Works through items on several threads, and says how far it is."""

import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from tercet.models.llm import Usage

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


@dataclass
class Tally:
    """How far one phase of a run is."""

    phase: str
    total: int
    done: int = 0
    failed: int = 0
    usage: Usage = field(default_factory=Usage)
    _started: float = field(default_factory=time.monotonic)
    _fresh: int = 0

    def add(self, failed: bool, usage: Usage, is_fresh: bool = True) -> None:
        self.done, self.failed, self._fresh = self.done + 1, self.failed + failed, self._fresh + is_fresh
        self.usage += usage

    @property
    def seconds_left(self) -> float | None:
        """At the pace since this start; rows from an earlier one took no time now."""
        return (time.monotonic() - self._started) / self._fresh * (self.total - self.done) if self._fresh else None


Watch = Callable[[Tally], None]


def as_finished(work: Callable[[Item], Outcome], items: Sequence[Item], workers: int) -> Iterator[Outcome]:
    """After an error no further item is started, those under way are finished, and the error is raised.

    The threads are daemons, unlike an executor's, so Ctrl-C does not wait minutes for a stalled request.
    """
    if workers == 1:
        yield from map(work, items)
        return
    waiting, taking, stop = iter(items), threading.Lock(), threading.Event()
    finished: queue.SimpleQueue[list[Outcome] | None] = queue.SimpleQueue()
    errors: list[Exception] = []

    def keep_working() -> None:
        try:
            while not stop.is_set():
                with taking:
                    item = next(waiting)
                finished.put([work(item)])
        except StopIteration:
            pass
        except Exception as error:
            errors.append(error)
            stop.set()
        finally:
            finished.put(None)

    running = min(workers, len(items))
    try:
        for _ in range(running):
            threading.Thread(target=keep_working, daemon=True).start()
        while running:
            outcome = finished.get()
            running -= outcome is None
            yield from outcome or ()
    finally:
        stop.set()
    if errors:
        raise errors[0]
