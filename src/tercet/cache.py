"""The one store for data that is derived from documents: readings, indexes, vectors and models' replies.

    with cache.derived_from(document.sha256 for document in documents):
        data = cache.load("indexes", key) or build()
        cache.keep("indexes", key, data)

Entries are filed under the documents that they came from, so `forget` finds all of a document's entries, of any kind.
"""

import hashlib
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from tercet import storage

SOURCES = "sources.txt"
"""In each folder of entries: the SHA-256 of every file that they came from."""
UNFILED = ("documents", "indexes", "replies", "vectors")
"""The folders of version 0.1, whose entries do not name their documents."""

held_in_memory: list[Callable[[], None]] = []
"""A module that keeps documents in memory adds the function that lets go of them."""

_sources: ContextVar[tuple[str, ...]] = ContextVar("sources", default=())
_is_enabled: ContextVar[bool] = ContextVar("is_enabled", default=True)


@contextmanager
def derived_from(digests: Iterable[str | None]) -> Iterator[None]:
    """Files the entries that are used within it under the files with these SHA-256 digests.

    Outside it, or if a digest is None, an entry's origin is unknown, and it is deleted whenever any document is.
    """
    given = set(digests)
    token = _sources.set(tuple(sorted(filter(None, given))) if all(given) else ())
    try:
        yield
    finally:
        _sources.reset(token)


@contextmanager
def disabled() -> Iterator[None]:
    """Within it, nothing is loaded or kept."""
    token = _is_enabled.set(False)
    try:
        yield
    finally:
        _is_enabled.reset(token)


def is_enabled() -> bool:
    return _is_enabled.get()


def folder() -> Path:
    """Returns the cache's folder, having closed it to other users."""
    storage.make_private(root := storage.home() / "cache")
    return root


def load(kind: str, key: str) -> bytes | None:
    """Returns None if the entry is absent or cannot be read."""
    with suppress(OSError):
        return (_own_folder() / kind / key).read_bytes() if _is_enabled.get() else None
    return None


def keep(kind: str, key: str, data: bytes) -> None:
    """Raises `OSError` if the entry cannot be written."""
    if _is_enabled.get():
        own = _own_folder()
        # The entry comes first, so that a full disk leaves nothing. Any removal deletes a folder that names no sources.
        storage.write_atomically(own / kind / key, data, private=True)
        if _sources.get() and not (own / SOURCES).exists():
            storage.write_atomically(own / SOURCES, _listed_sources(), private=True)


def forget(digests: Collection[str]) -> None:
    """Deletes every entry that came, or may have come, from one of these files. Raises `OSError` if one stays."""
    clear_memory()
    root = folder()
    doomed = [own for own in root.glob("derived/*") if _may_come_from(own, digests)]
    for own in (*doomed, *(root / name for name in UNFILED)):
        while own.is_dir():
            with suppress(FileNotFoundError):  # Another process is deleting it too.
                shutil.rmtree(own)


def clear_memory() -> None:
    for clear in held_in_memory:
        clear()


def _own_folder() -> Path:
    return folder() / "derived" / hashlib.sha256(_listed_sources()).hexdigest()[:32]


def _listed_sources() -> bytes:
    return "\n".join(_sources.get()).encode(errors="replace")


def _may_come_from(own: Path, digests: Collection[str]) -> bool:
    try:
        sources = set((own / SOURCES).read_text("ascii").split())
    except (OSError, ValueError):
        return True
    return not sources or not sources.isdisjoint(digests)
