"""The library's rows, as one transaction reads and writes them."""

import json
import sqlite3
import uuid
import zlib
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from tercet.document import Document
from tercet.library.corrections.placement import StoredCorrection
from tercet.library.profiles.profile import Profile
from tercet.library.records import Entry, NotInLibrary
from tercet.library.storage.originals import Digests, linked_digests
from tercet.library.storage.questions import QuestionRows
from tercet.readers.fetch.source import Source

Numbers = NDArray[np.intp]


class Tables:
    """Rows are joined by an entry's number, which never leaves this package."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute
        self.questions = QuestionRows(database)

    def count(self) -> int:
        return int(self._run("SELECT count(*) FROM entries").fetchone()[0])

    def find(self, key: str) -> int | None:
        """By id or by name."""
        row = self._run("SELECT number FROM entries WHERE id = ?1 OR name = ?1 ORDER BY id != ?1", [storable(key)])
        return next((int(number) for (number,) in row), None)

    def number(self, key: str) -> int:
        if (number := self.find(key)) is None:
            raise NotInLibrary(f"the library has no document “{storable(key)}”; `tercet list` shows the ids and names")
        return number

    def has_stamp(self, number: int, stamp: str) -> bool:
        return bool(self._run("SELECT 1 FROM entries WHERE number = ? AND stamp = ?", [number, stamp]).fetchone())

    def with_digest(self, digest: str) -> list[int]:
        return [number for (number,) in self._run("SELECT number FROM entries WHERE digest = ?", [digest])]

    def entry(self, number: int) -> Entry:
        return Entry.model_validate_json(self._field("entry", "entries", number))

    def entries(self, limit: int | None, offset: int) -> list[Entry]:
        rows = self._run(
            "SELECT entry FROM entries ORDER BY number LIMIT ? OFFSET ?", [-1 if limit is None else limit, offset]
        )
        return [Entry.model_validate_json(text) for (text,) in rows]

    def digest(self, number: int) -> str:
        return self._field("digest", "entries", number)

    def stamp(self, number: int) -> str:
        """It changes whenever the entry does."""
        return self._field("stamp", "entries", number)

    def stamps(self) -> dict[str, str]:
        """Returns the stamp of every entry, by its id."""
        return dict(self._run("SELECT id, stamp FROM entries"))

    def linked(self, number: int) -> Digests:
        return dict(json.loads(self._field("linked", "contents", number)))

    def document(self, number: int) -> Document:
        """As it was read, without corrections."""
        (packed,) = self._run("SELECT document FROM contents WHERE number = ?", [number]).fetchone()
        return Document.unpacked(zlib.decompress(packed)).model_copy(update={"sha256": self.digest(number)})

    def original(self, number: int) -> Source:
        row = self._run("SELECT source, url, charset FROM contents WHERE number = ?", [number]).fetchone()
        files = self._run("SELECT reference, data FROM linked_files WHERE number = ?", [number])
        return Source(self.entry(number).name, row[0], row[1], row[2], carried=dict(files), is_packed=True)

    def corrections(self, number: int) -> list[StoredCorrection]:
        rows = self._run("SELECT correction FROM corrections WHERE number = ? ORDER BY rowid", [number])
        return [StoredCorrection.model_validate_json(text) for (text,) in rows]

    def profile(self, number: int) -> Profile:
        return Profile.model_validate_json(self._field("profile", "profiles", number))

    def vectors(self, numbers: Sequence[int]) -> dict[int, bytes]:
        query = "SELECT number, vectors FROM profiles WHERE number IN (SELECT value FROM json_each(?))"
        return dict(self._run(query, [json.dumps(numbers)]))

    def without_vectors(self) -> list[int]:
        """The entries that were added while the embedder was not there."""
        return [number for (number,) in self._run("SELECT number FROM profiles WHERE length(vectors) = 0")]

    def names(self) -> list[tuple[int, str]]:
        return self._run("SELECT number, name FROM entries ORDER BY number").fetchall()

    def has_terms(self, number: int) -> bool:
        """Whether the full-text index finds the entry by its first term."""
        row = self._run("SELECT list FROM terms WHERE rowid = ?", [number]).fetchone()
        return row is not None and number in self.having(row[0].partition(" ")[0])

    def file_faults(self) -> list[str]:
        """What SQLite's own check of its pages and indexes finds."""
        return [fault for (fault,) in self._run("PRAGMA integrity_check") if fault != "ok"]

    def by_age(self) -> Numbers:
        """All entries, the one with the earliest period first."""
        return np.array(
            [number for (number,) in self._run("SELECT number FROM profiles ORDER BY ends, number")], np.intp
        )

    def having(self, *terms: str) -> Numbers:
        """The entries with any of the terms. Of several that are joined by spaces, an entry needs all."""
        query = " OR ".join("({})".format(" AND ".join(f'"{one}"' for one in term.split())) for term in terms) or '""'
        (found,) = self._run("SELECT json_group_array(rowid) FROM terms WHERE terms MATCH ?", [query]).fetchone()
        return np.array(json.loads(found), np.intp)

    def put_entry(self, entry: Entry, digest: str) -> int:
        self._run(
            """INSERT INTO entries (id, name, digest, stamp, entry) VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
            SET digest = excluded.digest, stamp = excluded.stamp, entry = excluded.entry""",
            [entry.id, entry.name, digest, uuid.uuid4().hex, entry.model_dump_json()],
        )
        return self.number(entry.id)

    def put_contents(self, number: int, original: Source, document: bytes) -> None:
        row = [number, original.url, original.charset, json.dumps(linked_digests(original)), document, original.data]
        self._run("REPLACE INTO contents VALUES (?, ?, ?, ?, ?, ?)", row)
        self._run("DELETE FROM linked_files WHERE number = ?", [number])
        for reference, data in original.carried.items():
            self._run("INSERT INTO linked_files VALUES (?, ?, ?)", [number, reference, data])

    def put_index(self, number: int, profile: Profile, terms: str, vectors: bytes) -> None:
        self._run(
            "REPLACE INTO profiles VALUES (?, ?, ?, ?)", [number, profile.ends, profile.model_dump_json(), vectors]
        )
        self._run("REPLACE INTO terms (rowid, list) VALUES (?, ?)", [number, terms])

    def terms(self, number: int) -> list[str]:
        row = self._run("SELECT list FROM terms WHERE rowid = ?", [number]).fetchone()
        return str(row[0]).split() if row else []

    def add_terms(self, number: int, terms: set[str]) -> None:
        kept = self.terms(number)
        if new := sorted(terms.difference(kept)):
            self._run("UPDATE terms SET list = ? WHERE rowid = ?", [" ".join((*kept, *new)), number])

    def put_vectors(self, number: int, vectors: bytes) -> None:
        self._run("UPDATE profiles SET vectors = ? WHERE number = ?", [vectors, number])

    def put_corrections(self, number: int, corrections: Sequence[StoredCorrection]) -> None:
        self._run("DELETE FROM corrections WHERE number = ?", [number])
        for each in corrections:
            self._run("INSERT INTO corrections VALUES (?, ?, ?)", [number, each.id, each.model_dump_json()])

    def delete(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            self.questions.delete_drawing_on(number)
            self._run("DELETE FROM terms WHERE rowid = ?", [number])
            self._run("DELETE FROM entries WHERE number = ?", [number])
        # The full-text index only marks terms as deleted, until its parts are merged.
        self._run("INSERT INTO terms (terms) VALUES ('optimize')")

    def _field(self, column: str, table: str, number: int) -> str:
        return str(self._run(f"SELECT {column} FROM {table} WHERE number = ?", [number]).fetchone()[0])


def storable(text: str) -> str:
    """A file's name need not be valid Unicode."""
    return text.encode(errors="backslashreplace").decode()
