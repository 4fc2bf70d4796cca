"""Keeps Python's garbage collector from walking, again and again, objects that are all still in use."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

NEW_OBJECTS = 50_000
"""Between two collections. Python's default of 700 takes a tenth of the time of reading a long report."""


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Raises the collector's threshold while the context lasts. Where several overlap, the first restores it."""
    before = gc.get_threshold()
    if not 0 < before[0] < NEW_OBJECTS:
        yield
        return
    gc.set_threshold(NEW_OBJECTS, *before[1:])
    try:
        yield
    finally:
        gc.set_threshold(*before)
