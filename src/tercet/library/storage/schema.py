"""The library's tables. A released migration never changes: a new one is added at the end."""

import sqlite3
from collections.abc import Callable

from tercet.library.storage.identities import identify_all
from tercet.library.storage.store import Tables

APPLICATION_ID = 0x54524354
"""TRCT, in the file's header."""


def create_tables(database: sqlite3.Connection) -> None:
    database.execute(
        """CREATE TABLE entries (
            number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, name TEXT NOT NULL UNIQUE, digest TEXT NOT NULL,
            stamp TEXT NOT NULL, entry TEXT NOT NULL)"""
    )
    database.execute("CREATE INDEX entries_by_digest ON entries (digest)")
    database.execute(
        """CREATE TABLE contents (
            number INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
            url TEXT, charset TEXT, linked TEXT NOT NULL, document BLOB NOT NULL, source BLOB NOT NULL)"""
    )
    # A linked file that could not be fetched has the reason, as text, in place of its data.
    database.execute(
        """CREATE TABLE linked_files (
            number INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE, reference TEXT NOT NULL, data BLOB NOT NULL,
            PRIMARY KEY (number, reference))"""
    )
    # The terms arrive cut and folded, so the tokenizer only parts them at spaces.
    database.execute("CREATE VIRTUAL TABLE terms USING fts5 (list, tokenize = ascii, detail = none, columnsize = 0)")
    database.execute(
        """CREATE TABLE profiles (
            number INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
            ends INTEGER NOT NULL, profile TEXT NOT NULL, vectors BLOB NOT NULL)"""
    )
    database.execute("CREATE INDEX profiles_by_end ON profiles (ends)")
    database.execute(
        """CREATE TABLE corrections (
            number INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE, id TEXT NOT NULL, correction TEXT NOT NULL,
            PRIMARY KEY (number, id))"""
    )


def add_tables_of_version_4(database: sqlite3.Connection, schema: str = "main") -> None:
    """Adds the tables that are new in version 4. In the schema `temp`, they last only as long as the connection."""
    # The meaning is the whole question with the documents that it was put to.
    database.execute(
        f"""CREATE TABLE {schema}.questions (
            number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, meaning TEXT NOT NULL UNIQUE, record TEXT NOT NULL)"""
    )
    database.execute(
        f"""CREATE TABLE {schema}.question_sources (
            question INTEGER NOT NULL REFERENCES questions ON DELETE CASCADE,
            entry INTEGER NOT NULL REFERENCES entries, stamp TEXT NOT NULL, PRIMARY KEY (question, entry))"""
    )
    database.execute(f"CREATE INDEX {schema}.question_sources_by_entry ON question_sources (entry)")


def upgrade_to_version_4(database: sqlite3.Connection) -> None:
    """Adds the new tables, and gives each document the subject and period that today's code finds."""
    add_tables_of_version_4(database)
    identify_all(Tables(database))


MIGRATIONS: dict[int, Callable[[sqlite3.Connection], None]] = {3: create_tables, 4: upgrade_to_version_4}
"""By the version that each leads to, which is stored as SQLite's `user_version`. The first release had version 3."""
VERSION = max(MIGRATIONS)
