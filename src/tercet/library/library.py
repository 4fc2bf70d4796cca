"""`tercet.Library`: many documents in one folder."""

import logging
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from tercet import cache, progress, storage
from tercet.agents.answer.model import Answer, Exchange
from tercet.agents.answer.withholding import withhold_if_unsure
from tercet.agents.local import checked
from tercet.collector import collecting_rarely
from tercet.document import Document
from tercet.errors import TercetError, UsageError
from tercet.factcheck.draft.claims import Claim, claims_in, read_draft
from tercet.factcheck.model import CheckedClaim
from tercet.library.add import Adder, Listener, complete_vectors, is_current, put_corrections
from tercet.library.ask import Asker
from tercet.library.compare import indicators
from tercet.library.compare.table import compare
from tercet.library.corpus import LibraryCorpus
from tercet.library.corrections.placement import StoredCorrection, placed, with_correction, without_correction
from tercet.library.drafts import DraftChecker
from tercet.library.history import History
from tercet.library.records import Addition, Comparison, Correction, Entry, Hit, Indicator, NotInLibrary
from tercet.library.search import passages
from tercet.library.storage.database import Store
from tercet.library.storage.identities import put_identity, restated
from tercet.library.storage.integrity import faults_of
from tercet.library.storage.open_entries import Shelf
from tercet.library.storage.store import Tables, storable
from tercet.models.llm import Settings, load_settings
from tercet.readers.fetch.source import Source
from tercet.readers.fetch.url_policy import current_reach
from tercet.runtime.engines import check_engine
from tercet.workers import Workers

log = logging.getLogger("tercet")


def default_folder() -> Path:
    return storage.home() / "library"


class Library:
    """Any number of threads and processes may use one library at once. It holds nothing that needs closing.

    A document is named by its entry's id or name; an unknown one raises `NotInLibrary`, a `UsageError`.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        """Opens the library, or starts one. By default it is the one under `TERCET_HOME`."""
        self.folder = Path(default_folder() if folder is None else folder).resolve()
        self._store, self._shelf = Store(self.folder), Shelf()
        self.history = History(self._store)
        self._last_comparison: tuple[object, Comparison] | None = None
        self._has_searched = self._has_warned = False
        cache.folder()  # It holds the same documents, so it is made private too.

    def __len__(self) -> int:
        with self._store.reading() as tables:
            return tables.count()

    def __bool__(self) -> bool:
        return True

    def add(
        self,
        *sources: str | os.PathLike[str] | Source,
        workers: int | None = None,
        scheduler: str | None = None,
        on_each: Listener | None = None,
    ) -> list[Addition]:
        """Adds files, folders and URLs that are new or changed, or that another version of tercet read.

        One that cannot be read, or is a poorer copy than the library's, has the status `failed`.
        `on_each` hears of each source as soon as it is stored.
        """
        named = [source if isinstance(source, Source) else os.fspath(source) for source in sources]
        results = Adder(self._store, _workers(workers, scheduler), on_each).add(named, self.folder)
        complete_vectors(self._store)
        return results

    def add_bytes(self, name: str, data: bytes, attachments: Mapping[str, bytes] | None = None) -> Addition:
        """Adds a file's content. The name is only a label; `attachments` are the images that it links to, by path."""
        return self.add(Source(storable(name), data, attachments=attachments or {}), workers=1)[0]

    def reread(
        self, *documents: str, workers: int | None = None, scheduler: str | None = None, on_each: Listener | None = None
    ) -> list[Addition]:
        """Reads the kept bytes again, as after an upgrade; by default those of all documents. Corrections stay."""
        entries = [*dict.fromkeys(map(self.entry, documents))] or self.entries()
        return Adder(self._store, _workers(workers, scheduler), on_each).reread(entries)

    def remove(self, *documents: str) -> list[Entry]:
        """Removes all of them, or none if one is unknown. Nothing of them stays in the library's file or the cache."""
        with self._store.writing() as tables:
            entries = {number: tables.entry(number) for number in map(tables.number, documents)}
            try:
                cache.forget({tables.digest(number) for number in entries})
            except OSError as error:
                raise TercetError(
                    f"nothing was removed, since {error.filename} cannot be deleted from the cache ({error.strerror}); "
                    f"delete {cache.folder()} and try again"
                ) from error
            tables.delete(entries)
            self._last_comparison = None
            self._shelf.close_changed(tables)
        self._store.erase_deleted()
        return list(entries.values())

    def entries(self, limit: int | None = None, offset: int = 0) -> list[Entry]:
        """In the order in which they were added."""
        with self._store.reading() as tables:
            return tables.entries(limit, offset)

    def entry(self, document: str) -> Entry:
        with self._store.reading() as tables:
            return tables.entry(tables.number(document))

    def document(self, document: str) -> Document:
        """With its images, and with its corrections in place."""
        with self._store.reading() as tables:
            return self._shelf.open(tables, tables.number(document)).document

    def original(self, document: str) -> bytes:
        """The file as it was added."""
        with self._store.reading() as tables:
            return tables.original(tables.number(document)).data

    def search(self, query: str, limit: int = 10, documents: Sequence[str] = ()) -> list[Hit]:
        """Finds the documents that match, among these or else among all, each with its best passages."""
        if limit < 1:
            raise UsageError("the limit must be 1 or more")
        with self._searching() as tables:
            return passages.search(tables, self._shelf, _checked(query, "search"), limit, _chosen(tables, documents))

    def ask(
        self,
        question: str,
        documents: Sequence[str] = (),
        *,
        previous: Exchange | str | None = None,
        settings: Settings | None = None,
        **options: Any,
    ) -> Answer:
        """Answers from the right one of these documents; by default, of all. The options are those of `tercet.ask`."""
        started, question = time.perf_counter(), checked(storable(question))
        if isinstance(previous, str):
            previous = Exchange(question=checked(storable(previous)), answer=None) if previous else None
        settings = settings or load_settings(**options)
        check_engine(settings)
        with self._searching() as tables:
            answer = Asker(tables, self._shelf, _chosen(tables, documents), settings).answer(question, previous)
            used = [tables.entry(tables.number(each.id)) for each in answer.documents]
        if not (self._has_warned or all(map(is_current, used))):
            self._has_warned = True
            log.warning("another version of tercet read the documents; `tercet reread` reads them with this one")
        answer = withhold_if_unsure(answer, settings.min_confidence)
        return answer.model_copy(update={"seconds": round(time.perf_counter() - started, 4)})

    def check_draft(
        self, draft: str | os.PathLike[str] | Document | TextIO, documents: Sequence[str] = (), **options: Any
    ) -> list[CheckedClaim]:
        """Checks a draft's figures against these documents; by default, all. The rest is as in `tercet.check`."""
        document = read_draft(draft)
        return list(self.check_claims(document, claims_in(document), documents, load_settings(**options)))

    def check_claims(
        self, draft: Document, claims: Sequence[Claim], documents: Sequence[str], settings: Settings
    ) -> Iterator[CheckedClaim]:
        """Yields each of these claims of a draft as soon as it is checked."""
        check_engine(settings)
        if not len(self):
            raise UsageError("the library is empty; add the reports that the draft rests on")
        for claim in progress.track("Checking", claims):
            with self._searching() as tables:
                checked = DraftChecker(tables, self._shelf, _chosen(tables, documents), draft).check(claim, settings)
            yield checked

    @contextmanager
    def corpus(self) -> Iterator[LibraryCorpus]:
        """Gives the documents as the tools of `tercet mcp` see them."""
        with self._searching() as tables:
            yield LibraryCorpus(tables, self._shelf)

    def outline(self, document: str) -> list[Indicator]:
        return indicators.outline(self.document(document))

    def compare(self, *indicators: str, documents: Sequence[str] = ()) -> Comparison:
        """A column for each indicator and subject, and a row for each period that has a figure."""
        if not indicators:
            raise UsageError("no indicator was given; name one, such as “GDP”")
        names = list(dict.fromkeys(_checked(indicator, "indicator") for indicator in indicators))
        with self._searching() as tables:
            among = _chosen(tables, documents)
            # The last one is kept, so that downloading a table takes no second search.
            key, last = (names, among, tables.stamps()), self._last_comparison
            if last is None or last[0] != key:
                last = self._last_comparison = key, compare(tables, self._shelf, names, among)
            return last[1]

    def identify(self, document: str, *, subject: str | None = None, period: str | None = None) -> Entry:
        """Sets whose report it is, or the period that it covers. An empty text goes back to what was found."""
        with self._store.writing() as tables:
            number = tables.number(document)
            return put_identity(tables, number, restated(tables, number, subject, period))

    def correct(self, document: str, value_id: str, text: str) -> Correction:
        """Sets the cell, mark or label with this id, such as `img2.s0c4`, or fills the empty place that it names.

        A number keeps its unit unless it names another.
        """
        with self._store.writing() as tables:
            number = tables.number(document)
            read = tables.document(number).model_copy(update={"source": tables.entry(number).name})
            corrections = with_correction(placed(tables.corrections(number), read), read, value_id, text)
            put_corrections(tables, number, corrections)
        return corrections[-1].public()

    def undo_correction(self, document: str, value_id: str) -> Correction:
        with self._store.writing() as tables:
            number = tables.number(document)
            corrections = _corrections(tables, number)
            if (undone := next((each for each in corrections if each.id == value_id), None)) is None:
                raise NotInLibrary(f"“{value_id}” has no correction; `tercet correct DOCUMENT` lists them")
            put_corrections(tables, number, without_correction(corrections, undone))
        return undone.public()

    def corrections(self, document: str) -> list[Correction]:
        with self._store.reading() as tables:
            return [each.public() for each in _corrections(tables, tables.number(document))]

    def check(self) -> list[str]:
        """Checks the file and every document in it, and returns each fault with its remedy."""
        with self._store.reading() as tables:
            return list(faults_of(tables))

    @contextmanager
    def _searching(self) -> Iterator[Tables]:
        """Reads the library for a question. What it cached about a document that was removed meanwhile is deleted."""
        if not self._has_searched:
            self._has_searched = True
            complete_vectors(self._store)
        try:
            with collecting_rarely(), self._store.reading() as tables:
                yield tables
        finally:
            with suppress(OSError, TercetError), self._store.reading() as tables:
                if gone := self._shelf.close_changed(tables):
                    cache.forget(gone)


def _workers(count: int | None, scheduler: str | None) -> Workers:
    """A server's limits on what may be opened and fetched hold only in its own process."""
    return Workers(1) if current_reach() else Workers(count, scheduler)


def _corrections(tables: Tables, number: int) -> list[StoredCorrection]:
    return placed(tables.corrections(number), tables.document(number))


def _chosen(tables: Tables, documents: Sequence[str]) -> list[int] | None:
    return [*map(tables.number, [documents] if isinstance(documents, str) else documents)] or None


def _checked(text: str, what: str) -> str:
    try:
        return checked(storable(text))
    except UsageError as error:
        raise UsageError(f"the {what} is empty or too long; give a few words, such as “exports”") from error
