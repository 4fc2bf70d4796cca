"""Keeps the indexes of long documents on disk: building one takes seconds, and loading it a tenth of one.

An index is filed under its documents' content. It holds neither their paths nor their blocks, but refers to them.
"""

import hashlib
import io
import pickle
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from tercet import cache
from tercet.collector import collecting_rarely
from tercet.document import Document
from tercet.document.columns import CellColumns
from tercet.document.values import Value
from tercet.facts.excerpts import TableExcerpt
from tercet.facts.fact import Origin, Tie
from tercet.facts.from_document import facts_of
from tercet.facts.index import Coded, FactIndex
from tercet.fingerprint import fingerprint

MIN_STORED = 200
"""Facts or passages. Fewer are indexed in no time."""
INDEXING_CODE = ("document", "language", "facts", "models/embedder", "reasoning/retrieval")
INDEXING_LIBRARIES = ("babel", "icu4py", "numpy", "opencc", "pydantic", "rjieba")

_CONTAINERS = {
    "builtins.list", "collections.defaultdict", "numpy.dtype", "numpy.ndarray", "numpy._core.numeric._frombuffer",
    "numpy._core.multiarray._reconstruct", "numpy._core.multiarray.scalar",
}  # fmt: skip
_OWN_PACKAGES = tuple(f"tercet.{name.replace('/', '.')}." for name in INDEXING_CODE)

Index = TypeVar("Index")
Built = TypeVar("Built")


@dataclass(frozen=True)
class IndexKind(Generic[Index]):
    root: type[Index]
    parts: tuple[type, ...]
    """The classes that it is made of, beside arrays, tuples and data classes."""
    size: Callable[[Index], int]

    def load_or_build(
        self, documents: Sequence[Document], build: Callable[[], Built], variant: str = "", tool: object = None
    ) -> Index | Built:
        """`variant` names what else the index depends on. `tool` is an object that it uses, and that is not stored."""
        tables = [table for document in documents for table in document.tables]
        # An excerpt serves one question.
        if not cache.is_enabled() or any(isinstance(table, TableExcerpt) for table in tables):
            return build()
        columns = (column for table in tables if isinstance(table.cells, CellColumns) for column in table.columns)
        blocks = (block for document in documents for block in document.blocks)
        outside = [*(document.source for document in documents), *documents, *blocks, *columns, tool]
        entry = _entry(documents, f"{self.root.__name__} {variant} {tool is None}")
        with collecting_rarely(), cache.derived_from(document.sha256 for document in documents):
            if (stored := self._load(entry, outside)) is not None:
                return stored
            index = build()
            if isinstance(index, self.root) and self.size(index) >= MIN_STORED:
                _Writer(file := io.BytesIO(), outside).dump(index)
                with suppress(OSError):
                    cache.keep("indexes", entry, hashlib.sha256(file.getbuffer()).digest() + file.getbuffer())
        return index

    def _load(self, entry: str, outside: Sequence[object]) -> Index | None:
        data = cache.load("indexes", entry) or b""
        file = io.BytesIO(data)
        if file.read(hashlib.sha256().digest_size) != hashlib.sha256(memoryview(data)[file.tell() :]).digest():
            return None
        try:
            index = _DataOnly(file, outside, (self.root, *self.parts)).load()
        except pickle.UnpicklingError:
            return None
        return index if isinstance(index, self.root) else None


_OF_FACTS = IndexKind(FactIndex, (Coded, Tie), lambda index: len(index.facts))


def index_of(documents: Sequence[Document]) -> FactIndex | None:
    """Builds the index of the documents' facts, or loads it from the cache. Returns None if they state no fact."""

    def build() -> FactIndex | None:
        facts = [fact for document in documents for fact in facts_of(document)]
        return FactIndex(facts) if facts else None

    return _OF_FACTS.load_or_build(documents, build)


def _entry(documents: Sequence[Document], variant: str) -> str:
    key = hashlib.sha256(fingerprint(INDEXING_CODE, INDEXING_LIBRARIES) + variant.encode())
    sources = [document.source for document in documents]
    for document in documents:
        # Facts tell documents apart by their sources, so it matters which of those are the same.
        key.update(f"{sources.index(document.source)} {document.content.digest}".encode())
    return f"{key.hexdigest()}.index"


class _Source(NamedTuple):
    """Stands for the path of the document with this number."""

    number: int


class _Writer(pickle.Pickler):
    def __init__(self, file: io.BytesIO, outside: Sequence[object]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._outside = outside
        self._numbers = {id(each): at for at, each in enumerate(outside) if not isinstance(each, str | None)}

    def persistent_id(self, obj: object) -> int | None:
        return obj.number if type(obj) is _Source else self._numbers.get(id(obj))

    def reducer_override(self, obj: object) -> Any:
        if not isinstance(obj, Origin):
            return NotImplemented
        values = {field.name: getattr(obj, field.name) for field in fields(obj)}
        return Origin, tuple((values | {"document": _Source(self._outside.index(obj.document))}).values())


class _DataOnly(pickle.Unpickler):
    """Makes arrays and the index's own records, and can call nothing else."""

    def __init__(self, file: io.BytesIO, outside: Sequence[object], classes: tuple[type, ...]) -> None:
        super().__init__(file)
        self._outside, self._classes = outside, (Value, tuple, *classes)

    def persistent_load(self, pid: int) -> object:
        return self._outside[pid]

    def find_class(self, module: str, name: str) -> Any:
        if f"{module}.{name}" in _CONTAINERS:
            return super().find_class(module, name)
        found = super().find_class(module, name) if module.startswith(_OWN_PACKAGES) and "." not in name else None
        if isinstance(found, type) and (is_dataclass(found) or issubclass(found, self._classes)):
            return found
        raise pickle.UnpicklingError(f"an index holds no {module}.{name}")
