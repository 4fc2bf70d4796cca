"""Writes warnings, errors and progress to standard error."""

import io
import logging
import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from tercet import progress

FAILURE, WRONG_USAGE = 1, 2
QUIET_SECONDS = 2.0
REPEAT_SECONDS = 15.0
"""Where standard error is no terminal, the time between two lines of progress grows from the first to the second."""
TICK_SECONDS = 0.1
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


class _Wait:
    """When the user began to wait, and when the next line of progress is due."""

    start = next_line = 0.0


_wait = _Wait()


def begin_wait() -> None:
    """Marks the moment from which the user waits: the start of a command, or the end of a line at its prompt."""
    _wait.start = time.monotonic()
    _wait.next_line = _wait.start + QUIET_SECONDS


def prepare() -> None:
    """Makes the standard streams safe for any text, and sends the log's warnings to standard error."""
    begin_wait()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    logger = logging.getLogger("tercet")
    logger.handlers, logger.propagate = [_WarningHandler()], False


def without_control_codes(text: str) -> str:
    """Blanks out control characters, so that a document's text cannot drive the terminal."""
    return _CONTROL.sub(" ", text)


def note(message: str) -> None:
    # In one piece, since progress is written from another thread.
    print(f"{without_control_codes(message)}\n", end="", file=sys.stderr, flush=True)


def warn(message: str) -> None:
    note(f"warning: {message}")


def error(message: str) -> None:
    note(f"error: {message}")


@contextmanager
def showing_progress() -> Iterator[None]:
    """Shows progress while the context lasts: as bars on a terminal, and otherwise as plain lines."""
    if not sys.stderr.isatty():
        with closing(_PlainProgress()) as lines, progress.watched_by(lines):
            yield
        return
    from rich.console import Console
    from rich.progress import Progress, TaskID

    tasks: dict[str, TaskID] = {}
    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()) as bars:

        def update(task: str, done: int, total: int) -> None:
            if task not in tasks:
                tasks[task] = bars.add_task(task, total=None)
            bars.update(tasks[task], completed=done, total=total if total > 1 else None)
            if done >= total:
                bars.remove_task(tasks.pop(task))

        with progress.watched_by(update):
            yield


class _PlainProgress:
    """Names the tasks under way from a thread of its own, so that one long step does not pass in silence."""

    def __init__(self) -> None:
        self._tasks: dict[str, tuple[int, int]] = {}
        self._stopped = threading.Event()
        self._teller = threading.Thread(target=self._tell, daemon=True)
        self._teller.start()

    def __call__(self, task: str, done: int, total: int) -> None:
        if done < total:
            self._tasks[task] = done, total
        else:
            self._tasks.pop(task, None)

    def close(self) -> None:
        self._stopped.set()
        self._teller.join()

    def _tell(self) -> None:
        last_line, repeat_at = "", 0.0
        while not self._stopped.wait(TICK_SECONDS):
            now, line = time.monotonic(), self._line()
            if line and now >= _wait.next_line and (line != last_line or now >= repeat_at):
                with suppress(OSError):
                    note(line)
                last_line, repeat_at = line, now + REPEAT_SECONDS
                _wait.next_line = now + min(max(QUIET_SECONDS, (now - _wait.start) / 10), REPEAT_SECONDS)

    def _line(self) -> str:
        """The tasks that count their steps, or else the one that began last."""
        tasks = self._tasks.copy()
        counted = [f"{task}: {done / total:.0%}" for task, (done, total) in tasks.items() if total > 1]
        return ", ".join(counted or [f"{task}..." for task in tasks][-1:])


class _WarningHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage())
