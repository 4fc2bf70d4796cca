"""The SQLite file. Each call has a connection and a transaction of its own, so any thread or process may make it."""

import logging
import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from tercet import storage
from tercet.errors import TercetError
from tercet.library.storage import schema
from tercet.library.storage.store import Tables

FILE = "library.sqlite"
OWN_FILES = (FILE, f"{FILE}-wal", f"{FILE}-shm", f"{FILE}-journal", "library.lock")
WAIT_SECONDS = 60
"""For another writer."""
READER_WAIT_MILLISECONDS = 5000
"""For those who still read what was deleted."""
CANNOT_WRITE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL)
WITHOUT_LOCKS = "win32-none" if os.name == "nt" else "unix-none"

log = logging.getLogger("tercet")


class Store:
    def __init__(self, folder: Path) -> None:
        self._path, self._log = folder / FILE, folder / f"{FILE}-wal"
        if folder.exists() and not folder.is_dir():
            raise TercetError(f"{folder} is a file, and a library is a folder; name another")
        storage.create_private_folder(folder)
        if not self._path.exists():
            self._path.touch(storage.PRIVATE_FILE)
        with self._explaining(), self._reader() as database:
            version = self._version(database)
        if not version:
            self._create()
        elif version < schema.VERSION:
            with suppress(TercetError), self.writing():  # Writing migrates it. If that fails, it can still be read.
                pass
        _make_private(folder)

    @contextmanager
    def reading(self) -> Iterator[Tables]:
        """One state of the library, whatever is written meanwhile. It needs no right to write, and no free space."""
        with self._explaining(), self._reader() as database:
            database.execute("PRAGMA temp_store = MEMORY")
            database.execute("BEGIN")
            if self._version(database) < schema.VERSION:
                schema.add_tables_of_version_4(database, "temp")
            yield Tables(database)

    @contextmanager
    def writing(self) -> Iterator[Tables]:
        """All of it is kept, or none."""
        with self._explaining(), self._writer() as database:
            database.execute("BEGIN IMMEDIATE")
            self._migrate(database)
            yield Tables(database)
            database.execute("COMMIT")

    def erase_deleted(self) -> None:
        """Rewrites the file and empties its log, since moved rows leave copies in pages that are still in use."""
        with self._explaining(), self._writer() as database:
            try:
                database.execute("VACUUM")
            except sqlite3.OperationalError as error:
                log.warning("%s could not be rewritten (%s), so traces stay until the next removal", self._path, error)
            database.execute(f"PRAGMA busy_timeout = {READER_WAIT_MILLISECONDS}")
            if database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                log.warning("the library is being read; what was removed leaves its file when that has ended")

    @contextmanager
    def _writer(self) -> Iterator[sqlite3.Connection]:
        if not os.access(self._path, os.W_OK):
            raise sqlite3.OperationalError("it is read-only")
        with closing(self._connect("mode=rw")) as database:
            database.execute("PRAGMA foreign_keys = ON")
            database.execute("PRAGMA secure_delete = ON")
            yield database

    @contextmanager
    def _reader(self) -> Iterator[sqlite3.Connection]:
        """Even a reader writes an index of the log beside the file. Where it cannot, it reads without locks."""
        # Beside a read-only file SQLite would leave a read-only index, which later stops writers.
        if os.access(self._path, os.W_OK) or self._log.exists():
            with closing(self._connect("mode=rw")) as database:
                if _can_share(database):
                    yield database
                    return
        before = self._state()
        has_log = self._log.exists() and self._log.stat().st_size > 0
        with closing(self._connect(f"mode=ro&vfs={WITHOUT_LOCKS}" if has_log else "immutable=1")) as database:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")  # It keeps the index in memory.
            try:
                yield database
            finally:
                if self._state() != before:
                    raise TercetError(f"the library {self._path} was changed while it was read; try again")

    def _connect(self, options: str) -> sqlite3.Connection:
        return sqlite3.connect(f"{self._path.as_uri()}?{options}", WAIT_SECONDS, isolation_level=None, uri=True)

    def _state(self) -> tuple[int, int]:
        status = self._path.stat()
        return status.st_size, status.st_mtime_ns

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, zlib.error) as error:
            is_passing = isinstance(error, sqlite3.OperationalError)
            remedy = "check its permissions and the free space" if is_passing else "restore it, or start a new library"
            raise TercetError(f"the library {self._path} cannot be used ({error}); {remedy}") from error

    def _version(self, database: sqlite3.Connection) -> int:
        version, application, tables = database.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
        ).fetchone()
        if tables and application != schema.APPLICATION_ID:
            raise TercetError(f"{self._path} belongs to another program; name another folder for the library")
        if version > schema.VERSION:
            raise TercetError(
                f"the library {self._path} has version {version}, newer than {schema.VERSION}; upgrade tercet"
            )
        if 0 < version < min(schema.MIGRATIONS):
            raise TercetError(f"the library {self._path} predates the first release; add its documents to a new one")
        return int(version)

    def _create(self) -> None:
        from filelock import FileLock

        # SQLite does not wait for others while it changes the journal's mode.
        with FileLock(self._path.with_suffix(".lock")), self._explaining(), self._writer() as database:
            database.execute("PRAGMA journal_mode = WAL")
            database.execute("BEGIN IMMEDIATE")
            self._migrate(database)
            database.execute("COMMIT")

    def _migrate(self, database: sqlite3.Connection) -> None:
        if (current := self._version(database)) == schema.VERSION:
            return
        for version, migration in schema.MIGRATIONS.items():
            if version > current:
                migration(database)
        database.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {schema.VERSION}")


def _can_share(database: sqlite3.Connection) -> bool:
    """Whether the connection can set up the shared index of the log, which its first read does."""
    try:
        database.execute("PRAGMA user_version")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF in CANNOT_WRITE:  # The higher bits only refine the code.
            return False
        raise
    return True


def _make_private(folder: Path) -> None:
    """A folder that also holds other files is the user's own, and stays as it is."""
    for name in OWN_FILES:
        storage.make_private(folder / name)
    with suppress(OSError):
        if all(path.name in OWN_FILES for path in folder.iterdir()):
            storage.make_private(folder)
