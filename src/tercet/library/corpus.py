"""Offers a library's documents to the tools that a model calls."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

from tercet.agents.tools.corpus import hits_of
from tercet.agents.tools.pages.excerpts import Hit
from tercet.agents.tools.pages.paged import PagedDocument
from tercet.library.records import NotInLibrary
from tercet.library.search.queries import parse_query
from tercet.library.search.rank_documents import Finder
from tercet.library.storage.open_entries import Opened, Shelf
from tercet.library.storage.store import Tables

SEARCHED, FAR_BEHIND = 3, 4.0
"""A search reads so many of the likeliest documents, but none that scores this far below the first."""


class LibraryCorpus:
    """It lasts as long as the transaction of its tables. It reaches no document outside `among`, if that is given."""

    def __init__(self, tables: Tables, shelf: Shelf, among: Sequence[int] | None = None) -> None:
        self._tables, self._shelf, self._among = tables, shelf, among
        self._numbers = sorted(set(among)) if among else tables.by_age().tolist()
        self.entries: dict[PagedDocument, Opened] = {}
        self._paged: dict[int, PagedDocument] = {}
        self.digests: set[str | None] = set()

    def __len__(self) -> int:
        return len(self._numbers)

    @property
    def opened(self) -> list[PagedDocument]:
        return list(self.entries)

    def open(self, name: str) -> PagedDocument:
        if not name and len(self) == 1:
            return self._open(self._numbers[0])
        number = self._tables.find(name)
        if number is None and name[:1] == "d" and name[1:].isdecimal() and len(name) < 20:
            number = int(name[1:])
        if number is None or number not in self._numbers:
            wrong = f"there is no document “{name}”" if name else "no document is named"
            raise NotInLibrary(f"{wrong}; `outline` lists them, and `search` finds them")
        return self._open(number)

    def listing(self, offset: int) -> Iterator[str]:
        for number in self._numbers[offset:]:
            entry = self._tables.entry(number)
            self.digests.add(self._tables.digest(number))
            about = "; ".join(filter(None, (entry.name, entry.title, entry.place, entry.period)))
            yield " ".join(f"Document d{number}: {about}".split())

    def search(self, query: str, within: PagedDocument | None) -> list[Hit]:
        found = [] if within else Finder(self._tables, self._among).rank(parse_query(query, self._tables), SEARCHED)
        likely = [self._open(each.number) for each in found if found[0].score - each.score < FAR_BEHIND]
        rankings = [hits_of(self.entries[own].engine(), query, [own]) for own in likely or filter(None, [within])]
        return list(filter(None, chain(*zip_longest(*rankings))))

    def _open(self, number: int) -> PagedDocument:
        if number not in self._paged:
            opened, tag = self._shelf.open(self._tables, number), f"d{number}" * (len(self) > 1)
            own = self._paged[number] = PagedDocument(opened.document, tag, lambda: self._tables.original(number).data)
            self.entries[own] = opened
            self.digests.add(opened.document.sha256)
        return self._paged[number]
