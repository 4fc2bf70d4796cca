"""Sources to entries. Workers read and index; only the caller writes, one transaction for each document."""

import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from tercet import cache, progress
from tercet.agents.local import LocalEngine, optional_embedder
from tercet.document import Document, Paragraph
from tercet.errors import ReadError, TercetError, describe
from tercet.facts.excerpts import excerpted
from tercet.language.lexicon import in_language
from tercet.language.text import tidy
from tercet.library.corrections.placement import UNUSED, StoredCorrection, carried_over, unused_warnings
from tercet.library.folders import IMAGES, FoundPath, files_in, found_in
from tercet.library.poorer_copies import lost_links, reason_to_keep
from tercet.library.profiles.profile import Profile, Stated, index_of, vectors_of
from tercet.library.profiles.terms import label_terms
from tercet.library.records import Addition, Entry
from tercet.library.storage.database import Store
from tercet.library.storage.identities import put_identity
from tercet.library.storage.originals import digest_of, links_as
from tercet.library.storage.store import Tables, storable
from tercet.readers.fetch.source import Source, is_url, open_source
from tercet.runtime.read_cache import pack_document, read_document, reader_version
from tercet.workers import Workers

ID_LENGTH = 12
MAX_NAME = 200
BATCH_BYTES = 256 * 2**20
"""Of kept files, in memory at once for a re-read."""
MIN_PREPARED = 20_000
"""Bytes of a packed document. A smaller one is indexed in no time when it is searched."""
MEANWHILE = "it was changed or removed meanwhile"
STAYS = "the library keeps its fuller copy, unless you remove that first"

Listener = Callable[[Addition], None]


@dataclass(frozen=True)
class Reading:
    """A worker's result."""

    original: Source
    entry: Entry
    document: bytes
    profile: Profile
    terms: str
    vectors: bytes

    def unpacked(self) -> Document:
        document = Document.unpacked(zlib.decompress(self.document))
        return document.model_copy(update={"sha256": digest_of(self.original.data)})


def read(source: str | Source) -> Reading:
    original = _opened(source)
    document = read_document(original)
    profile, terms, vectors = index_of(excerpted(document), optional_embedder())
    if cache.is_enabled() and document.content.size > MIN_PREPARED:
        LocalEngine([document]).prepare()
    entry = Entry(
        title=profile.latest.title,
        place=profile.place,
        period=profile.period,
        language=document.language,
        format=document.format,
        paragraphs=sum(isinstance(block, Paragraph) for block in document.blocks),
        tables=len(document.tables),
        charts=len(document.charts),
        warnings=tuple(map(storable, document.warnings)),
    )
    return Reading(
        replace(original, attachments=None, is_packed=True), entry, _packed(document), profile, terms, vectors
    )


class Adder:
    """One run of `add` or `reread`."""

    def __init__(self, store: Store, workers: Workers, listener: Listener | None) -> None:
        self._store, self._workers, self._listener = store, workers, listener
        self._results: list[Addition] = []
        self._total = 0
        self._linked: set[str] = set()

    def add(self, sources: Sequence[str | Source], library: Path) -> list[Addition]:
        documents: list[str | Source] = []
        images: list[str] = []
        passed: list[Addition] = []
        for source in sources:
            if not (isinstance(source, str) and os.path.isdir(source)):  # noqa: PTH112 (never raises)
                documents.append(source)
                continue
            found = list(files_in(Path(source), library))
            for path, reason in found or [(Path(source), "the folder is empty")]:
                if reason is None:
                    (images if path.suffix.lower() in IMAGES else documents).append(found_in(Path(source), path))
                else:
                    passed.append(_failed(str(path), reason) if isinstance(reason, OSError) else _skipped(path, reason))
        self._total = len(documents) + len(images) + len(passed)
        for each in passed:
            self._tell(each)
        # Only once the documents are read is it known which images are theirs.
        self._add_all(documents)
        self._add_all([image for image in images if not self._is_linked(image)])
        return self._results

    def reread(self, entries: Sequence[Entry]) -> list[Addition]:
        self._total = len(entries)
        for batch in self._batches(entries):
            with closing(self._workers.map(read, [original for _, original in batch])) as readings:
                for at, reading in readings:
                    entry = batch[at][0]
                    self._tell(
                        _failed(entry.name, reading) if isinstance(reading, Exception) else self._renew(entry, reading)
                    )
        return self._results

    def _batches(self, entries: Sequence[Entry]) -> Iterator[list[tuple[Entry, Source]]]:
        batch, size = [], 0
        for entry in entries:
            with self._store.reading() as tables:
                number = tables.find(entry.id)
                original = None if number is None else tables.original(number)
            if original is None:
                self._tell(_skipped(entry.name, MEANWHILE))
                continue
            batch.append((entry, original))
            size += len(original.data) + sum(map(len, original.carried.values()))
            if size > BATCH_BYTES:
                yield batch
                batch, size = [], 0
        yield batch

    def _renew(self, entry: Entry, reading: Reading) -> Addition:
        with self._store.writing() as tables:
            number = tables.find(entry.id)
            if number is None or tables.digest(number) != digest_of(reading.original.data):
                return _skipped(entry.name, MEANWHILE)
            if refusal := _refusal(entry.name, _kept_reading(tables, number), reading):
                return refusal
            return Addition(source=entry.name, status="updated", entry=_put(tables, entry, reading))

    def _add_all(self, sources: Sequence[str | Source]) -> None:
        fresh = [source for source in sources if not self._is_known(source)]
        with closing(self._workers.map(read, fresh, _sent)) as readings:
            for at, reading in readings:
                source = fresh[at]
                self._tell(
                    _failed(_said(source), reading) if isinstance(reading, Exception) else self._keep(source, reading)
                )

    def _is_known(self, source: str | Source) -> bool:
        """A URL is fetched once, by its worker, so it is compared only afterwards."""
        with suppress(ReadError), self._store.reading() as tables:
            known = None if isinstance(source, str) and is_url(source) else self._twin(tables, source, _opened(source))
            if known:
                self._tell(known)
                return True
        return False

    def _is_linked(self, image: str) -> bool:
        with suppress(OSError):
            if digest_of(Path(image).read_bytes()) in self._linked:
                self._tell(_skipped(image, "it is an image of another document"))
                return True
        return False

    def _twin(self, tables: Tables, source: str | Source, original: Source) -> Addition | None:
        own = tables.find(_id_of(source, original))
        for number in tables.with_digest(digest_of(original.data)):
            if own in (None, number) and links_as(original, tables.linked(number)):
                entry = tables.entry(number)
                if own and not is_current(entry):
                    return None
                self._linked.update(filter(None, tables.linked(number).values()))
                reason = None if own else f"the library has it as {entry.name}"
                return Addition(source=_said(source), status="unchanged", entry=entry, reason=reason)
        return None

    def _keep(self, source: str | Source, reading: Reading) -> Addition:
        self._linked.update(reading.original.linked.values())
        entry_id, origin = _id_of(source, reading.original), _origin(source)
        self._renew_before_change(entry_id, reading)
        reading, borrowed = self._with_kept_links(entry_id, reading)
        with self._store.writing() as tables:
            if twin := self._twin(tables, source, reading.original):
                return twin
            number = tables.find(entry_id)
            if refusal := number and _refusal(_said(source), _kept_reading(tables, number), reading, borrowed):
                return refusal
            name = _free_name(tables, _said(source)) if number is None else tables.entry(number).name
            if number is not None and tables.digest(number) != digest_of(reading.original.data):
                with suppress(OSError):  # Once it is replaced, no removal would find what the old file left there.
                    cache.forget([tables.digest(number)])
            added = datetime.now(UTC).isoformat(timespec="seconds")
            named = reading.entry.model_copy(update={"id": entry_id, "name": name, "origin": origin, "added": added})
            entry = _put(tables, named, reading)
        return Addition(source=_said(source), status="added" if number is None else "updated", entry=entry)

    def _renew_before_change(self, entry_id: str, reading: Reading) -> None:
        """Corrections follow a new reader by their places and a changed file by their headers, so one at a time."""
        with self._store.reading() as tables:
            if (number := tables.find(entry_id)) is None or tables.digest(number) == digest_of(reading.original.data):
                return
            entry, kept = tables.entry(number), tables.original(number)
        if entry.corrections and not is_current(entry):
            with suppress(ReadError):
                self._renew(entry, read(kept))

    def _with_kept_links(self, entry_id: str, reading: Reading) -> tuple[Reading, list[str]]:
        """Reads a new copy again with the kept images that it has lost, and names those."""
        with self._store.reading() as tables:
            number = tables.find(entry_id) if reading.original.carried else None
            if number is None or (kept := _kept_reading(tables, number)) is None:
                return reading, []
            lost = lost_links(tables.original(number), kept, reading.original, reading.unpacked())
        if not lost:
            return reading, []
        reading = read(replace(reading.original, carried={**reading.original.carried, **lost}, linked={}))
        notes = (f"{storable(name)} is missing or damaged, so the library's earlier copy was read" for name in lost)
        warnings = (*reading.entry.warnings, *notes)
        return replace(reading, entry=reading.entry.model_copy(update={"warnings": warnings})), list(lost)

    def _tell(self, result: Addition) -> None:
        self._results.append(result)
        progress.report("Adding", len(self._results), self._total)
        if self._listener:
            self._listener(result)


def is_current(entry: Entry) -> bool:
    """Whether this version of tercet read it."""
    return entry.reader == reader_version()


def complete_vectors(store: Store) -> None:
    """Embeds the entries that were added without the embedder, if it is there now and the library can be written."""
    with store.reading() as tables:
        lacking = tables.without_vectors()
    if lacking and (embedder := optional_embedder()):
        with suppress(TercetError):
            for number in progress.track("Completing the index", lacking):
                with store.writing() as tables:
                    if tables.vectors([number]).get(number) == b"":
                        vectors = vectors_of(tables.document(number), tables.profile(number), embedder)
                        tables.put_vectors(number, vectors)


def put_corrections(tables: Tables, number: int, corrections: Sequence[StoredCorrection]) -> Entry:
    """Stores them, and brings the entry's count, warnings and search terms up to date."""
    entry = tables.entry(number)
    with in_language(entry.language):
        tables.add_terms(number, {term for each in corrections if each.in_use for term in label_terms(each.text)})
    warnings = (*(each for each in entry.warnings if not each.startswith(UNUSED)), *unused_warnings(corrections))
    entry = entry.model_copy(update={"corrections": len(corrections), "warnings": warnings})
    tables.put_corrections(number, corrections)
    tables.put_entry(entry, tables.digest(number))
    return entry


def _put(tables: Tables, named: Entry, reading: Reading) -> Entry:
    own = named.model_dump(include={"id", "name", "origin", "added"})
    entry = reading.entry.model_copy(update={**own, "reader": reader_version()})
    number = tables.find(entry.id)
    if number is not None and (corrections := tables.corrections(number)):
        kept = _kept_reading(tables, number) or Document(source=entry.name, format=entry.format)
        corrections = carried_over(corrections, kept, reading.unpacked())
    else:
        corrections = []
    stated = Stated() if number is None else tables.profile(number).stated
    number = tables.put_entry(entry, digest_of(reading.original.data))
    tables.put_contents(number, reading.original, reading.document)
    tables.put_index(number, reading.profile, reading.terms, reading.vectors)
    if stated != Stated():
        entry = put_identity(tables, number, stated)
    return put_corrections(tables, number, corrections) if corrections else entry


def _kept_reading(tables: Tables, number: int) -> Document | None:
    """None if it is damaged, which reading the file again mends."""
    with suppress(zlib.error, ReadError):
        return tables.document(number)
    return None


def _refusal(source: str, kept: Document | None, reading: Reading, borrowed: Sequence[str] = ()) -> Addition | None:
    if kept and (reason := reason_to_keep(kept, reading.unpacked(), borrowed)):
        return Addition(source=source, status="failed", reason=storable(f"{reason}; {STAYS}"))
    return None


def _opened(source: str | Source) -> Source:
    if isinstance(source, str):
        source = replace(open_source(str(source)), root=source.root if isinstance(source, FoundPath) else None)
    if not source.data.strip():
        raise ReadError("the file is empty; save or download it again")
    return source


def _sent(source: str | Source) -> Source:
    return pack_document(_opened(source)) if isinstance(source, str) else source


def _packed(document: Document) -> bytes:
    """Without its name, which is the entry's."""
    return zlib.compress(document.model_copy(update={"source": ""}).packed(), 1)


def _said(source: str | Source) -> str:
    return storable(source if isinstance(source, str) else source.name)


def _origin(source: str | Source) -> str:
    name = _said(source)
    return name if is_url(name) else storable(str(Path(source).resolve())) if isinstance(source, str) else ""


def _id_of(source: str | Source, original: Source) -> str:
    """Two uploads of one name are two documents, unless their bytes are the same."""
    return digest_of(_origin(source).encode() or b"\0" + original.data)[:ID_LENGTH]


def _free_name(tables: Tables, source: str) -> str:
    path = unquote(source.partition("#")[0].partition("?")[0]) if is_url(source) else source
    name = PurePosixPath(tidy(PurePosixPath(path.replace("\\", "/")).name)[-MAX_NAME:].strip(".") or "document")
    return next(each for each in _numbered(name, tables) if tables.find(each) is None)


def _numbered(name: PurePosixPath, tables: Tables) -> Iterator[str]:
    """After a few tries it starts from the library's size, so that 10,000 files named index.html stay cheap."""
    yield str(name)
    yield from (f"{name.stem} ({number}){name.suffix}" for number in range(2, 10))
    yield from (f"{name.stem} ({number}){name.suffix}" for number in count(tables.count() + 1))


def _failed(source: str, error: Exception) -> Addition:
    source = storable(source)
    return Addition(source=source, status="failed", reason=storable(describe(error)).removeprefix(f"{source}: "))


def _skipped(source: str | Path, reason: str) -> Addition:
    return Addition(source=storable(str(source)), status="skipped", reason=reason)
