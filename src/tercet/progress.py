"""Lets long work report its progress to whoever is watching, without knowing who that is."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Watcher(Protocol):
    def __call__(self, task: str, done: int, total: int) -> None:
        """Hear that `done` of a task's `total` steps are finished."""


_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    """Sends all progress to this watcher while the context lasts."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(task: str, done: int, total: int) -> None:
    if watcher := _watcher.get():
        watcher(task, done, total)


@contextmanager
def counting(task: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function that reports how many steps are done. The task ends with the context, however that ends."""
    try:
        yield lambda done: report(task, done, total)
    finally:
        report(task, total, total)


@contextmanager
def stage(task: str) -> Iterator[None]:
    """Reports work that has no steps to count, as a task of one step."""
    with counting(task, 1) as report_done:
        report_done(0)
        yield


def track(task: str, items: Sequence[Item]) -> Iterator[Item]:
    """Yield the items, reporting each as it is finished."""
    with counting(task, len(items)) as report_done:
        for done, item in enumerate(items):
            report_done(done)
            yield item
