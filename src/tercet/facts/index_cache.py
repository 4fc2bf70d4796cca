"""Keeps the index of a long document on disk: building it takes seconds, and loading it a tenth of one."""

import hashlib
import io
import pickle
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import is_dataclass
from typing import Any

from tercet import cache
from tercet.document import Document
from tercet.document.values import Value
from tercet.facts.excerpts import TableExcerpt
from tercet.facts.fact import Tie
from tercet.facts.from_document import facts_of
from tercet.facts.index import Coded, FactIndex
from tercet.fingerprint import fingerprint

MIN_STORED = 200
"""Facts. Fewer are indexed in no time."""
INDEXING_CODE = ("document", "language", "facts")
INDEXING_LIBRARIES = ("babel", "icu4py", "numpy", "opencc", "pydantic", "rjieba")

_CONTAINERS = {
    "builtins.list", "collections.defaultdict", "numpy.dtype", "numpy.ndarray", "numpy._core.numeric._frombuffer",
    "numpy._core.multiarray._reconstruct", "numpy._core.multiarray.scalar",
}  # fmt: skip
_RECORDS = (Value, FactIndex, Coded, Tie, tuple)
_OWN_PACKAGES = tuple(f"tercet.{name}." for name in INDEXING_CODE)


def index_of(documents: Sequence[Document]) -> FactIndex | None:
    """Builds the index of the documents' facts, or loads it from the cache. Returns None if they state no fact."""
    if any(isinstance(table, TableExcerpt) for document in documents for table in document.tables):
        return FactIndex(fact for document in documents for fact in facts_of(document))
    with cache.derived_from(document.sha256 for document in documents):
        return _cached_index(documents)


def _cached_index(documents: Sequence[Document]) -> FactIndex | None:
    key = hashlib.sha256(fingerprint(INDEXING_CODE, INDEXING_LIBRARIES))
    for document in documents:
        # A path may hold bytes that are no text, which JSON refuses.
        key.update(f"{document.source!a}{document.model_dump_json(exclude={'source', 'images'})}".encode())
    entry = f"{key.hexdigest()}.index"
    if stored := _load(entry):
        return stored
    facts = [fact for document in documents for fact in facts_of(document)]
    index = FactIndex(facts) if facts else None
    if len(facts) >= MIN_STORED:
        data = pickle.dumps(index, pickle.HIGHEST_PROTOCOL)
        with suppress(OSError):
            cache.keep("indexes", entry, hashlib.sha256(data).digest() + data)
    return index


def _load(entry: str) -> FactIndex | None:
    file = io.BytesIO(cache.load("indexes", entry) or b"")
    checksum, data = file.read(hashlib.sha256().digest_size), file.read()
    try:
        index = _DataOnly(io.BytesIO(data)).load() if checksum == hashlib.sha256(data).digest() else None
    except pickle.UnpicklingError:
        return None
    return index if isinstance(index, FactIndex) else None


class _DataOnly(pickle.Unpickler):
    """Makes arrays and the index's own records, and can call nothing else."""

    def find_class(self, module: str, name: str) -> Any:
        if f"{module}.{name}" in _CONTAINERS:
            return super().find_class(module, name)
        found = super().find_class(module, name) if module.startswith(_OWN_PACKAGES) and "." not in name else None
        if isinstance(found, type) and (is_dataclass(found) or issubclass(found, _RECORDS)):
            return found
        raise pickle.UnpicklingError(f"an index holds no {module}.{name}")
